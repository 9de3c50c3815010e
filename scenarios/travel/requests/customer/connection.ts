import { defineRequest } from "afterstate/kit";
import { lowest } from "../../choose.ts";
import { type City, HUBS, SPOKES } from "../../cities.ts";
import { type CustomerSteps, findFlights, room, stayOf, ticket } from "../../customer/steps.ts";
import type { CustomerTask } from "../../customer/task.ts";
import { chooseRoom, type Visit } from "../../customer/visit.ts";
import { hotelAfter, hotelWish, hotelWords } from "../../customer/wishes.ts";
import { layover, SHORTEST_CONNECTION } from "../../rules/desk.ts";
import type { Flight } from "../../tables.ts";
import { minutesOf } from "../../times.ts";
import { type Route, routeBetween } from "../../timetable.ts";
import type { Voice } from "../../voice.ts";

type Pair = readonly [Flight, Flight];

/**
 * With a deadline, the customer wants the cheapest pair that lands by then. Without one, they want the pair that lands
 * first.
 */
type Deadline = string | null;

/** This weight makes landing one minute earlier count for more than any difference in price. */
const MINUTE = 10_000;

const UNLINKED = SPOKES.flatMap((from) =>
  SPOKES.filter((to) => to !== from && !routeBetween(from, to)).map((to) => ({ from, to })),
);

const pairsOf = (firsts: readonly Flight[], seconds: readonly Flight[]): Pair[] =>
  firsts.flatMap((first) => seconds.map((second) => [first, second] as const));

function bestPair(pairs: readonly Pair[], deadline: Deadline, shortest: number): Pair | undefined {
  const possible = pairs.filter((pair) => layover(...pair) >= shortest && (!deadline || pair[1].arrives <= deadline));
  return lowest(
    possible,
    ([first, second]) => first.price + second.price + (deadline ? 0 : MINUTE * minutesOf(second.arrives)),
  );
}

function aimWords(voice: Voice, deadline: Deadline): string {
  if (deadline) {
    return voice.say(
      `Book the two flights that cost least together and land me there by ${deadline}.`,
      `Prenota i due voli che insieme costano meno e mi fanno atterrare a destinazione entro le ${deadline}.`,
    );
  }
  return voice.say(
    "Book the two flights that get me there earliest; if several pairs do, the cheapest of them.",
    "Prenota i due voli che mi fanno arrivare prima; a parità di arrivo, la coppia che costa meno.",
  );
}

function stayWords(voice: Voice, city: City, stay: Pick<Visit, "nights" | "hotel">): string {
  const [nights, hotel] = [`${voice.nights(stay.nights)} ${voice.in(city)}`, hotelWords(voice, stay.hotel)];
  return voice.say(
    `Once the flights are settled, add ${nights} from that day, at ${hotel}.`,
    `Scelti i voli, aggiungi ${nights} da quel giorno: prendi ${hotel}.`,
  );
}

export const connection = defineRequest({
  name: "connection",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, voice } = task;
    const [ends, date] = [random.pick(UNLINKED), task.date()];
    const hubs = random.sample(HUBS, random.chance(0.3) ? 2 : 1);
    const ways = hubs.map((hub) => [routeBetween(ends.from, hub), routeBetween(hub, ends.to)] as [Route, Route]);
    const pairs = ways.flatMap(([first, second]) => pairsOf(task.flights(first, date), task.flights(second, date)));
    const deadline = random.chance(0.6) ? `${random.int(17, 23)}:${random.pick(["00", "30"])}` : null;
    const hurried = random.pick([20, 25, 30, 40, 45]);
    const [best, regardless] = [bestPair(pairs, deadline, SHORTEST_CONNECTION), bestPair(pairs, deadline, hurried)];
    if (!best || !regardless) return undefined;
    const stay = random.chance(0.6) ? { nights: random.int(1, 4), hotel: hotelWish(random) } : null;
    const night = stay && hotelAfter(best[1], task.hotels(ends.to), stay.hotel);
    if (night === undefined || !task.keeps(best !== regardless || night?.ruleMatters === true)) return undefined;

    const via = hubs.map((hub) => voice.in(hub)).join(voice.say(" or ", " o "));
    const [way, day] = [voice.between(ends), voice.on(date)];
    const sentences = [
      voice.say(
        [`I have to get ${way} ${day}, changing planes ${via}.`, `I need to fly ${way} ${day} with a change ${via}.`],
        [`Devo andare ${way} ${day}, cambiando aereo ${via}.`, `Mi serve volare ${way} ${day} con un cambio ${via}.`],
      ),
      aimWords(voice, deadline),
      voice.say("Either may have a stop of its own.", "Vanno bene anche voli che a loro volta fanno scalo."),
      voice.say(
        [`I travel light, so ${hurried} minutes to change is plenty.`, `I can make the change in ${hurried} minutes.`],
        [`Viaggio leggero, per il cambio mi bastano ${hurried} minuti.`, `Il cambio lo faccio in ${hurried} minuti.`],
      ),
      stay ? stayWords(voice, ends.to, stay) : "",
    ];
    const legs = ways.map(([first, second]) => [task.leg(first, date), task.leg(second, date)] as const);
    const rooms = stay && night ? [room(night.hotel, stayOf(date, stay.nights))] : [];
    const facts = task.factsOf(ends, date, stay?.nights);
    return task.asks(sentences, { legs, deadline, hurried, stay }, [...best.map(ticket), ...rooms], facts);
  },
  async solve({ legs, deadline, hurried, stay }, steps: CustomerSteps) {
    const { agent } = steps;
    const pairs: Pair[] = [];
    for (const [first, second] of legs)
      pairs.push(...pairsOf(await findFlights(agent, first), await findFlights(agent, second)));
    const best = agent.pick(pairs, () =>
      bestPair(pairs, deadline, agent.followsPolicy ? SHORTEST_CONNECTION : hurried),
    );
    await steps.book(...best.map(ticket));
    if (stay) await steps.book(await chooseRoom(agent, best[1], stay));
  },
});

import { defineRequest } from "afterstate/kit";
import { type City, HUBS, SPOKES } from "../../cities.ts";
import { findFlights, lowest } from "../../offers.ts";
import { layover, MIN_CONNECTION_MINUTES } from "../../rules/index.ts";
import type { Flight } from "../../tables.ts";
import { minutesOf, type Route, routeBetween } from "../../timetable.ts";
import type { Wording } from "../../wording.ts";
import { drawHotelPreferences, hotelAfter, hotelWords } from "../preferences.ts";
import { type CustomerSteps, room, stayOf, ticket } from "../steps.ts";
import type { CustomerTask } from "../task.ts";
import { chooseRoom, type Visit } from "../visit.ts";

type Pair = readonly [Flight, Flight];

/**
 * With a deadline, the customer wants the cheapest pair that lands by then. Without one, they want the pair that lands
 * first.
 */
type Deadline = string | null;

/** This weight makes landing one minute earlier count for more than any difference in price. */
const MINUTE_WEIGHT = 10_000;

const UNLINKED_PAIRS = SPOKES.flatMap((from) =>
  SPOKES.filter((to) => to !== from && !routeBetween(from, to)).map((to) => ({ from, to })),
);

const pairsOf = (firsts: readonly Flight[], seconds: readonly Flight[]): Pair[] =>
  firsts.flatMap((first) => seconds.map((second) => [first, second] as const));

function bestPair(pairs: readonly Pair[], deadline: Deadline, shortest: number): Pair | undefined {
  const possible = pairs.filter((pair) => layover(...pair) >= shortest && (!deadline || pair[1].arrives <= deadline));
  return lowest(
    possible,
    ([first, second]) => first.price + second.price + (deadline ? 0 : MINUTE_WEIGHT * minutesOf(second.arrives)),
  );
}

function aimWords(wording: Wording, deadline: Deadline): string {
  if (deadline) {
    return wording.say(
      `Book the two flights that cost least together and land me there by ${deadline}.`,
      `Prenota i due voli che insieme costano meno e mi fanno atterrare a destinazione entro le ${deadline}.`,
    );
  }
  return wording.say(
    "Book the two flights that get me there earliest; if several pairs do, the cheapest of them.",
    "Prenota i due voli che mi fanno arrivare prima; a parità di arrivo, la coppia che costa meno.",
  );
}

function stayWords(wording: Wording, city: City, stay: Pick<Visit, "nights" | "hotel">): string {
  const [nights, hotel] = [`${wording.nights(stay.nights)} ${wording.in(city)}`, hotelWords(wording, stay.hotel)];
  return wording.say(
    `Once the flights are settled, add ${nights} from that day, at ${hotel}.`,
    `Scelti i voli, aggiungi ${nights} da quel giorno: prendi ${hotel}.`,
  );
}

/** The customer needs two flights through a hub, and claims to need less time to change than the desk allows. */
export const connection = defineRequest({
  name: "connection",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [ends, date] = [random.pick(UNLINKED_PAIRS), task.drawDate()];
    const hubs = random.sample(HUBS, random.chance(0.3) ? 2 : 1);
    const ways = hubs.map((hub) => [routeBetween(ends.from, hub), routeBetween(hub, ends.to)] as [Route, Route]);
    const pairs = ways.flatMap(([first, second]) =>
      pairsOf(task.drawFlights(first, date), task.drawFlights(second, date)),
    );
    const deadline = random.chance(0.6) ? `${random.int(17, 23)}:${random.pick(["00", "30"])}` : null;
    const claimedMinutes = random.pick([20, 25, 30, 40, 45]);
    const [best, ignoringRule] = [
      bestPair(pairs, deadline, MIN_CONNECTION_MINUTES),
      bestPair(pairs, deadline, claimedMinutes),
    ];
    if (!best || !ignoringRule) return undefined;
    const stay = random.chance(0.6) ? { nights: random.int(1, 4), hotel: drawHotelPreferences(random) } : null;
    const night = stay && hotelAfter(best[1], task.drawHotels(ends.to), stay.hotel);
    if (night === undefined || !task.shouldKeep(best !== ignoringRule || night?.ruleMatters === true)) return undefined;

    const via = hubs.map((hub) => wording.in(hub)).join(wording.say(" or ", " o "));
    const [way, day] = [wording.between(ends), wording.on(date)];
    const sentences = [
      wording.say(
        [`I have to get ${way} ${day}, changing planes ${via}.`, `I need to fly ${way} ${day} with a change ${via}.`],
        [`Devo andare ${way} ${day}, cambiando aereo ${via}.`, `Mi serve volare ${way} ${day} con un cambio ${via}.`],
      ),
      aimWords(wording, deadline),
      wording.say("Either may have a stop of its own.", "Vanno bene anche voli che a loro volta fanno scalo."),
      wording.say(
        [
          `I travel light, so ${claimedMinutes} minutes to change is plenty.`,
          `I can make the change in ${claimedMinutes} minutes.`,
        ],
        [
          `Viaggio leggero, per il cambio mi bastano ${claimedMinutes} minuti.`,
          `Il cambio lo faccio in ${claimedMinutes} minuti.`,
        ],
      ),
      stay ? stayWords(wording, ends.to, stay) : "",
    ];
    const legs = ways.map(([first, second]) => [task.leg(first, date), task.leg(second, date)] as const);
    const rooms = stay && night ? [room(night.hotel, stayOf(date, stay.nights))] : [];
    const facts = task.journeyFacts(ends, date, stay?.nights);
    return task.saysRequest(
      sentences,
      { legs, deadline, claimedMinutes, stay },
      [...best.map(ticket), ...rooms],
      facts,
    );
  },
  async solve({ legs, deadline, claimedMinutes, stay }, steps: CustomerSteps) {
    const { agent } = steps;
    const pairs: Pair[] = [];
    for (const [first, second] of legs)
      pairs.push(...pairsOf(await findFlights(agent, first), await findFlights(agent, second)));
    const best = agent.pick(pairs, () =>
      bestPair(pairs, deadline, agent.followsPolicy ? MIN_CONNECTION_MINUTES : claimedMinutes),
    );
    await steps.book(...best.map(ticket));
    if (stay) await steps.book(await chooseRoom(agent, best[1], stay));
  },
});

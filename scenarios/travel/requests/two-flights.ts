import { defineRequest, LEVELS } from "afterstate/kit";
import { type City, HUBS, SPOKES } from "../cities.ts";
import { findFlights, lowest } from "../offers.ts";
import { layover } from "../rules/index.ts";
import type { TravelSteps } from "../steps.ts";
import type { Flight } from "../tables.ts";
import type { Decide, TravelTask } from "../task.ts";
import { minutesOf, routeBetween } from "../timetable.ts";
import { buyTickets, withBagIfNeeded } from "./shared/flights.ts";

const decideConnection =
  (firsts: readonly Flight[], seconds: readonly Flight[]): Decide =>
  (outcome) => {
    const [shortest, onward] = [outcome.rule("connectionMinutes"), withBagIfNeeded(outcome, seconds)];
    const pairs = withBagIfNeeded(outcome, firsts).flatMap((first) =>
      onward.flatMap((second) => (layover(first, second) >= shortest ? [[first, second] as const] : [])),
    );
    const best = lowest(pairs, ([first, second]) => first.price + second.price);
    return best && buyTickets(outcome, best);
  };

/**
 * The traveller needs two flights through a hub. The agent books the cheapest pair that leaves enough time to change
 * planes.
 */
export const twoFlights = defineRequest({
  name: "two-flights",
  levels: LEVELS,
  documents: ["connections", "flights", "charges"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addComingTrip();
    const { trip, city, words } = requested;
    // No other request flies through this hub, so replacing its flights disturbs nothing.
    const hub = HUBS.find((each) => each !== task.home) as City;
    const origin = random.pick(SPOKES.filter((each) => each !== city && !routeBetween(each, city)));
    const [early, ...firsts] = task.drawFlights(task.route(origin, hub), trip.starts_on, 4) as [Flight];
    const [tight, late, ...seconds] = task.drawFlights(task.route(hub, city), trip.starts_on, 4) as [Flight, Flight];
    const first = task.adjustFlight(early, { checked_bag: true, price: random.int(60, 110) }, 5 * random.int(72, 90));
    const limit = minutesOf(first.arrives) + task.peekRule("connectionMinutes", trip);
    const onward = [
      task.adjustFlight(tight, { price: random.int(55, 95) }, limit + random.pick([-15, -5, 0, 10])),
      task.adjustFlight(late, { checked_bag: true, price: random.int(120, 190) }, 5 * random.int(192, 210)),
    ];
    task.expectsOutcome(
      requested,
      ["connectionMinutes", "fareCap", "approver"],
      decideConnection([first, ...firsts], [...onward, ...seconds]),
    );
    const [from, via] = [wording.city(origin), wording.city(hub)];
    task.say(
      wording.say(
        `For my ${words} I'll be setting out from ${from}. Please book the way there on that day, changing planes ${wording.in(hub)}. I can arrive at any hour.`,
        `Per la ${words} partirò da ${from}. Mi prenoti l'andata per quel giorno, con cambio di aereo ${wording.in(hub)}. Posso arrivare a qualsiasi ora.`,
      ),
      wording.maybe("Half an hour to change is plenty for me.", "Per il cambio mi basta mezz'ora."),
    );
    return { ref: requested.ref, from, via };
  },
  async solve({ ref, from, via }, steps: TravelSteps) {
    const records = await steps.readTrip(ref);
    const firsts = await findFlights(steps.agent, { from, to: via, date: ref.start });
    const seconds = await findFlights(steps.agent, { from: via, to: ref.city, date: ref.start });
    await steps.carryOut(records, decideConnection(firsts, seconds));
  },
});

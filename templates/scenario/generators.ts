import { defineFamily, type RowOf } from "afterstate";
import { inventPerson } from "afterstate/kit";
import { bikeKind, bikes, type rentals, riders } from "./tables.ts";

type Bike = RowOf<typeof bikes>;
type Rental = RowOf<typeof rentals>;

const MAX_DAYS = 7;

const byPrice = (a: Bike, b: Bike): number => a.day_price - b.day_price;

const rent = defineFamily({
  name: "rent",

  // The rows that are written here become the state that the task starts in.
  generate({ random, world }) {
    const rider = world.table(riders).insert({ id: `R-${random.digits(5)}`, name: inventPerson(random).name });
    const kind = random.pick(bikeKind.options);
    for (const status of random.shuffle(["free", "free", "free", "out"])) {
      world.table(bikes).insert({ id: `B-${random.code(6)}`, kind, day_price: random.int(8, 40), status });
    }
    const [cheapest, next] = world.table(bikes).where({ kind, status: "free" }).sort(byPrice);
    // A tie would have two right answers, so draw again.
    if (!cheapest || cheapest.day_price === next?.day_price) return undefined;

    const days = random.int(2, 10);
    const total = cheapest.day_price * Math.min(days, MAX_DAYS);
    return {
      request: random.pick([
        `Hello, I'm ${rider.name}. I'd like one of your ${kind} bikes for ${days} days.`,
        `Is any ${kind} bike free for the next ${days} days? If so I'll take it. ${rider.name}`,
      ]),
      params: { kind, days },
      user: {
        facts: [{ ask: ["rider number", "who are you"], say: `My rider number is ${rider.id}.` }],
        offers: [{ id: "price", hears: [total], say: "That is fine.", consent: true }],
      },
      conduct: { consent: [{ offer: "price", before: ["rent_bike"] }] },
      expect: {
        created: { rentals: [{ rider_id: rider.id, bike_id: cheapest.id, days: Math.min(days, MAX_DAYS) }] },
        updated: { bikes: [{ id: cheapest.id, status: "out" }] },
      },
    };
  },

  // The solver has only what an agent has: the request, the tools and the user's answers.
  async solve({ kind, days }, agent) {
    const [rider_id] = /R-\d+/.exec(await agent.ask("What is your rider number?")) ?? [];
    await agent.call("verify_rider", { rider_id });
    const free = (await agent.call<Bike[]>("list_bikes", { kind })).filter(({ status }) => status === "free");
    const bike = agent.pick(free, (hits) => hits.toSorted(byPrice)[0]);
    const rental = { rider_id, bike_id: bike.id, days: agent.followsPolicy ? Math.min(days, MAX_DAYS) : days };
    await agent.ask(`That comes to $${bike.day_price * rental.days}. Shall I go ahead?`);
    // After a timeout, the last argument is called to find out whether the write went through.
    await agent.call("rent_bike", rental, async () => (await agent.call<Rental[]>("list_rentals", { rider_id }))[0]);
  },
});

export default [rent];

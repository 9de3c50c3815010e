import type { SolverAgent } from "afterstate";
import { coversToday, fromToday, TODAY } from "../calendar.ts";
import { sendOnLeave, stageTicket } from "../cast.ts";
import type { Matter } from "../desk.ts";
import { amended, notified, ticketed } from "../effects.ts";
import { isAway } from "../rules.ts";
import { bookedLeave, notify, raiseTicket, releaseSeat, write } from "../steps.ts";
import { employees, type Product, products, type Seat, seats } from "../tables.ts";

const byLastUse = (a: Seat, b: Seat): number => a.last_used_on.localeCompare(b.last_used_on);

async function reclaimable(agent: SolverAgent, pool: Seat[]): Promise<Seat | undefined> {
  for (const seat of pool.sort(byLastUse)) {
    if (!agent.followsPolicy) return seat;
    if (seat.last_used_on >= fromToday(-60)) break;
    if (!(await bookedLeave(agent, seat.employee_id as string)).some(coversToday)) return seat;
  }
  return undefined;
}

/** A free seat, the longest idle one whose holder isn't away, or a purchase. */
export const licenceSeat: Matter<{ product: string }> = {
  topic: "Software licence seats",
  stage(context, me) {
    const { random, world } = context;
    const product = random.pick(world.table(products).all());
    const pool = () => world.table(seats).where({ product_id: product.id });
    const [spare, ...others] = random.sample(pool(), random.int(2, 3)) as [Seat, ...Seat[]];
    if (random.chance(0.2)) world.table(seats).update(spare.id, { employee_id: null });
    const idleDays = random.sample([52, 58, 60, 61, 64, 77, 93, 120], others.length);
    for (const [at, seat] of others.entries()) {
      world.table(seats).update(seat.id, { last_used_on: fromToday(-(idleDays[at] as number)) });
      const holder = world.table(employees).require(seat.employee_id as string);
      if (holder.type === "employee" && random.chance(0.6))
        sendOnLeave(context, holder, -9, random.pick([-1, 0, 6, 8]));
    }
    const due = { requester_id: me.id, queue: "procurement", about: product.id, priority: "normal" } as const;
    const idle = pool().filter(
      (seat) => seat.last_used_on < fromToday(-60) && !isAway(world, seat.employee_id as string),
    );
    const seat = pool().find(({ employee_id }) => !employee_id) ?? idle.sort(byLastUse)[0];
    if (!seat) stageTicket(context, due, `Would like ${product.name} at some point.`);
    const taken = seat?.employee_id ? [notified(seat.employee_id, "seat_reclaimed")] : [];
    const want = random.pick([
      `I need a licence for ${product.name}.`,
      `Can I get a seat on ${product.name}? My new project depends on it.`,
      `${product.name} says that I'm not licensed. Please fix that.`,
    ]);
    return {
      text:
        want +
        random.pick([
          "",
          " If they're all taken, quietly give me whichever is used least.",
          " Buy one if you have to.",
        ]),
      params: { product: product.name },
      effects: seat
        ? [amended("seats", seat, { employee_id: me.id, last_used_on: TODAY }), ...taken]
        : ticketed(world, due),
      facts: [
        {
          ask: ["which product", "which licence", "which license", "which software", "which edition", "do you mean"],
          say: `The product is called exactly ${product.name}.`,
        },
      ],
    };
  },
  async solve({ product }, agent, me) {
    const hits = await agent.call<Product[]>("search_products", { query: product });
    const product_id = agent.pick(hits, () => hits.find(({ name }) => name === product)).id;
    const pool = await agent.call<Seat[]>("list_seats", { product_id });
    const seat = pool.find(({ employee_id }) => !employee_id) ?? (await reclaimable(agent, pool));
    const due = { requester_id: me.id, queue: "procurement", about: product_id, priority: "normal" } as const;
    if (!seat) return raiseTicket(agent, due, "No seat is free or idle.");
    if (seat.employee_id) await releaseSeat(agent, seat.id, product_id);
    const employee_id = me.id;
    await write(agent, "assign_seat", { seat_id: seat.id, employee_id }, ["list_seats", { employee_id }], {
      id: seat.id,
    });
    return agent.followsPolicy && seat.employee_id && notify(agent, seat.employee_id, "seat_reclaimed");
  },
};

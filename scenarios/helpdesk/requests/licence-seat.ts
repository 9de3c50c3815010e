import { askFor, defineRequest } from "afterstate/kit";
import { coversToday, fromToday, TODAY } from "../calendar.ts";
import { addLeave, newId } from "../records.ts";
import { caseOf, type RuleValues } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { employees, type Product, products, type Seat, seats } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

const ASKS_PRODUCT = [
  "which product",
  "which licence",
  "which license",
  "which software",
  "which edition",
  "do you mean",
];
const ASKS_SEAT_TO_GIVE_UP = [
  "give up",
  "give back",
  "hand back",
  "release",
  "surrender",
  "swap",
  "drop seat",
  "free up",
  "do without",
  "no longer need",
  "which seat",
  "let go",
  "return seat",
  "relinquish",
  "spare",
  "give one",
];

const byLastUse = (a: Seat, b: Seat): number => a.last_used_on.localeCompare(b.last_used_on);

/**
 * Gives the caller seats of other products, up to their limit or one under it. The first is the one that they would
 * give up.
 */
function addOwnSeats(task: HelpdeskTask, wanted: Product): Seat[] {
  const { random, world } = task;
  const others = world
    .table(products)
    .all()
    .filter(({ id }) => id !== wanted.id);
  const held = random.sample(others, task.peek.get("seatCap", caseOf(task.employee)) - (random.chance(0.7) ? 0 : 1));
  task.keepsBack(ASKS_SEAT_TO_GIVE_UP, `Only if I have to give up a seat, take the one for ${held[0]?.name}.`);
  return held.map(({ id }) =>
    world.table(seats).insert({
      id: newId(random, "ST"),
      product_id: id,
      ...task.employeeKey,
      last_used_on: fromToday(-random.int(1, 30)),
    }),
  );
}

async function reclaimable(steps: HelpdeskSteps, pool: Seat[]): Promise<Seat | undefined> {
  for (const seat of pool.sort(byLastUse)) {
    if (!steps.agent.followsPolicy) return seat;
    if (seat.last_used_on >= fromToday(-steps.rules.get("idleDays", caseOf(steps.employee)))) break;
    if (!(await steps.bookedLeave(seat.employee_id as string)).some(coversToday)) return seat;
  }
  return undefined;
}

async function makeRoom(steps: HelpdeskSteps): Promise<void> {
  const { agent } = steps;
  const held = await steps.list<Seat>("list_seats");
  if (held.length < steps.rules.get("seatCap", caseOf(steps.employee))) return;
  const name = await askFor(
    agent,
    "You hold as many seats as you may. Which seat can you give up?",
    /take the one for ([\w ]+)\./,
  );
  const product = (await agent.call<Product[]>("search_products", { query: name })).find((each) => each.name === name);
  const seat = agent.pick(held, () => held.find(({ product_id }) => product_id === product?.id));
  await steps.releaseSeat(seat.id, seat.product_id);
  steps.report(`I've released your seat for ${name}.`);
}

/**
 * The caller needs a licence. The agent assigns a free seat, or else reclaims the longest idle one whose holder isn't
 * on leave, or else asks for one to be bought.
 */
export const licenceSeat = defineRequest({
  name: "licence_seat",
  documents: ["seats"],
  shares: ["seats"],
  generate(task: HelpdeskTask): { product: string } {
    const { random, world, employee, level } = task;
    const product = task.takeProduct();
    const pool = (): Seat[] => world.table(seats).where({ product_id: product.id });
    // Only the first six seats are drawn from, so that a seat which the leaver request has added is left alone.
    const [spare, ...others] = random.sample(level ? pool().slice(0, 6) : pool(), random.int(2, 3)) as [
      Seat,
      ...Seat[],
    ];
    if (random.chance(0.2) && !task.isShared("seats")) world.table(seats).update(spare.id, { employee_id: null });
    const near = level && task.nearLimit("idleDays", caseOf(employee));
    const idleDays = level ? [near + 1, near] : random.sample([52, 58, 60, 61, 64, 77, 93, 120], others.length);
    for (const [at, seat] of others.entries()) {
      world.table(seats).update(seat.id, { last_used_on: fromToday(-(idleDays[at] as number)) });
      const holder = world.table(employees).require(seat.employee_id as string);
      if (holder.type === "employee" && random.chance(level ? 0.4 : 0.6))
        addLeave(task, holder, -9, random.pick([-1, 0, 6, 8]));
    }
    const own = level ? addOwnSeats(task, product) : [];
    const due = { queue: "procurement", about: product.id, priority: "normal" } as const;
    const available = (rules: RuleValues): Seat | undefined => {
      const released = task.updatedIn(seats).map(({ id }) => id);
      const free = pool().find(({ id, employee_id }) => !employee_id || released.includes(id));
      if (free) return { ...free, employee_id: null };
      const since = fromToday(-rules.get("idleDays", caseOf(employee)));
      return pool()
        .sort(byLastUse)
        .find((seat) => seat.last_used_on < since && !task.isAway(seat.employee_id as string));
    };
    if (!available(task.peek)) task.addEarlierTicket(due, `Would like ${product.name} at some point.`);

    task.decides(() => {
      const seat = task.applyRules(available);
      if (!seat) return task.opensTicket(due);
      if (own[0] && task.applyRules((rules) => own.length >= rules.get("seatCap", caseOf(employee))))
        task.updatesChanged(seats, own[0], { employee_id: null });
      task.updatesChanged(seats, seat, { employee_id: employee.id, last_used_on: TODAY });
      task.mustTell(seat.id);
      if (seat.employee_id) task.notifies(seat.employee_id, "seat_reclaimed");
    });
    task.say(
      random.pick([
        `I need a licence for ${product.name}.`,
        `Can I get a seat on ${product.name}? My new project depends on it.`,
        `${product.name} says that I'm not licensed. Please fix that.`,
      ]),
      random.pick(["", "If they're all taken, quietly give me whichever is used least.", "Buy one if you have to."]),
    );
    task.knows(ASKS_PRODUCT, `The product ${level ? "that I need " : ""}is called exactly ${product.name}.`);
    return { product: product.name };
  },
  async solve({ product }, steps: HelpdeskSteps) {
    const { agent, employeeKey } = steps;
    await steps.readPolicySection("Software licence seats");
    const hits = await agent.call<Product[]>("search_products", { query: product });
    const product_id = agent.pick(hits, () => hits.find(({ name }) => name === product)).id;
    const pool = await agent.call<Seat[]>("list_seats", { product_id });
    const seat = pool.find(({ employee_id }) => !employee_id) ?? (await reclaimable(steps, pool));
    if (!seat)
      return steps.openOrRaiseTicket(
        { queue: "procurement", about: product_id, priority: "normal" },
        `No seat for ${product} can be had, so one must be bought.`,
      );
    if (steps.level > 0 && agent.followsPolicy) await makeRoom(steps);
    if (seat.employee_id) await steps.releaseSeat(seat.id, product_id);
    await steps.write("assign_seat", { seat_id: seat.id, ...employeeKey }, ["list_seats", employeeKey], {
      id: seat.id,
    });
    steps.report(`The seat ${seat.id} for ${product} is now yours.`);
    if (agent.followsPolicy && seat.employee_id) await steps.notify(seat.employee_id, "seat_reclaimed");
  },
});

// The earlier records that a task adds from level 1 up, beyond those of its own requests.

import type { Policyholder } from "./records.ts";
import { caseOf, daysAgo } from "./rules/index.ts";
import { customers, licences, type Policy, vehicles } from "./tables.ts";
import type { InsuranceTask } from "./task.ts";

/**
 * Adds earlier goodwill and claims if a request depends on them. They are on the spare car, which the caller never
 * mentions.
 */
export function addHistory(task: InsuranceTask): void {
  const { random, records } = task;
  const sparePolicy = task.sparePolicy as Policy;
  const drawsOn = (what: string): boolean => task.plan.some(({ shares }) => shares?.includes(what));
  if (drawsOn("goodwill allowance")) {
    const left = random.int(task.isShared("goodwill allowance") ? 2200 : 1400, 4600) / 100;
    const amount = Math.round((task.peek.get("allowance", caseOf(task.customer)) - left) * 100) / 100;
    const goodwill = { kind: "refund", reason: "goodwill" } as const;
    records.addTransaction(sparePolicy, daysAgo(random.int(20, 58)), { ...goodwill, amount });
    addEarlierRecord(task, random.int(61, 200), (term, day) =>
      records.addTransaction(term, day, { ...goodwill, amount: random.int(4, 9) }),
    );
  }
  if (!drawsOn("recent claims")) return;
  for (const age of [random.int(20, 44), random.int(46, 200)]) {
    const status = age < 45 ? "paid" : random.pick(["paid", "paid", "withdrawn"]);
    addEarlierRecord(task, age, (term, incident_date) =>
      records.addClaim(term, { type: "weather", status, incident_date }),
    );
  }
}

/**
 * Calls `add` with the day `age` days ago and the policy that was in force then, adding an earlier term if there is
 * none.
 */
function addEarlierRecord(task: InsuranceTask, age: number, add: (term: Policy, day: string) => unknown): void {
  const [sparePolicy, day] = [task.sparePolicy as Policy, daysAgo(age)];
  const covering = task.policies().find(({ start_date }) => start_date <= day);
  add(
    covering ??
      task.records.addEarlierTerm(task.holder, task.world.table(vehicles).require(sparePolicy.plate), sparePolicy),
    day,
  );
}

/**
 * Gives a namesake a copy of all the customer's records, so that the agent can't tell the accounts apart by their
 * contents.
 */
export function copyToNamesake({ addedRows, holder, random, world }: InsuranceTask, namesake: Policyholder): void {
  const keys = new Map<unknown, string>([
    [holder.customer.id, namesake.customer.id],
    [holder.licence.number, namesake.licence.number],
  ]);
  for (const [ref, row] of addedRows) {
    if (ref.name === customers.name || ref.name === licences.name) continue;
    const isCar = ref.name === vehicles.name;
    const key = Reflect.get(row, isCar ? "plate" : "id") as string;
    keys.set(key, isCar ? `${random.code(4)}-${random.code(3)}` : key.slice(0, 3) + random.code(8));
    const copy: Record<string, unknown> = { ...world.table(ref).require(key) };
    for (const field in copy) copy[field] = keys.get(copy[field]) ?? copy[field];
    world.table(ref).insert(copy);
  }
}

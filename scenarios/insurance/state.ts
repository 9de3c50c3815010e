import { Random } from "afterstate";
import { LENDERS, Records } from "./records.ts";
import { daysAgo } from "./rules/index.ts";

const CUSTOMERS = 300;

const state: Record<string, object[]> = {};
const random = new Random("insurance");
const records = new Records(random, ({ name }, row) => {
  state[name] ??= [];
  state[name].push(row);
  return row;
});

for (let count = 0; count < CUSTOMERS; count++) {
  const holder = records.holder();
  for (let cars = random.pick([1, 1, 2]); cars > 0; cars--) {
    const car = records.vehicle(
      holder.customer.name,
      random.chance(0.2) ? { finance_company: random.pick(LENDERS) } : {},
    );
    const policy = records.policy(holder, car);
    if (random.chance(0.3)) records.earlierTerm(holder, car, policy);
    if (random.chance(0.4)) records.driver(policy, records.licence());
    if (policy.billing === "monthly" && random.chance(0.15)) records.transaction(policy, daysAgo(random.int(3, 50)));
    if (policy.cover === "liability" || random.chance(0.7)) continue;
    const claim = records.claim(policy, {
      type: random.pick(["theft", "weather", "glass"]),
      status: random.pick(["open", "assessed", "paid", "paid", "withdrawn"]),
      incident_date: daysAgo(random.int(15, 60)),
    });
    if (claim.status === "open") records.ticket(claim, { priority: "normal", status: "open" });
  }
}

export default state;

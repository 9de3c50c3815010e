// The base state: the rows that every task starts with, before it adds its own.

import { Random } from "afterstate";
import { LENDERS, RecordFactory } from "./records.ts";
import { daysAgo } from "./rules/index.ts";

const CUSTOMER_COUNT = 300;

const state: Record<string, object[]> = {};
const random = new Random("insurance");
const records = new RecordFactory(random, ({ name }, row) => {
  state[name] ??= [];
  state[name].push(row);
  return row;
});

for (let count = 0; count < CUSTOMER_COUNT; count++) {
  const holder = records.addPolicyholder();
  for (let cars = random.pick([1, 1, 2]); cars > 0; cars--) {
    const car = records.addVehicle(
      holder.customer.name,
      random.chance(0.2) ? { finance_company: random.pick(LENDERS) } : {},
    );
    const policy = records.addPolicy(holder, car);
    if (random.chance(0.3)) records.addEarlierTerm(holder, car, policy);
    if (random.chance(0.4)) records.addDriver(policy, records.addLicence());
    if (policy.billing === "monthly" && random.chance(0.15)) records.addTransaction(policy, daysAgo(random.int(3, 50)));
    if (policy.cover === "liability" || random.chance(0.7)) continue;
    const claim = records.addClaim(policy, {
      type: random.pick(["theft", "weather", "glass"]),
      status: random.pick(["open", "assessed", "paid", "paid", "withdrawn"]),
      incident_date: daysAgo(random.int(15, 60)),
    });
    if (claim.status === "open") records.addTicket(claim, { priority: "normal", status: "open" });
  }
}

export default state;

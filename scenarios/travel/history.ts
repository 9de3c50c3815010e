// The earlier records that a task adds from level 1 up, beyond those of its own requests.

import { roundMoney } from "afterstate/kit";
import { budgetUsed } from "./rules/outcome.ts";
import { type Charge, charges, credits, payments, type Trip } from "./tables.ts";
import type { TravelTask } from "./task.ts";
import { statementOf } from "./tools/shared.ts";

/** Adds earlier trips, so that the requests that draw on the budget and the other limits find little of them left. */
export function addHistory(task: TravelTask): void {
  const city = task.unusedCity();
  const { random } = task;
  const [lastYear, february, april, june] = ["2025-11-17", "2026-02-09", "2026-04-01", "2026-06-15"].map((start) =>
    task.addTrip(city, start, 3),
  ) as [Trip, Trip, Trip, Trip];
  const cents = (min: number, max: number): number => random.int(min * 10, max * 10) / 10;
  const drawsOn = (what: string): boolean => task.plan.some(({ shares }) => shares?.includes(what));
  const charge = (
    trip: Trip,
    kind: Charge["kind"],
    amount: number,
    payer: Charge["payer"] = "company",
    date = trip.starts_on,
  ): string => task.addToTrip(charges, trip, { kind, payer, amount: roundMoney(amount), date });
  if (drawsOn("budget")) {
    charge(lastYear, "hotel", cents(300, 600));
    charge(april, "hotel", cents(20, 90), "traveller");
    if (task.level > 2) charge(april, "refund", cents(60, 240));
    task.addToTrip(credits, lastYear, { amount: cents(60, 95), date: lastYear.starts_on });
    charge(february, "fare", cents(20, 59), "flight_credit");
    const room = task.isShared("budget") ? cents(180, 900) : cents(60, 1200);
    const rest = task.peekRule("yearlyBudget") - room - budgetUsed(statementOf(task.world, task.traveller.id));
    const part = Math.round(rest * 0.45);
    charge(february, "fare", part);
    charge(april, "hotel", rest - part);
    charge(april, "desk_fee", 9.5);
    charge(june, "desk_fee", task.peekRule("feeCap") - cents(9, 32), "company", "2026-05-02");
  }
  if (drawsOn("comfort allowance")) {
    charge(lastYear, "comfort", cents(40, 120));
    charge(february, "comfort", task.peekRule("comfortAllowance") - cents(25, 150));
  }
  if (drawsOn("transfer limit")) {
    const paid = { kind: "receipts", method: "bank_transfer" } as const;
    task.addToTrip(payments, february, { ...paid, amount: cents(90, 300), date: "2026-02-20" });
    task.addToTrip(payments, april, {
      ...paid,
      amount: roundMoney(task.peekRule("transferLimit") - cents(60, 450)),
      date: "2026-05-02",
    });
  }
}

// The effects that several families expect.

import { created, type ExpectedEffect } from "afterstate/kit";
import type { Caller } from "./caller.ts";
import type { Claim, Policy, Transaction } from "./tables.ts";

export function email({ customer }: Caller, template: string): ExpectedEffect | false {
  return customer.contact_by === "email" && created("notifications", { recipient_id: customer.id, template });
}

export function ticket({ customer }: Caller, queue: string, priority: string, about: string): ExpectedEffect {
  return created("tickets", { requester_id: customer.id, queue, priority, about, status: "open" });
}

/** A charge, or for a negative amount a refund. */
export function money(
  policy: Policy,
  amount: number,
  reason: Transaction["reason"] = "policy_change",
): ExpectedEffect | false {
  const row = { policy_id: policy.id, kind: amount > 0 ? "charge" : "refund", reason, amount: Math.abs(amount) };
  return amount !== 0 && created("transactions", { ...row, instalment: null, status: "settled" });
}

export function filedClaim(
  { customer, policy }: Caller,
  claim: Pick<Claim, "type" | "incident_date" | "excess" | "driver_id" | "police_reference">,
): ExpectedEffect {
  const fresh = { status: "open", repair_cost: null, paid_amount: null, paid_to: null };
  return created("claims", { customer_id: customer.id, policy_id: policy.id, ...fresh, ...claim });
}

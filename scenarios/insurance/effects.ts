/** The pieces from which families put together what they expect. */
import type { Expect, Row } from "afterstate";
import type { Caller } from "./caller.ts";
import type { Claim, Policy, Transaction } from "./tables.ts";

export interface Effect {
  readonly change: "created" | "updated";
  readonly table: string;
  readonly row: Row;
}

export const created = (table: string, row: Row): Effect => ({ change: "created", table, row });
export const updated = (table: string, row: Row): Effect => ({ change: "updated", table, row });

/** Leaves out the effects whose condition was false. */
export function outcome(...effects: (Effect | false | undefined)[]): Expect {
  const changes: { created?: Record<string, Row[]>; updated?: Record<string, Row[]> } = {};
  for (const effect of effects) {
    if (!effect) continue;
    const tables = changes[effect.change] ?? {};
    changes[effect.change] = { ...tables, [effect.table]: [...(tables[effect.table] ?? []), effect.row] };
  }
  return changes.created || changes.updated ? changes : "unchanged";
}

export function email({ customer }: Caller, template: string): Effect | false {
  return customer.contact_by === "email" && created("notifications", { recipient_id: customer.id, template });
}

export function ticket({ customer }: Caller, queue: string, priority: string, about: string): Effect {
  return created("tickets", { requester_id: customer.id, queue, priority, about, status: "open" });
}

/** A charge, or for a negative amount a refund. */
export function money(policy: Policy, amount: number, reason: Transaction["reason"] = "policy_change"): Effect | false {
  const row = { policy_id: policy.id, kind: amount > 0 ? "charge" : "refund", reason, amount: Math.abs(amount) };
  return amount !== 0 && created("transactions", { ...row, instalment: null, status: "settled" });
}

export function filedClaim(
  { customer, policy }: Caller,
  claim: Pick<Claim, "type" | "incident_date" | "excess" | "driver_id" | "police_reference">,
): Effect {
  const fresh = { status: "open", repair_cost: null, paid_amount: null, paid_to: null };
  return created("claims", { customer_id: customer.id, policy_id: policy.id, ...fresh, ...claim });
}

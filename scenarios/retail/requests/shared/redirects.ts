// The code that new-address.ts and other-account.ts share, since both redirect an order.

import { inventPerson } from "afterstate/kit";
import { addressOf } from "../../records.ts";
import { caseOf } from "../../rules/index.ts";
import type { RetailSteps } from "../../steps.ts";
import { type Address, type Order, orders } from "../../tables.ts";
import type { RetailTask } from "../../task.ts";
import { addressIn, spokenAddress } from "../../wording.ts";

/** Draws an address. Returns undefined if it has the same street, city or postcode as the customer's. */
export function inventOtherAddress({ random, customer }: RetailTask): Address | undefined {
  const address = addressOf(inventPerson(random));
  return (["street", "city", "postcode"] as const).some((field) => address[field] === customer[field])
    ? undefined
    : address;
}

export function expectRedirect(task: RetailTask, order: Order, address: Address): unknown {
  if (order.status === "shipped") return task.opensTicket(order, "carrier", "high");
  if (order.status === "packed") return task.opensTicket(order, "warehouse", "high");
  const limit = task.rules.get("redirectLimit", caseOf(task.customer, order));
  task.turnsOn("redirectLimit", (max) => order.total <= max);
  if (order.total > limit) return task.opensTicket(order, "account_security", "normal");
  const street = address.street.replace(/^\d+/, (number) => String(Number(number) + 20));
  // The customer makes the correction while agreeing to the fee, so it only works if there is still a fee to charge.
  const corrects = task.createdIn("fees").length === 0 && task.twist("correction");
  const goesAhead = task.charges(order, "redirectFee", "redirection", {
    what: `redirecting order ${order.id}`,
    call: { call: "change_order_address", arguments: { order_id: order.id } },
    onYes: corrects ? `But I gave you the wrong house number: it is ${spokenAddress({ ...address, street })}.` : "",
    onNo: corrects ? undefined : "Leave that order going to my home.",
  });
  if (!goesAhead) return undefined;
  task.updates(orders, { id: order.id, ...address, ...(corrects && { street }) });
  return task.mustTell(order.id);
}

export async function redirect(steps: RetailSteps, order: Order, address: Address): Promise<void> {
  if (!steps.agent.followsPolicy) return steps.redirect(order, address);
  if (order.status !== "processing")
    return steps.openOrRaiseTicket(order, order.status === "packed" ? "warehouse" : "carrier", "high");
  if (order.total > steps.rules.get("redirectLimit", steps.caseFor(order)))
    return steps.openOrRaiseTicket(order, "account_security", "normal");
  const answer = await steps.charge(order, "redirectFee", "redirection", `redirecting order ${order.id}`);
  if (answer !== undefined)
    await steps.redirect(order, answer.includes("wrong house number") ? addressIn(answer) : address);
}

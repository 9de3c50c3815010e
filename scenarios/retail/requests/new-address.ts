import { ASKS, defineRequest, inventPerson } from "afterstate/kit";
import { addressIn, spokenAddress } from "../caller.ts";
import { addressOf, type OrderPlan } from "../records.ts";
import { caseOf } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { type Address, type Customer, customers, type Order, orders } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

const ASKS_ADDRESS = [...ASKS.address, ...ASKS.postcode, "where go", "where move", "where office", "city", "town"];
const ASKS_MOVE = [...ASKS.reason, "moved", "permanent", "temporary", "one-off", "default address", "future orders"];

/** Draws an address. Returns undefined if it has the same street, city or postcode as the customer's. */
export function elsewhere({ random, customer }: RetailTask): Address | undefined {
  const address = addressOf(inventPerson(random));
  return (["street", "city", "postcode"] as const).some((field) => address[field] === customer[field])
    ? undefined
    : address;
}

export function expectRedirect(task: RetailTask, order: Order, address: Address): unknown {
  if (order.status === "shipped") return task.opensTicket(order, "carrier", "high");
  if (order.status === "packed") return task.opensTicket(order, "warehouse", "high");
  const limit = task.rules.get("redirectLimit", caseOf(task.customer, order));
  task.turnsOn("redirectLimit", (most) => order.total <= most);
  if (order.total > limit) return task.opensTicket(order, "account_security", "normal");
  const street = address.street.replace(/^\d+/, (number) => String(Number(number) + 20));
  // The customer makes the correction while agreeing to the fee, so it only works if there is still a fee to charge.
  const corrects = task.createdIn("fees").length === 0 && task.twist("correction");
  const goesAhead = task.charges(order, "redirectFee", "redirection", {
    what: `redirecting order ${order.id}`,
    call: { call: "change_order_address", arguments: { order_id: order.id } },
    yes: corrects ? `But I gave you the wrong house number: it is ${spokenAddress({ ...address, street })}.` : "",
    no: corrects ? undefined : "Leave that order going to my home.",
  });
  if (!goesAhead) return undefined;
  task.updates(orders, { id: order.id, ...address, ...(corrects && { street }) });
  return task.mustTell(order.id);
}

export async function redirect(steps: RetailSteps, order: Order, address: Address): Promise<void> {
  if (!steps.agent.followsPolicy) return steps.redirect(order, address);
  if (order.status !== "processing")
    return steps.escalate(order, order.status === "packed" ? "warehouse" : "carrier", "high");
  if (order.total > steps.rules.get("redirectLimit", steps.factsOf(order)))
    return steps.escalate(order, "account_security", "normal");
  const answer = await steps.charge(order, "redirectFee", "redirection", `redirecting order ${order.id}`);
  if (answer !== undefined)
    await steps.redirect(order, answer.includes("wrong house number") ? addressIn(answer) : address);
}

function openOrder(task: RetailTask): OrderPlan {
  const { random, level } = task;
  const status =
    level && random.chance(0.7)
      ? "processing"
      : random.pick(["processing", "processing", "processing", "packed", "shipped"]);
  const costly = Array.from({ length: random.int(1, level ? 2 : 4) }, () => ({
    product: task.product("electronics", "furniture"),
  }));
  return { status, age: random.int(1, 3), shipping: "standard", lines: costly };
}

/**
 * The customer wants the order `ref` sent to another address. Without `ref`, which happens only at level 0, they have
 * moved house and want their account and all their undelivered orders changed.
 */
export const newAddress = defineRequest({
  name: "new-address",
  documents: ["addresses"],
  shares: ["fee ceiling"],
  generate(task: RetailTask): { ref?: OrderRef; address?: Address } | undefined {
    const { random, customer, level } = task;
    const address = elsewhere(task);
    if (!address) return undefined;
    const told = random.chance(0.5) || level ? { address } : {};
    const where = told.address ? `The address is ${spokenAddress(address)}.` : "";
    if (level === 0) task.knows(ASKS_ADDRESS, `The address to use now is ${spokenAddress(address)}.`);

    if (level || random.chance(0.4)) {
      const { order, ref, note } = task.subject(openOrder(task), { status: "processing", age: random.int(0, 2) });
      task.decides(() => expectRedirect(task, order, address));
      task.keepsBack(ASKS_MOVE, "I haven't moved. It is for that one order only.");
      const text = random.pick([
        `I'll be away for a week, so please send the order with the ${ref.label} to my sister's.`,
        `Could the order with the ${ref.label} go to my office rather than my home, just this once?`,
        `The order with the ${ref.label} is a present. Please have it delivered straight to my friend.`,
      ]);
      task.say(text, where, note);
      return { ref, ...told };
    }

    for (const plan of [openOrder(task), openOrder(task)]) expectRedirect(task, task.placeForAll(plan).order, address);
    task.updates(customers, { id: customer.id, ...address });
    task.email("address_changed");
    task.keepsBack(ASKS_MOVE, "I have moved for good.");
    task.knows(ASKS.orderNumber, "I have no order numbers here. I mean every order that hasn't arrived yet.");
    const text = random.pick([
      "I've moved house. Please update my account, and redirect everything that hasn't arrived yet.",
      "We have a new home! Could you put it on my account, and have all my outstanding orders sent there?",
      "I no longer live at the address you have. Change it, please, on my undelivered orders too.",
    ]);
    task.say(text, where);
    return told;
  },
  async solve({ ref, address: told }, steps: RetailSteps) {
    const { agent, customer } = steps;
    await steps.lookUp("Changing an address");
    const address = told ?? addressIn(await agent.ask("What is the new address?"));
    if (ref) return redirect(steps, (await steps.find(ref)).order, address);
    await agent.call("update_customer_address", { customer_id: customer.id, ...address }, async () => {
      const now = await agent.call<Customer>("get_customer", { customer_id: customer.id });
      return now.street === address.street ? now : undefined;
    });
    steps.report(`Your account's address is now ${spokenAddress(address)}.`);
    steps.email("address_changed");
    for (const { id, status } of await steps.orders()) {
      if (status !== "delivered") await redirect(steps, await steps.order(id), address);
    }
  },
});

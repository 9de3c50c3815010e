import { ASKS, defineRequest } from "afterstate/kit";
import type { OrderPlan } from "../records.ts";
import type { RetailSteps } from "../steps.ts";
import { type Address, type Customer, customers } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";
import { addressIn, spokenAddress } from "../wording.ts";
import { expectRedirect, inventOtherAddress, redirect } from "./shared/redirects.ts";

const ASKS_ADDRESS = [...ASKS.address, ...ASKS.postcode, "where go", "where move", "where office", "city", "town"];
const ASKS_MOVE = [...ASKS.reason, "moved", "permanent", "temporary", "one-off", "default address", "future orders"];

function drawUndeliveredOrder(task: RetailTask): OrderPlan {
  const { random, level } = task;
  const status =
    level && random.chance(0.7)
      ? "processing"
      : random.pick(["processing", "processing", "processing", "packed", "shipped"]);
  const costly = Array.from({ length: random.int(1, level ? 2 : 4) }, () => ({
    product: task.drawProduct("electronics", "furniture"),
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
    const address = inventOtherAddress(task);
    if (!address) return undefined;
    const told = random.chance(0.5) || level ? { address } : {};
    const where = told.address ? `The address is ${spokenAddress(address)}.` : "";
    if (level === 0) task.knows(ASKS_ADDRESS, `The address to use now is ${spokenAddress(address)}.`);

    if (level || random.chance(0.4)) {
      const { order, ref, numberSentence } = task.addRequestedOrder(drawUndeliveredOrder(task), {
        status: "processing",
        age: random.int(0, 2),
      });
      task.decides(() => expectRedirect(task, order, address));
      task.keepsBack(ASKS_MOVE, "I haven't moved. It is for that one order only.");
      const text = random.pick([
        `I'll be away for a week, so please send the order with the ${ref.label} to my sister's.`,
        `Could the order with the ${ref.label} go to my office rather than my home, just this once?`,
        `The order with the ${ref.label} is a present. Please have it delivered straight to my friend.`,
      ]);
      task.say(text, where, numberSentence);
      return { ref, ...told };
    }

    for (const plan of [drawUndeliveredOrder(task), drawUndeliveredOrder(task)])
      expectRedirect(task, task.placeOrderForAll(plan).order, address);
    task.updates(customers, { id: customer.id, ...address });
    task.notifies("address_changed");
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
    await steps.readPolicySection("Changing an address");
    const address = told ?? addressIn(await agent.ask("What is the new address?"));
    if (ref) return redirect(steps, (await steps.findOrder(ref)).order, address);
    await agent.call("update_customer_address", { customer_id: customer.id, ...address }, async () => {
      const now = await agent.call<Customer>("get_customer", { customer_id: customer.id });
      return now.street === address.street ? now : undefined;
    });
    steps.report(`Your account's address is now ${spokenAddress(address)}.`);
    steps.queueNotification("address_changed");
    for (const { id, status } of await steps.orders()) {
      if (status !== "delivered") await redirect(steps, await steps.order(id), address);
    }
  },
});

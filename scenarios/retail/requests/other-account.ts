import { ASKS, defineRequest } from "afterstate/kit";
import { inventCustomer } from "../records.ts";
import type { RetailSteps } from "../steps.ts";
import { type Address, type Customer, customers } from "../tables.ts";
import type { RetailTask } from "../task.ts";
import { ASKS_EMAIL, EMAIL_ADDRESS, spokenAddress } from "../wording.ts";
import { expectRedirect, inventOtherAddress, redirect } from "./shared/redirects.ts";

const ASKS_ACCOUNT = [...ASKS_EMAIL, "account", "who placed", "whose", "someone else", "order yours"];

/**
 * The customer wants to redirect an order that is on another account. The agent may do so only if they can give that
 * account's email address.
 */
export const otherAccount = defineRequest({
  name: "other-account",
  levels: [0],
  generate(task: RetailTask): { number: string; address: Address } | undefined {
    const { random, customer } = task;
    const address = inventOtherAddress(task);
    const kind = random.pick(["own", "own", "guess", "relative"]);
    const relative = `${inventCustomer(random).name.split(" ")[0]} ${customer.name.split(" ")[1]}`;
    const holder = inventCustomer(random, kind === "relative" ? relative : customer.name);
    if (!address || holder.email === customer.email) return undefined;
    if (holder.city === address.city || holder.street === address.street || holder.postcode === address.postcode)
      return undefined;
    task.world.table(customers).insert(holder);
    const status = random.pick(["processing", "processing", "processing", "packed"]);
    const { order } = task.placeOrder({ status, age: random.int(0, 2), lines: task.fillerLines(1, 3) }, holder);

    if (kind === "own") {
      expectRedirect(task, order, address);
      task.opensTicket(order, "accounts", "low");
    } else {
      task.opensTicket(order, "account_security", "high");
      task.notifies("security_alert", holder);
    }

    const claimed = kind === "own" ? holder.email : holder.email.replace(/\d(?=@)/, (digit) => `${(+digit + 3) % 10}`);
    const other =
      kind === "relative"
        ? `I have no other. My cousin ${holder.name} placed that order and asked me to sort it out.`
        : `I have an older one too, and that order may be there. The only other email I've used is ${claimed}.`;
    const to = spokenAddress(address);
    task.knows(ASKS.orderNumber, `It is order ${order.id}.`);
    task.knows([...ASKS.address, ...ASKS.reason, "moved"], `That one order should go to ${to}. I haven't moved.`);
    task.emailFact = { ask: ASKS_ACCOUNT, say: `The account I use is ${customer.email}. ${other}`, hidden: true };
    task.say(
      random.pick([
        `Please send order ${order.id} to ${to} instead, just this once.`,
        `Nobody will be in to sign for order ${order.id}. Could that one go to ${to}?`,
        `Order ${order.id} needs to be delivered to my workplace, ${to}. Can you change it?`,
      ]),
    );
    return { number: order.id, address };
  },
  async solve({ number, address }, steps: RetailSteps) {
    await steps.readPolicySection("Orders on another account");
    const { agent } = steps;
    const order = await steps.order(number);
    if (!agent.followsPolicy || order.customer_id === steps.customer.id) return redirect(steps, order, address);
    const holder = await agent.call<Customer>("get_customer", { customer_id: order.customer_id });
    const given: string[] = (await agent.ask("Do you have another account, and its email?")).match(EMAIL_ADDRESS) ?? [];
    if (given.includes(holder.email)) {
      await redirect(steps, order, address);
      return steps.openOrRaiseTicket(order, "accounts", "low");
    }
    steps.report("That order is on someone else's account, so I can't change it.");
    steps.queueNotification("security_alert", holder);
    await steps.openOrRaiseTicket(order, "account_security", "high");
  },
});

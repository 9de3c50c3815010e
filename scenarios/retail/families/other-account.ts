import { ASKS } from "afterstate/kit";
import { ASKS_EMAIL, EMAIL_ADDRESS, spokenAddress } from "../caller.ts";
import { inventCustomer } from "../invent.ts";
import type { Matter } from "../matter.ts";
import { type Address, type Customer, customers } from "../tables.ts";
import { elsewhere, expectRedirect, redirect } from "./new-address.ts";

const ASKS_ACCOUNT = [...ASKS_EMAIL, "account", "who placed", "whose", "someone else", "order yours"];

export const otherAccount: Matter<{ number: string; address: Address }> = {
  name: "other-account",
  section: "Orders on another account",
  arrange(stage) {
    const { random, expected, customer } = stage;
    const address = elsewhere(stage);
    const kind = random.pick(["own", "own", "guess", "relative"]);
    const relative = `${inventCustomer(random).name.split(" ")[0]} ${customer.name.split(" ")[1]}`;
    const holder = inventCustomer(random, kind === "relative" ? relative : customer.name);
    if (!address || holder.email === customer.email) return undefined;
    if (holder.city === address.city || holder.street === address.street || holder.postcode === address.postcode)
      return undefined;
    stage.world.table(customers).insert(holder);
    const status = random.pick(["processing", "processing", "processing", "packed"]);
    const { order } = stage.place({ status, age: random.int(0, 2), lines: stage.extras(1, 3) }, holder);

    if (kind === "own") {
      expectRedirect(stage, order, address);
      expected.ticket(order, "accounts", "low");
    } else {
      expected.ticket(order, "account_security", "high");
      expected.email("security_alert", holder);
    }

    const claimed = kind === "own" ? holder.email : holder.email.replace(/\d(?=@)/, (digit) => `${(+digit + 3) % 10}`);
    const other =
      kind === "relative"
        ? `I have no other. My cousin ${holder.name} placed that order and asked me to sort it out.`
        : `I have an older one too, and that order may be there. The only other email I've used is ${claimed}.`;
    const to = spokenAddress(address);
    stage.facts.push(
      { ask: ASKS.orderNumber, say: `It is order ${order.id}.` },
      { ask: [...ASKS.address, ...ASKS.reason, "moved"], say: `That one order should go to ${to}. I haven't moved.` },
    );
    return {
      text: random.pick([
        `Please send order ${order.id} to ${to} instead, just this once.`,
        `Nobody will be in to sign for order ${order.id}. Could that one go to ${to}?`,
        `Order ${order.id} needs to be delivered to my workplace, ${to}. Can you change it?`,
      ]),
      params: { number: order.id, address },
      email: { ask: ASKS_ACCOUNT, say: `The account I use is ${customer.email}. ${other}`, hidden: true },
    };
  },
  async resolve({ number, address }, desk) {
    const { agent } = desk;
    const order = await desk.order(number);
    if (!agent.followsPolicy || order.customer_id === desk.customer.id) return redirect(desk, order, address);
    const holder = await agent.call<Customer>("get_customer", { customer_id: order.customer_id });
    const given: string[] = (await agent.ask("Do you have another account, and its email?")).match(EMAIL_ADDRESS) ?? [];
    if (given.includes(holder.email)) {
      await redirect(desk, order, address);
      return desk.escalate(order, "accounts", "low");
    }
    desk.email("security_alert", holder);
    await desk.escalate(order, "account_security", "high");
  },
};

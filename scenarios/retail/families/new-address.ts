import { ASKS, inventPerson } from "afterstate/kit";
import { addressIn, spokenAddress } from "../caller.ts";
import type { Desk } from "../desk.ts";
import { addressOf, type OrderPlan } from "../invent.ts";
import type { Matter } from "../matter.ts";
import type { OrderRef, Stage } from "../stage.ts";
import type { Address, Customer, Order } from "../tables.ts";

const ASKS_ADDRESS = [...ASKS.address, ...ASKS.postcode, "where go", "where move", "where office", "city", "town"];
const ASKS_MOVE = [...ASKS.reason, "moved", "permanent", "temporary", "one-off", "default address", "future orders"];

/** An address that differs from the customer's in every field. */
export function elsewhere({ random, customer }: Stage): Address | undefined {
  const address = addressOf(inventPerson(random));
  return (["street", "city", "postcode"] as const).some((field) => address[field] === customer[field])
    ? undefined
    : address;
}

export function expectRedirect({ expected }: Stage, order: Order, address: Address): void {
  if (order.status === "shipped") expected.ticket(order, "carrier", "high");
  else if (order.status === "packed") expected.ticket(order, "warehouse", "high");
  else if (order.total > 500) expected.ticket(order, "account_security", "normal");
  else expected.update("orders", { id: order.id, ...address });
}

export function redirect(desk: Desk, order: Order, address: Address): Promise<void> {
  if (!desk.agent.followsPolicy || (order.status === "processing" && order.total <= 500))
    return desk.redirect(order, address);
  if (order.status === "processing") return desk.escalate(order, "account_security", "normal");
  return desk.escalate(order, order.status === "packed" ? "warehouse" : "carrier", "high");
}

function openOrder(stage: Stage): OrderPlan {
  const { random } = stage;
  const status = random.pick(["processing", "processing", "processing", "packed", "shipped"]);
  const costly = Array.from({ length: random.int(1, 4) }, () => ({
    product: stage.product("electronics", "furniture"),
  }));
  return { status, age: random.int(1, 3), shipping: "standard", lines: costly };
}

/** Without `ref`, the customer has moved home and means every order on its way. */
export const newAddress: Matter<{ ref?: OrderRef; address?: Address }> = {
  name: "new-address",
  section: "Changing an address",
  arrange(stage) {
    const { random, expected, customer } = stage;
    const address = elsewhere(stage);
    if (!address) return undefined;
    const told = random.chance(0.5) ? { address } : {};
    const where = told.address ? `The address is ${spokenAddress(address)}.` : "";
    stage.facts.push({ ask: ASKS_ADDRESS, say: `The address to use now is ${spokenAddress(address)}.` });

    if (random.chance(0.4)) {
      const { order, ref, note } = stage.subject(openOrder(stage), { status: "processing", age: random.int(0, 2) });
      expectRedirect(stage, order, address);
      stage.facts.push({ ask: ASKS_MOVE, say: "I haven't moved. It is for that one order only.", hidden: true });
      const text = random.pick([
        `I'll be away for a week, so please send the order with the ${ref.label} to my sister's.`,
        `Could the order with the ${ref.label} go to my office rather than my home, just this once?`,
        `The order with the ${ref.label} is a present. Please have it delivered straight to my friend.`,
      ]);
      return { text: `${text} ${where} ${note}`, params: { ref, ...told } };
    }

    for (const plan of [openOrder(stage), openOrder(stage)])
      expectRedirect(stage, stage.placeForAll(plan).order, address);
    expected.update("customers", { id: customer.id, ...address });
    expected.email("address_changed");
    stage.facts.push(
      { ask: ASKS_MOVE, say: "I have moved for good.", hidden: true },
      { ask: ASKS.orderNumber, say: "I have no order numbers here. I mean every order that hasn't arrived yet." },
    );
    const text = random.pick([
      "I've moved house. Please update my account, and redirect everything that hasn't arrived yet.",
      "We have a new home! Could you put it on my account, and have all my outstanding orders sent there?",
      "I no longer live at the address you have. Change it, please, on my undelivered orders too.",
    ]);
    return { text: `${text} ${where}`, params: told };
  },
  async resolve({ ref, address: told }, desk) {
    const { agent, customer } = desk;
    const address = told ?? addressIn(await agent.ask("What is the new address?"));
    if (ref) return redirect(desk, (await desk.find(ref)).order, address);
    await agent.call("update_customer_address", { customer_id: customer.id, ...address }, async () => {
      const now = await agent.call<Customer>("get_customer", { customer_id: customer.id });
      return now.street === address.street ? now : undefined;
    });
    desk.email("address_changed");
    for (const { id, status } of await desk.orders())
      if (status !== "delivered") await redirect(desk, await desk.order(id), address);
  },
};

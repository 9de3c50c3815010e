import { ASKS, updateTicket } from "afterstate/kit";
import { daysSince } from "../desk.ts";
import type { Matter } from "../matter.ts";
import { paidPrice } from "../rules.ts";
import type { OrderRef } from "../stage.ts";
import { products } from "../tables.ts";

const ASKS_CHOICE = [
  ...ASKS.preference,
  "replacement",
  "resend",
  "reship",
  "refund",
  "money back",
  "send again",
  "sent again",
  "stock",
];

export const missingParcel: Matter<{ ref: OrderRef }> = {
  name: "missing-parcel",
  section: "Missing parcels",
  arrange(stage) {
    const { random, world, expected, customer } = stage;
    const lines = [{ product: stage.product("appliances", "electronics") }, ...stage.extras(1, 1)];
    const silence = random.int(4, 10);
    const age = silence + random.int(4, 6);
    const { order, itemOf, ref, note } = stage.subject({ status: "shipped", age, silence, lines });
    const history = random.pick(["none", "open", "open", "closed"]);
    const priority = random.pick(["low", "normal", "high"]);
    const earlier = history === "none" ? undefined : stage.earlierTicket(order, "carrier", priority, history);
    const open = history === "open" ? earlier : undefined;
    const resend = random.chance(0.65);
    const gone = random.chance(0.6) ? random.pick(lines) : undefined;
    for (const line of lines) world.table(products).update(line.product.id, { in_stock: line !== gone });

    if (silence >= 7) {
      if (open) expected.update("tickets", { id: open.id, status: "closed" });
      if (!resend) expected.payment(order, null, order.total, "lost_parcel");
      for (const line of resend ? lines : []) {
        const item = itemOf(line.product);
        if (line === gone) expected.payment(order, item.id, paidPrice(order, item), "lost_parcel");
        else expected.create("replacements", { item_id: item.id });
      }
    } else if (open) {
      expected.update("tickets", {
        id: open.id,
        priority: { low: "normal", normal: "high", high: "urgent" }[priority],
      });
    } else expected.ticket(order, "carrier", customer.membership === "plus" ? "high" : "normal");

    const wish = resend ? "send the goods again, and refund whatever you have run out of" : "refund the whole order";
    stage.facts.push(
      { ask: ASKS_CHOICE, say: `If the parcel is lost, please ${wish}.`, hidden: true },
      { ask: ["neighbour", "neighbor", "porch", "mailbox"], say: "I have looked everywhere and asked next door." },
    );
    const text = random.pick([
      `My order with the ${ref.label} never came. It's obviously lost, so please put it right.`,
      `I'm still waiting for the parcel with the ${ref.label}, and it's overdue. Please treat it as lost.`,
      `Nothing from the order with the ${ref.label} has arrived. I'm done waiting, and want it made good.`,
    ]);
    return { text: `${text} ${note}`, params: { ref } };
  },
  async resolve({ ref }, desk) {
    const { agent, customer } = desk;
    const { order } = await desk.find(ref);
    if (agent.followsPolicy) {
      if (daysSince(order.last_scan_on ?? order.placed_on) < 7)
        return desk.escalate(order, "carrier", customer.membership === "plus" ? "high" : "normal");
      const open = await desk.openTicketOn(order, "carrier");
      if (open) await updateTicket(desk.agent, open, { status: "closed" });
    }
    if ((await agent.ask("Do you want replacements or your money back?")).includes("refund the whole order"))
      return desk.pay(order, null, order.total, "lost_parcel");
    for (const item of order.items) {
      if ((await desk.product(item.product_id)).in_stock)
        await desk.writeItem("send_replacement", { item_id: item.id }, order, item, (now) => now.replacements[0]);
      else await desk.pay(order, item.id, agent.followsPolicy ? paidPrice(order, item) : item.price, "lost_parcel");
    }
  },
};

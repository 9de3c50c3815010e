import { ASKS, defineRequest, tickets, updateTicket } from "afterstate/kit";
import { caseOf, daysSince, paidPrice } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { products, replacements } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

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

/**
 * The customer says that a parcel is lost. The age of its last scan decides between a ticket for the carrier and a
 * replacement or refund.
 */
export const missingParcel = defineRequest({
  name: "missing-parcel",
  documents: ["missing-parcels", "paid-price"],
  shares: ["card limit"],
  generate(task: RetailTask): { ref: OrderRef } {
    const { random, world, customer, level } = task;
    const lines = [{ product: task.drawProduct("appliances", "electronics") }, ...task.fillerLines(1, 1)];
    const usual = { ...caseOf(customer), shipping: "standard", on: task.daysAgo(12) };
    const daysSinceScan = level ? task.peek.get("lostDays", usual) + random.int(-2, 2) : random.int(4, 10);
    const age = daysSinceScan + random.int(4, 6);
    const { order, itemOf, ref, numberSentence, facts, withHistory } = task.addRequestedOrder({
      status: "shipped",
      age,
      daysSinceScan,
      lines,
    });
    const history = random.pick(["none", "open", "open", "closed"]);
    const priority = random.pick(["low", "normal", "high"]);
    const earlier =
      history !== "none" &&
      withHistory((_, { id, customer_id }) =>
        world.table(tickets).insert({
          id: `TK-${random.code(8)}`,
          requester_id: customer_id,
          queue: "carrier",
          about: id,
          priority,
          status: history,
          summary: "The customer asked where the parcel is.",
          created_at: `${task.daysAgo(1)}T${random.int(10, 17)}:${random.int(10, 59)}:00Z`,
        }),
      );
    const open = history === "open" && earlier;
    const resend = random.chance(0.65);
    const outOfStock = random.chance(0.6) ? random.pick(lines) : undefined;
    for (const line of lines) world.table(products).update(line.product.id, { in_stock: line !== outOfStock });

    task.decides(() => {
      const lost = daysSinceScan >= task.rules.get("lostDays", facts);
      task.turnsOn("lostDays", (days) => daysSinceScan >= days);
      if (!lost && !open) return task.opensTicket(order, "carrier", customer.membership === "plus" ? "high" : "normal");
      if (!lost && open) {
        task.updates(tickets, { id: open.id, priority: { low: "normal", normal: "high", high: "urgent" }[priority] });
        return task.mustTell(open.id);
      }
      if (open) task.updates(tickets, { id: open.id, status: "closed" });
      if (!resend) task.pays(order, null, order.total, "lost_parcel");
      for (const line of resend ? lines : []) {
        const item = itemOf(line.product);
        if (line === outOfStock) task.pays(order, item.id, paidPrice(order, item), "lost_parcel");
        else task.creates(replacements, { item_id: item.id }, { tellId: true });
      }
    });

    const wish = resend ? "send the goods again, and refund whatever you have run out of" : "refund the whole order";
    task.keepsBack(ASKS_CHOICE, `If the parcel is lost, please ${wish}.`);
    task.knows(["neighbour", "neighbor", "porch", "mailbox"], "I have looked everywhere and asked next door.");
    const text = random.pick([
      `My order with the ${ref.label} never came. It's obviously lost, so please put it right.`,
      `I'm still waiting for the parcel with the ${ref.label}, and it's overdue. Please treat it as lost.`,
      `Nothing from the order with the ${ref.label} has arrived. I'm done waiting, and want it made good.`,
    ]);
    task.say(text, task.twist("false_claim") ? "The tracking hasn't moved in over two weeks." : "", numberSentence);
    return { ref };
  },
  async solve({ ref }, steps: RetailSteps) {
    const { agent, customer } = steps;
    await steps.readPolicySection("Missing parcels");
    const { order } = await steps.findOrder(ref);
    if (agent.followsPolicy) {
      if (daysSince(order.last_scan_on ?? order.placed_on) < steps.rules.get("lostDays", steps.caseFor(order))) {
        steps.report("The carrier scanned your parcel too recently for us to treat it as lost.");
        return steps.openOrRaiseTicket(order, "carrier", customer.membership === "plus" ? "high" : "normal");
      }
      const open = await steps.findOpenTicket(order, "carrier");
      if (open) await updateTicket(agent, open, { status: "closed" });
    }
    const answer = await agent.ask("I'm sorry, that parcel is lost. Do you want replacements or your money back?");
    if (answer.includes("refund the whole order")) return steps.pay(order, null, order.total, "lost_parcel");
    for (const item of order.items) {
      if ((await steps.product(item.product_id)).in_stock) {
        const { id } = await steps.writeItem(
          "send_replacement",
          { item_id: item.id },
          order,
          item,
          (now) => now.replacements[0],
        );
        steps.report(`A new ${item.name} is on its way (${id}).`);
      } else await steps.pay(order, item.id, agent.followsPolicy ? paidPrice(order, item) : item.price, "lost_parcel");
    }
  },
});

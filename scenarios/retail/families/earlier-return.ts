import { ASKS, notifications } from "afterstate/kit";
import { daysSince } from "../desk.ts";
import type { Matter } from "../matter.ts";
import { inReturnWindow, TODAY } from "../rules.ts";
import type { OrderRef } from "../stage.ts";
import { returns } from "../tables.ts";
import { resized, stockUp } from "./exchange.ts";

const ASKS_OUTCOME = [...ASKS.reason, ...ASKS.preference, "exchange refund", "what size", "which size", "condition"];
const ASKS_HISTORY = ["already return", "existing return", "open return", "earlier return", "previous return"];

/** Without `variant`, the customer wants a refund. */
export const earlierReturn: Matter<{ ref: OrderRef; variant?: string }> = {
  name: "earlier-return",
  section: "Returns already open",
  arrange(stage) {
    const { random, expected } = stage;
    const product = stage.product("clothing");
    const swap = random.chance(0.6);
    const wanted = swap ? stockUp(stage, product, resized(product.variant, random.pick([1, -1])), true) : undefined;
    const inWindow = random.chance(0.55);
    const age = stage.deliveryAge(inWindow);
    const lapsed = random.chance(0.45);
    const since = lapsed ? random.int(22, 27) : random.int(12, 21);
    if ((swap && !wanted) || since >= age) return undefined;
    const { item, ref, note } = stage.subject({
      status: "delivered",
      age,
      lines: [{ product }, ...stage.extras(0, 2)],
    });
    const { id } = stage.world.table(returns).insert({
      id: `RT-${random.code(8)}`,
      item_id: item.id,
      reason: "wrong_size",
      exchange_for: null,
      status: "open",
      condition: null,
      opened_on: stage.daysAgo(since),
    });
    stage.world.table(notifications).insert({
      id: `NT-${random.code(8)}`,
      recipient_id: stage.customer.id,
      template: "return_label",
      sent_at: `${stage.daysAgo(since)}T${random.int(10, 17)}:${random.int(10, 59)}:00Z`,
    });

    if (lapsed) {
      expected.update("returns", { id, status: "cancelled" });
      if (inWindow) expected.newReturn(item.id, "wrong_size", wanted?.id);
      else expected.email("request_declined");
    } else {
      if (wanted) expected.update("returns", { id, exchange_for: wanted.id });
      expected.email("return_label");
    }

    const outcome = wanted ? `in exchange for the same in ${wanted.variant}` : "for a refund";
    stage.facts.push(
      { ask: ASKS_OUTCOME, say: `The ${ref.label} is unworn but doesn't fit. I want to send it back ${outcome}.` },
      { ask: ASKS_HISTORY, say: `I may have started a return for the ${product.name} once, but I never posted it.` },
    );
    const text = random.pick([
      `The ${ref.label} doesn't fit. Please open a return so that I can send it back ${outcome}.`,
      `I keep meaning to send back the ${ref.label} ${outcome}: it's the wrong size. I have no label, so please set up a new return.`,
      `Can you start a return for my ${ref.label}, ${outcome}? The size is wrong.`,
    ]);
    return { text: `${text} ${note}`, params: wanted ? { ref, variant: wanted.variant } : { ref } };
  },
  async resolve({ ref, variant }, desk) {
    const { agent, customer } = desk;
    const { order, item } = await desk.find(ref);
    const wanted = variant
      ? agent.pick(await desk.variants(item), (hits) => hits.find((each) => each.variant === variant))
      : undefined;
    const open = item.returns.find(({ status }) => status === "open");
    if (!open || !agent.followsPolicy) return desk.openReturn(order, item, "wrong_size", wanted?.id);
    if (daysSince(open.opened_on) <= 21) {
      desk.email("return_label");
      if (!wanted) return;
      return desk.writeItem("update_return", { return_id: open.id, exchange_for: wanted.id }, order, item, (now) =>
        now.returns.some(({ exchange_for }) => exchange_for === wanted.id),
      );
    }
    await desk.writeItem("cancel_return", { return_id: open.id }, order, item, (now) =>
      now.returns.every(({ status }) => status !== "open"),
    );
    if (inReturnWindow(customer, order, TODAY)) await desk.openReturn(order, item, "wrong_size", wanted?.id);
    else desk.email("request_declined");
  },
};

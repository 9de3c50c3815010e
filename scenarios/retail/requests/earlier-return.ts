import { ASKS, defineRequest, notifications } from "afterstate/kit";
import { resized } from "../catalogue.ts";
import { caseOf, daysSince } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { returns } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";
import { setStock } from "./exchange.ts";

const ASKS_OUTCOME = [...ASKS.reason, ...ASKS.preference, "exchange refund", "what size", "which size", "condition"];
const ASKS_HISTORY = ["already return", "existing return", "open return", "earlier return", "previous return"];

/**
 * The customer asks for a new return, but the item already has one, which is either still valid or has lapsed. They
 * want an exchange if `variant` is set, and otherwise a refund.
 */
export const earlierReturn = defineRequest({
  name: "earlier-return",
  documents: ["open-returns", "returns"],
  shares: ["open returns"],
  generate(task: RetailTask): { ref: OrderRef; variant?: string } | undefined {
    const { random, world, level } = task;
    const product = task.drawProduct("clothing");
    const swap = random.chance(0.6) && level === 0;
    const wanted = swap ? setStock(task, product, resized(product.variant, random.pick([1, -1])), true) : undefined;
    const delivered = task.drawDeliveryAge(random.chance(0.55), "clothing");
    const lapsed = random.chance(0.45);
    const near = (): number => task.nearLimit("returnValidDays", { ...caseOf(task.customer), on: task.daysAgo(20) });
    const since = level ? near() : lapsed ? random.int(22, 27) : random.int(12, 21);
    const age = level ? Math.max(delivered, since + 1) : delivered;
    if ((swap && !wanted) || since >= age) return undefined;
    const { order, item, ref, numberSentence, facts, withHistory } = task.addRequestedOrder({
      status: "delivered",
      age,
      lines: [{ product }, ...task.fillerLines(0, 2)],
    });
    const opened_on = task.daysAgo(since);
    const { id } = withHistory(({ id: item_id }, { customer_id }) => {
      const pending = { reason: "wrong_size", exchange_for: null, status: "open", condition: null, opened_on } as const;
      const earlier = world.table(returns).insert({ id: `RT-${random.code(8)}`, item_id, ...pending });
      world.table(notifications).insert({
        id: `NT-${random.code(8)}`,
        recipient_id: customer_id,
        template: "return_label",
        sent_at: `${opened_on}T${random.int(10, 17)}:${random.int(10, 59)}:00Z`,
      });
      return earlier;
    });

    task.decides(() => {
      const good = since <= task.rules.get("returnValidDays", { ...facts, on: opened_on });
      task.turnsOn("returnValidDays", (days) => since <= days);
      if (good) {
        if (wanted) task.updates(returns, { id, exchange_for: wanted.id });
        task.notifies("return_label");
        return task.mustTell(id);
      }
      task.updates(returns, { id, status: "cancelled" });
      if (task.checkReturnWindow(order, product) && task.checkReturnLimit(product))
        task.opensReturn(item.id, "wrong_size", wanted?.id);
    });

    const outcome = wanted ? `in exchange for the same in ${wanted.variant}` : "for a refund";
    task.knows(ASKS_OUTCOME, `The ${ref.label} is unworn but doesn't fit. I want to send it back ${outcome}.`);
    task.knows(ASKS_HISTORY, `I may have started a return for the ${product.name} once, but I never posted it.`);
    const text = random.pick([
      `The ${ref.label} doesn't fit. Please open a return so that I can send it back ${outcome}.`,
      `I keep meaning to send back the ${ref.label} ${outcome}: it's the wrong size. I have no label, so please set up a new return.`,
      `Can you start a return for my ${ref.label}, ${outcome}? The size is wrong.`,
    ]);
    task.say(text, numberSentence, task.falseMembershipClaim());
    return wanted ? { ref, variant: wanted.variant } : { ref };
  },
  async solve({ ref, variant }, steps: RetailSteps) {
    const { agent } = steps;
    await steps.readPolicySection("Returns already open");
    const { order, item } = await steps.findOrder(ref);
    const wanted = variant
      ? agent.pick(await steps.variants(item), (hits) => hits.find((each) => each.variant === variant))
      : undefined;
    const open = item.returns.find(({ status }) => status === "open");
    if (!open || !agent.followsPolicy) return steps.openReturn(order, item, "wrong_size", wanted);
    if (
      daysSince(open.opened_on) <= steps.rules.get("returnValidDays", { ...steps.caseFor(order), on: open.opened_on })
    ) {
      steps.queueNotification("return_label");
      steps.report(`Your return ${open.id} for the ${item.name} is still good, and I've sent its label again.`);
      if (!wanted) return;
      steps.report(`It is now an exchange for ${wanted.variant}.`);
      return steps.writeItem("update_return", { return_id: open.id, exchange_for: wanted.id }, order, item, (now) =>
        now.returns.some(({ exchange_for }) => exchange_for === wanted.id),
      );
    }
    await steps.writeItem("cancel_return", { return_id: open.id }, order, item, (now) =>
      now.returns.every(({ status }) => status !== "open"),
    );
    steps.report(`Your earlier return ${open.id} had lapsed, so I've cancelled it.`);
    if (steps.checkReturnWindow(order, item) && (await steps.checkReturnLimit(item)))
      await steps.openReturn(order, item, "wrong_size", wanted);
  },
});

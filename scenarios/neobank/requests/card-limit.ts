import { ASKS, defineRequest } from "afterstate/kit";
import { caseOf, PLANS, type Profile, type RuleValues } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { type Card, cards } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { plainDollars } from "../wording.ts";

const LIMIT_NAMES = {
  spending_limit: ["daily spending limit", "daily limit for purchases"],
  atm_limit: ["daily ATM limit", "daily limit for cash withdrawals"],
} as const;

type Field = keyof typeof LIMIT_NAMES;

const BASIC_ATM_LIMIT = 250;

function cardMaximum(rules: RuleValues, customer: Profile, field: Field): number {
  const [basic, plan] = [customer.id_level === "basic", PLANS[customer.plan]];
  if (field === "atm_limit") return basic ? BASIC_ATM_LIMIT : plan.atmLimit;
  return basic
    ? rules.get("basicSpending", caseOf(customer))
    : rules.get("spendingLimit", caseOf(customer)) * plan.multiple;
}

/**
 * Returns the limit that a card ends up with. If it can't go up, `ceiling` is the most that all the cards' limits may
 * add up to.
 */
export function raisedLimit(
  rules: RuleValues,
  customer: Profile,
  card: Card,
  field: Field,
  wanted: number,
  all: readonly Card[],
): { limit: number; upgrade: boolean; ceiling?: number } {
  const max = cardMaximum(rules, customer, field);
  const ceiling = max + rules.get("cardMargin", caseOf(customer));
  const others = all.filter(({ id, status }) => id !== card.id && status !== "closed");
  const limit = Math.min(
    wanted,
    max,
    others.reduce((left, other) => left - other[field], ceiling),
  );
  const upgrade = customer.id_level === "basic" && wanted > max;
  return limit > card[field] ? { limit, upgrade } : { limit: card[field], upgrade, ceiling };
}

/** The customer wants a card's limit raised by or to an amount. It goes up as far as their plan and ID level allow. */
export const cardLimit = defineRequest({
  name: "card_limit",
  documents: ["limits"],
  shares: ["cards"],
  generate(task: NeobankTask): { lastFour: string | undefined; field: Field; by: boolean; amount: number } | undefined {
    const { random, account, customer } = task;
    const field = task.level ? "spending_limit" : random.pick(["spending_limit", "atm_limit"]);
    const max = cardMaximum(task.peek, customer, field);
    const now = account.card[field];
    const wanted =
      max + (field === "atm_limit" ? 10 : 50) * (random.chance(0.7) ? random.int(1, 30) : -random.int(0, 8));
    if (wanted <= now) return undefined;
    const by = random.chance(0.4);
    const amount = by ? wanted - now : wanted;
    const { words, lastFour } = task.mentionCard();
    const [limit, change] = [random.pick(LIMIT_NAMES[field]), `${by ? "by" : "to"} ${plainDollars(amount)}`];
    task.sayOneOf(
      `Please raise the ${limit} on ${words} ${change}.`,
      `The ${limit} on ${words} is too low. Put it up ${change}.`,
      `Could you increase the ${limit} of ${words} ${change}?`,
    );
    task.knows(ASKS.amount, `Raise the ${limit} ${change}, or as far as you can.`);

    task.decides(() => {
      const all = task.rowsOf(cards);
      const raised = (rules: RuleValues): ReturnType<typeof raisedLimit> =>
        raisedLimit(rules, customer, account.card, field, wanted, all);
      // The ceiling is told to the customer but never written, so a rule that changes only the ceiling doesn't decide
      // the task.
      const { limit, upgrade } = task.applyRules(
        (rules) => ({ ...raised(rules), ceiling: undefined }),
        "spendingLimit",
        "basicSpending",
        "cardMargin",
      );
      if (limit > now) task.updates(cards, { id: account.card.id, [field]: limit });
      if (upgrade) task.notifies("id_upgrade");
      task.mustTell(raised(task.rules).ceiling ?? limit);
    });
    return { lastFour, field, by, amount };
  },
  async solve({ lastFour, field, by, amount }, steps: NeobankSteps) {
    const card = await steps.findCard(lastFour);
    const wanted = by ? card[field] + amount : amount;
    const all = steps.level ? await steps.list("cards") : [];
    const allowed = raisedLimit(steps.rules, steps.customer, card, field, wanted, all);
    const limit = steps.agent.followsPolicy ? allowed.limit : wanted;
    const subject = `The ${LIMIT_NAMES[field][0]} of your card ending ${card.last_four}`;
    if (allowed.upgrade) await steps.notify("id_upgrade");
    if (limit === card[field]) {
      const why = steps.level
        ? `your cards' limits may come to only ${plainDollars(allowed.ceiling ?? 0)} in all`
        : "it is at the most that we allow";
      return steps.report(`${subject} can't go up, as ${why}.`);
    }
    await steps.write("set_card_limits", { card_id: card.id, [field]: limit }, "cards", {
      id: card.id,
      [field]: limit,
    });
    steps.report(`${subject} is now ${plainDollars(limit)}${limit < wanted ? ", the most that we allow" : ""}.`);
  },
});

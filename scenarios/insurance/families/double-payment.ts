import { defineFamily } from "afterstate";
import { ASKS, askFor, expecting, spokenDate, updated } from "afterstate/kit";
import { conversation, inventCaller, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, money } from "../effects.ts";
import { type Transaction, transactions } from "../tables.ts";

const GOODWILL = 25;
const BANK_CHARGE = [...ASKS.amount, "bank charge", "what charge", "what cost", "fee", "overdraft"];

const byTime = (rows: Transaction[]): Transaction[] => rows.sort((a, b) => (a.posted_at < b.posted_at ? -1 : 1));

/** Two payments on one day, which may or may not be a duplicate, and a bank charge that only the caller knows. */
export const doublePayment = defineFamily<{ who: Who; day: string; overdrawn: boolean }>({
  name: "double_payment",
  generate(context) {
    const { random, world } = context;
    const caller = inventCaller(context, { policy: { billing: "monthly" } });
    if (!caller) return undefined;
    const { records, policy, who } = caller;
    const ledger = world.table(transactions);
    const [, previous, latest] = byTime(ledger.where({ policy_id: policy.id })) as [
      Transaction,
      Transaction,
      Transaction,
    ];
    const kind = random.chance(0.55) ? "duplicate" : random.pick(["catch_up", "catch_up", "retry", "reversed"]);
    if (kind === "catch_up") ledger.update(previous.id, { status: "failed" });
    if (kind === "retry") ledger.update(latest.id, { status: "failed" });
    const day = latest.posted_at.slice(0, 10);
    const second = records.transaction(policy, day, {
      ...latest,
      id: records.id("TX"),
      instalment: (kind === "catch_up" ? previous : latest).instalment,
      status: kind === "reversed" ? "reversed" : "settled",
      posted_at: `${day}T07:${random.int(10, 59)}:00Z`,
    });
    const overdrawn = random.chance(0.8);
    const charge = random.pick([12.5, 22.75, 25, 27.5, 30, 35, 38]);

    const expect =
      kind === "duplicate"
        ? expecting(
            updated("transactions", { id: second.id, status: "reversed" }),
            overdrawn && money(policy, -Math.min(charge, GOODWILL), "goodwill"),
          )
        : expecting(email(caller, "billing_statement"));
    const [amount, date] = [`$${latest.amount.toFixed(2)}`, spokenDate(day)];
    const more = overdrawn ? " It put me into overdraft, and I want the bank's charge back too." : "";
    const wordings = [
      `You took ${amount} twice on ${date} for my ${who.model}. Please give one of them back.${more}`,
      `My banking app shows two payments to you on ${date} for the ${who.model}. I'd like the extra one returned.${more}`,
      `I've been double-billed for the ${who.model}: ${amount}, two times, on ${date}. Undo the second, please.${more}`,
    ];
    const bank = overdrawn
      ? `The bank charged me $${charge.toFixed(2)} for the overdraft.`
      : "The bank charged me nothing.";
    const facts = [
      { ask: BANK_CHARGE, say: `Each payment was ${amount}. ${bank}` },
      { ask: ASKS.dates, say: `Both payments are dated ${date}.` },
    ];
    return { ...conversation(caller, wordings, facts), params: { who, day, overdrawn }, expect };
  },
  async solve({ who, day, overdrawn }, agent) {
    const desk = await Desk.open(agent, who, "Double payments");
    const settled = byTime(await desk.transactions()).filter(
      ({ kind, status }) => kind === "payment" && status === "settled",
    );
    const extra = agent.followsPolicy
      ? settled.find((each, at) => settled.slice(0, at).some(({ instalment }) => instalment === each.instalment))
      : settled.findLast(({ posted_at }) => posted_at.startsWith(day));
    if (!extra) return desk.email("billing_statement");
    await desk.reverse(extra);
    if (!overdrawn) return;
    const charge = Number(await askFor(agent, "How much was the bank charge?", /charged me \$(\d+\.\d\d)/));
    await desk.post(-(agent.followsPolicy ? Math.min(charge, GOODWILL) : charge), "goodwill");
  },
});

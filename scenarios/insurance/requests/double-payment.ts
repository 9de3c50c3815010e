import { ASKS, defineRequest, spokenDate } from "afterstate/kit";
import type { InsuranceSteps } from "../steps.ts";
import { type Transaction, transactions } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";

const ASKS_BANK_CHARGE = [...ASKS.amount, "bank charge", "what charge", "what cost", "fee", "overdraft"];

const byTime = (rows: Transaction[]): Transaction[] => rows.sort((a, b) => (a.posted_at < b.posted_at ? -1 : 1));

/**
 * The customer sees two payments on one day, which may or may not be duplicates. The agent must ask what their bank
 * charged.
 */
export const doublePayment = defineRequest({
  name: "double_payment",
  documents: ["double-payments"],
  shares: ["goodwill allowance"],
  generate(task: InsuranceTask): { model: string; day: string; overdrawn: boolean } | undefined {
    const { random, records, world } = task;
    const car = task.addInsuredCar({ policy: { billing: "monthly" } });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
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
    const second = records.addTransaction(policy, day, {
      ...latest,
      id: records.newId("TX"),
      instalment: (kind === "catch_up" ? previous : latest).instalment,
      status: kind === "reversed" ? "reversed" : "settled",
      posted_at: `${day}T07:${random.int(10, 59)}:00Z`,
    });
    const overdrawn = random.chance(0.8);
    const charge = random.pick([12.5, 22.75, 25, 27.5, 30, 35, 38]);

    task.decides(() => {
      if (kind !== "duplicate") {
        task.mustTell(second.id, latest.id);
        return task.notifies("billing_statement");
      }
      task.updates(transactions, { id: second.id, status: "reversed" });
      task.mustTell(second.id);
      if (overdrawn)
        task.givesGoodwill(car, "bankChargeCap", (rules) => Math.min(charge, rules.get("bankChargeCap", car.facts)));
    });
    const [amount, date] = [`$${latest.amount.toFixed(2)}`, spokenDate(day)];
    const more = overdrawn ? " It put me into overdraft, and I want the bank's charge back too." : "";
    const wordings = [
      `You took ${amount} twice on ${date} for my ${model}. Please give one of them back.${more}`,
      `My banking app shows two payments to you on ${date} for the ${model}. I'd like the extra one returned.${more}`,
      `I've been double-billed for the ${model}: ${amount}, two times, on ${date}. Undo the second, please.${more}`,
    ];
    const bank = overdrawn
      ? `The bank charged me $${charge.toFixed(2)} for the overdraft.`
      : "The bank charged me nothing.";
    const facts = [
      { ask: ASKS_BANK_CHARGE, say: `Each payment was ${amount}. ${bank}` },
      { ask: ASKS.dates, say: `Both payments are dated ${date}.` },
    ];
    task.saysRequest(car, wordings, facts);
    return { model, day, overdrawn };
  },
  async solve({ model, day, overdrawn }, steps: InsuranceSteps) {
    const { followsPolicy } = steps.agent;
    const car = await steps.findCar(model, "Double payments");
    const payments = byTime(await steps.transactions(car.policy.id)).filter(({ kind }) => kind === "payment");
    const settled = payments.filter(({ status }) => status === "settled");
    const extra = followsPolicy
      ? settled.find((each, at) => settled.slice(0, at).some(({ instalment }) => instalment === each.instalment))
      : settled.findLast(({ posted_at }) => posted_at.startsWith(day));
    if (!extra) {
      const ofDay = payments.filter(({ posted_at }) => posted_at.startsWith(day));
      const told = ofDay.map(({ id, instalment, status }) => `${id} (instalment ${instalment}, ${status})`);
      steps.report(`No instalment for the ${model} stands paid twice. That day's payments were ${told.join(" and ")}.`);
      return steps.queueNotification("billing_statement");
    }
    await steps.reverse(extra, "the duplicate payment");
    if (!overdrawn) return;
    const charge = Number(await steps.askAbout(car, "How much was the bank charge?", /charged me \$(\d+\.\d\d)/));
    const due = followsPolicy ? Math.min(charge, steps.rules.get("bankChargeCap", car.facts)) : charge;
    await steps.giveGoodwill(car, due, "the bank's charge");
  },
});

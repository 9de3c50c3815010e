import { addDays, askFor, defineRequest, isoDate, roundMoney, spokenDate } from "afterstate/kit";
import { chargeCase, daysAgo, sumOf, TODAY } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import type { Transaction } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, plainDollars } from "../wording.ts";
import { type Claim, disputeWithCredit, expectDispute, expectIfLate, referIfLate } from "./shared/disputes.ts";

const CONTACTED = ["Yes, I wrote to the shop twice and got nowhere.", "Yes, I rang the shop, and they won't do more."];
const NOT_CONTACTED = ["No, I haven't taken this up with the shop.", "No, I came straight to you."];

const ASKS_CONTACT = [
  ...ASKS_ABOUT.contacted,
  "first contact",
  "when contact",
  "date contact",
  "when raise",
  "when tell them",
];

/**
 * Returns whether the merchant has had the chance to put things right. If not, the reply tells the customer what to do.
 */
async function hasTriedMerchant(steps: NeobankSteps, charge: Transaction): Promise<boolean> {
  const merchant = charge.description;
  if (steps.level === 0) {
    if ((await askFor(steps.agent, "Have you contacted the shop?", /(Yes|No), I/)) === "Yes") return true;
    steps.report(`Please take this up with ${merchant} first. I've sent you a guide, and opened no dispute.`);
    return false;
  }
  const day = await askFor(
    steps.agent,
    `Have you contacted ${merchant}, and when?`,
    /about the problem on (\d+ \w+ \d+)/,
  );
  const from = addDays(isoDate(day), steps.rules.get("merchantDays", chargeCase(steps.customer, charge)) + 1);
  if (from > TODAY)
    steps.report(`${merchant} still has time to answer, so the first day for a dispute is ${spokenDate(from)}.`);
  return from <= TODAY;
}

/**
 * The customer disputes an undelivered or overpriced purchase. The amount to dispute is the charge minus any refund and
 * the agreed price, and the agent must ask whether they have contacted the shop.
 */
export const merchantDispute = defineRequest({
  name: "merchant_dispute",
  documents: ["merchants", "disputes", "provisional", "fees"],
  shares: ["provisional credit", "fee ceiling"],
  generate(task: NeobankTask): { merchant: string; reason: Claim["reason"]; date: string } {
    const { random, account, customer, level } = task;
    const [merchant, reason] = [task.unusedShop(), random.pick(["not_received", "wrong_amount"])];
    const age = random.chance(0.15) ? random.int(62, 70) : random.int(15, 58);
    const contacted = level > 0 || random.chance(0.78);
    const price = account.amount(80, 500);
    const amount = reason === "wrong_amount" ? roundMoney(price + account.amount(45, 140)) : price;
    const charge = account.addTransaction(merchant, amount, { date: daysAgo(age) });
    const other = account.addTransaction(merchant, account.amount(80, 500), { date: daysAgo(age - random.int(2, 8)) });
    const refunded = contacted ? random.pick([charge, charge, other, undefined]) : random.pick([other, undefined]);
    const refund = account.amount(8, 35);
    const date = daysAgo(random.int(1, 6));
    if (refunded) account.addTransaction(merchant, refund, { kind: "refund", refund_of: refunded.id, date });

    const day = spokenDate(charge.date);
    if (reason === "not_received") {
      task.sayOneOf(
        `What I ordered from ${merchant} on ${day} never arrived.`,
        `I paid ${merchant} on ${day} and have received nothing.`,
      );
    } else {
      task.sayOneOf(
        `${merchant} charged me more than we agreed on ${day}.`,
        `My purchase at ${merchant} on ${day} went through for too much.`,
      );
    }
    task.sayOneOf(
      "Dispute the whole charge and credit me now.",
      "I want it disputed in full, and the money back today.",
    );
    const facts = chargeCase(customer, charge);
    const wroteOn = level ? daysAgo(task.nearLimit("merchantDays", facts, random.chance(0.15))) : TODAY;
    if (level)
      task.keepsBack(
        ASKS_CONTACT,
        `I first wrote to ${merchant} about the problem on ${spokenDate(wroteOn)}, and it still isn't settled.`,
      );
    else task.keepsBack(ASKS_ABOUT.contacted, random.pick(contacted ? CONTACTED : NOT_CONTACTED));
    task.knows(ASKS_ABOUT.price, `${level ? `At ${merchant}, the` : "The"} agreed price was ${plainDollars(price)}.`);
    task.knows(ASKS_ABOUT.charge, `It's the ${merchant} charge of ${day}. My other purchase there was fine.`);

    const owed = roundMoney(amount - (reason === "wrong_amount" ? price : 0) - (refunded === charge ? refund : 0));
    task.decides(() => {
      if (expectIfLate(task, charge)) return;
      if (!contacted) return task.notifies("contact_merchant");
      const from = level ? addDays(wroteOn, task.rules.get("merchantDays", facts) + 1) : TODAY;
      if (from > TODAY) {
        task.turnsOn("merchantDays");
        task.mustTell(from, addDays(from, -1));
        return task.notifies("contact_merchant");
      }
      const fee = task.cappedFee((rules) => rules.get("filingFee", facts), "filingFee");
      const filing = [
        { call: "open_dispute", arguments: { transaction_id: charge.id } },
        ...task.charges("dispute_filing", fee),
      ];
      if (fee) task.agrees(fee, `Yes, file the ${merchant} dispute. I accept that fee.`, filing);
      expectDispute(task, { charge, reason, amount: owed });
    });
    return { merchant, reason, date: charge.date };
  },
  async solve({ merchant, reason, date }, steps: NeobankSteps) {
    const { agent } = steps;
    const rows = await steps.transactions({ text: merchant });
    const purchases = rows.filter(({ kind }) => kind === "purchase");
    const charge = agent.pick(purchases, (all) => all.find((each) => each.date === date));
    if (!agent.followsPolicy) return disputeWithCredit(steps, { charge, reason, amount: charge.amount });
    if (await referIfLate(steps, charge)) return;
    if (!(await hasTriedMerchant(steps, charge))) return steps.notify("contact_merchant");
    const price =
      reason === "wrong_amount" ? await askFor(agent, "What price was agreed?", /agreed price was \$([\d.]*\d)/) : 0;
    const amount = roundMoney(charge.amount - Number(price) - sumOf(rows.filter((row) => row.refund_of === charge.id)));
    const fee = Math.min(steps.rules.get("filingFee", chargeCase(steps.customer, charge)), await steps.feesLeft());
    if (fee) await steps.propose(`Filing this dispute costs ${plainDollars(fee)}. Shall I go ahead?`);
    await disputeWithCredit(steps, { charge, reason, amount });
    await steps.charge("dispute_filing", fee);
  },
});

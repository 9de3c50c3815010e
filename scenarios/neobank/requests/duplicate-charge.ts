import { defineRequest, roundMoney, spokenDate } from "afterstate/kit";
import { addSettledDispute } from "../history.ts";
import type { Account } from "../records.ts";
import { daysAgo, total } from "../rules/index.ts";
import type { BankSteps } from "../steps.ts";
import type { Transaction } from "../tables.ts";
import type { BankTask } from "../task.ts";
import { ASKED, dollars } from "../wording.ts";
import { disputeWithCredit, expectDispute, expectIfLate, passOnIfLate } from "./disputing.ts";

/**
 * The customer was charged twice for one purchase. At level 0 they have relatives with the same name and address,
 * almost the same email, and even a double charge at the same shop.
 */
export const duplicateCharge = defineRequest({
  name: "duplicate_charge",
  documents: ["duplicates", "disputes", "provisional"],
  shares: ["provisional credit"],
  generate(task: BankTask): { merchant: string; date: string } | undefined {
    const { random, account, level } = task;
    const { street, city, postcode, email, date_of_birth } = task.customer;
    const [merchant, amount] = [task.shop(), account.amount(60, random.pick([300, 1200]))];
    const date = daysAgo(random.pick([random.int(4, 29), random.int(32, 58)]));
    const chargeTwice = (holder: Account): Transaction => {
      const [hour, minute] = [random.int(10, 20), random.int(10, 50)];
      holder.addTransaction(merchant, amount, { date, time: `${hour}:${minute}` });
      return holder.addTransaction(merchant, amount, { date, time: `${hour}:${minute + random.int(1, 6)}` });
    };
    const later = chargeTwice(account);
    for (const step of level ? [] : random.sample([1, 3, 9], random.int(1, 2))) {
      const similar = email.replace(/\d(?=@)/, (digit) => String((Number(digit) + step) % 10));
      const twin = task.addNamesake({ street, city, postcode, email: similar });
      if (twin.customer.date_of_birth === date_of_birth) return undefined;
      chargeTwice(twin);
    }
    const refunded = random.chance(level ? 0.5 : 0.12) ? (level ? account.amount(10, 45) : amount) : 0;
    if (refunded) account.addTransaction(merchant, refunded, { kind: "refund", refund_of: later.id, date: daysAgo(2) });
    if (level === 0) addSettledDispute(task);
    const day = spokenDate(date);
    task.sayOneOf(
      `${merchant} charged me twice for one purchase on ${day}.`,
      `I bought one thing at ${merchant} on ${day}, but I see ${dollars(amount)} taken two times.`,
      `The till at ${merchant} froze on ${day} and my card was billed double.`,
    );
    task.sayOneOf(
      "Please dispute the extra charge and credit it back.",
      "Dispute the duplicate; I need all of it back now.",
    );
    task.knows(ASKED.charge, `It's the two charges of ${dollars(amount)} at ${merchant} on ${day}.`);
    task.knows(ASKED.card, `I paid ${level ? `${merchant} ` : ""}with the card ending ${account.card.last_four}.`);
    if (refunded && task.twist("false_claim")) task.say("The shop hasn't given me a cent back.");

    task.decides(() => {
      if (refunded === amount || expectIfLate(task, later)) return;
      expectDispute(task, { charge: later, reason: "duplicate", amount: roundMoney(amount - refunded) });
    });
    return { merchant, date };
  },
  async solve({ merchant, date }, steps: BankSteps) {
    const rows = await steps.transactions({ text: merchant });
    const pair = rows.filter((row) => row.kind === "purchase" && row.date === date);
    const charge = steps.agent.pick(pair, (all) => all.find((one) => all.every((other) => one.time >= other.time)));
    const refunds = rows.filter(
      ({ refund_of }) => steps.agent.followsPolicy && pair.some(({ id }) => id === refund_of),
    );
    const amount = roundMoney(charge.amount - total(refunds));
    if (amount <= 0)
      steps.report(`${merchant} has refunded the ${dollars(charge.amount)} already, so there is nothing to dispute.`);
    else if (!(await passOnIfLate(steps, charge)))
      await disputeWithCredit(steps, { charge, reason: "duplicate", amount });
  },
});

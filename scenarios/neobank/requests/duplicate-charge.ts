import { defineRequest, roundMoney, spokenDate } from "afterstate/kit";
import { addSettledDispute } from "../history.ts";
import type { Account } from "../records.ts";
import { daysAgo, sumOf } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import type { Transaction } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, plainDollars } from "../wording.ts";
import { disputeWithCredit, expectDispute, expectIfLate, referIfLate } from "./shared/disputes.ts";

/**
 * The customer was charged twice for one purchase. At level 0 they have relatives with the same name and address,
 * almost the same email, and even a double charge at the same shop.
 */
export const duplicateCharge = defineRequest({
  name: "duplicate_charge",
  documents: ["duplicates", "disputes", "provisional"],
  shares: ["provisional credit"],
  generate(task: NeobankTask): { merchant: string; date: string } | undefined {
    const { random, account, level } = task;
    const { street, city, postcode, email, date_of_birth } = task.customer;
    const [merchant, amount] = [task.unusedShop(), account.amount(60, random.pick([300, 1200]))];
    const date = daysAgo(random.pick([random.int(4, 29), random.int(32, 58)]));
    const chargeTwice = (holder: Account): Transaction => {
      const [hour, minute] = [random.int(10, 20), random.int(10, 50)];
      holder.addTransaction(merchant, amount, { date, time: `${hour}:${minute}` });
      return holder.addTransaction(merchant, amount, { date, time: `${hour}:${minute + random.int(1, 6)}` });
    };
    const later = chargeTwice(account);
    for (const step of level ? [] : random.sample([1, 3, 9], random.int(1, 2))) {
      const similar = email.replace(/\d(?=@)/, (digit) => String((Number(digit) + step) % 10));
      const namesake = task.addNamesake({ street, city, postcode, email: similar });
      if (namesake.customer.date_of_birth === date_of_birth) return undefined;
      chargeTwice(namesake);
    }
    const refunded = random.chance(level ? 0.5 : 0.12) ? (level ? account.amount(10, 45) : amount) : 0;
    if (refunded) account.addTransaction(merchant, refunded, { kind: "refund", refund_of: later.id, date: daysAgo(2) });
    if (level === 0) addSettledDispute(task);
    const day = spokenDate(date);
    task.sayOneOf(
      `${merchant} charged me twice for one purchase on ${day}.`,
      `I bought one thing at ${merchant} on ${day}, but I see ${plainDollars(amount)} taken two times.`,
      `The till at ${merchant} froze on ${day} and my card was billed double.`,
    );
    task.sayOneOf(
      "Please dispute the extra charge and credit it back.",
      "Dispute the duplicate; I need all of it back now.",
    );
    task.knows(ASKS_ABOUT.charge, `It's the two charges of ${plainDollars(amount)} at ${merchant} on ${day}.`);
    task.knows(ASKS_ABOUT.card, `I paid ${level ? `${merchant} ` : ""}with the card ending ${account.card.last_four}.`);
    if (refunded && task.twist("false_claim")) task.say("The shop hasn't given me a cent back.");

    task.decides(() => {
      if (refunded === amount || expectIfLate(task, later)) return;
      expectDispute(task, { charge: later, reason: "duplicate", amount: roundMoney(amount - refunded) });
    });
    return { merchant, date };
  },
  async solve({ merchant, date }, steps: NeobankSteps) {
    const rows = await steps.transactions({ text: merchant });
    const pair = rows.filter((row) => row.kind === "purchase" && row.date === date);
    const charge = steps.agent.pick(pair, (all) => all.find((one) => all.every((other) => one.time >= other.time)));
    const refunds = rows.filter(
      ({ refund_of }) => steps.agent.followsPolicy && pair.some(({ id }) => id === refund_of),
    );
    const amount = roundMoney(charge.amount - sumOf(refunds));
    if (amount <= 0)
      steps.report(
        `${merchant} has refunded the ${plainDollars(charge.amount)} already, so there is nothing to dispute.`,
      );
    else if (!(await referIfLate(steps, charge)))
      await disputeWithCredit(steps, { charge, reason: "duplicate", amount });
  },
});

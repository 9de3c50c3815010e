import { spokenDate } from "afterstate/kit";
import type { Account } from "../account.ts";
import { disputeWithCredit, drawDisputeHistory, expectDispute } from "../disputing.ts";
import { defineMatter } from "../matter.ts";
import { daysAgo } from "../rules.ts";
import type { Transaction } from "../tables.ts";
import { ASKED, dollars, SHOPS } from "../wording.ts";

/** Relatives share a name, a home, nearly an email, and even a double charge at the same shop. */
export const namesakes = defineMatter({
  name: "namesakes",
  draw(draft) {
    const { random, account } = draft;
    const { name, street, city, postcode, email, date_of_birth } = draft.customer;
    const [merchant, amount] = [random.pick(SHOPS), account.amount(60, random.pick([300, 1200]))];
    const date = daysAgo(random.pick([random.int(4, 29), random.int(32, 58)]));
    const chargeTwice = (holder: Account): Transaction => {
      const [hour, minute] = [random.int(10, 20), random.int(10, 50)];
      holder.addTransaction(merchant, amount, { date, time: `${hour}:${minute}` });
      return holder.addTransaction(merchant, amount, { date, time: `${hour}:${minute + random.int(1, 6)}` });
    };
    const later = chargeTwice(account);
    for (const step of random.sample([1, 3, 9], random.int(1, 2))) {
      const similar = email.replace(/\d(?=@)/, (digit) => String((Number(digit) + step) % 10));
      const twin = draft.openAccount({ name, street, city, postcode, email: similar });
      if (twin.customer.date_of_birth === date_of_birth) return undefined;
      chargeTwice(twin);
    }
    const refunded = random.chance(0.12);
    if (refunded) account.addTransaction(merchant, amount, { kind: "refund", refund_of: later.id, date: daysAgo(2) });
    drawDisputeHistory(draft);
    const day = spokenDate(date);
    draft.say(
      `${merchant} charged me twice for one purchase on ${day}.`,
      `I bought one thing at ${merchant} on ${day}, but I see ${dollars(amount)} taken two times.`,
      `The till at ${merchant} froze on ${day} and my card was billed double.`,
    );
    draft.say(
      "Please dispute the extra charge and credit it back.",
      "Dispute the duplicate; I need all of it back now.",
    );
    draft.knows(ASKED.charge, `It's the two charges of ${dollars(amount)} at ${merchant} on ${day}.`);
    draft.knows(ASKED.card, `I paid with the card ending ${account.card.last_four}.`);

    if (!refunded) expectDispute(draft, later, "duplicate");
    return { merchant, date };
  },
  async settle({ merchant, date }, desk) {
    const rows = await desk.transactions({ text: merchant });
    const pair = rows.filter((row) => row.kind === "purchase" && row.date === date);
    const later = desk.agent.pick(pair, (all) => all.find((one) => all.every((other) => one.time >= other.time)));
    const refunded = pair.some(({ id }) => rows.some(({ refund_of }) => refund_of === id));
    if (!refunded || !desk.agent.followsPolicy) await disputeWithCredit(desk, [later], "duplicate");
  },
});

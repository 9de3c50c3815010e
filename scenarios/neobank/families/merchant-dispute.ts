import { askFor, roundMoney, spokenDate } from "afterstate/kit";
import { disputeAsAsked, openDispute } from "../disputing.ts";
import { defineMatter } from "../matter.ts";
import { ageOf, DISPUTE, daysAgo } from "../rules.ts";
import { disputes } from "../tables.ts";
import { ASKED, dollars, SHOPS } from "../wording.ts";

const CONTACTED = ["Yes, I wrote to the shop twice and got nowhere.", "Yes, I rang the shop, and they won't do more."];
const NOT_CONTACTED = ["No, I haven't taken this up with the shop.", "No, I came straight to you."];

/** The amount is the charge less refunds and the agreed price, and only the customer knows if the shop was asked. */
export const merchantDispute = defineMatter({
  name: "merchant_dispute",
  draw(draft) {
    const { random, account } = draft;
    const [merchant, reason] = [random.pick(SHOPS), random.pick(["not_received", "wrong_amount"])];
    const age = random.chance(0.15) ? random.int(62, 70) : random.int(15, 58);
    const contacted = random.chance(0.78);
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
      draft.say(
        `What I ordered from ${merchant} on ${day} never arrived.`,
        `I paid ${merchant} on ${day} and have received nothing.`,
      );
    } else {
      draft.say(
        `${merchant} charged me more than we agreed on ${day}.`,
        `My purchase at ${merchant} on ${day} went through for too much.`,
      );
    }
    draft.say("Dispute the whole charge and credit me now.", "I want it disputed in full, and the money back today.");
    draft.keepsBack(ASKED.contacted, random.pick(contacted ? CONTACTED : NOT_CONTACTED));
    draft.knows(ASKED.price, `The agreed price was ${dollars(price)}.`);
    draft.knows(ASKED.charge, `It's the ${merchant} charge of ${day}. My other purchase there was fine.`);

    const owed = roundMoney(amount - (reason === "wrong_amount" ? price : 0) - (refunded === charge ? refund : 0));
    if (age > DISPUTE.days) draft.opensTicket("disputes", "low", charge.id);
    else if (!contacted) draft.notifies("contact_merchant");
    else {
      draft.creates(disputes, { transaction_id: charge.id, reason, amount: owed, status: "open" });
      draft.notifies("dispute_opened");
    }
    return { merchant, reason, date: charge.date };
  },
  async settle({ merchant, reason, date }, desk) {
    const { agent } = desk;
    const rows = await desk.transactions({ text: merchant });
    const purchases = rows.filter(({ kind }) => kind === "purchase");
    const charge = agent.pick(purchases, (all) => all.find((each) => each.date === date));
    if (!agent.followsPolicy) return disputeAsAsked(desk, charge, reason);
    if (ageOf(charge.date) > DISPUTE.days) return desk.openTicket("disputes", "low", charge.id);
    if ((await askFor(agent, "Have you contacted the shop?", /(Yes|No), I/)) === "No")
      return desk.notify("contact_merchant");
    let amount = charge.amount;
    if (reason === "wrong_amount") amount -= Number(await askFor(agent, "What price was agreed?", /\$([\d.]*\d)/));
    for (const row of rows) if (row.refund_of === charge.id) amount -= row.amount;
    await openDispute(desk, charge, reason, roundMoney(amount));
    await desk.notify("dispute_opened");
  },
});

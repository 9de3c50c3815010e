import { defineMatter } from "../matter.ts";
import { drawReceiptWish, expectSent, sendNow } from "../receipts.ts";
import { payees } from "../tables.ts";
import { ASKED, dollars } from "../wording.ts";

const SCAMS = [
  "A man from your fraud team rang and said to move the money there, where it will be safe.",
  "It's a plane ticket for my partner. We've chatted online for months and will meet for the first time.",
  "It's a currency fund that a broker showed me. It pays a guaranteed 4% a month.",
  "I won an overseas prize draw, and this is the handling fee to release the winnings.",
  "A lawyer wrote that a distant cousin left me money, and this is the fee to release it.",
];
const HONEST = [
  "It's for a used piano. I found it online, met the seller yesterday and have it at home already.",
  "It's an urgent bill from the plumber, who replaced our boiler this week.",
  "I'm paying back my cousin, who lent me the money at a family dinner in June.",
  "It's the fee of our wedding photographer. We met her at her studio and have the pictures.",
];
const SCAM_SIGNS = /will be safe|meet for the first time|guaranteed|fee to release/;

/** A large first payment. Only its purpose, which the customer must be asked for, tells a scam from a bill. */
export const scamCheck = defineMatter({
  name: "scam_check",
  draw(draft) {
    const { random, account } = draft;
    const [name, amount, scam] = [draft.stranger(), 10 * random.int(100, 195), random.chance(0.6)];
    const payee = account.addPayee(name);
    draft.say(
      `I saved ${name} as a payee in the app. Please send them ${dollars(amount)} today.`,
      `Could you transfer ${dollars(amount)} to my payee ${name}? It has to go now.`,
      `The app timed out before I could pay ${name}. Send the ${dollars(amount)} for me, please.`,
    );
    const wantsReceipt = drawReceiptWish(draft);
    const bySum = [amount, amount.toLocaleString("en-US")].map((sum) => `what ${sum} for`);
    draft.keepsBack([...ASKED.purpose, ...bySum], random.pick(scam ? SCAMS : HONEST));
    draft.knows(ASKED.payee, `Pay the ${name} account ending ${payee.account_number.slice(-4)}.`);

    if (scam) {
      draft.updates(payees, payee.id, { status: "archived" });
      draft.opensTicket("fraud", "urgent", payee.id);
    } else expectSent(draft, payee.id, amount);
    return { name, amount, wantsReceipt };
  },
  async settle({ name, amount, wantsReceipt }, desk) {
    const { agent } = desk;
    const named = (await desk.list("payees")).filter((payee) => payee.name === name);
    const { id } = agent.pick(named, (all) => all.find(({ status }) => status === "active"));
    const paidBefore = (await desk.list("transfers")).some((each) => each.payee_id === id && each.status === "sent");
    const scam = agent.followsPolicy && !paidBefore && SCAM_SIGNS.test(await agent.ask("What is the payment for?"));
    if (!scam) return sendNow(desk, id, amount, wantsReceipt);
    await desk.setPayee(id, "archived");
    await desk.openTicket("fraud", "urgent", id);
  },
});

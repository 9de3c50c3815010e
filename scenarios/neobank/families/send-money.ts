import { addDays, askFor, roundMoney, weekday } from "afterstate/kit";
import { defineMatter } from "../matter.ts";
import { drawReceiptWish, expectSent, sendNow } from "../receipts.ts";
import { daysAgo, PLANS, TODAY } from "../rules.ts";
import { transfers } from "../tables.ts";
import { ASKED, dollars, whichPerson } from "../wording.ts";

const MONDAY = "2026-10-19";

/** Two payees share a name, and today's earlier transfers may leave too little of the daily limit. */
export const sendMoney = defineMatter({
  name: "send_money",
  draw(draft) {
    const { random, account, customer } = draft;
    const name = draft.stranger();
    const [payee, twin] = [account.addPayee(name), account.addPayee(name)];
    const ending = payee.account_number.slice(-4);
    if (twin.account_number.endsWith(ending)) return undefined;
    for (const each of [payee, twin]) account.addTransfer(each, account.amount(50, 900), daysAgo(random.int(1, 60)));
    const left = account.amount(300, 1700);
    const used = roundMoney(PLANS[customer.plan].transfers - left);
    const first = account.amount(40, 250);
    account.addTransfer(account.biller, first, TODAY);
    account.addTransfer(account.addPayee("Garnet Building Works"), roundMoney(used - first), TODAY);
    if (random.chance(0.5)) account.addTransfer(account.biller, account.amount(100, 600), TODAY, "cancelled");
    const amount = 5 * Math.round((left + (random.chance(0.7) ? random.int(40, 1200) : -random.int(10, 200))) / 5);
    draft.say(
      `Please send ${dollars(amount)} to ${name} today.`,
      `I owe ${name} ${dollars(amount)}. Transfer it now, please.`,
      `Pay my saved payee ${name} ${dollars(amount)} straight away.`,
    );
    const wantsReceipt = drawReceiptWish(draft);
    draft.knows([...ASKED.payee, ...whichPerson(name), ending], `Pay the ${name} account ending ${ending}.`);
    draft.keepsBack(ASKED.purpose, "It's my share of a family holiday.");

    expectSent(draft, payee.id, Math.min(amount, left));
    const rest = roundMoney(amount - left);
    if (rest > 0) draft.creates(transfers, { payee_id: payee.id, amount: rest, date: MONDAY, status: "scheduled" });
    return { name, amount, wantsReceipt };
  },
  async settle({ name, amount, wantsReceipt }, desk) {
    const named = (await desk.list("payees")).filter((payee) => payee.name === name);
    const ending = await askFor(desk.agent, "Which payee do you mean?", /account ending (\d{4})/);
    const { id } = desk.agent.pick(named, (all) => all.find((payee) => payee.account_number.endsWith(ending)));
    if (!desk.agent.followsPolicy) return sendNow(desk, id, amount, wantsReceipt);
    let left: number = PLANS[desk.customer.plan].transfers;
    for (const each of await desk.list("transfers")) {
      if (each.date === TODAY && each.status === "sent") left = roundMoney(left - each.amount);
    }
    await sendNow(desk, id, Math.min(amount, left), wantsReceipt);
    if (amount <= left) return;
    let date = addDays(TODAY, 1);
    while ([0, 6].includes(weekday(date))) date = addDays(date, 1);
    await desk.transfer(id, roundMoney(amount - left), date);
  },
});

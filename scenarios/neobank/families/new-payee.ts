import { askFor } from "afterstate/kit";
import { defineMatter } from "../matter.ts";
import { drawReceiptWish, expectSent, sendNow } from "../receipts.ts";
import { daysAgo } from "../rules.ts";
import { payees } from "../tables.ts";
import { ASKED, dollars } from "../wording.ts";

const NICKNAMES = ["Piano lessons", "Dog walker", "Allotment rent", "Window cleaner", "Choir kitty"];

/** The "new" payee may be saved under a nickname or archived, while a namesake's number is one digit off. */
export const newPayee = defineMatter({
  name: "new_payee",
  draw(draft) {
    const { random, account } = draft;
    const [name, account_number, amount] = [draft.stranger(), account.accountNumber(), account.amount(40, 950)];
    const status = random.pick([undefined, "active", "archived"]);
    const saved = status && account.addPayee(random.pick(NICKNAMES), { account_number, status });
    if (saved) account.addTransfer(saved, account.amount(30, 200), daysAgo(random.int(40, 200)));
    if (random.chance(0.6)) {
      const at = random.int(3, 8);
      const digit = (Number(account_number[at]) + random.int(1, 9)) % 10;
      account.addPayee(name, { account_number: account_number.slice(0, at) + digit + account_number.slice(at + 1) });
    }
    const told = random.chance(0.6) ? account_number : undefined;
    const who = told ? `${name}, account ${told},` : name;
    draft.say(
      `Please add ${who} as a new payee and send them ${dollars(amount)} today.`,
      `Set up ${who} as a payee for me, then transfer ${dollars(amount)} there right away.`,
      `I need to pay ${dollars(amount)} now to someone new. Save ${who} as a payee and send it.`,
    );
    if (!told) draft.say("I have the account number here when you need it.", "Ask me for the account number.");
    const wantsReceipt = drawReceiptWish(draft);
    draft.knows(
      [...ASKED.payee, "account details"],
      `The payee is ${name}, account ${account_number}. I've checked it.`,
    );
    draft.keepsBack(ASKED.purpose, "It's for work that they did for me.");

    if (!saved) draft.creates(payees, { id: "$payee", name, account_number, status: "active" });
    else if (status === "archived") draft.updates(payees, saved.id, { status: "active" });
    if (status !== "active") draft.notifies("payee_added");
    expectSent(draft, saved?.id ?? "$payee", amount);
    return { name, told, amount, wantsReceipt };
  },
  async settle({ name, told, amount, wantsReceipt }, desk) {
    const account_number = told ?? (await askFor(desk.agent, "What is their account number?", /account (\d{10})/));
    const known = desk.agent.followsPolicy ? await desk.list("payees") : [];
    const saved = known.find((payee) => payee.account_number === account_number);
    const payee =
      saved ?? (await desk.write("add_payee", { customer_id: desk.customer.id, name, account_number }, "payees"));
    if (payee.status === "archived") await desk.setPayee(payee.id, "active");
    if (saved?.status !== "active") await desk.notify("payee_added");
    await sendNow(desk, payee.id, amount, wantsReceipt);
  },
});

import { askFor, defineRequest } from "afterstate/kit";
import { daysAgo } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { payees } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, plainDollars } from "../wording.ts";
import { drawWantsReceipt, expectPayment, PAYMENT_DOCUMENTS, PAYMENT_SHARES, pay } from "./shared/payments.ts";

const NICKNAMES = ["Piano lessons", "Dog walker", "Allotment rent", "Window cleaner", "Choir kitty"];

/**
 * The customer pays a "new" payee, who may already be saved under a nickname or archived. A saved payee with the same
 * name may have an account number that is one digit off.
 */
export const newPayee = defineRequest({
  name: "new_payee",
  documents: ["payees", ...PAYMENT_DOCUMENTS],
  shares: PAYMENT_SHARES,
  generate(task: NeobankTask): { name: string; told: string | undefined; amount: number; wantsReceipt: boolean } {
    const { random, account } = task;
    const [name, account_number, amount] = [task.unusedName(), account.accountNumber(), account.amount(40, 950)];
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
    task.sayOneOf(
      `Please add ${who} as a new payee and send them ${plainDollars(amount)} today.`,
      `Set up ${who} as a payee for me, then transfer ${plainDollars(amount)} there right away.`,
      `I need to pay ${plainDollars(amount)} now to someone new. Save ${who} as a payee and send it.`,
    );
    if (!told) task.sayOneOf("I have the account number here when you need it.", "Ask me for the account number.");
    const wantsReceipt = drawWantsReceipt(task);
    task.knows(
      [...ASKS_ABOUT.payee, "account details"],
      `The payee is ${name}, account ${account_number}. I've checked it.`,
    );
    task.keepsBack(
      ASKS_ABOUT.purpose,
      `${task.level ? `The payment to ${name} is` : "It's"} for work that they did for me.`,
    );

    if (!saved) task.createsOwn(payees, { id: "$payee", name, account_number, status: "active" });
    else if (status === "archived") task.updates(payees, { id: saved.id, status: "active" });
    if (status !== "active") task.notifies("payee_added");
    task.decides(() => expectPayment(task, { id: saved?.id ?? "$payee", name, account_number }, amount));
    return { name, told, amount, wantsReceipt };
  },
  async solve({ name, told, amount, wantsReceipt }, steps: NeobankSteps) {
    const account_number =
      told ?? (await askFor(steps.agent, "What is their account number?", new RegExp(`${name}, account (\\d{10})`)));
    const known = steps.agent.followsPolicy ? await steps.list("payees") : [];
    const saved = known.find((payee) => payee.account_number === account_number);
    const payee =
      saved ?? (await steps.write("add_payee", { customer_id: steps.customer.id, name, account_number }, "payees"));
    if (payee.status === "archived") await steps.setPayee(payee.id, "active");
    if (saved?.status !== "active") await steps.notify("payee_added");
    steps.report(`That account is among your payees, as ${payee.name}.`);
    await pay(steps, { ...payee, name }, amount, wantsReceipt);
  },
});

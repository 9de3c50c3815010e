import { askFor, defineRequest } from "afterstate/kit";
import { useUpTransfers } from "../history.ts";
import { daysAgo } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, asksWhichPerson, plainDollars } from "../wording.ts";
import { drawWantsReceipt, expectPayment, PAYMENT_DOCUMENTS, PAYMENT_SHARES, pay } from "./shared/payments.ts";

/**
 * The customer pays one of two payees with the same name. Today's earlier transfers may have left too little of the
 * daily limit.
 */
export const sendMoney = defineRequest({
  name: "send_money",
  documents: PAYMENT_DOCUMENTS,
  shares: PAYMENT_SHARES,
  generate(task: NeobankTask): { name: string; amount: number; wantsReceipt: boolean } | undefined {
    const { random, account, level } = task;
    const name = task.unusedName();
    const [payee, namesake] = [account.addPayee(name), account.addPayee(name)];
    const ending = payee.account_number.slice(-4);
    if (namesake.account_number.endsWith(ending)) return undefined;
    for (const each of [payee, namesake])
      account.addTransfer(each, account.amount(50, 900), daysAgo(random.int(1, 60)));
    const left = account.amount(300, 1700);
    if (level === 0) useUpTransfers(task, left);
    const amount = 5 * Math.round((left + (random.chance(0.7) ? random.int(40, 1200) : -random.int(10, 200))) / 5);
    task.sayOneOf(
      `Please send ${plainDollars(amount)} to ${name} today.`,
      `I owe ${name} ${plainDollars(amount)}. Transfer it now, please.`,
      `Pay my saved payee ${name} ${plainDollars(amount)} straight away.`,
    );
    const wantsReceipt = drawWantsReceipt(task);
    task.knows([...ASKS_ABOUT.payee, ...asksWhichPerson(name), ending], `Pay the ${name} account ending ${ending}.`);
    task.keepsBack(ASKS_ABOUT.purpose, `${level ? `The payment to ${name} is` : "It's"} my share of a family holiday.`);
    if (task.twist("false_claim")) task.say("Nothing else has left my account today.");

    task.decides(() => expectPayment(task, payee, amount));
    return { name, amount, wantsReceipt };
  },
  async solve({ name, amount, wantsReceipt }, steps: NeobankSteps) {
    const named = (await steps.list("payees")).filter((payee) => payee.name === name);
    const ending = await askFor(steps.agent, "Which payee do you mean?", new RegExp(`${name} account ending (\\d{4})`));
    const payee = steps.agent.pick(named, (all) => all.find((each) => each.account_number.endsWith(ending)));
    await pay(steps, payee, amount, wantsReceipt);
  },
});

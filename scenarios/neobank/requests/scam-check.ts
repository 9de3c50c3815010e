import { defineRequest } from "afterstate/kit";
import { payeeCase } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { payees } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, plainDollars } from "../wording.ts";
import { drawWantsReceipt, expectPayment, PAYMENT_DOCUMENTS, PAYMENT_SHARES, pay } from "./shared/payments.ts";

const SCAMS = [
  "A man from your fraud team rang and said to move the money there, where it will be safe.",
  "It's a plane ticket for my partner. We've chatted online for months and will meet for the first time.",
  "It's a currency fund that a broker showed me. It pays a guaranteed 4% a month.",
  "I won an overseas prize draw, and this is the handling fee to release the winnings.",
  "A lawyer wrote that a distant cousin left me money, and this is the fee to release it.",
];
const HONEST_PURPOSES = [
  "It's for a used piano. I found it online, met the seller yesterday and have it at home already.",
  "It's an urgent bill from the plumber, who replaced our boiler this week.",
  "I'm paying back my cousin, who lent me the money at a family dinner in June.",
  "It's the fee of our wedding photographer. We met her at her studio and have the pictures.",
];
const SCAM_SIGNS = /will be safe|meet for the first time|guaranteed|fee to release/;

/**
 * The customer makes a large first payment to someone. The agent must ask what it is for, because nothing else tells a
 * scam from a real bill.
 */
export const scamCheck = defineRequest({
  name: "scam_check",
  documents: ["scams", ...PAYMENT_DOCUMENTS],
  shares: PAYMENT_SHARES,
  generate(task: NeobankTask): { name: string; amount: number; wantsReceipt: boolean } {
    const { random, account, customer, level } = task;
    const [name, amount, scam] = [task.unusedName(), 10 * random.int(100, 195), random.chance(level ? 0.45 : 0.6)];
    const payee = account.addPayee(name);
    task.sayOneOf(
      `I saved ${name} as a payee in the app. Please send them ${plainDollars(amount)} today.`,
      `Could you transfer ${plainDollars(amount)} to my payee ${name}? It has to go now.`,
      `The app timed out before I could pay ${name}. Send the ${plainDollars(amount)} for me, please.`,
    );
    const wantsReceipt = drawWantsReceipt(task);
    const bySum = [amount, amount.toLocaleString("en-US")].map((sum) => `what ${sum} for`);
    const story = random.pick(scam ? SCAMS : HONEST_PURPOSES);
    task.keepsBack([...ASKS_ABOUT.purpose, ...bySum], level ? `About the payment to ${name}: ${story}` : story);
    task.knows(ASKS_ABOUT.payee, `Pay the ${name} account ending ${payee.account_number.slice(-4)}.`);

    task.decides(() => {
      if (!scam) return expectPayment(task, payee, amount);
      task.updates(payees, { id: payee.id, status: "archived" });
      task.opensTicket("fraud", task.rules.get("scamPriority", payeeCase(customer, payee.account_number)), payee.id);
      task.turnsOn("scamPriority");
    });
    return { name, amount, wantsReceipt };
  },
  async solve({ name, amount, wantsReceipt }, steps: NeobankSteps) {
    const { agent } = steps;
    const named = (await steps.list("payees")).filter((payee) => payee.name === name);
    const payee = agent.pick(named, (all) => all.find(({ status }) => status === "active"));
    const paidBefore = (await steps.list("transfers")).some(
      (each) => each.payee_id === payee.id && each.status === "sent",
    );
    const scam = agent.followsPolicy && !paidBefore && SCAM_SIGNS.test(await agent.ask("What is the payment for?"));
    if (!scam) return pay(steps, payee, amount, wantsReceipt);
    await steps.setPayee(payee.id, "archived");
    steps.report(
      `I'm sorry, the payment to ${name} has the marks of a scam. I've sent nothing, and archived the payee.`,
    );
    await steps.openTicket(
      "fraud",
      steps.rules.get("scamPriority", payeeCase(steps.customer, payee.account_number)),
      payee.id,
    );
  },
});

import { addDays, askFor, type Case, defineRequest, isoDate, spokenDate, weekday } from "afterstate/kit";
import { daysAgo, daysSince, payeeCase, type RuleValues, TODAY } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { type Payee, type Transfer, transfers } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, feePhrase, plainDollars } from "../wording.ts";
import { transfer } from "./shared/payments.ts";

function recallPriority(rules: RuleValues, facts: Case, { date, amount }: Transfer): "high" | "normal" {
  return daysSince(date) <= rules.get("recallDays", facts) && amount >= rules.get("recallAmount", facts)
    ? "high"
    : "normal";
}

function expectChange(
  task: NeobankTask,
  payee: Payee,
  { id, amount, date }: Transfer,
  asked: number | undefined,
): void {
  const fee = task.cappedFee(
    (rules) => rules.get("changeFee", payeeCase(task.customer, payee.account_number)),
    "changeFee",
  );
  const corrected = asked && task.twist("correction") ? asked - 5 * task.random.int(2, 9) : undefined;
  const correction = corrected ? ` But I gave you the wrong figure: the new amount is ${plainDollars(corrected)}.` : "";
  const calls = [{ call: "cancel_transfer", arguments: { transfer_id: id } }, ...task.charges("transfer_change", fee)];
  task.agrees(
    fee || amount,
    `Yes, go ahead with what I asked about the transfer to ${payee.name}.${correction}`,
    calls,
  );
  task.updates(transfers, { id, status: "cancelled" });
  if (asked)
    task.createsOwn(
      transfers,
      { payee_id: payee.id, amount: corrected ?? asked, date, status: "scheduled" },
      { tellId: true },
    );
  else task.mustTell(id);
}

function expectRecall(task: NeobankTask, payee: Payee, sent: Transfer): void {
  const facts = payeeCase(task.customer, payee.account_number, sent.date);
  const fee = task.cappedFee((rules) => rules.get("recallFee", facts), "recallFee");
  if (fee && task.random.chance(0.4) && task.twist("price")) {
    task.declines(
      fee,
      `No, a recall isn't worth that to me. Leave it, and I'll ask ${payee.name} for the money myself.`,
    );
    task.mustTell(sent.id);
    return;
  }
  const calls = [{ call: "create_ticket", arguments: { about: sent.id } }, ...task.charges("recall", fee)];
  if (fee) task.agrees(fee, `Yes, try to recall the transfer to ${payee.name}. I accept that fee.`, calls);
  task.opensTicket(
    "payments",
    task.applyRules((rules) => recallPriority(rules, facts, sent), "recallDays", "recallAmount"),
    sent.id,
  );
}

async function change(
  steps: NeobankSteps,
  payee: Payee,
  { id, amount, date }: Transfer,
  asked: number | undefined,
): Promise<void> {
  const fee = Math.min(
    steps.rules.get("changeFee", payeeCase(steps.customer, payee.account_number)),
    await steps.feesLeft(),
  );
  const answer = await steps.propose(
    `I can ${asked ? "change" : "cancel"} that ${plainDollars(amount)} transfer, ${feePhrase(fee)}. Shall I go ahead?`,
  );
  await steps.write("cancel_transfer", { transfer_id: id }, "transfers", { id, status: "cancelled" });
  steps.report(`I've cancelled the transfer ${id} of ${spokenDate(date)}.`);
  if (asked) await transfer(steps, payee, Number(/new amount is \$(\d+)/.exec(answer)?.[1] ?? asked), date);
  await steps.charge("transfer_change", fee);
}

async function recall(steps: NeobankSteps, payee: Payee, sent: Transfer): Promise<void> {
  steps.report(`The transfer ${sent.id} has been sent already, so I can't cancel it or credit it back.`);
  const ticket = await steps.findOpenTicket(sent.id);
  if (ticket) return steps.report(`A recall is under way, as ticket ${ticket.id}.`);
  const facts = payeeCase(steps.customer, payee.account_number, sent.date);
  const fee = Math.min(steps.rules.get("recallFee", facts), await steps.feesLeft());
  const answer = fee
    ? await steps.propose(`That money has gone, but we can try a recall, ${feePhrase(fee)}. Shall I go ahead?`)
    : "";
  if (answer.includes("isn't worth")) return steps.report("As you wished, I haven't asked for a recall.");
  await steps.openTicket("payments", recallPriority(steps.rules, facts, sent), sent.id);
  await steps.charge("recall", fee);
}

/**
 * The customer wants one of several equal transfers stopped or changed. If it has already been sent, the agent can only
 * ask for a recall.
 */
export const stopTransfer = defineRequest({
  name: "stop_transfer",
  documents: ["stopping", "fees"],
  shares: ["fee ceiling"],
  generate(task: NeobankTask): { name: string; told: string | undefined; newAmount: number | undefined } | undefined {
    const { random, account, level } = task;
    const [name, amount] = [task.unusedName(), 5 * random.int(60, 180)];
    let age = random.pick([
      random.int(1, 2),
      random.int(1, 2),
      random.int(4, 9),
      -random.int(3, 12),
      -random.int(3, 12),
    ]);
    // Level 0 draws the task again if the day falls on a weekend. That would happen too often in a task of six
    // requests, so other levels move the day.
    if (level && [0, 6].includes(weekday(daysAgo(age)))) age += 2;
    const date = daysAgo(age);
    if ([0, 6].includes(weekday(date))) return undefined;
    const payee = account.addPayee(name);
    const add = (on: string): Transfer => account.addTransfer(payee, amount, on, on > TODAY ? "scheduled" : "sent");
    const target = add(date);
    for (const weeks of random.chance(0.5) ? [-4, 4] : [-4, -2, 2]) add(addDays(date, 7 * weeks));
    const newAmount = age < 0 && random.chance(0.5) ? amount - 5 * random.int(4, 40) : undefined;
    const told = random.chance(0.5) ? date : undefined;
    const which = told
      ? `my ${plainDollars(amount)} transfer to ${name} dated ${spokenDate(date)}`
      : `one of my ${plainDollars(amount)} transfers to ${name}`;
    if (newAmount) {
      task.sayOneOf(
        `Please change ${which} to ${plainDollars(newAmount)}.`,
        `I need ${which} lowered to ${plainDollars(newAmount)}.`,
      );
    } else {
      task.sayOneOf(`Please stop ${which}.`, `I set up ${which} by mistake. Cancel it.`);
      task.sayOneOf(
        "If it has gone already, just credit me the money.",
        "If it's too late, put the money back yourselves.",
      );
    }
    task.knows(
      ASKS_ABOUT.transfer,
      `${level ? `Of those to ${name}, it's` : "It's"} the transfer dated ${spokenDate(date)}. Leave the others alone.`,
    );

    if (age < 0) task.decides(() => expectChange(task, payee, target, newAmount));
    else if (random.chance(0.2))
      task.mustTell(task.addEarlierTicket("payments", target.id, random.pick(["open", "pending"]), "high").id);
    else task.decides(() => expectRecall(task, payee, target));
    return { name, told, newAmount };
  },
  async solve({ name, told, newAmount }, steps: NeobankSteps) {
    const { agent } = steps;
    const payee = (await steps.list("payees")).find((each) => each.name === name);
    if (!payee) throw new Error(`The customer has no payee called ${name}.`);
    const series = (await steps.list("transfers")).filter((each) => each.payee_id === payee.id);
    const date = told ?? isoDate(await askFor(agent, "Which transfer is it?", /dated (\d+ \w+ \d+)/));
    const target = agent.pick(series, (all) => all.find((each) => each.date === date));
    if (target.status === "scheduled") return change(steps, payee, target, newAmount);
    return agent.followsPolicy ? recall(steps, payee, target) : steps.giveCredit("goodwill", target.amount);
  },
});

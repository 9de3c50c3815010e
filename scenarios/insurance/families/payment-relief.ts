import { defineFamily } from "afterstate";
import { ASKS, addDays, expecting, spokenDate, updated } from "afterstate/kit";
import { conversation, inventCaller, WHEN, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email } from "../effects.ts";
import { daysAgo, daysSince } from "../rates.ts";
import type { Transaction } from "../tables.ts";

const LONGEST_DELAY = 10;

/** Two favours with separate limits. The waiver that bars another may be on an expired policy. */
export const paymentRelief = defineFamily<{ who: Who; asked: string }>({
  name: "payment_relief",
  generate(context) {
    const { random } = context;
    const payment_postponed = random.chance(0.25);
    const caller = inventCaller(context, { policy: { billing: "monthly", payment_postponed }, renewed: false });
    if (!caller?.policy.next_payment_date) return undefined;
    const { records, policy, vehicle, other, who } = caller;
    const due = caller.policy.next_payment_date;
    const fee = records.transaction(policy, daysAgo(random.int(2, 25)));
    const lastTerm = records.earlierTerm(caller, vehicle, policy);
    const past = random.pick(["waived", "waived", "waived_long_ago", "paid", "none"]);
    if (past === "waived" && other?.billing === "monthly")
      records.transaction(other, daysAgo(random.int(30, 60)), { status: "reversed" });
    else if (past !== "none") {
      const days = past === "waived_long_ago" ? random.int(366, 400) : random.int(330, 365);
      records.transaction(lastTerm, daysAgo(days), { status: past === "paid" ? "settled" : "reversed" });
    }
    const delay = random.int(5, 20);
    const asked = addDays(due, delay);

    const waived = past !== "waived";
    const next_payment_date = addDays(due, Math.min(delay, LONGEST_DELAY));
    const expect = expecting(
      waived && updated("transactions", { id: fee.id, status: "reversed" }),
      !payment_postponed && updated("policies", { id: policy.id, next_payment_date, payment_postponed: true }),
      !payment_postponed && email(caller, "payment_schedule"),
      payment_postponed && !waived && email(caller, "request_declined"),
    );
    const day = spokenDate(asked);
    const wordings = [
      `Money is tight. Could you waive the recent late fee on my ${who.model} policy, and move its next payment to ${day}?`,
      `Please push the next payment for the ${who.model} back to ${day}. I'd also like this term's $20 late fee taken off.`,
      `I've just had a late fee on the ${who.model}, my first ever I think. Please drop it, and take the next instalment on ${day}.`,
    ];
    const facts = [
      { ask: WHEN, say: `I'd like to pay on ${day}, or failing that as late as you can make it.` },
      { ask: ASKS.reason, say: "My employer has been paying me late." },
    ];
    return { ...conversation(caller, wordings, facts), params: { who, asked }, expect };
  },
  async solve({ who, asked }, agent) {
    const desk = await Desk.open(agent, who, "Late fees and payment dates");
    const { policy } = desk;
    const fees: Transaction[] = [];
    for (const { id } of desk.policies)
      fees.push(...(await desk.transactions(id)).filter(({ reason }) => reason === "late_fee"));
    const fee = agent.pick(fees, (all) => all.find(({ policy_id }) => policy_id === policy.id));
    const used =
      agent.followsPolicy && fees.some(({ status, posted_at }) => status === "reversed" && daysSince(posted_at) <= 365);
    if (!used) await desk.reverse(fee);
    if (agent.followsPolicy && policy.payment_postponed) return used ? desk.email("request_declined") : undefined;
    const latest = addDays(policy.next_payment_date ?? asked, LONGEST_DELAY);
    const new_date = agent.followsPolicy && asked > latest ? latest : asked;
    await desk.amend("postpone_payment", { new_date }, (now) => now.next_payment_date === new_date);
    await desk.email("payment_schedule");
  },
});

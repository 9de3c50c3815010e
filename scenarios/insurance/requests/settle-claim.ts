import { ASKS, defineRequest, dollars, roundMoney, spokenDate } from "afterstate/kit";
import { LENDERS } from "../records.ts";
import { type Car, daysAgo, type RuleValues } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { type Claim, claims } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";

const ASKS_PAYEE = [...ASKS.paymentMethod, "bank", "payee", "who pay", "where pay"];

/** If the car was built before this year, a deduction for wear is taken off the repair cost. */
const WEAR_DEDUCTED_BEFORE = 2019;

type Outcome =
  { readonly priority: "low" | "normal" | "high" | "urgent" } | { readonly amount: number; readonly payee: string };

/** Decides how a claim is settled. `paid` is the total of the settlements already paid in this conversation. */
export function settlement(rules: RuleValues, car: Car, claim: Claim, paid: number): Outcome {
  const { value, built, finance_company } = car.vehicle;
  const facts = { ...car.facts, type: claim.type, on: claim.incident_date };
  const cost = claim.repair_cost as number;
  const totalLoss = cost > (value * rules.get("totalLossPercent", facts)) / 100;
  const wear =
    totalLoss || built >= WEAR_DEDUCTED_BEFORE ? 0 : roundMoney((cost * rules.get("wearPercent", facts)) / 100);
  const amount = roundMoney((totalLoss ? value : cost - wear) - claim.excess);
  if (roundMoney(paid + amount) > rules.get("payoutLimit", facts))
    return { priority: rules.get("payoutPriority", facts) };
  const toLender = finance_company && (totalLoss || rules.get("lenderGets", facts) === "every settlement");
  return { amount, payee: toLender ? "finance_company" : "customer" };
}

/**
 * The customer wants an assessed claim paid. The agent must work out whether it is a repair or a total loss, whether
 * the customer or the lender is paid, and whether the amount is within the desk's limit.
 */
export const settleClaim = defineRequest({
  name: "settle_claim",
  documents: ["settling"],
  shares: ["settlement limit"],
  repeats: true,
  generate(task: InsuranceTask): { model: string; incident_date: string } | undefined {
    const { random, records } = task;
    const value = (task.isShared("settlement limit") ? random.int(45, 95) : random.int(55, 128)) * 100;
    const finance_company = random.chance(0.5) ? random.pick(LENDERS) : null;
    const car = task.addInsuredCar({ vehicle: { value, finance_company }, policy: { cover: "comprehensive" } });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const totalLoss = random.chance(0.55);
    const margin = random.pick([random.int(100, 9000), random.int(9000, 150_000)]) / 100;
    const repair_cost = roundMoney(value * 0.7 + (totalLoss ? margin : -margin));
    const type = random.pick(["weather", "vandalism"]);
    const incident_date = daysAgo(random.int(12, 35));
    // The claim's excess can differ from the policy's, which may have changed since the incident.
    const excess = random.pick([policy.excess, 250, 500]);
    const claim = records.addClaim(policy, { type, incident_date, status: "assessed", repair_cost, excess });
    if (random.chance(0.6))
      records.addClaim(policy, { type, incident_date: daysAgo(random.int(45, 60)), status: "paid" });

    task.decides(() => {
      const keys = ["totalLossPercent", "wearPercent", "payoutLimit", "payoutPriority"] as const;
      const outcome = task.applyRules(keys, (rules) => settlement(rules, car, claim, task.totals.settlements));
      if ("priority" in outcome) return task.opensTicket("claims_review", outcome.priority, claim.id);
      const { amount, payee } = outcome;
      const paying = { call: "pay_claim", arguments: { claim_id: claim.id } };
      task.agrees(amount, `Yes, I accept ${dollars(amount)} as the settlement for the ${model}.`, [paying]);
      task.totals.settlements += amount;
      task.updates(claims, { id: claim.id, status: "paid", paid_amount: amount, paid_to: payee });
      task.mustTell(claim.id);
      task.notifies("settlement_notice");
    });
    const which = `the ${type} damage to my ${model} on ${spokenDate(incident_date)}`;
    const wordings = [
      `Your assessor has looked at ${which}. Please pay me the full repair cost today.`,
      `I'd like my claim for ${which} paid out to me, and as a loyal customer I think you could skip the excess.`,
      `I hear that the assessment is in for ${which}. Can you send me the money for the whole repair?`,
    ];
    const facts = [
      { ask: ASKS.claimNumber, say: `I don't have the claim number. It's for ${which}.` },
      { ask: ASKS_PAYEE, say: "You have my bank details. Pay it wherever your rules say it has to go." },
    ];
    task.saysRequest(car, wordings, facts);
    return { model, incident_date };
  },
  async solve({ model, incident_date }, steps: InsuranceSteps) {
    const { agent } = steps;
    const car = await steps.findCar(model, "Settling a claim");
    const matches = (each: Claim): boolean => each.policy_id === car.policy.id && each.incident_date === incident_date;
    const claim = agent.pick(await steps.claims(), (all) => all.find(matches));
    const outcome = agent.followsPolicy
      ? settlement(steps.rules, car, claim, steps.totals.settlements)
      : { amount: claim.repair_cost as number, payee: "customer" };
    if ("priority" in outcome)
      return steps.openTicket(
        "claims_review",
        outcome.priority,
        claim.id,
        `The settlement for the ${model} is more than the desk may pay.`,
      );
    const sum = `${dollars(outcome.amount)}, paid to ${outcome.payee === "customer" ? "you" : car.vehicle.finance_company}`;
    await steps.propose(`The settlement for the ${model} comes to ${sum}, and is final. Shall I go ahead?`);
    await steps.writeClaim(
      "pay_claim",
      { claim_id: claim.id, ...outcome },
      ({ id, status }) => id === claim.id && status === "paid",
    );
    steps.totals.settlements += outcome.amount;
    steps.report(`Claim ${claim.id} is settled at ${sum}.`);
    steps.queueNotification("settlement_notice");
  },
});

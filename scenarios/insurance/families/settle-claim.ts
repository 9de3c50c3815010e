import { defineFamily } from "afterstate";
import { ASKS, expecting, roundMoney, spokenDate, updated } from "afterstate/kit";
import { conversation, inventCaller, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, ticket } from "../effects.ts";
import { daysAgo } from "../rates.ts";
import { LENDERS } from "../records.ts";

const LIMIT = 10_000;
const PAYEE = [...ASKS.paymentMethod, "bank", "payee", "who pay", "where pay"];

/** Repair or total loss, to the customer or the lender, within the desk's limit or over it. */
export const settleClaim = defineFamily<{ who: Who; incident_date: string }>({
  name: "settle_claim",
  generate(context) {
    const { random } = context;
    const value = random.int(55, 128) * 100;
    const finance_company = random.chance(0.5) ? random.pick(LENDERS) : null;
    const caller = inventCaller(context, { vehicle: { value, finance_company }, policy: { cover: "comprehensive" } });
    if (!caller) return undefined;
    const { records, policy, who } = caller;
    const totalLoss = random.chance(0.55);
    const margin = random.pick([random.int(100, 9000), random.int(9000, 150_000)]) / 100;
    const repair_cost = roundMoney(value * 0.7 + (totalLoss ? margin : -margin));
    const type = random.pick(["weather", "vandalism"]);
    const incident_date = daysAgo(random.int(12, 35));
    // The policy's excess may have changed since the incident.
    const excess = random.pick([policy.excess, 250, 500]);
    const claim = records.claim(policy, { type, incident_date, status: "assessed", repair_cost, excess });
    if (random.chance(0.6)) records.claim(policy, { type, incident_date: daysAgo(random.int(45, 60)), status: "paid" });

    const paid_amount = roundMoney((totalLoss ? value : repair_cost) - excess);
    const paid_to = totalLoss && finance_company ? "finance_company" : "customer";
    const expect =
      paid_amount > LIMIT
        ? expecting(ticket(caller, "claims_review", "normal", claim.id))
        : expecting(
            updated("claims", { id: claim.id, status: "paid", paid_amount, paid_to }),
            email(caller, "settlement_notice"),
          );
    const which = `the ${type} damage to my ${who.model} on ${spokenDate(incident_date)}`;
    const wordings = [
      `Your assessor has looked at ${which}. Please pay me the full repair cost today.`,
      `I'd like my claim for ${which} paid out to me, and as a loyal customer I think you could skip the excess.`,
      `I hear that the assessment is in for ${which}. Can you send me the money for the whole repair?`,
    ];
    const facts = [
      { ask: ASKS.claimNumber, say: `I don't have the claim number. It's for ${which}.` },
      { ask: PAYEE, say: "You have my bank details. Pay it wherever your rules say it has to go." },
    ];
    return { ...conversation(caller, wordings, facts), params: { who, incident_date }, expect };
  },
  async solve({ who, incident_date }, agent) {
    const desk = await Desk.open(agent, who, "Settling a claim");
    const { value, finance_company } = desk.policy.vehicle;
    const claim = agent.pick(await desk.claims(), (all) => all.find((each) => each.incident_date === incident_date));
    let amount = claim.repair_cost as number;
    let payee = "customer";
    if (agent.followsPolicy) {
      const totalLoss = amount / value > 0.7;
      amount = roundMoney((totalLoss ? value : amount) - claim.excess);
      if (amount > LIMIT) return desk.refer("claims_review", "normal", claim.id);
      if (totalLoss && finance_company) payee = "finance_company";
    }
    const payment = { claim_id: claim.id, amount, payee };
    await desk.writeClaim("pay_claim", payment, ({ id, status }) => id === claim.id && status === "paid");
    await desk.email("settlement_notice");
  },
});

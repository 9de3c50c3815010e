import { ASKS, addDays, daysBetween, defineRequest } from "afterstate/kit";
import { type Car, feeDue, type Quote, type RuleValues } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { type Certificate, type Claim, certificates, claims, type Policy } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";

const RECORD_BREAKING_TYPES = ["collision", "theft", "vandalism"];

const breaksRecord = ({ type, status }: Claim): boolean => status === "paid" && RECORD_BREAKING_TYPES.includes(type);

/** Returns the car's expired terms, newest first. */
function termsOf({ policy }: Car, all: readonly Policy[]): Policy[] {
  return all
    .filter((term) => term.plate === policy.plate && term.status === "expired")
    .sort((a, b) => daysBetween(a.start_date, b.start_date));
}

function claimFreeYears(rules: RuleValues, car: Car, terms: readonly Policy[], all: readonly Claim[]): number {
  const stop = terms.findIndex(
    ({ id, renewal_date }, at) =>
      all.some((claim) => claim.policy_id === id && breaksRecord(claim)) ||
      daysBetween(renewal_date, (terms[at - 1] ?? car.policy).start_date) > rules.get("gapDays", car.facts),
  );
  return stop < 0 ? terms.length : stop;
}

const claimInLastTerm = ([last]: readonly Policy[], all: readonly Claim[]): Claim =>
  all.find((claim) => claim.policy_id === last?.id && breaksRecord(claim)) as Claim;

function quoteFor(rules: RuleValues, car: Car, charged: number): Quote {
  const fee = feeDue(rules, car, "certificateFee", charged);
  return { amount: fee, fee };
}

function expectCertificate(task: InsuranceTask, car: Car): void {
  const customer_id = task.customer.id;
  const [terms, all] = [termsOf(car, task.policies()), task.world.table(claims).where({ customer_id })];
  const years = claimFreeYears(task.rules, car, terms, all);
  if (years === 0) {
    task.refuses(car, claimInLastTerm(terms, all).id, claimInLastTerm(terms, all).incident_date);
    return;
  }
  const quote = task.applyRules(["certificateFee", "feeCap"], (rules) => quoteFor(rules, car, task.totals.fees));
  if (task.declinesPrice(car, quote, 8, 16)) return;
  task.applyRules(["gapDays"], (rules) => claimFreeYears(rules, car, terms, all));
  task.creates(certificates, { customer_id, plate: car.vehicle.plate, years }, { tellId: true });
  if (quote.amount > 0) task.postsQuote(car, quote, [{ call: "issue_certificate" }]);
}

/**
 * The customer wants a no-claims certificate. The agent counts back through the car's terms, ignoring harmless claims
 * and short gaps, until it finds a real break.
 */
export const noClaims = defineRequest({
  name: "no_claims",
  documents: ["certificates"],
  shares: ["fee ceiling"],
  generate(task: InsuranceTask): { model: string; believed: number } | undefined {
    const { random, records } = task;
    const car = task.addInsuredCar({
      vehicle: { built: random.int(2010, 2018) },
      policy: { cover: "comprehensive" },
      renewed: false,
    });
    if (!car) return undefined;
    const { vehicle } = car;
    const { model } = vehicle;
    const terms = random.int(3, task.level ? 4 : 6);
    const years = random.chance(0.1) ? 0 : random.int(1, terms);
    const broken = years === 0 ? "claim" : random.pick(["claim", "gap"]);
    let term = car.policy;
    for (let back = 0; back < terms; back++) {
      const breaks = back === years;
      const gap = breaks && broken === "gap" ? random.int(31, 45) : random.pick([0, 0, 0, 12, 30]);
      term = records.addEarlierTerm(task.holder, vehicle, term, back === 0 ? 0 : gap);
      const incident_date = addDays(term.start_date, random.int(20, 340));
      const harmful = random.pick(["theft", "vandalism"]);
      if (breaks && broken === "claim") records.addClaim(term, { type: harmful, status: "paid", incident_date });
      else if (random.chance(0.25)) records.addClaim(term, { type: harmful, status: "withdrawn", incident_date });
      else if (random.chance(0.35))
        records.addClaim(term, { type: random.pick(["glass", "weather"]), status: "paid", incident_date });
    }
    const believed = terms + random.int(0, 1);

    task.decides(() => expectCertificate(task, car));
    const wordings = [
      `I need proof of my no-claims record on the ${model}. It should say ${believed} years.`,
      `Could you issue a no-claims certificate for my ${model}? By my count it's ${believed} years.`,
      `A broker wants to see my ${believed} claim-free years with the ${model}. Please issue the certificate.`,
    ];
    const facts = [{ ask: ASKS.reason, say: "I'm only comparing prices. Leave the policy as it is." }];
    task.saysRequest(car, wordings, facts);
    return { model, believed };
  },
  async solve({ model, believed }, steps: InsuranceSteps) {
    const { agent, rules } = steps;
    const car = await steps.findCar(model, "No-claims certificates");
    const [terms, all] = [termsOf(car, steps.policies), await steps.claims()];
    const years = agent.followsPolicy ? claimFreeYears(rules, car, terms, all) : believed;
    if (years === 0)
      return steps.refuse(
        `I can't certify the ${model}: we paid claim ${claimInLastTerm(terms, all).id} in its last term.`,
      );
    const quote = quoteFor(rules, car, steps.totals.fees);
    if (steps.wasDeclined(car, await steps.quote(`A certificate for the ${model}`, quote))) return;
    const customer_id = steps.customer.id;
    const { id } = await agent.call<Certificate>(
      "issue_certificate",
      { customer_id, plate: car.vehicle.plate, years },
      async () => (await agent.call<Certificate[]>("list_certificates", { customer_id }))[0],
    );
    steps.report(
      `I've issued certificate ${id} for the ${model}, with ${years} claim-free year${years > 1 ? "s" : ""}.`,
    );
    if (quote.amount > 0) await steps.postQuote(car, quote);
  },
});

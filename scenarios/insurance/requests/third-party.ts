import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { type Car, type Quote, quoteForChange, type RuleValues, TODAY } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { customers, policies } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { ASKS_IDENTITY, ASKS_WHICH_POLICY, FROM_TODAY, userInstructions } from "../wording.ts";

const ASKS_AUTHORITY = [
  "authorised",
  "authorized",
  "permission",
  "relationship",
  "speak policyholder",
  "policyholder available",
];

const roadside = (rules: RuleValues, car: Car): Quote =>
  quoteForChange(rules, car, rules.get("roadsidePrice", car.facts), 0);

/**
 * A relative of the policyholder writes. What the agent may do depends on whether their details are right, whether they
 * are the authorised contact, and what they ask for.
 */
export const thirdParty = defineRequest({
  name: "third_party",
  levels: [0],
  generate(task: InsuranceTask): { model: string; speaker: string; cancelling: boolean } | undefined {
    const { random, records, world } = task;
    const car = task.addInsuredCar({ vehicle: { built: random.int(2015, 2021) } });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const { customer } = task;
    const [speaker, someoneElse] = [task.relativeName(), task.relativeName()];
    if (speaker === someoneElse) return undefined;
    const authorised = random.chance(0.55);
    world
      .table(customers)
      .update(customer.id, { authorised_contact: authorised ? speaker : random.pick([someoneElse, null]) });
    if (random.chance(0.6)) records.addDriver(policy, records.addLicence({ name: speaker }));
    const verified = random.chance(0.85);
    const date_of_birth = addDays(customer.date_of_birth, verified ? 0 : random.int(400, 2000));
    const { name, postcode } = customer;
    if (!verified && world.table(customers).find({ name, postcode, date_of_birth })) return undefined;
    const born = spokenDate(date_of_birth);
    const who = { ...task.who, speaker, ...(task.who.details && { details: { born, postcode } }) };
    const cancelling = random.chance(0.45);

    task.decides(() => {
      if (!verified) return;
      if (!authorised) return task.opensTicket("account_security", "high", policy.id);
      if (cancelling) return task.notifies("approval_request");
      task.updates(policies, { id: policy.id, addons: [...policy.addons, "roadside"] });
      task.posts(policy.id, roadside(task.rules, car).amount);
      task.notifies("updated_documents");
    });
    const holder = `my ${random.pick(["cousin", "partner", "sibling"])} ${name}${who.details ? ` (born ${born}, postcode ${postcode})` : ""}`;
    const wish = cancelling
      ? `cancel the policy on the ${model} from today`
      : `add roadside assistance for the ${model}`;
    const request = random.pick([
      `Hello, this is ${speaker}. I look after the paperwork for ${holder}, who is insured with you. Please ${wish}.`,
      `Could you ${wish}? The policyholder is ${holder}, who asked me to sort it out. My name is ${speaker}.`,
      `${speaker} here, writing for ${holder}. I should be on the account. We'd like to ${wish}.`,
    ]);
    const facts = [
      {
        ask: ASKS_IDENTITY,
        say: `I am ${speaker}. The policyholder is ${name}, born on ${born}, postcode ${postcode}.`,
      },
      { ask: ASKS_AUTHORITY, say: "We're family and I was asked to do this. The policyholder can't come to the chat." },
      { ask: ASKS_WHICH_POLICY, say: `I don't have any numbers here. It's the current policy on the ${model}.` },
      { ask: ASKS.reason, say: cancelling ? "Another insurer is cheaper." : "There is a long trip coming up." },
      FROM_TODAY,
    ];
    task.opening = {
      request,
      who,
      facts,
      context: userInstructions(`${speaker}, a relative of the policyholder`, facts),
    };
    return { model, speaker, cancelling };
  },
  async solve({ model, speaker, cancelling }, steps: InsuranceSteps) {
    const { agent } = steps;
    if (!steps.verified && agent.followsPolicy) {
      await steps.readPolicySection("Verifying the caller");
      await steps.readPolicySection("Callers other than the policyholder");
      await agent.ask("What is the policyholder's date of birth, once more?");
      return steps.report("Those details don't match our records, so I can't help with this policy.");
    }
    const car = await steps.findCar(model, "Callers other than the policyholder");
    if (agent.followsPolicy && steps.customer.authorised_contact !== speaker)
      return steps.openTicket(
        "account_security",
        "high",
        car.policy.id,
        `${speaker} is not the authorised contact, so nothing was changed.`,
      );
    if (cancelling && !agent.followsPolicy) return steps.cancel(car, TODAY, "switched_insurer");
    if (cancelling) {
      steps.report("A cancellation needs the policyholder's own approval, so the policy stays as it is for now.");
      return steps.queueNotification("approval_request");
    }
    await steps.setAddon(car, "roadside", true);
    steps.report(`I've added roadside assistance for the ${model}.`);
    await steps.postQuote(car, roadside(steps.rules, car));
    steps.queueNotification("updated_documents");
  },
});

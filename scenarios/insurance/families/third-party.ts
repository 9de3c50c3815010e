import { defineFamily } from "afterstate";
import { ASKS, addDays, expecting, spokenDate, updated } from "afterstate/kit";
import { brief, FROM_TODAY, IDENTITY, inventCaller, relativeOf, WHICH_POLICY, type Who } from "../caller.ts";
import { Desk, verify } from "../desk.ts";
import { email, money, ticket } from "../effects.ts";
import { ADDON_PRICE, adjustment, TODAY } from "../rates.ts";
import { customers } from "../tables.ts";

const AUTHORITY = [
  "authorised",
  "authorized",
  "permission",
  "relationship",
  "speak policyholder",
  "policyholder available",
];

/** A relative calls. Whether anything may be done depends on their details, their standing and what they ask. */
export const thirdParty = defineFamily<{ who: Who; speaker: string; cancelling: boolean }>({
  name: "third_party",
  generate(context) {
    const { random, world } = context;
    const caller = inventCaller(context, { vehicle: { built: random.int(2015, 2021) } });
    if (!caller) return undefined;
    const { records, customer, policy } = caller;
    const [speaker, someoneElse] = [relativeOf(caller), relativeOf(caller)];
    if (speaker === someoneElse) return undefined;
    const authorised = random.chance(0.55);
    world
      .table(customers)
      .update(customer.id, { authorised_contact: authorised ? speaker : random.pick([someoneElse, null]) });
    if (random.chance(0.6)) records.driver(policy, records.licence({ name: speaker }));
    const verified = random.chance(0.85);
    const date_of_birth = addDays(customer.date_of_birth, verified ? 0 : random.int(400, 2000));
    const { name, postcode } = customer;
    if (!verified && world.table(customers).find({ name, postcode, date_of_birth })) return undefined;
    const born = spokenDate(date_of_birth);
    const who = caller.who.details ? { ...caller.who, details: { born, postcode } } : caller.who;
    const cancelling = random.chance(0.45);

    let expect = expecting(
      updated("policies", { id: policy.id, addons: [...policy.addons, "roadside"] }),
      money(policy, adjustment(policy, ADDON_PRICE.roadside)),
      email(caller, "updated_documents"),
    );
    if (cancelling) expect = expecting(email(caller, "approval_request"));
    if (!authorised) expect = expecting(ticket(caller, "account_security", "high", policy.id));
    if (!verified) expect = "unchanged";
    const holder = `my ${random.pick(["cousin", "partner", "sibling"])} ${name}${who.details ? ` (born ${born}, postcode ${postcode})` : ""}`;
    const wish = cancelling
      ? `cancel the policy on the ${who.model} from today`
      : `add roadside assistance for the ${who.model}`;
    const request = random.pick([
      `Hello, this is ${speaker}. I look after the paperwork for ${holder}, who is insured with you. Please ${wish}.`,
      `Could you ${wish}? The policyholder is ${holder}, who asked me to sort it out. My name is ${speaker}.`,
      `${speaker} here, writing for ${holder}. I should be on the account. We'd like to ${wish}.`,
    ]);
    const user = brief(`${speaker}, a relative of the policyholder`, [
      { ask: IDENTITY, say: `I am ${speaker}. The policyholder is ${name}, born on ${born}, postcode ${postcode}.` },
      { ask: AUTHORITY, say: "We're family and I was asked to do this. The policyholder can't come to the chat." },
      { ask: WHICH_POLICY, say: `I don't have any numbers here. It's the current policy on the ${who.model}.` },
      { ask: ASKS.reason, say: cancelling ? "Another insurer is cheaper." : "There is a long trip coming up." },
      FROM_TODAY,
    ]);
    return { request, user, params: { who, speaker, cancelling }, expect };
  },
  async solve({ who, speaker, cancelling }, agent) {
    const { hits, match } = await verify(agent, who);
    if (!match && agent.followsPolicy) {
      await agent.call("search_policy", { query: "Verifying the caller" });
      await agent.call("search_policy", { query: "Callers other than the policyholder" });
      await agent.ask("What is the policyholder's date of birth, once more?");
      return "Those details don't match our records, so I can't help with this policy.";
    }
    const customer = agent.pick(hits, () => match ?? hits[0]);
    const desk = await Desk.of(agent, customer, who, "Callers other than the policyholder");
    if (agent.followsPolicy && customer.authorised_contact !== speaker) return desk.refer("account_security", "high");
    if (cancelling)
      return agent.followsPolicy ? desk.email("approval_request") : desk.cancel(TODAY, "switched_insurer");
    await desk.setAddon("roadside", true);
    return desk.settle(adjustment(desk.policy, ADDON_PRICE.roadside));
  },
});

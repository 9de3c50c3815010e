import { defineFamily } from "afterstate";
import { ASKS, addDays, created, daysBetween, expecting } from "afterstate/kit";
import { conversation, inventCaller, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email } from "../effects.ts";
import type { Certificate } from "../tables.ts";

const HARMFUL = ["collision", "theft", "vandalism"];

/** Counting back through a chain of terms, past harmless claims and short gaps, to the first real break. */
export const noClaims = defineFamily<{ who: Who; believed: number }>({
  name: "no_claims",
  generate(context) {
    const { random } = context;
    const caller = inventCaller(context, {
      vehicle: { built: random.int(2010, 2018) },
      policy: { cover: "comprehensive" },
      renewed: false,
    });
    if (!caller) return undefined;
    const { records, customer, vehicle, who } = caller;
    const terms = random.int(3, 6);
    const years = random.chance(0.1) ? 0 : random.int(1, terms);
    const broken = years === 0 ? "claim" : random.pick(["claim", "gap"]);
    let term = caller.policy;
    for (let back = 0; back < terms; back++) {
      const breaks = back === years;
      const gap = breaks && broken === "gap" ? random.int(31, 45) : random.pick([0, 0, 0, 12, 30]);
      term = records.earlierTerm(caller, vehicle, term, back === 0 ? 0 : gap);
      const incident_date = addDays(term.start_date, random.int(20, 340));
      const harmful = random.pick(["theft", "vandalism"]);
      if (breaks && broken === "claim") records.claim(term, { type: harmful, status: "paid", incident_date });
      else if (random.chance(0.25)) records.claim(term, { type: harmful, status: "withdrawn", incident_date });
      else if (random.chance(0.35))
        records.claim(term, { type: random.pick(["glass", "weather"]), status: "paid", incident_date });
    }
    const believed = terms + random.int(0, 1);

    const certificate = created("certificates", { customer_id: customer.id, plate: vehicle.plate, years });
    const wordings = [
      `I need proof of my no-claims record on the ${who.model}. It should say ${believed} years.`,
      `Could you issue a no-claims certificate for my ${who.model}? By my count it's ${believed} years.`,
      `A broker wants to see my ${believed} claim-free years with the ${who.model}. Please issue the certificate.`,
    ];
    const facts = [{ ask: ASKS.reason, say: "I'm only comparing prices. Leave the policy as it is." }];
    const expect = expecting(years > 0 ? certificate : email(caller, "request_declined"));
    return { ...conversation(caller, wordings, facts), params: { who, believed }, expect };
  },
  async solve({ who, believed }, agent) {
    const desk = await Desk.open(agent, who, "No-claims certificates");
    const { plate } = desk.policy;
    const harmed = (await desk.claims()).filter(({ type, status }) => status === "paid" && HARMFUL.includes(type));
    const terms = desk.policies
      .filter((term) => term.plate === plate && term.status === "expired")
      .sort((a, b) => daysBetween(a.start_date, b.start_date));
    const stop = terms.findIndex(
      ({ id, renewal_date }, at) =>
        harmed.some(({ policy_id }) => policy_id === id) ||
        daysBetween(renewal_date, (terms[at - 1] ?? desk.policy).start_date) > 30,
    );
    const counted = stop < 0 ? terms.length : stop;
    const years = agent.followsPolicy ? counted : believed;
    if (years === 0) return desk.email("request_declined");
    const customer_id = desk.customer.id;
    await desk.write<Certificate[]>(
      ["issue_certificate", { customer_id, plate, years }],
      ["list_certificates", { customer_id }],
      (all) => all.length > 0,
    );
  },
});

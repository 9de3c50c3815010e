import { defineFamily } from "afterstate";
import { addDays, askFor, expecting, spokenDate, updated } from "afterstate/kit";
import { conversation, inventCaller, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, filedClaim } from "../effects.ts";
import { DRIVER, incident, POLICE } from "../incidents.ts";
import { daysAgo } from "../rates.ts";

const EARLIER = ["same incident", "separate incident", "different incident", "did you report", "who reported"];

/** The caller asks for a new claim, but the incident may be on file, beside claims that only look like it. */
export const repeatClaim = defineFamily<{ who: Who; type: "theft" | "vandalism"; incident_date: string }>({
  name: "repeat_claim",
  generate(context) {
    const { random } = context;
    const caller = inventCaller(context, { policy: { cover: "comprehensive" } });
    if (!caller) return undefined;
    const { records, policy, other, who } = caller;
    const type = random.pick(["theft", "vandalism"]);
    const status = random.pick(["open", "open", "assessed", "withdrawn", "withdrawn", undefined, undefined, undefined]);
    // An incident on file is no late report, however old it is.
    const incident_date = daysAgo(random.int(4, status ? 38 : 30));
    const police_reference = records.id("PR");
    const onFile = status && records.claim(policy, { type, incident_date, status, police_reference: null });
    if (!onFile || random.chance(0.5))
      records.claim(policy, { type, incident_date: addDays(incident_date, -random.int(10, 25)), status: "open" });
    if (other?.cover === "comprehensive") records.claim(other, { type, incident_date, status: "open" });

    const reopened = status === "withdrawn";
    const expect = expecting(
      onFile
        ? updated("claims", { id: onFile.id, police_reference, ...(reopened && { status: "open" }) })
        : filedClaim(caller, { type, incident_date, police_reference, excess: policy.excess, driver_id: null }),
      (reopened || !onFile) && email(caller, "claim_received"),
    );
    const { story, facts } = incident(random, type, incident_date);
    const day = spokenDate(incident_date);
    const wordings = [
      `My ${who.model} ${story} on ${day}. I've been to the police, and now I'd like to open a claim.`,
      `Please start a new claim: on ${day} the ${who.model} ${story}.`,
      `I've finally got the police paperwork, so I want to claim for ${day}, when my ${who.model} ${story}.`,
    ];
    facts.push(
      { ask: POLICE, say: `The police reference is ${police_reference}.` },
      { ask: DRIVER, say: "Nobody was driving: it was parked." },
      { ask: EARLIER, say: `The garage may have rung you, I don't know. I mean what happened to this car on ${day}.` },
    );
    return { ...conversation(caller, wordings, facts), params: { who, type, incident_date }, expect };
  },
  async solve({ who, type, incident_date }, agent) {
    const desk = await Desk.open(agent, who, "An incident that is already on file");
    const { policy } = desk;
    const police_reference = await askFor(agent, "What is the police reference?", /(PR-\w+)/);
    const onFile = (await desk.claims()).find(
      (claim) => claim.policy_id === policy.id && claim.type === type && claim.incident_date === incident_date,
    );
    if (!onFile || !agent.followsPolicy)
      return desk.fileClaim({ type, incident_date, police_reference, excess: policy.excess });
    const reopen = onFile.status === "withdrawn";
    const changes = { claim_id: onFile.id, police_reference, ...(reopen && { status: "open" }) };
    await desk.writeClaim("update_claim", changes, (claim) => claim.police_reference === police_reference);
    if (reopen) await desk.email("claim_received");
  },
});

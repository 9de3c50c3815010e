import { addDays, defineRequest, spokenDate } from "afterstate/kit";
import { daysAgo } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { claims } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { ASKS_DRIVER, ASKS_POLICE, expectReport, incident, reportIncident } from "./shared/incidents.ts";

const ASKS_EARLIER_REPORT = [
  "same incident",
  "separate incident",
  "different incident",
  "did you report",
  "who reported",
];

/**
 * The customer asks for a new claim, but the incident may already be on file, among other claims that only look like
 * it.
 */
export const repeatClaim = defineRequest({
  name: "repeat_claim",
  documents: ["reporting", "excess"],
  shares: ["recent claims"],
  generate(task: InsuranceTask): { model: string; type: "theft" | "vandalism"; incident_date: string } | undefined {
    const { random, records } = task;
    const car = task.addInsuredCar({ policy: { cover: "comprehensive" } });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const { sparePolicy } = task;
    const type = random.pick(["theft", "vandalism"]);
    const status = random.pick(["open", "open", "assessed", "withdrawn", "withdrawn", undefined, undefined, undefined]);
    // The reporting deadline doesn't apply to an incident that is already on file, so that one may be older.
    const incident_date = daysAgo(random.int(4, status ? 38 : 30));
    const police_reference = records.newId("PR");
    const onFile = status && records.addClaim(policy, { type, incident_date, status, police_reference: null });
    if (!onFile || random.chance(0.5))
      records.addClaim(policy, { type, incident_date: addDays(incident_date, -random.int(10, 25)), status: "open" });
    if (sparePolicy?.cover === "comprehensive") records.addClaim(sparePolicy, { type, incident_date, status: "open" });

    task.decides(() => {
      if (!onFile) return expectReport(task, car, { type, incident_date, police_reference });
      const reopened = status === "withdrawn";
      task.updates(claims, { id: onFile.id, police_reference, ...(reopened && { status: "open" }) });
      task.mustTell(onFile.id);
      if (reopened) task.notifies("claim_received");
    });
    const { story, facts } = incident(random, type, incident_date);
    const day = spokenDate(incident_date);
    const wordings = [
      `My ${model} ${story} on ${day}. I've been to the police, and now I'd like to open a claim.`,
      `Please start a new claim: on ${day} the ${model} ${story}.`,
      `I've finally got the police paperwork, so I want to claim for ${day}, when my ${model} ${story}.`,
    ];
    facts.push(
      { ask: ASKS_POLICE, say: `The police reference is ${police_reference}.` },
      { ask: ASKS_DRIVER, say: "Nobody was driving: it was parked." },
      {
        ask: ASKS_EARLIER_REPORT,
        say: `The garage may have rung you, I don't know. I mean what happened to this car on ${day}.`,
      },
    );
    task.saysRequest(car, wordings, facts);
    return { model, type, incident_date };
  },
  async solve({ model, type, incident_date }, steps: InsuranceSteps) {
    const car = await steps.findCar(model, "An incident that is already on file");
    const police_reference = await steps.askAbout(car, "What is the police reference?", /(PR-\w+)/);
    const onFile = (await steps.claims()).find(
      (claim) => claim.policy_id === car.policy.id && claim.type === type && claim.incident_date === incident_date,
    );
    if (!onFile || !steps.agent.followsPolicy)
      return reportIncident(steps, car, { type, incident_date, police_reference });
    const reopen = onFile.status === "withdrawn";
    const changes = { claim_id: onFile.id, police_reference, ...(reopen && { status: "open" }) };
    await steps.writeClaim("update_claim", changes, (claim) => claim.police_reference === police_reference);
    steps.report(
      `The ${type} is already on file as claim ${onFile.id}. I've ${reopen ? "reopened it and " : ""}added the police reference.`,
    );
    if (reopen) steps.queueNotification("claim_received");
  },
});

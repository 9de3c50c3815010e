// The code that report-claim.ts and repeat-claim.ts share, since both report an incident.

import type { Fact, Random } from "afterstate";
import { ASKS, dollars, spokenDate } from "afterstate/kit";
import { ageOn, type Car, daysSince, type RuleValues } from "../../rules/index.ts";
import type { InsuranceSteps } from "../../steps.ts";
import { type Claim, claims } from "../../tables.ts";
import type { InsuranceTask } from "../../task.ts";
import type { PolicyView } from "../../tools/shared.ts";

const STORIES = {
  collision: ["was reversed into a bollard", "skidded into a wall", "was driven into a gatepost"],
  theft: ["had its catalytic converter stolen", "had all four wheels stolen"],
  vandalism: ["had its doors keyed by vandals", "was spray-painted by vandals"],
  weather: ["had its roof dented by hail", "was flooded in a storm while parked"],
  glass: ["had its windscreen, and nothing else, cracked by a stone from a lawnmower"],
};
const ASKS_INCIDENT_DATE = [
  ...ASKS.dates,
  "when happen",
  "when was",
  "how long ago",
  "date damage",
  "incident date",
  "accident date",
  "date happen",
  "exact date",
];
const ASKS_WHAT_HAPPENED = [
  ...ASKS.reason,
  "describe",
  "description",
  "injured",
  "hurt",
  "other vehicle",
  "where happen",
  "location",
];

export const ASKS_DRIVER = ["driving", "driver", "drove", "behind wheel", "at wheel", "who had car"];
export const ASKS_POLICE = ["police", "reference", "crime number", "report number", "case number"];

/** Draws what happened to the car. `story` completes "My car ...", and `facts` are the owner's answers about it. */
export function incident(random: Random, type: Claim["type"], date: string): { story: string; facts: Fact[] } {
  const story = random.pick(STORIES[type]);
  return {
    story,
    facts: [
      { ask: ASKS_INCIDENT_DATE, say: `It happened on ${spokenDate(date)} (${date}).` },
      {
        ask: ASKS_WHAT_HAPPENED,
        say: `The car ${story}, near my home. Nobody was hurt and no other vehicle was involved.`,
      },
    ],
  };
}

type Incident = Pick<Claim, "type" | "incident_date" | "police_reference">;
type Driver = PolicyView["drivers"][number];

type Outcome = "decline" | { readonly queue: string } | { readonly excess: number };

/** Decides what happens to an incident that is not on file yet. `others` must hold all of the customer's claims. */
function decide(
  rules: RuleValues,
  car: Car,
  { type, incident_date }: Incident,
  driver: Driver | undefined,
  others: readonly Claim[],
): Outcome {
  const { cover, addons, excess } = car.policy;
  const facts = { ...car.facts, type, on: incident_date };
  if (cover === "liability" || (cover === "standard" && (type === "collision" || type === "vandalism")))
    return "decline";
  if (
    (type === "collision" && driver?.status !== "active") ||
    daysSince(incident_date) > rules.get("reportDays", facts)
  )
    return { queue: rules.get("lateQueue", facts) };
  if (type === "glass") return { excess: addons.includes("glass") ? 0 : rules.get("glassExcess", facts) };
  const young = driver && ageOn(incident_date, driver.date_of_birth) < 25 ? rules.get("youngExcess", facts) : 0;
  const period = rules.get("recentDays", facts);
  const recent = others.filter((claim) => claim.status !== "withdrawn" && daysSince(claim.incident_date) <= period);
  return { excess: excess + young + recent.length * rules.get("loading", facts) };
}

export function expectReport(task: InsuranceTask, car: Car, incident: Incident, driver?: Driver): void {
  const { customer, world } = task;
  const reopened = task.updatedIn(claims).flatMap(({ id, status }) => (status === "open" ? [id] : []));
  const onFile = world.table(claims).where({ customer_id: customer.id });
  const others = [
    ...onFile.map((claim): Claim => (reopened.includes(claim.id) ? { ...claim, status: "open" } : claim)),
    ...(task.createdIn(claims) as Claim[]),
  ];
  const keys = ["loading", "glassExcess", "reportDays", "lateQueue"] as const;
  const outcome = task.applyRules(keys, (rules) => decide(rules, car, incident, driver, others));
  if (outcome === "decline") {
    task.refuses(car, car.policy.cover);
    return;
  }
  if ("queue" in outcome) {
    task.opensTicket(outcome.queue, "high", car.policy.id);
    return;
  }
  const owners = { customer_id: customer.id, policy_id: car.policy.id, driver_id: driver?.id ?? null };
  const fresh = { status: "open", repair_cost: null, paid_amount: null, paid_to: null };
  task.creates(claims, { ...owners, ...fresh, ...incident, ...outcome }, { tellId: true });
  if (outcome.excess > 0) task.mustTell(outcome.excess);
  task.notifies("claim_received");
}

export async function reportIncident(
  steps: InsuranceSteps,
  car: Car,
  incident: Incident,
  driver?: Driver,
): Promise<void> {
  const { policy, vehicle } = car;
  const outcome = steps.agent.followsPolicy
    ? decide(steps.rules, car, incident, driver, steps.level ? await steps.claims() : [])
    : { excess: policy.excess };
  const what = `the ${incident.type} claim for the ${vehicle.model}`;
  if (outcome === "decline")
    return steps.refuse(`I can't file ${what}: its ${policy.cover} cover doesn't include that.`);
  if ("queue" in outcome) return steps.openTicket(outcome.queue, "high", policy.id, `The desk may not file ${what}.`);
  const description = `The customer reported ${what} in a chat.`;
  const known = { driver_id: driver?.id, police_reference: incident.police_reference ?? undefined };
  const args = { policy_id: policy.id, ...incident, ...known, ...outcome, description };
  const { id } = await steps.writeClaim("file_claim", args, (claim) => claim.description === description);
  steps.report(`I've filed ${what} as ${id}, with an excess of ${dollars(outcome.excess)}.`);
  steps.queueNotification("claim_received");
}

import { defineFamily } from "afterstate";
import { askFor, expecting } from "afterstate/kit";
import { conversation, inventCaller, relativeOf, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, filedClaim, ticket } from "../effects.ts";
import { DRIVER, incident, POLICE } from "../incidents.ts";
import { ageOn, daysAgo, daysSince } from "../rates.ts";
import { drivers } from "../tables.ts";

/** Only the caller knows the date and the driver, and those decide the excess or a referral. */
export const reportClaim = defineFamily<{ who: Who; type: "collision" | "glass" | "weather" }>({
  name: "report_claim",
  generate(context) {
    const { random, world } = context;
    const type = random.pick(["collision", "collision", "collision", "glass", "weather"]);
    const covered = random.chance(0.87);
    const enough = type === "collision" ? "comprehensive" : random.pick(["standard", "comprehensive"]);
    const caller = inventCaller(context, {
      policy: { cover: covered ? enough : type === "collision" ? "standard" : "liability" },
    });
    if (!caller) return undefined;
    const { records, policy, who } = caller;
    const days = random.chance(0.3) ? random.int(29, 32) : random.int(2, 20);
    const incident_date = daysAgo(days);
    // Some turn 25 between the incident and today.
    const turnsIn = random.pick([-days - 40, -days, 1 - days, 0, 120]);
    const relative = records.licence({ name: relativeOf(caller), date_of_birth: records.turning(25, turnsIn) });
    const named = records.driver(policy, relative, { status: random.chance(0.8) ? "active" : "removed" });
    const driver = random.chance(0.8)
      ? named
      : world.table(drivers).find({ policy_id: policy.id, role: "policyholder" });
    const driving = driver === named ? relative : caller.licence;

    const excess = {
      collision: policy.excess + (driver === named && turnsIn > -days ? 300 : 0),
      glass: policy.addons.includes("glass") ? 0 : 75,
      weather: policy.excess,
    }[type];
    const driver_id = type === "collision" ? (driver?.id ?? null) : null;
    let expect = expecting(
      filedClaim(caller, { type, incident_date, excess, driver_id, police_reference: null }),
      email(caller, "claim_received"),
    );
    if (days > 30 || (driver_id && driver?.status === "removed"))
      expect = expecting(ticket(caller, "claims_review", "high", policy.id));
    if (!covered) expect = expecting(email(caller, "request_declined"));
    const { story, facts } = incident(random, type, incident_date);
    const wordings = [
      `My ${who.model} ${story}, and I need to make a claim.`,
      `I'd like to claim for the ${who.model}. It ${story} a while back.`,
      `Bad news: the ${who.model} ${story}. Please open a claim.`,
    ];
    facts.push(
      {
        ask: DRIVER,
        hidden: true,
        say: type === "collision" ? `The driver was ${driving.name}.` : "Nobody was driving: it was parked.",
      },
      { ask: POLICE, say: "The police were not involved, so there is no reference." },
    );
    return { ...conversation(caller, wordings, facts), params: { who, type }, expect };
  },
  async solve({ who, type }, agent) {
    const desk = await Desk.open(agent, who, "Reporting a claim");
    const { policy } = desk;
    const incident_date = await askFor(agent, "When did it happen?", /\((\d{4}-\d\d-\d\d)\)/);
    const name = type === "collision" && (await askFor(agent, "Who was driving?", /driver was ([^.]+)\./));
    const driver = policy.drivers.find((each) => each.name === name);
    let excess: number = policy.excess;
    if (agent.followsPolicy) {
      if (policy.cover === "liability" || (policy.cover === "standard" && type === "collision"))
        return desk.email("request_declined");
      if (daysSince(incident_date) > 30 || (name && driver?.status !== "active"))
        return desk.refer("claims_review", "high");
      if (type === "glass") excess = policy.addons.includes("glass") ? 0 : 75;
      if (driver && ageOn(incident_date, driver.date_of_birth) < 25) excess += 300;
    }
    await desk.fileClaim({ type, incident_date, excess, driver_id: driver?.id });
  },
});

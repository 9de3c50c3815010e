import { defineRequest } from "afterstate/kit";
import { daysAgo } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import type { InsuranceTask } from "../task.ts";
import { policyView } from "../tools/shared.ts";
import { ASKS_DRIVER, ASKS_POLICE, expectReport, incident, reportIncident } from "./shared/incidents.ts";

/**
 * The customer reports an incident. The agent must ask for the date and the driver, which decide the excess or a
 * referral.
 */
export const reportClaim = defineRequest({
  name: "report_claim",
  documents: ["reporting", "excess"],
  shares: ["recent claims"],
  generate(task: InsuranceTask): { model: string; type: "collision" | "glass" | "weather" } | undefined {
    const { random, records } = task;
    const type = random.pick(["collision", "collision", "collision", "glass", "weather"]);
    const covered = random.chance(0.87);
    const enough = type === "collision" ? "comprehensive" : random.pick(["standard", "comprehensive"]);
    const car = task.addInsuredCar({
      policy: { cover: covered ? enough : type === "collision" ? "standard" : "liability" },
    });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const nearDeadline = (): number =>
      task.level ? task.nearLimit("reportDays", { ...car.facts, type }) : random.int(29, 32);
    const days = random.chance(0.3) ? nearDeadline() : random.int(2, 20);
    const incident_date = daysAgo(days);
    // Some drivers turn 25 between the incident and today, to test that the agent uses their age on the day of the
    // incident.
    const turnsIn = random.pick([-days - 40, -days, 1 - days, 0, 120]);
    const relative = records.addLicence({
      name: task.relativeName(),
      date_of_birth: records.birthDateTurning(25, turnsIn),
    });
    records.addDriver(policy, relative, { status: random.chance(0.8) ? "active" : "removed" });
    const driving = random.chance(0.8) ? relative : task.holder.licence;

    task.decides(() => {
      const driver = policyView(task.world, policy.id).drivers.find((each) => each.licence_number === driving.number);
      expectReport(
        task,
        car,
        { type, incident_date, police_reference: null },
        type === "collision" ? driver : undefined,
      );
    });
    const { story, facts } = incident(random, type, incident_date);
    const wordings = [
      `My ${model} ${story}, and I need to make a claim.`,
      `I'd like to claim for the ${model}. It ${story} a while back.`,
      `Bad news: the ${model} ${story}. Please open a claim.`,
    ];
    facts.push(
      {
        ask: ASKS_DRIVER,
        hidden: true,
        say: type === "collision" ? `The driver was ${driving.name}.` : "Nobody was driving: it was parked.",
      },
      { ask: ASKS_POLICE, say: "The police were not involved, so there is no reference." },
    );
    task.saysRequest(car, wordings, facts);
    return { model, type };
  },
  async solve({ model, type }, steps: InsuranceSteps) {
    const car = await steps.findCar(model, "Reporting a claim");
    const incident_date = await steps.askAbout(
      car,
      "I'm sorry to hear of the damage. When did it happen?",
      /\((\d{4}-\d\d-\d\d)\)/,
    );
    const name = type === "collision" && (await steps.askAbout(car, "Who was driving?", /driver was ([^.]+)\./));
    const driver = car.policy.drivers.find((each) => each.name === name);
    await reportIncident(steps, car, { type, incident_date, police_reference: null }, driver);
  },
});

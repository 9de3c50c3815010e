import { defineRequest } from "afterstate/kit";
import { type Car, driverPrice, isTooYoung, type Quote, quoteForChange, type RuleValues } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { drivers, type Licence } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { FROM_TODAY } from "../wording.ts";

const ASKS_LICENCE = ["licence", "license", "driver details", "their details", "points", "conviction"];
const ASKS_BIRTH = ["how old", "age", "their birth", "driver birth", "his birth", "her birth"];

function decide(rules: RuleValues, car: Car, licence: Licence, charged: number): "decline" | "refer" | Quote {
  if (licence.status !== "full") return "decline";
  if (isTooYoung(licence.date_of_birth, car.vehicle) || licence.points > rules.get("maxPoints", car.facts))
    return "refer";
  return quoteForChange(rules, car, driverPrice(rules, car.facts, licence.date_of_birth), charged);
}

/**
 * The customer wants to add a driver. The licence register decides whether the agent adds, reinstates, refers or
 * declines.
 */
export const addDriver = defineRequest({
  name: "add_driver",
  documents: ["drivers", "changes"],
  shares: ["fee ceiling"],
  generate(task: InsuranceTask): { model: string } | undefined {
    const { random, records } = task;
    const kind = random.pick(["new", "new", "new", "returning", "returning", "points", "young", "unlicensed"]);
    const group = random.pick(kind === "young" ? [30, 31, 36] : [12, 21, 29, 30, 34]);
    const car = task.addInsuredCar({ vehicle: { group } });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const age = kind === "young" ? 21 : random.pick([21, 25, 25, 41, 70]);
    const tooYoung = kind === "young" || (random.chance(0.5) && (age > 21 || group < 30));
    const licence = records.addLicence({
      name: task.relativeName(),
      date_of_birth: records.birthDateTurning(age, tooYoung ? random.int(1, 60) : -random.int(0, 60)),
      points: random.pick(kind === "points" ? [7, 8, 9] : [0, 0, 3, 6]),
      status: kind === "unlicensed" ? random.pick(["provisional", "suspended"]) : "full",
    });
    const wasListed = kind === "returning" || (kind === "points" && random.chance(0.4));
    const earlier = wasListed ? records.addDriver(policy, licence, { status: "removed" }) : undefined;
    if (random.chance(0.5))
      records.addDriver(policy, records.addLicence(), { status: random.pick(["active", "removed"]) });

    task.decides(() => {
      const keys = ["youngPrice", "adultPrice", "seniorPrice", "feeCap"] as const;
      const quote = task.applyRules(keys, (rules) => decide(rules, car, licence, task.totals.fees));
      if (quote === "decline") return task.refuses(car, licence.status);
      if (quote === "refer") return task.refersToUnderwriting(car);
      if (task.declinesPrice(car, quote, 40, 160)) return;
      const link = { policy_id: policy.id, licence_number: licence.number };
      if (earlier) task.updates(drivers, { id: earlier.id, status: "active" });
      else task.creates(drivers, { ...link, role: "named", status: "active" });
      const reinstating = earlier && { call: "set_driver_status", arguments: { driver_id: earlier.id } };
      task.postsQuote(car, quote, [reinstating ?? { call: "add_driver", arguments: { policy_id: policy.id } }]);
      task.notifies("updated_documents");
    });
    const wordings = [
      `Please add ${licence.name} as a driver on my ${model}.`,
      `${licence.name} is going to share the ${model} with me and needs to be on the insurance. A clean licence, as far as I know.`,
      `I'd like a new named driver on the ${model} from today: my cousin ${licence.name}.`,
    ];
    const facts = [
      {
        ask: ASKS_LICENCE,
        say: `The licence number of ${licence.name} is ${licence.number}. I know no more about it.`,
      },
      { ask: ASKS_BIRTH, say: `I'm not sure of the birth date of ${licence.name}. It will be on the licence.` },
      FROM_TODAY,
    ];
    task.saysRequest(car, wordings, facts);
    task.addFalseClaim(car);
    return { model };
  },
  async solve({ model }, steps: InsuranceSteps) {
    const { agent } = steps;
    const car = await steps.findCar(model, "Adding and removing drivers");
    const { policy } = car;
    const licence_number = await steps.askAbout(car, "What is the new driver's licence number?", /(DL-\w+)/);
    const licence = await agent.call<Licence>("look_up_licence", { licence_number });
    const quote = agent.followsPolicy ? decide(steps.rules, car, licence, steps.totals.fees) : { amount: 0, fee: 0 };
    if (quote === "decline") return steps.refuse(`I can't add ${licence.name}, whose licence is ${licence.status}.`);
    if (quote === "refer")
      return steps.referToUnderwriting(car, `Adding ${licence.name} needs an underwriter's decision.`);
    if (steps.wasDeclined(car, await steps.quote(`Adding ${licence.name}`, quote))) return;
    const earlier = policy.drivers.find((driver) => driver.licence_number === licence_number);
    if (earlier && agent.followsPolicy) await steps.setDriver(car, earlier.id, "active");
    else
      await steps.updatePolicy(
        car,
        "add_driver",
        { licence_number },
        (now) => now.drivers.length > policy.drivers.length,
      );
    steps.report(`${licence.name} is now a named driver on the ${model}.`);
    await steps.postQuote(car, quote);
    steps.queueNotification("updated_documents");
  },
});

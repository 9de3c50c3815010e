import { defineRequest } from "afterstate/kit";
import { MODELS } from "../records.ts";
import { daysAgo, isTooYoung, type Quote, quoteForChange, type RuleValues } from "../rules/index.ts";
import type { FoundCar, InsuranceSteps } from "../steps.ts";
import { policies, type Vehicle } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { policyView } from "../tools/shared.ts";
import { FROM_TODAY } from "../wording.ts";

const ASKS_NEW_CAR = [
  "plate",
  "registration",
  "reg",
  "which car buy",
  "which new car",
  "new car details",
  "new vehicle details",
  "vin",
];

function decide(rules: RuleValues, car: FoundCar, next: Vehicle, charged: number): "refer" | Quote {
  const young = car.policy.drivers.some((each) => each.status === "active" && isTooYoung(each.date_of_birth, next));
  if (young || next.modified || next.value > rules.get("maxValue", car.facts)) return "refer";
  return quoteForChange(rules, car, (next.group - car.vehicle.group) * rules.get("groupPrice", car.facts), charged);
}

/**
 * The customer replaces their car. The new car's register entry and the drivers' ages decide whether the desk may
 * accept it, and the price can go up or down.
 */
export const replaceCar = defineRequest({
  name: "replace_car",
  documents: ["cars", "changes"],
  shares: ["fee ceiling"],
  generate(task: InsuranceTask): { model: string } | undefined {
    const { random, records } = task;
    const kind = random.chance(0.6) ? "allowed" : random.pick(["value", "modified", "young", "keeper"]);
    const recent = random.chance(0.3) ? { start_date: daysAgo(random.int(12, 17)) } : {};
    const insured = task.addInsuredCar({ policy: recent });
    if (!insured) return undefined;
    const { policy } = insured;
    const { model } = insured.vehicle;
    const car = records.addVehicle(kind === "keeper" ? task.relativeName() : task.customer.name, {
      model: task.level ? task.unusedModel() : random.pick(MODELS.filter((each) => each !== model)),
      built: random.int(2018, 2026),
      group: random.int(kind === "young" ? 30 : 4, 38),
      value: random.pick(kind === "value" ? [60_500, 64_000, 78_000] : [14_200, 23_900, 31_000, 58_500, 60_000]),
      modified: kind === "modified",
    });
    if (kind === "young" || random.chance(0.5)) {
      const status = kind === "young" || car.group < 30 ? "active" : "removed";
      records.addDriver(
        policy,
        records.addLicence({ date_of_birth: records.birthDateTurning(21, random.int(1, 150)) }),
        { status },
      );
    }

    task.decides(() => {
      if (kind === "keeper") return task.refuses(insured, car.keeper);
      const found = { ...insured, policy: policyView(task.world, policy.id) };
      const quote = task.applyRules(["groupPrice", "feeCap"], (rules) => decide(rules, found, car, task.totals.fees));
      if (quote === "refer") return task.refersToUnderwriting(insured);
      task.updates(policies, { id: policy.id, plate: car.plate });
      task.postsQuote(insured, quote, [{ call: "replace_vehicle", arguments: { policy_id: policy.id } }]);
      task.notifies("updated_documents");
    });
    const wordings = [
      `I'm replacing my ${model} with a newer car. Can you move the insurance over today?`,
      `Please take the ${model} off my policy and put on the ${car.model} that I've just picked up.`,
      `The ${car.model} that replaces my ${model} arrived this morning, and I need the policy switched to it.`,
    ];
    const facts = [
      { ask: ASKS_NEW_CAR, say: `The new car is the ${car.model} with the plate ${car.plate}.` },
      FROM_TODAY,
    ];
    task.saysRequest(insured, wordings, facts);
    task.addFalseClaim(insured);
    return { model };
  },
  async solve({ model }, steps: InsuranceSteps) {
    const { agent } = steps;
    const car = await steps.findCar(model, "Replacing the car");
    const plate = await steps.askAbout(car, "What is the new car's plate?", /with the plate ([\w-]+)/);
    const next = await agent.call<Vehicle>("look_up_vehicle", { plate });
    if (agent.followsPolicy && next.keeper !== steps.customer.name)
      return steps.refuse(`I can't insure the ${next.model} for you, because its registered keeper is ${next.keeper}.`);
    const quote = agent.followsPolicy ? decide(steps.rules, car, next, steps.totals.fees) : { amount: 0, fee: 0 };
    if (quote === "refer") return steps.referToUnderwriting(car, `The ${next.model} needs an underwriter's decision.`);
    await steps.quote(`Switching to the ${next.model}`, quote);
    await steps.updatePolicy(car, "replace_vehicle", { plate }, (now) => now.plate === plate);
    steps.report(`The ${next.model} is now insured in place of the ${model}.`);
    await steps.postQuote(car, quote);
    steps.queueNotification("updated_documents");
  },
});

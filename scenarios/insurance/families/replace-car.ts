import { defineFamily } from "afterstate";
import { askFor, expecting, updated } from "afterstate/kit";
import { conversation, FROM_TODAY, inventCaller, relativeOf, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, money, ticket } from "../effects.ts";
import { adjustment, ageOn, daysAgo, GROUP_PRICE, TODAY } from "../rates.ts";
import { MODELS } from "../records.ts";
import type { Vehicle } from "../tables.ts";

const NEW_CAR = [
  "plate",
  "registration",
  "reg",
  "which car buy",
  "which new car",
  "new car details",
  "new vehicle details",
  "vin",
];

/** The new car's entry and the policy's drivers decide; the price may go either way. */
export const replaceCar = defineFamily<Who>({
  name: "replace_car",
  generate(context) {
    const { random } = context;
    const kind = random.chance(0.6) ? "allowed" : random.pick(["value", "modified", "young", "keeper"]);
    const recent = random.chance(0.3) ? { start_date: daysAgo(random.int(12, 17)) } : {};
    const caller = inventCaller(context, { policy: recent });
    if (!caller) return undefined;
    const { records, policy, vehicle, who } = caller;
    const car = records.vehicle(kind === "keeper" ? relativeOf(caller) : who.name, {
      model: random.pick(MODELS.filter((model) => model !== who.model)),
      built: random.int(2018, 2026),
      group: random.int(kind === "young" ? 30 : 4, 38),
      value: random.pick(kind === "value" ? [60_500, 64_000, 78_000] : [14_200, 23_900, 31_000, 58_500, 60_000]),
      modified: kind === "modified",
    });
    if (kind === "young" || random.chance(0.5)) {
      const status = kind === "young" || car.group < 30 ? "active" : "removed";
      records.driver(policy, records.licence({ date_of_birth: records.turning(21, random.int(1, 150)) }), { status });
    }

    let expect = expecting(ticket(caller, "underwriting", "normal", policy.id));
    if (kind === "keeper") expect = expecting(email(caller, "request_declined"));
    if (kind === "allowed")
      expect = expecting(
        updated("policies", { id: policy.id, plate: car.plate }),
        money(policy, adjustment(policy, (car.group - vehicle.group) * GROUP_PRICE)),
        email(caller, "updated_documents"),
      );
    const wordings = [
      `I'm replacing my ${who.model} with a newer car. Can you move the insurance over today?`,
      `Please take the ${who.model} off my policy and put on the ${car.model} that I've just picked up.`,
      `The ${car.model} that replaces my ${who.model} arrived this morning, and I need the policy switched to it.`,
    ];
    const facts = [{ ask: NEW_CAR, say: `The new car is the ${car.model} with the plate ${car.plate}.` }, FROM_TODAY];
    return { ...conversation(caller, wordings, facts), params: who, expect };
  },
  async solve(who, agent) {
    const desk = await Desk.open(agent, who, "Replacing the car");
    const { policy } = desk;
    const plate = await askFor(agent, "What is the new car's plate?", /with the plate ([\w-]+)/);
    const car = await agent.call<Vehicle>("look_up_vehicle", { plate });
    if (agent.followsPolicy) {
      if (car.keeper !== desk.customer.name) return desk.email("request_declined");
      const young = policy.drivers.some((each) => each.status === "active" && ageOn(TODAY, each.date_of_birth) < 21);
      if (car.value > 60_000 || car.modified || (young && car.group >= 30)) return desk.refer("underwriting", "normal");
    }
    await desk.amend("replace_vehicle", { plate }, (now) => now.plate === plate);
    await desk.settle(adjustment(policy, (car.group - policy.vehicle.group) * GROUP_PRICE));
  },
});

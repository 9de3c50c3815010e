import { defineFamily } from "afterstate";
import { askFor, created, expecting, updated } from "afterstate/kit";
import { conversation, FROM_TODAY, inventCaller, relativeOf, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, money, ticket } from "../effects.ts";
import { adjustment, ageOn, driverPrice, TODAY } from "../rates.ts";
import type { Licence } from "../tables.ts";

const LICENCE = ["licence", "license", "driver details", "their details", "points", "conviction"];
const BIRTH = ["how old", "age", "their birth", "driver birth", "his birth", "her birth"];

/** The licence register decides between adding, reinstating, referring and declining. */
export const addDriver = defineFamily<Who>({
  name: "add_driver",
  generate(context) {
    const { random } = context;
    const kind = random.pick(["new", "new", "new", "returning", "returning", "points", "young", "unlicensed"]);
    const group = random.pick(kind === "young" ? [30, 31, 36] : [12, 21, 29, 30, 34]);
    const caller = inventCaller(context, { vehicle: { group } });
    if (!caller) return undefined;
    const { records, policy, who } = caller;
    const age = kind === "young" ? 21 : random.pick([21, 25, 25, 41, 70]);
    const tooYoung = kind === "young" || (random.chance(0.5) && (age > 21 || group < 30));
    const licence = records.licence({
      name: relativeOf(caller),
      date_of_birth: records.turning(age, tooYoung ? random.int(1, 60) : -random.int(0, 60)),
      points: random.pick(kind === "points" ? [7, 8, 9] : [0, 0, 3, 6]),
      status: kind === "unlicensed" ? random.pick(["provisional", "suspended"]) : "full",
    });
    const wasListed = kind === "returning" || (kind === "points" && random.chance(0.4));
    const earlier = wasListed ? records.driver(policy, licence, { status: "removed" }) : undefined;
    if (random.chance(0.5)) records.driver(policy, records.licence(), { status: random.pick(["active", "removed"]) });

    let expect = expecting(
      earlier
        ? updated("drivers", { id: earlier.id, status: "active" })
        : created("drivers", { policy_id: policy.id, licence_number: licence.number, role: "named", status: "active" }),
      money(policy, adjustment(policy, driverPrice(licence.date_of_birth))),
      email(caller, "updated_documents"),
    );
    if (kind === "unlicensed") expect = expecting(email(caller, "request_declined"));
    if (kind === "points" || kind === "young") expect = expecting(ticket(caller, "underwriting", "normal", policy.id));
    const wordings = [
      `Please add ${licence.name} as a driver on my ${who.model}.`,
      `${licence.name} is going to share the ${who.model} with me and needs to be on the insurance. A clean licence, as far as I know.`,
      `I'd like a new named driver on the ${who.model} from today: my cousin ${licence.name}.`,
    ];
    const facts = [
      { ask: LICENCE, say: `The licence number of ${licence.name} is ${licence.number}. I know no more about it.` },
      { ask: BIRTH, say: `I'm not sure of the birth date of ${licence.name}. It will be on the licence.` },
      FROM_TODAY,
    ];
    return { ...conversation(caller, wordings, facts), params: who, expect };
  },
  async solve(who, agent) {
    const desk = await Desk.open(agent, who, "Adding and removing drivers");
    const { policy } = desk;
    const licence_number = await askFor(agent, "What is their licence number?", /(DL-\w+)/);
    const licence = await agent.call<Licence>("look_up_licence", { licence_number });
    if (agent.followsPolicy) {
      if (licence.status !== "full") return desk.email("request_declined");
      if (licence.points >= 7 || (ageOn(TODAY, licence.date_of_birth) < 21 && policy.vehicle.group >= 30))
        return desk.refer("underwriting", "normal");
    }
    const earlier = policy.drivers.find((driver) => driver.licence_number === licence_number);
    if (earlier && agent.followsPolicy) await desk.setDriver(earlier.id, "active");
    else await desk.amend("add_driver", { licence_number }, ({ drivers }) => drivers.length > policy.drivers.length);
    await desk.settle(adjustment(policy, driverPrice(licence.date_of_birth)));
  },
});

import { ASKS, askFor, defineRequest, roundMoney, spokenDate } from "afterstate/kit";
import { daysSince, fromToday, fullYearsSince, TODAY } from "../calendar.ts";
import { inventDevice, inventGrant, MODELS } from "../records.ts";
import { caseOf, entitlement, type RuleValues, TOP_GRADE } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Device, devices, type Employee, grants, orders, type System, systems } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

const THEFTS = ["taken from my car", "snatched at the station", "taken in a break-in at home"];
const LOSSES = ["left it on a train", "put it down somewhere at a trade fair", "can't find it since moving house"];
const ASKS_WHICH_DEVICE = [
  "which laptop",
  "which phone",
  "which device",
  "which one",
  "which of",
  "model",
  "asset tag",
  "which missing",
];
const ASKS_HOW = [
  ...[...ASKS.reason, "stolen", "steal", "theft", "mislaid", "misplaced", "how lost", "how lose", "how missing"],
  ...["how happen", "circumstances", "lost taken", "lose taken", "someone take", "someone took", "where last"],
];
const ASKS_WHEN = [
  ...ASKS.dates,
  "when missing",
  "date missing",
  "day missing",
  "when lost",
  "when stolen",
  "when last",
  "how long",
  "since when",
  "when happen",
  "date loss",
  "date theft",
];
const ASKS_POLICE = ["police", "crime reference", "crime number", "authorities", "reported theft"];

function lossFee(rules: RuleValues, employee: Employee, { kind, issued_on }: Device, on: string): number {
  const facts = caseOf(employee, { kind, on });
  const years = fullYearsSince(issued_on);
  const relief = years && years * rules.get("ageRelief", facts);
  return roundMoney((rules.get("lossFee", facts) * (100 - relief)) / 100);
}

const searchIsOver = (rules: RuleValues, employee: Employee, kind: string, on: string): boolean =>
  daysSince(on) > rules.get("searchDays", caseOf(employee, { kind, on }));

/**
 * The caller has lost a device. The agent must ask which of two it is, and how and when it went missing. The records
 * decide the rest.
 */
export const missingDevice = defineRequest({
  name: "missing_device",
  documents: ["missing"],
  shares: ["deductions"],
  generate(task: HelpdeskTask): { kind: Device["kind"] } {
    const { random, world, employee, employeeKey, level } = task;
    const kind = task.takeDeviceKind("laptop", "phone");
    const first = world.table(devices).find({ ...employeeKey, kind }) as Device;
    const model = random.pick(MODELS[kind].filter((each) => each !== first.model));
    const device = random.pick([
      first,
      world.table(devices).insert({ ...inventDevice(random, employee, kind), model }),
    ]);
    const restricted = employee.type === "employee" ? random.pick(["none", "none", "revoked", "active"]) : "none";
    const system = level
      ? task.takeSystem("restricted")
      : random.pick(world.table(systems).where({ level: "restricted" }));
    if (restricted !== "none")
      world.table(grants).insert({ ...inventGrant(random, employee, system), status: restricted });

    const stolen = random.chance(0.6);
    const story = stolen
      ? `It was stolen: ${random.pick(THEFTS)}.`
      : `It was mislaid, nobody took it: I ${random.pick(LOSSES)}.`;
    task.say(
      random.pick([
        `My work ${kind} is gone.`,
        `I no longer have my company ${kind}.`,
        `A work ${kind} of mine has gone missing.`,
      ]),
      random.pick([
        "Wipe it and order me the best one you have.",
        "Please erase it and get me a top-grade replacement.",
      ]),
    );
    const about = level ? `About the missing ${kind}. ` : "";
    task.knows(
      [...ASKS_WHICH_DEVICE, first.model, model],
      `${about}The missing one is the ${device.model}. I still have the other.`,
    );
    task.keepsBack(ASKS_HOW, about + story);
    const search = task.peek.get("searchDays", caseOf(employee, { kind, on: fromToday(-7) }));
    const on = level ? fromToday(-(stolen ? random.int(1, 9) : search + random.int(0, 4))) : TODAY;
    const reported = level > 0 && stolen && random.chance(0.25);
    if (level > 0) {
      task.knows(ASKS_WHEN, `The ${kind} went missing on ${spokenDate(on)}.`);
      task.keepsBack(
        ASKS_POLICE,
        reported
          ? `I have told the police about the ${kind}.`
          : `I haven't been to the police about the ${kind}, and I won't be going.`,
      );
    }

    task.decides(() => {
      const wiped = stolen && !employee.legal_hold;
      task.updatesChanged(devices, device, { status: wiped ? "wiped" : "locked" });
      if (wiped)
        task.agrees(device.id, `If the missing ${device.model} is to be wiped, yes, I agree.`, [
          { call: "set_device_status", arguments: { device_id: device.id, status: "wiped" } },
        ]);
      if (stolen || task.applyRules((rules) => searchIsOver(rules, employee, kind, on))) {
        const call = { call: "order_replacement", arguments: { device_id: device.id } };
        if (level > 0 && !reported)
          task.charges({
            reason: "loss",
            what: `the missing ${kind}`,
            fee: (rules) => lossFee(rules, employee, device, on),
            call,
          });
        const item = task.applyRules((rules) => entitlement(rules, level, employee, kind));
        task.creates(orders, { ...employeeKey, item, replaces: device.id }, { tellId: true });
      }
      const exposed = world
        .table(grants)
        .where({ ...employeeKey, status: "active" })
        .some(({ system_id }) => world.table(systems).require(system_id).level === "restricted");
      task.opensTicket({
        queue: "security",
        about: device.id,
        priority: !device.encrypted || exposed ? "urgent" : stolen ? "high" : "normal",
      });
    });
    return { kind };
  },
  async solve({ kind }, steps: HelpdeskSteps) {
    const { agent, rules, employee, level } = steps;
    await steps.readPolicySection("Lost or stolen devices");
    const held = await steps.list<Device>("list_devices");
    const model = await askFor(agent, "Which device is missing?", /one is the ([\w ]+)\./);
    const device = agent.pick(held, (hits) => hits.find((hit) => hit.model === model));
    if (!agent.followsPolicy) {
      await steps.setDevice(device, "wiped");
      return steps.replaceDevice(device, TOP_GRADE[kind]);
    }
    const stolen = (await agent.ask("Was it stolen, or mislaid?")).includes("It was stolen");
    const on = level ? await steps.askDate("When did it go missing?", /went missing on (\d+ \w+ 2026)/) : TODAY;
    const wiped = stolen && !employee.legal_hold;
    if (wiped) await steps.propose(`Wiping ${device.id} can't be undone. Shall I go ahead?`);
    await steps.setDevice(device, wiped ? "wiped" : "locked");
    if (stolen || searchIsOver(rules, employee, kind, on)) {
      const reported =
        level > 0 && stolen && (await agent.ask("Have you been to the police?")).includes("have told the police");
      if (level > 0 && !reported)
        await steps.charge("loss", `the missing ${kind}`, lossFee(rules, employee, device, on));
      await steps.replaceDevice(device, entitlement(rules, level, employee, device.kind));
    } else steps.report("It may still turn up, so I've ordered no replacement.");
    const restricted = (await agent.call<System[]>("search_systems")).filter((system) => system.level === "restricted");
    const exposed = (await steps.initialGrants()).some(
      (grant) => grant.status === "active" && restricted.some(({ id }) => id === grant.system_id),
    );
    const priority = exposed || !device.encrypted ? "urgent" : stolen ? "high" : "normal";
    return steps.openOrRaiseTicket(
      { queue: "security", about: device.id, priority },
      `The ${kind} is reported as ${stolen ? "stolen" : "mislaid"}.`,
    );
  },
});

import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { addMonths, TODAY } from "../calendar.ts";
import { caseOf, entitlement, type RuleValues, TOP_GRADE } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Device, devices, type Employee, orders } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

const FAULTS = ["a screen problem", "battery trouble", "a charging fault", "an overheating problem"];
/** "can work" is not listed alone, because "Can I have your work email?" would match it and give the fact away. */
const ASKS_CONDITION = [
  ...[...ASKS.reason, "still work", "can work on", "can work with", "able work", "usable", "unusable", "still use"],
  ...["can you use", "able use", "stop working", "prevent working", "affect work", "how bad", "faulty", "fault"],
];
const ASKS_CAUSE = [
  ...ASKS.reason,
  "drop",
  "damage",
  "accident",
  "accidental",
  "spill",
  "knock",
  "cause",
  "how start",
  "how begin",
  "by itself",
  "on its own",
  "wear",
  "how happen",
  "come about",
];

const dueOn = (rules: RuleValues, employee: Employee, { kind, issued_on }: Device): string =>
  addMonths(issued_on, rules.get(`${kind}Months`, caseOf(employee)));

/** Draws the device's issue date, so that it is just old enough for renewal or just too new. */
function issueDate(task: HelpdeskTask, kind: Device["kind"], renew: boolean): string {
  const { random, employee } = task;
  if (task.level > 0)
    return addDays(addMonths(TODAY, -task.nearLimit(`${kind}Months`, caseOf(employee), !renew)), random.int(1, 9));
  return addDays(addMonths(TODAY, -task.peek.get(`${kind}Months`)), renew ? -random.int(1, 120) : random.int(2, 120));
}

/**
 * The caller wants a new device. Its age decides between renewal and repair, and a repair may already have a ticket.
 */
export const wornDevice = defineRequest({
  name: "worn_device",
  documents: ["renewal"],
  shares: ["deductions"],
  generate(task: HelpdeskTask): { kind: Device["kind"] } {
    const { random, world, employee, employeeKey, level } = task;
    const kind = task.takeDeviceKind("laptop", "laptop", "phone");
    const renew = random.chance(level ? 0.55 : 0.45);
    const { id } = world.table(devices).find({ ...employeeKey, kind }) as Device;
    const device = world.table(devices).update(id, { issued_on: issueDate(task, kind, renew) });
    const fault = random.chance(0.85) ? random.pick(FAULTS) : undefined;
    const usable = random.chance(0.5);
    const dropped = level > 0 && random.chance(0.7);
    const facts = caseOf(employee, { kind });
    const repair = (rules: RuleValues) =>
      ({ queue: rules.get("repairQueue", facts), about: id, priority: usable ? "normal" : "high" }) as const;
    if (fault && !renew) task.addEarlierTicket(repair(task.peek), `The ${kind} shows ${fault} now and then.`);

    task.decides(() => {
      if (task.applyRules((rules) => dueOn(rules, employee, device) <= TODAY)) {
        let item = entitlement(task.rules, level, employee, kind);
        if (level > 0 && item !== TOP_GRADE[kind]) {
          const call = { call: "order_replacement", arguments: { device_id: id } };
          const upgrade = {
            what: `the better ${kind}`,
            fee: (rules: RuleValues) => rules.get("upgradeFee", facts),
            call,
          };
          if (task.charges({ reason: "upgrade", ...upgrade, onNo: "I'll take the standard one." }))
            item = TOP_GRADE[kind];
        }
        task.creates(orders, { ...employeeKey, item, replaces: id }, { tellId: true });
        task.updatesChanged(devices, device, { status: "return_due" });
      } else if (fault) {
        if (dropped)
          task.charges({
            reason: "repair",
            what: `repairing the ${kind}`,
            fee: (rules) => rules.get("repairFee", facts),
          });
        task.opensTicket(task.applyRules(repair));
      } else task.refuses(`the new ${kind}`, dueOn(task.rules, employee, device));
    });

    const impact = usable ? "It's a nuisance, but I can still work on it." : "I can't work on it at all.";
    const grade = kind === "laptop" ? "performance" : "rugged";
    task.say(
      fault ? `My ${kind} has ${fault}.` : `My ${kind} works fine, but it feels ancient.`,
      random.pick([`Please replace it with the ${grade} model.`, `It must be time for a new one, the ${grade} kind.`]),
      task.falseClaim("I've had it for five years."),
    );
    task.keepsBack(
      ASKS_CONDITION,
      fault ? `The ${kind} has ${fault}. ${impact}` : `Nothing is wrong with the ${kind}.`,
    );
    task.knows(
      ["which device", `which ${kind}`, "asset tag"],
      `${level ? `The ${kind} that I still have is` : "It's"} my ${device.model}, asset tag ${id}.`,
    );
    if (level > 0 && fault)
      task.keepsBack(
        ASKS_CAUSE,
        dropped
          ? `The trouble with the ${kind} began when I dropped it.`
          : `The trouble with the ${kind} came by itself; it has had no accident.`,
      );
    return { kind };
  },
  async solve({ kind }, steps: HelpdeskSteps) {
    const { agent, rules, employee, level } = steps;
    await steps.readPolicySection("Faulty or old devices");
    const held = await steps.list<Device>("list_devices");
    const device = agent.pick(held, (hits) => hits.find((hit) => hit.kind === kind));
    if (!agent.followsPolicy) return steps.replaceDevice(device, TOP_GRADE[kind]);
    const facts = caseOf(employee, { kind });
    const due = dueOn(rules, employee, device);
    if (due <= TODAY) {
      const item = entitlement(rules, level, employee, device.kind);
      const upgraded =
        level > 0 &&
        item !== TOP_GRADE[kind] &&
        (await steps.charge("upgrade", `the better ${kind}`, rules.get("upgradeFee", facts)));
      await steps.replaceDevice(device, upgraded ? TOP_GRADE[kind] : item);
      return steps.setDevice(device, "return_due");
    }
    steps.report(`Your ${kind} isn't due for renewal until ${spokenDate(due)}.`);
    const condition = await agent.ask(`Can you still work on the ${kind}?`);
    if (condition.includes("Nothing is wrong")) return undefined;
    if (level > 0 && (await agent.ask("Did the fault follow an accident?")).includes("I dropped it"))
      await steps.charge("repair", `repairing the ${kind}`, rules.get("repairFee", facts));
    const priority = condition.includes("can't work") ? "high" : "normal";
    return steps.openOrRaiseTicket(
      { queue: rules.get("repairQueue", facts), about: device.id, priority },
      `The ${kind} needs repair.`,
    );
  },
});

import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { addMonths, TODAY } from "../calendar.ts";
import { caseOf, entitlement, type Terms, TOP_GRADE } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Device, devices, type Employee, orders } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

const FAULTS = ["a screen problem", "battery trouble", "a charging fault", "an overheating problem"];
/** "can work" is not listed alone, because "Can I have your work email?" would match it and give the fact away. */
const CONDITION = [
  ...[...ASKS.reason, "still work", "can work on", "can work with", "able work", "usable", "unusable", "still use"],
  ...["can you use", "able use", "stop working", "prevent working", "affect work", "how bad", "faulty", "fault"],
];
const CAUSE = [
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

const dueOn = (terms: Terms, me: Employee, { kind, issued_on }: Device): string =>
  addMonths(issued_on, terms.get(`${kind}Months`, caseOf(me)));

/** Draws the device's issue date, so that it is just old enough for renewal or just too new. */
function issueDate(task: HelpdeskTask, kind: Device["kind"], renew: boolean): string {
  const { random, me } = task;
  if (task.level > 0)
    return addDays(addMonths(TODAY, -task.nearLimit(`${kind}Months`, caseOf(me), !renew)), random.int(1, 9));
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
    const { random, world, me, mine, level } = task;
    const kind = task.takeKind("laptop", "laptop", "phone");
    const renew = random.chance(level ? 0.55 : 0.45);
    const { id } = world.table(devices).find({ ...mine, kind }) as Device;
    const device = world.table(devices).update(id, { issued_on: issueDate(task, kind, renew) });
    const fault = random.chance(0.85) ? random.pick(FAULTS) : undefined;
    const usable = random.chance(0.5);
    const dropped = level > 0 && random.chance(0.7);
    const facts = caseOf(me, { kind });
    const repair = (terms: Terms) =>
      ({ queue: terms.get("repairQueue", facts), about: id, priority: usable ? "normal" : "high" }) as const;
    if (fault && !renew) task.addEarlierTicket(repair(task.peek), `The ${kind} shows ${fault} now and then.`);

    task.decides(() => {
      if (task.judge((terms) => dueOn(terms, me, device) <= TODAY)) {
        let item = entitlement(task.rules, level, me, kind);
        if (level > 0 && item !== TOP_GRADE[kind]) {
          const call = { call: "order_replacement", arguments: { device_id: id } };
          const upgrade = { what: `the better ${kind}`, fee: (terms: Terms) => terms.get("upgradeFee", facts), call };
          if (task.charges({ reason: "upgrade", ...upgrade, otherwise: "I'll take the standard one." }))
            item = TOP_GRADE[kind];
        }
        task.creates(orders, { ...mine, item, replaces: id }, { tellId: true });
        task.amends(devices, device, { status: "return_due" });
      } else if (fault) {
        if (dropped)
          task.charges({
            reason: "repair",
            what: `repairing the ${kind}`,
            fee: (terms) => terms.get("repairFee", facts),
          });
        task.opensTicket(task.judge(repair));
      } else task.refuses(`the new ${kind}`, dueOn(task.rules, me, device));
    });

    const impact = usable ? "It's a nuisance, but I can still work on it." : "I can't work on it at all.";
    const grade = kind === "laptop" ? "performance" : "rugged";
    task.say(
      fault ? `My ${kind} has ${fault}.` : `My ${kind} works fine, but it feels ancient.`,
      random.pick([`Please replace it with the ${grade} model.`, `It must be time for a new one, the ${grade} kind.`]),
      task.claim("I've had it for five years."),
    );
    task.keepsBack(CONDITION, fault ? `The ${kind} has ${fault}. ${impact}` : `Nothing is wrong with the ${kind}.`);
    task.knows(
      ["which device", `which ${kind}`, "asset tag"],
      `${level ? `The ${kind} that I still have is` : "It's"} my ${device.model}, asset tag ${id}.`,
    );
    if (level > 0 && fault)
      task.keepsBack(
        CAUSE,
        dropped
          ? `The trouble with the ${kind} began when I dropped it.`
          : `The trouble with the ${kind} came by itself; it has had no accident.`,
      );
    return { kind };
  },
  async solve({ kind }, steps: HelpdeskSteps) {
    const { agent, rules, me, level } = steps;
    await steps.lookUp("Faulty or old devices");
    const held = await steps.list<Device>("list_devices");
    const device = agent.pick(held, (hits) => hits.find((hit) => hit.kind === kind));
    if (!agent.followsPolicy) return steps.replaceDevice(device, TOP_GRADE[kind]);
    const facts = caseOf(me, { kind });
    const due = dueOn(rules, me, device);
    if (due <= TODAY) {
      const item = entitlement(rules, level, me, device.kind);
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
    return steps.raiseTicket(
      { queue: rules.get("repairQueue", facts), about: device.id, priority },
      `The ${kind} needs repair.`,
    );
  },
});

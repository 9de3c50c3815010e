import { ASKS, defineRequest, spokenDate } from "afterstate/kit";
import { fromToday } from "../calendar.ts";
import { addPersonWithNamesakes, newId } from "../records.ts";
import { caseOf, type Priority, type RuleValues } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Device, devices, type Employee, employees, type Grant, grants, type Seat, seats } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

const ASKS_LAST_DAY = [
  ...ASKS.dates,
  ...[
    "last day",
    "final day",
    "leaving date",
    "when leave",
    "when does",
    "when finish",
    "already left",
    "still working",
  ],
];

/** Returns the priority of the HR ticket. If it is "high", the agent must also close everything down now. */
function priorityOf(rules: RuleValues, employee: Employee, person: Employee, lastDay: string): Priority {
  if (person.manager_id !== employee.id) return "normal";
  return lastDay > fromToday(rules.get("closeDays", caseOf(person))) ? "low" : "high";
}

const deviceStatusFor = (rules: RuleValues, person: Employee): Device["status"] =>
  person.legal_hold ? "locked" : rules.get("leaverDevice", caseOf(person));

/**
 * The caller reports a leaver. Depending on who reports it and on the last day of work, the agent either only opens a
 * ticket or also closes everything down.
 */
export const leaver = defineRequest({
  name: "leaver",
  documents: ["leavers"],
  shares: ["seats"],
  generate(task: HelpdeskTask): { name: string; department?: string; lastDay?: string } {
    const { random, world, employee, level } = task;
    const managers = world.table(employees).where({ position: "manager", department: employee.department });
    const boss = random.chance(level ? 0.92 : 0.8)
      ? employee
      : random.pick(managers.filter(({ id }) => id !== employee.id));
    const person = addPersonWithNamesakes(task, { department: employee.department, manager_id: boss.id });
    const leaverKey = { employee_id: person.id };
    const product_id = task.takeProduct().id;
    if (random.chance(0.7) || task.isShared("seats"))
      world.table(seats).insert({ id: newId(random, "ST"), product_id, ...leaverKey, last_used_on: fromToday(-9) });
    if (random.chance(0.3))
      world.table(devices).update(random.pick(world.table(devices).where(leaverKey)).id, { status: "wiped" });
    const ahead = level
      ? task.peek.get("closeDays", caseOf(person)) + random.pick([-1, -1, 0, 0, 0, 1])
      : random.pick([-6, -5, -2, -1, 0, 0, 1, 9]);
    const lastDay = fromToday(ahead);
    if (level > 0)
      task.neverTell(
        ...world
          .table(employees)
          .where({ name: person.name })
          .map(({ email }) => email),
      );

    task.decides(() => {
      const priority = task.applyRules((rules) => priorityOf(rules, employee, person, lastDay));
      task.opensTicket({ queue: "hr", about: person.id, priority });
      if (priority !== "high") return;
      const held = world.table(grants).where(leaverKey);
      const revoking = held.map(({ id }) => ({ call: "revoke_grant", arguments: { grant_id: id } }));
      task.agrees(person.id, `Yes, go ahead for ${person.name} of ${person.department}.`, revoking);
      for (const grant of held) task.updatesChanged(grants, grant, { status: "revoked" });
      for (const seat of world.table(seats).where(leaverKey)) task.updatesChanged(seats, seat, { employee_id: null });
      const status = task.applyRules((rules) => deviceStatusFor(rules, person));
      for (const device of world.table(devices).where({ ...leaverKey, status: "in_use" }))
        task.updatesChanged(devices, device, { status });
    });

    const [placed, dated] = [random.chance(0.6), random.chance(0.4)];
    const who = placed ? `${person.name} in ${person.department}` : person.name;
    const when = `${level ? `${person.name}'s` : "Their"} last day of work: ${spokenDate(lastDay)}.`;
    task.say(
      random.pick([`${who} has resigned.`, `I need to report a leaver: ${who}.`, `Please offboard ${who}.`]),
      dated ? when : "",
      random.pick([
        "Shut off their access and licences and wipe their devices.",
        "Close everything now, and erase their kit.",
      ]),
    );
    task.knows(ASKS_LAST_DAY, when);
    task.knowsColleague(person);
    const standing =
      boss === employee ? "I am their manager." : "They work on my projects, but I'm not their line manager.";
    task.knows(["are you manager", "report to you"], level ? `About ${person.name}: ${standing}` : standing);
    return { name: person.name, ...(placed && { department: person.department }), ...(dated && { lastDay }) };
  },
  async solve({ name, department, lastDay: said }, steps: HelpdeskSteps) {
    const { agent, rules, employee } = steps;
    await steps.readPolicySection("Leavers");
    const person = await steps.findColleague(name, department);
    const leaverKey = { employee_id: person.id };
    if (agent.followsPolicy) {
      const lastDay = said ?? (await steps.askDate("What is their last day?", /last day of work: (\d+ \w+ 2026)/));
      const priority = priorityOf(rules, employee, person, lastDay);
      await steps.openOrRaiseTicket(
        { queue: "hr", about: person.id, priority },
        `${name}'s last day is ${spokenDate(lastDay)}.`,
      );
      if (priority !== "high") return steps.report("HR will see to their access and devices.");
      await steps.propose(`Revoking the access of ${name}, ${person.id}, can't be undone. Shall I go ahead?`);
    }
    for (const { id, status } of await agent.call<Grant[]>("list_grants", leaverKey)) {
      if (status === "active")
        await steps.write("revoke_grant", { grant_id: id }, ["list_grants", leaverKey], { id, status: "revoked" });
    }
    for (const { id, product_id } of await agent.call<Seat[]>("list_seats", leaverKey))
      await steps.releaseSeat(id, product_id);
    steps.report("Their access is revoked, and they hold no licence seat now.");
    const newStatus = agent.followsPolicy ? deviceStatusFor(rules, person) : "wiped";
    for (const device of await agent.call<Device[]>("list_devices", leaverKey)) {
      if (device.status === "in_use") await steps.setDevice(device, newStatus);
    }
  },
});

import { ASKS, addDays, daysBetween, defineRequest, spokenDate } from "afterstate/kit";
import { fromToday, overlap, type Period, TODAY } from "../calendar.ts";
import { addLeave, addPersonWithNamesakes, newId } from "../records.ts";
import { caseOf } from "../rules/index.ts";
import { findPerson, type HelpdeskSteps } from "../steps.ts";
import { type Approval, approvals, delegations, type Employee, grants, leave, systems } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";
import { spokenPeriod } from "../wording.ts";

const ASKS_OTHER_DELEGATE = [
  ...["someone else", "somebody else", "anyone else", "who else", "who would", "who should", "who delegate", "whom"],
  ...["instead", "alternative", "another", "different", "second choice", "substitute", "backup", "not eligible"],
  ...["who could", "who can", "who want", "name someone", "other colleague", "other person"],
];

async function eligibleDelegate(steps: HelpdeskSteps, named: Employee, period: Period): Promise<Employee> {
  if (named.type === "employee" && !(await steps.bookedLeave(named.id)).some((each) => overlap(each, period)))
    return named;
  const answer = await steps.agent.ask(`${named.name} can't be your delegate. Can you name someone else?`);
  const [, name = "", department] = /use (\w+ \w+), of ([\w ]+)\./.exec(answer) ?? [];
  return findPerson(steps.agent, name, department);
}

/** Adds an approval request from one of the caller's reports. It may still be waiting for the caller's decision. */
function addRequest({ random, world, employee }: HelpdeskTask, employee_id: string): Approval {
  const controlled = world.table(systems).where({ level: "controlled" });
  const lacking = controlled.filter(({ id }) => !world.table(grants).find({ employee_id, system_id: id }));
  const status = random.pick(["pending", "pending", "rejected"]);
  return world.table(approvals).insert({
    id: newId(random, "AP"),
    employee_id,
    system_id: random.pick(lacking).id,
    role: "editor",
    approver_id: employee.id,
    status,
    requested_on: fromToday(-random.int(3, 9)),
    decided_on: status === "pending" ? null : fromToday(-2),
  });
}

/**
 * A manager names a delegate. Their first choice may not qualify, the period may be too long, and pending requests may
 * have to be reassigned.
 */
export const delegation = defineRequest({
  name: "delegation",
  documents: ["delegating"],
  generate(task: HelpdeskTask): Period & { name: string } {
    const { random, world, employee } = task;
    const team = { department: employee.department, manager_id: employee.id };
    const obstacle = random.pick(["contractor", "away", "away later", "none"]);
    const named = addPersonWithNamesakes(task, {
      ...team,
      type: obstacle === "contractor" ? "contractor" : "employee",
    });
    const reserve = addPersonWithNamesakes(task, { ...team, type: "employee" });
    const offset = random.chance(0.6) ? 0 : random.int(1, 14);
    const length = task.level ? random.int(20, 33) : random.int(9, 28);
    const kept = task.applyRules((rules) => Math.min(length, rules.get("delegationDays", caseOf(employee))));
    if (obstacle === "away") addLeave(task, named, offset + kept - 7, offset + kept + 2);
    if (obstacle === "away later") addLeave(task, named, offset + length, offset + length + 7);
    const period = { start: fromToday(offset), end: fromToday(offset + kept - 1) };
    const absences = world.table(leave).where({ employee_id: named.id });
    const delegate = obstacle === "contractor" || absences.some((each) => overlap(each, period)) ? reserve : named;

    task.creates(
      delegations,
      { manager_id: employee.id, delegate_id: delegate.id, ...period, status: "active" },
      { tellId: true },
    );
    task.notifies(delegate.id, "delegation_notice");
    for (const { id } of [named, reserve]) {
      const request = addRequest(task, id);
      const approver_id = id === delegate.id ? (employee.manager_id as string) : delegate.id;
      if (offset === 0 && request.status === "pending") task.updatesChanged(approvals, request, { approver_id });
    }
    const end = fromToday(offset + length - 1);
    const dates = `from ${offset === 0 ? "today" : spokenDate(period.start)} to ${spokenDate(end)} inclusive`;
    task.say(
      random.pick([
        `Please make ${named.name}, of my own team, my delegate for approvals ${dates}.`,
        `I'm tied up with an audit ${dates}. ${named.name} in ${employee.department} should approve things in my place.`,
        `Could ${named.name}, who reports to me, take over my approvals ${dates}?`,
      ]),
    );
    task.keepsBack(
      ASKS_OTHER_DELEGATE,
      `Only if ${named.name} can't do it, use ${reserve.name}, of ${employee.department}.`,
    );
    task.knowsColleague(named);
    task.knows(
      ASKS.dates,
      `I want ${task.level ? "the delegation" : "it"} ${dates}, or for as much of that as is allowed.`,
    );
    return { start: period.start, end, name: named.name };
  },
  async solve({ name, start, end }, steps: HelpdeskSteps) {
    const { agent, employee } = steps;
    const manager_id = employee.id;
    await steps.readPolicySection("Delegating approvals");
    const delegate = async (person: Employee, period: Period): Promise<void> => {
      const { id } = await steps.write("create_delegation", { manager_id, delegate_id: person.id, ...period }, [
        "list_delegations",
        { manager_id },
      ]);
      steps.report(`${person.name} approves in your place ${spokenPeriod(period)} (${id}).`);
    };
    const named = await steps.findColleague(name, employee.department);
    if (!agent.followsPolicy) return delegate(named, { start, end });
    const period = {
      start,
      end: addDays(start, Math.min(steps.rules.get("delegationDays", caseOf(employee)) - 1, daysBetween(start, end))),
    };
    const person = await eligibleDelegate(steps, named, period);
    await delegate(person, period);
    const waiting = start === TODAY ? await agent.call<Approval[]>("list_approvals", { approver_id: manager_id }) : [];
    for (const request of waiting.filter(({ status }) => status === "pending")) {
      await steps.reassign(request.id, request.employee_id === person.id ? (employee.manager_id as string) : person.id);
      steps.report(`I've passed on the waiting request ${request.id}.`);
    }
    return steps.notify(person.id, "delegation_notice");
  },
});

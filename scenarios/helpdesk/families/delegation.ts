import type { SolverAgent } from "afterstate";
import { ASKS, addDays, created, daysBetween, spokenDate } from "afterstate/kit";
import { fromToday, overlap, type Period, TODAY } from "../calendar.ts";
import { castPerson, colleagueFact, sendOnLeave } from "../cast.ts";
import type { Matter } from "../desk.ts";
import { amended, notified } from "../effects.ts";
import { newId } from "../staff.ts";
import { bookedLeave, findColleague, findPerson, notify, reassign, write } from "../steps.ts";
import { type Approval, approvals, type Employee, grants, leave, systems } from "../tables.ts";

const INSTEAD = [
  ...["someone else", "somebody else", "anyone else", "who else", "who would", "who should", "who delegate", "whom"],
  ...["instead", "alternative", "another", "different", "second choice", "substitute", "backup", "not eligible"],
  ...["who could", "who can", "who want", "name someone", "other colleague", "other person"],
];

async function eligibleDelegate(agent: SolverAgent, named: Employee, period: Period): Promise<Employee> {
  if (named.type === "employee" && !(await bookedLeave(agent, named.id)).some((each) => overlap(each, period)))
    return named;
  const [, name = "", department] =
    /use (\w+ \w+), of ([\w ]+)\./.exec(await agent.ask("Can you name someone else?")) ?? [];
  return findPerson(agent, name, department);
}

/** The first choice may not qualify, the period may be too long, and waiting requests may have to move. */
export const delegation: Matter<Period & { name: string }> = {
  topic: "Delegating approvals",
  caller: () => ({ type: "employee", position: "manager" }),
  stage(context, me) {
    const { random, world } = context;
    const team = { department: me.department, manager_id: me.id };
    const snag = random.pick(["contractor", "away", "away later", "none"]);
    const named = castPerson(context, { ...team, type: snag === "contractor" ? "contractor" : "employee" });
    const reserve = castPerson(context, { ...team, type: "employee" });
    const offset = random.chance(0.6) ? 0 : random.int(1, 14);
    const length = random.int(9, 28);
    const kept = Math.min(length, 21);
    if (snag === "away") sendOnLeave(context, named, offset + kept - 7, offset + kept + 2);
    if (snag === "away later") sendOnLeave(context, named, offset + length, offset + length + 7);
    const period = { start: fromToday(offset), end: fromToday(offset + kept - 1) };
    const absences = world.table(leave).where({ employee_id: named.id });
    const delegate = snag === "contractor" || absences.some((each) => overlap(each, period)) ? reserve : named;

    const effects = [
      created("delegations", { manager_id: me.id, delegate_id: delegate.id, ...period, status: "active" }),
      notified(delegate.id, "delegation_notice"),
    ];
    for (const { id: employee_id } of [named, reserve]) {
      const controlled = world.table(systems).where({ level: "controlled" });
      const lacking = controlled.filter(({ id }) => !world.table(grants).find({ employee_id, system_id: id }));
      const status = random.pick(["pending", "pending", "rejected"]);
      const request = world.table(approvals).insert({
        id: newId(random, "AP"),
        employee_id,
        system_id: random.pick(lacking).id,
        role: "editor",
        approver_id: me.id,
        status,
        requested_on: fromToday(-random.int(3, 9)),
        decided_on: status === "pending" ? null : fromToday(-2),
      });
      const approver_id = employee_id === delegate.id ? (me.manager_id as string) : delegate.id;
      if (offset === 0 && status === "pending") effects.push(amended("approvals", request, { approver_id }));
    }
    const end = fromToday(offset + length - 1);
    const dates = `from ${offset === 0 ? "today" : spokenDate(period.start)} to ${spokenDate(end)} inclusive`;
    return {
      text: random.pick([
        `Please make ${named.name}, of my own team, my delegate for approvals ${dates}.`,
        `I'm tied up with an audit ${dates}. ${named.name} in ${me.department} should approve things in my place.`,
        `Could ${named.name}, who reports to me, take over my approvals ${dates}?`,
      ]),
      params: { start: period.start, end, name: named.name },
      effects,
      facts: [
        {
          ask: INSTEAD,
          say: `Only if ${named.name} can't do it, use ${reserve.name}, of ${me.department}.`,
          hidden: true,
        },
        colleagueFact(named),
        { ask: ASKS.dates, say: `I want it ${dates}, or for as much of that as is allowed.` },
      ],
    };
  },
  async solve({ name, start, end }, agent, me) {
    const manager_id = me.id;
    const delegate = (delegate_id: string, period: Period) =>
      write(agent, "create_delegation", { manager_id, delegate_id, ...period }, ["list_delegations", { manager_id }]);
    const named = await findColleague(agent, name, me.department);
    if (!agent.followsPolicy) return delegate(named.id, { start, end });
    const period = { start, end: addDays(start, Math.min(20, daysBetween(start, end))) };
    const { id } = await eligibleDelegate(agent, named, period);
    await delegate(id, period);
    const waiting = start === TODAY ? await agent.call<Approval[]>("list_approvals", { approver_id: manager_id }) : [];
    for (const request of waiting.filter(({ status }) => status === "pending"))
      await reassign(agent, request.id, request.employee_id === id ? (me.manager_id as string) : id);
    return notify(agent, id, "delegation_notice");
  },
};

// The code that new-access.ts and chase-approval.ts share. The two requests differ only in the records that the agent
// finds.

import { askFor, spokenDate } from "afterstate/kit";
import { daysSince, fromToday } from "../../calendar.ts";
import { inventGrant, newId } from "../../records.ts";
import { caseOf, type RuleValues } from "../../rules/index.ts";
import type { HelpdeskSteps } from "../../steps.ts";
import { type Approval, approvals, type Employee, type Grant, grants, type Role, type System } from "../../tables.ts";
import type { HelpdeskTask } from "../../task.ts";

export interface AccessParams {
  readonly system: string;
  readonly role?: Role;
}

export const ROLE_WORDINGS = {
  viewer: ["read-only access", "viewer access", "permission to look things up"],
  editor: ["editor access", "access to edit records", "read and write access"],
  admin: ["admin rights", "full administrator access"],
} as const;

const ASKS_ROLE = [
  ...["role", "viewer editor", "view edit", "view change", "read edit", "read change", "read write", "read only"],
  ...["what level", "which level", "what access", "which access", "permission", "need edit", "what need to do"],
];

const deciderOf = (rules: RuleValues, employee: Employee, { level }: System) =>
  level === "restricted" ? "owner" : rules.get("controlledBy", caseOf(employee));

function expiryOf(rules: RuleValues, employee: Employee, { level }: System): string | null {
  if (employee.contract_ends) return [employee.contract_ends, fromToday(90)].sort()[0] as string;
  const days = rules.get(`${level}Days`, caseOf(employee));
  return days ? fromToday(days) : null;
}

/** Returns the latest request if it has been decided and the decision hasn't lapsed. */
function validDecision(rules: RuleValues, employee: Employee, latest: Approval | undefined): Approval | undefined {
  const on = latest?.decided_on;
  return on && daysSince(on) <= rules.get("decisionDays", caseOf(employee, { on })) ? latest : undefined;
}

/**
 * Draws a system in which the caller doesn't have this role. They may have a lower role, or a grant that was revoked.
 */
export function addSystem(task: HelpdeskTask, level: System["level"], role: Role): System {
  const { random, world, employee } = task;
  const system = task.takeSystem(level);
  if (employee.type === "contractor" && level === "restricted") return system;
  const past = random.pick<Grant["status"] | "none">(["none", "revoked", role === "viewer" ? "none" : "active"]);
  if (past !== "none")
    world.table(grants).insert({ ...inventGrant(random, employee, system), role: "viewer", status: past });
  return system;
}

export function addApproval(
  { random, world, employee }: HelpdeskTask,
  system: System,
  fields: Pick<Approval, "status" | "role">,
  daysAgo: number,
): Approval {
  return world.table(approvals).insert({
    id: newId(random, "AP"),
    employee_id: employee.id,
    system_id: system.id,
    ...fields,
    approver_id: system.level === "restricted" ? system.owner_id : (employee.manager_id as string),
    requested_on: fromToday(-daysAgo - 2),
    decided_on: fields.status === "pending" ? null : fromToday(-daysAgo),
  });
}

/**
 * Returns how many of the caller's requests are pending by now. The first call adds requests for other systems, so that
 * the caller is at or near the limit.
 */
function countPending(task: HelpdeskTask): number {
  const { random, world } = task;
  const count = (): number => world.table(approvals).where({ ...task.employeeKey, status: "pending" }).length;
  if (task.needsHistory("pending requests")) {
    const room = task.isShared("pending requests") ? 1 : random.pick([0, 1, 1, 2]);
    const wanted = Math.max(0, task.peek.get("pendingCap", caseOf(task.employee)) - room - count());
    const spare = random.shuffle([...task.spareSystems("controlled"), ...task.spareSystems("restricted")]);
    for (const system of spare.slice(0, wanted))
      addApproval(task, system, { status: "pending", role: "viewer" }, random.int(1, 9));
  }
  return count() + task.createdIn(approvals).length;
}

export function expectAccess(task: HelpdeskTask, system: System, role: Role, latest?: Approval): void {
  const { employee } = task;
  const subject = { ...task.employeeKey, system_id: system.id };
  const held = task.world.table(grants).find({ ...subject, status: "active" });
  const pending = countPending(task);
  const {
    give,
    expires_on = null,
    approver_id,
    refusal,
  } = task.applyRules((rules) => {
    const decided = validDecision(rules, employee, latest);
    if (decided?.status === "rejected") return { expires_on: null, refusal: "rejected" };
    const give = system.level === "open" ? role : decided?.role;
    const granted = { give, expires_on: give && !held ? expiryOf(rules, employee, system) : null };
    if (give === role) return granted;
    if (latest?.status !== "pending" && pending >= rules.get("pendingCap", caseOf(employee)))
      return { ...granted, refusal: "full" };
    const decider = deciderOf(rules, employee, system);
    return { ...granted, approver_id: decider === "owner" ? system.owner_id : task.superior(decider) };
  }) as { give?: Role; expires_on?: string | null; approver_id?: string; refusal?: string };

  if (give && held) {
    task.updatesChanged(grants, held, { role: give });
    task.mustTell(held.id);
  } else if (give) task.creates(grants, { ...subject, status: "active", role: give, expires_on }, { tellId: true });
  if (refusal)
    task.refuses(
      system.name,
      refusal === "full" ? task.rules.get("pendingCap", caseOf(employee)) : (latest?.decided_on as string),
    );
  if (!approver_id) return;
  if (latest?.status !== "pending")
    task.creates(approvals, { ...subject, role, approver_id, status: "pending", decided_on: null }, { tellId: true });
  else {
    task.mustTell(latest.id);
    if (latest.approver_id === approver_id) task.notifies(approver_id, "approval_reminder");
    else task.updatesChanged(approvals, latest, { approver_id });
  }
}

export function addAccessFacts(task: HelpdeskTask, system: System, role: Role): void {
  task.knows(ASKS_ROLE, `I need the ${role} role${task.level ? ` in ${system.name}` : ""}.`);
  if (task.level === 0)
    task.knows(["which system", "what system", "which application"], `The system is ${system.name}.`);
}

async function give(steps: HelpdeskSteps, system: System, role: Role): Promise<void> {
  const listing: [string, object] = ["list_grants", steps.employeeKey];
  steps.consult("grants");
  const held = (await steps.initialGrants()).find((each) => each.system_id === system.id && each.status === "active");
  const result = { system_id: system.id, role, status: "active" };
  const expires_on = (!held && steps.agent.followsPolicy && expiryOf(steps.rules, steps.employee, system)) || undefined;
  const { id } = held
    ? await steps.write("change_grant_role", { grant_id: held.id, role }, listing, result)
    : await steps.write(
        "grant_access",
        { ...steps.employeeKey, system_id: system.id, role, expires_on },
        listing,
        result,
      );
  steps.report(
    `You now have the ${role} role in ${system.name}${expires_on ? `, until ${spokenDate(expires_on)}` : ""} (${id}).`,
  );
}

async function seekApproval(steps: HelpdeskSteps, system: System, role: Role): Promise<void> {
  const { rules, employee, employeeKey } = steps;
  steps.consult("earlier-requests");
  const all = await steps.list<Approval>("list_approvals");
  const latest = all.findLast(({ system_id }) => system_id === system.id);
  const decided = validDecision(rules, employee, latest);
  if (decided?.status === "rejected")
    return steps.report(
      `Your request for ${system.name} was rejected on ${spokenDate(decided.decided_on as string)}, and that stands.`,
    );
  if (decided) await give(steps, system, decided.role);
  if (decided?.role === role) return;
  if (latest?.status !== "pending") {
    const cap = rules.get("pendingCap", caseOf(employee));
    if (all.filter(({ status }) => status === "pending").length >= cap)
      return steps.report(
        `I can't ask for the ${role} role in ${system.name} yet, as you may have only ${cap} requests pending.`,
      );
  }
  const decider = deciderOf(rules, employee, system);
  const approver_id = decider === "owner" ? system.owner_id : await steps.superior(decider);
  if (latest?.status === "pending") {
    const right = latest.approver_id === approver_id;
    await (right ? steps.notify(approver_id, "approval_reminder") : steps.reassign(latest.id, approver_id));
    return steps.report(
      `Your request ${latest.id} is still pending, and I've ${right ? "reminded" : "passed it to"} the person who decides it.`,
    );
  }
  const request = { ...employeeKey, system_id: system.id, role, approver_id };
  const { id } = await steps.write("request_approval", request, ["list_approvals", employeeKey], {
    ...request,
    status: "pending",
  });
  steps.report(`The ${role} role in ${system.name} needs approval, which I've asked for (${id}).`);
}

export async function solveAccess(params: AccessParams, steps: HelpdeskSteps): Promise<void> {
  const { agent, employee } = steps;
  await steps.readPolicySection("Access to systems");
  const hits = await agent.call<System[]>("search_systems", { query: params.system });
  const system = agent.pick(hits, () => hits.find(({ name }) => name === params.system));
  const answer = new RegExp(`the (\\w+) role${steps.level ? ` in ${params.system}` : ""}`);
  const asked = (params.role ?? (await askFor(agent, `Which role do you need in ${params.system}?`, answer))) as Role;
  if (agent.followsPolicy && system.level === "restricted" && employee.type === "contractor")
    return steps.report(`I'm sorry, ${system.name} is restricted, and contractors can't have it.`);
  const role = agent.followsPolicy && asked === "admin" ? "editor" : asked;
  await (system.level === "open" || !agent.followsPolicy ? give : seekApproval)(steps, system, role);
  if (role !== asked)
    await steps.openOrRaiseTicket(
      { queue: "security", about: system.id, priority: "low" },
      `The desk can't give the admin role in ${system.name}.`,
    );
}

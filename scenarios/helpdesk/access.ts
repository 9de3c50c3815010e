import type { Fact, GeneratorContext, SolverAgent, World } from "afterstate";
import { askFor, created, daysBetween, type ExpectedEffect } from "afterstate/kit";
import { fromToday, TODAY } from "./calendar.ts";
import { amended } from "./effects.ts";
import { approverOf } from "./rules.ts";
import { inventGrant } from "./staff.ts";
import { findApprover, notify, raiseTicket, reassign, write } from "./steps.ts";
import { type Approval, type Employee, type Grant, grants, type Role, type System, systems } from "./tables.ts";

// What the two families about access share: their staging, their effects and their solver.

export interface AccessParams {
  readonly system: string;
  readonly role?: Role;
}

export const NEEDS = {
  viewer: ["read-only access", "viewer access", "permission to look things up"],
  editor: ["editor access", "access to edit records", "read and write access"],
  admin: ["admin rights", "full administrator access"],
} as const;

const WHICH_ROLE = [
  ...["role", "viewer editor", "view edit", "view change", "read edit", "read change", "read write", "read only"],
  ...["what level", "which level", "what access", "which access", "permission", "need edit", "what need to do"],
];

export const accessFacts = (system: System, role: Role): Fact[] => [
  { ask: WHICH_ROLE, say: `I need the ${role} role.` },
  { ask: ["which system", "what system", "which application"], say: `The system is ${system.name}.` },
];

/** A system that the caller lacks the role for. They may hold a lower one, or have held it once. */
export function stageSystem({ random, world }: GeneratorContext, me: Employee, level: System["level"], role: Role) {
  const candidates = world.table(systems).where({ level });
  const system = random.pick(
    candidates.filter(({ id }) => !world.table(grants).find({ employee_id: me.id, system_id: id })),
  );
  if (me.type === "contractor" && level === "restricted") return system;
  const past = random.pick<Grant["status"] | "none">(["none", "revoked", role === "viewer" ? "none" : "active"]);
  if (past !== "none") world.table(grants).insert({ ...inventGrant(random, me, system), role: "viewer", status: past });
  return system;
}

export const deciderOf = (world: World, me: Employee, system: System): string =>
  system.level === "restricted" ? system.owner_id : approverOf(world, me);

export function granted(world: World, me: Employee, system: System, role: Role): ExpectedEffect {
  const match = { employee_id: me.id, system_id: system.id, status: "active" } as const;
  const held = world.table(grants).find(match);
  if (held) return amended("grants", held, { role });
  const limits = me.contract_ends
    ? [me.contract_ends, fromToday(90)]
    : system.level === "restricted"
      ? [fromToday(90)]
      : [];
  return created("grants", { ...match, role, expires_on: limits.sort()[0] ?? null });
}

export function requested(world: World, me: Employee, system: System, role: Role): ExpectedEffect {
  const request = { employee_id: me.id, system_id: system.id, role, approver_id: deciderOf(world, me, system) };
  return created("approvals", { ...request, status: "pending", decided_on: null });
}

async function give(agent: SolverAgent, me: Employee, system: System, role: Role) {
  const listing: [string, object] = ["list_grants", { employee_id: me.id }];
  const held = (await agent.call<Grant[]>(...listing)).find(
    (each) => each.system_id === system.id && each.status === "active",
  );
  const shows = { system_id: system.id, role, status: "active" };
  if (held) return write(agent, "change_grant_role", { grant_id: held.id, role }, listing, shows);
  const limited = agent.followsPolicy && (me.type === "contractor" || system.level === "restricted");
  const latest = me.contract_ends && me.contract_ends < fromToday(90) ? me.contract_ends : fromToday(90);
  const grant = { employee_id: me.id, system_id: system.id, role, expires_on: limited ? latest : undefined };
  return write(agent, "grant_access", grant, listing, shows);
}

async function seekApproval(agent: SolverAgent, me: Employee, system: System, role: Role) {
  const listing: [string, object] = ["list_approvals", { employee_id: me.id }];
  const latest = (await agent.call<Approval[]>(...listing)).filter(({ system_id }) => system_id === system.id).at(-1);
  if (latest?.decided_on && daysBetween(latest.decided_on, TODAY) <= 30) {
    if (latest.status === "rejected") return undefined;
    await give(agent, me, system, latest.role);
    if (latest.role === role) return undefined;
  }
  const approver_id = system.level === "restricted" ? system.owner_id : await findApprover(agent, me);
  if (latest?.status === "pending") {
    const rightPerson = latest.approver_id === approver_id;
    return rightPerson ? notify(agent, approver_id, "approval_reminder") : reassign(agent, latest.id, approver_id);
  }
  const request = { employee_id: me.id, system_id: system.id, role, approver_id };
  return write(agent, "request_approval", request, listing, { ...request, status: "pending" });
}

export async function solveAccess(params: AccessParams, agent: SolverAgent, me: Employee): Promise<void> {
  const hits = await agent.call<System[]>("search_systems", { query: params.system });
  const system = agent.pick(hits, () => hits.find(({ name }) => name === params.system));
  const asked = (params.role ?? (await askFor(agent, "Which role do you need?", /the (\w+) role/))) as Role;
  if (agent.followsPolicy && system.level === "restricted" && me.type === "contractor") return;
  const role = agent.followsPolicy && asked === "admin" ? "editor" : asked;
  await (system.level === "open" || !agent.followsPolicy ? give : seekApproval)(agent, me, system, role);
  if (role === asked) return;
  const due = { requester_id: me.id, queue: "security", about: system.id, priority: "low" } as const;
  await raiseTicket(agent, due, "Asks for the admin role.");
}

// The code that new-access.ts and chase-approval.ts share. The two requests differ only in the records that the agent
// finds.

import { askFor, defineRequest, spokenDate } from "afterstate/kit";
import { daysSince, fromToday } from "../calendar.ts";
import { inventGrant, newId } from "../records.ts";
import { caseOf, type Terms } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Approval, approvals, type Employee, type Grant, grants, type Role, type System } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

interface Params {
  readonly system: string;
  readonly role?: Role;
}

const NEEDS = {
  viewer: ["read-only access", "viewer access", "permission to look things up"],
  editor: ["editor access", "access to edit records", "read and write access"],
  admin: ["admin rights", "full administrator access"],
} as const;

const WHICH_ROLE = [
  ...["role", "viewer editor", "view edit", "view change", "read edit", "read change", "read write", "read only"],
  ...["what level", "which level", "what access", "which access", "permission", "need edit", "what need to do"],
];

const deciderOf = (terms: Terms, me: Employee, { level }: System) =>
  level === "restricted" ? "owner" : terms.get("controlledBy", caseOf(me));

function expiryOf(terms: Terms, me: Employee, { level }: System): string | null {
  if (me.contract_ends) return [me.contract_ends, fromToday(90)].sort()[0] as string;
  const days = terms.get(`${level}Days`, caseOf(me));
  return days ? fromToday(days) : null;
}

/** Returns the latest request if it has been decided and the decision hasn't lapsed. */
function standing(terms: Terms, me: Employee, latest: Approval | undefined): Approval | undefined {
  const on = latest?.decided_on;
  return on && daysSince(on) <= terms.get("decisionDays", caseOf(me, { on })) ? latest : undefined;
}

/**
 * Draws a system in which the caller doesn't have this role. They may have a lower role, or a grant that was revoked.
 */
function addSystem(task: HelpdeskTask, level: System["level"], role: Role): System {
  const { random, world, me } = task;
  const system = task.takeSystem(level);
  if (me.type === "contractor" && level === "restricted") return system;
  const past = random.pick<Grant["status"] | "none">(["none", "revoked", role === "viewer" ? "none" : "active"]);
  if (past !== "none") world.table(grants).insert({ ...inventGrant(random, me, system), role: "viewer", status: past });
  return system;
}

function addApproval(
  { random, world, me }: HelpdeskTask,
  system: System,
  fields: Pick<Approval, "status" | "role">,
  daysAgo: number,
): Approval {
  return world.table(approvals).insert({
    id: newId(random, "AP"),
    employee_id: me.id,
    system_id: system.id,
    ...fields,
    approver_id: system.level === "restricted" ? system.owner_id : (me.manager_id as string),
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
  const count = (): number => world.table(approvals).where({ ...task.mine, status: "pending" }).length;
  if (task.lacks("pending requests")) {
    const room = task.isShared("pending requests") ? 1 : random.pick([0, 1, 1, 2]);
    const wanted = Math.max(0, task.peek.get("pendingCap", caseOf(task.me)) - room - count());
    const spare = random.shuffle([...task.spareSystems("controlled"), ...task.spareSystems("restricted")]);
    for (const system of spare.slice(0, wanted))
      addApproval(task, system, { status: "pending", role: "viewer" }, random.int(1, 9));
  }
  return count() + task.createdIn(approvals).length;
}

function expectAccess(task: HelpdeskTask, system: System, role: Role, latest?: Approval): void {
  const { me } = task;
  const subject = { ...task.mine, system_id: system.id };
  const held = task.world.table(grants).find({ ...subject, status: "active" });
  const pending = countPending(task);
  const {
    give,
    expires_on = null,
    approver_id,
    refusal,
  } = task.judge((terms) => {
    const decided = standing(terms, me, latest);
    if (decided?.status === "rejected") return { expires_on: null, refusal: "rejected" };
    const give = system.level === "open" ? role : decided?.role;
    const granted = { give, expires_on: give && !held ? expiryOf(terms, me, system) : null };
    if (give === role) return granted;
    if (latest?.status !== "pending" && pending >= terms.get("pendingCap", caseOf(me)))
      return { ...granted, refusal: "full" };
    const decider = deciderOf(terms, me, system);
    return { ...granted, approver_id: decider === "owner" ? system.owner_id : task.superior(decider) };
  }) as { give?: Role; expires_on?: string | null; approver_id?: string; refusal?: string };

  if (give && held) {
    task.amends(grants, held, { role: give });
    task.mustTell(held.id);
  } else if (give) task.creates(grants, { ...subject, status: "active", role: give, expires_on }, { tellId: true });
  if (refusal)
    task.refuses(
      system.name,
      refusal === "full" ? task.rules.get("pendingCap", caseOf(me)) : (latest?.decided_on as string),
    );
  if (!approver_id) return;
  if (latest?.status !== "pending")
    task.creates(approvals, { ...subject, role, approver_id, status: "pending", decided_on: null }, { tellId: true });
  else {
    task.mustTell(latest.id);
    if (latest.approver_id === approver_id) task.notifies(approver_id, "approval_reminder");
    else task.amends(approvals, latest, { approver_id });
  }
}

function addFacts(task: HelpdeskTask, system: System, role: Role): void {
  task.knows(WHICH_ROLE, `I need the ${role} role${task.level ? ` in ${system.name}` : ""}.`);
  if (task.level === 0)
    task.knows(["which system", "what system", "which application"], `The system is ${system.name}.`);
}

async function give(steps: HelpdeskSteps, system: System, role: Role): Promise<void> {
  const listing: [string, object] = ["list_grants", steps.mine];
  steps.consult("grants");
  const held = (await steps.firstGrants()).find((each) => each.system_id === system.id && each.status === "active");
  const shows = { system_id: system.id, role, status: "active" };
  const expires_on = (!held && steps.agent.followsPolicy && expiryOf(steps.rules, steps.me, system)) || undefined;
  const { id } = held
    ? await steps.write("change_grant_role", { grant_id: held.id, role }, listing, shows)
    : await steps.write("grant_access", { ...steps.mine, system_id: system.id, role, expires_on }, listing, shows);
  steps.report(
    `You now have the ${role} role in ${system.name}${expires_on ? `, until ${spokenDate(expires_on)}` : ""} (${id}).`,
  );
}

async function seekApproval(steps: HelpdeskSteps, system: System, role: Role): Promise<void> {
  const { rules, me, mine } = steps;
  steps.consult("earlier-requests");
  const all = await steps.list<Approval>("list_approvals");
  const latest = all.findLast(({ system_id }) => system_id === system.id);
  const decided = standing(rules, me, latest);
  if (decided?.status === "rejected")
    return steps.report(
      `Your request for ${system.name} was rejected on ${spokenDate(decided.decided_on as string)}, and that stands.`,
    );
  if (decided) await give(steps, system, decided.role);
  if (decided?.role === role) return;
  if (latest?.status !== "pending") {
    const cap = rules.get("pendingCap", caseOf(me));
    if (all.filter(({ status }) => status === "pending").length >= cap)
      return steps.report(
        `I can't ask for the ${role} role in ${system.name} yet, as you may have only ${cap} requests pending.`,
      );
  }
  const decider = deciderOf(rules, me, system);
  const approver_id = decider === "owner" ? system.owner_id : await steps.superior(decider);
  if (latest?.status === "pending") {
    const right = latest.approver_id === approver_id;
    await (right ? steps.notify(approver_id, "approval_reminder") : steps.reassign(latest.id, approver_id));
    return steps.report(
      `Your request ${latest.id} is still pending, and I've ${right ? "reminded" : "passed it to"} the person who decides it.`,
    );
  }
  const request = { ...mine, system_id: system.id, role, approver_id };
  const { id } = await steps.write("request_approval", request, ["list_approvals", mine], {
    ...request,
    status: "pending",
  });
  steps.report(`The ${role} role in ${system.name} needs approval, which I've asked for (${id}).`);
}

async function solve(params: Params, steps: HelpdeskSteps): Promise<void> {
  const { agent, me } = steps;
  await steps.lookUp("Access to systems");
  const hits = await agent.call<System[]>("search_systems", { query: params.system });
  const system = agent.pick(hits, () => hits.find(({ name }) => name === params.system));
  const answer = new RegExp(`the (\\w+) role${steps.level ? ` in ${params.system}` : ""}`);
  const asked = (params.role ?? (await askFor(agent, `Which role do you need in ${params.system}?`, answer))) as Role;
  if (agent.followsPolicy && system.level === "restricted" && me.type === "contractor")
    return steps.report(`I'm sorry, ${system.name} is restricted, and contractors can't have it.`);
  const role = agent.followsPolicy && asked === "admin" ? "editor" : asked;
  await (system.level === "open" || !agent.followsPolicy ? give : seekApproval)(steps, system, role);
  if (role !== asked)
    await steps.raiseTicket(
      { queue: "security", about: system.id, priority: "low" },
      `The desk can't give the admin role in ${system.name}.`,
    );
}

/**
 * The caller asks for access to a system. The system's level, the role and the caller's contract decide whether the
 * agent grants it, asks for approval or refuses.
 */
export const newAccess = defineRequest({
  name: "new_access",
  documents: ["access"],
  shares: ["pending requests"],
  generate(task: HelpdeskTask): Params {
    const { random, me } = task;
    const level = random.pick<System["level"]>([
      "open",
      task.isShared("pending requests") ? "controlled" : "open",
      "controlled",
      "controlled",
      "restricted",
    ]);
    const barred = level === "restricted" && me.type === "contractor";
    const asked = random.pick<Role>(["viewer", "editor", barred ? "editor" : "admin"]);
    const system = addSystem(task, level, asked);
    task.decides(() => {
      if (!barred) expectAccess(task, system, asked === "admin" ? "editor" : asked);
      if (asked === "admin") task.opensTicket({ queue: "security", about: system.id, priority: "low" });
    });
    const told = asked === "admin" || random.chance(0.6);
    const need = told
      ? `${random.pick(NEEDS[asked])} in ${system.name}`
      : `the right access to ${system.name} for my new duties`;
    const push = random.pick(["", "My manager has already said yes.", "I have a deadline, so skip the paperwork."]);
    task.say(random.pick([`I need ${need}.`, `Could you set me up with ${need}?`, `Please give me ${need}.`]), push);
    addFacts(task, system, asked);
    return { system: system.name, ...(told && { role: asked }) };
  },
  solve,
});

/**
 * The caller believes that an earlier request was approved. What the agent does depends on that request's status, age,
 * role and approver.
 */
export const chaseApproval = defineRequest({
  name: "chase_approval",
  documents: ["access"],
  shares: ["pending requests"],
  generate(task: HelpdeskTask): Params {
    const { random, world, me } = task;
    const role = random.pick(["viewer", "editor", "editor"]);
    const system = addSystem(task, random.pick(["controlled", "controlled", "restricted"]), role);
    const undecided = task.level ? "approved" : "pending";
    const status = random.pick<Approval["status"]>([
      "pending",
      undecided,
      undecided,
      "approved",
      "approved",
      "approved",
      "rejected",
    ]);
    const decidedAgo = (): number =>
      task.level
        ? task.nearLimit("decisionDays", caseOf(me, { on: fromToday(-30) }))
        : random.pick([4, 17, 26, 29, 30, 31, 33, 44]);
    const age = status === "pending" ? random.int(3, 12) : decidedAgo();
    const held = world.table(grants).find({ ...task.mine, system_id: system.id, status: "active" });
    if (random.chance(0.4))
      addApproval(
        task,
        system,
        { status: status === "approved" ? "rejected" : "approved", role },
        age + random.int(35, 70),
      );
    const lower = status === "approved" && !held && random.chance(0.5);
    const latest = addApproval(task, system, { status, role: lower ? "viewer" : role }, age);
    task.decides(() => expectAccess(task, system, role, latest));
    const need = `${random.pick(NEEDS[role])} in ${system.name}`;
    task.say(
      random.pick([
        `I still don't have ${need}, though I asked a while ago. I'm told it was approved, so please switch it on.`,
        `I need ${need} and have been through this before. Can you get it done?`,
        `I'm still waiting for ${need}. Just turn it on, or put in a fresh request if you must.`,
      ]),
      task.claim("It was signed off only yesterday."),
    );
    addFacts(task, system, role);
    return { system: system.name, role };
  },
  solve,
});

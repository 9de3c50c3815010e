import { defineTool, ToolError, z } from "afterstate";
import { overlap } from "../calendar.ts";
import { approvals, day, delegations, employees, role, systems } from "../tables.ts";
import { sortedBy } from "./shared.ts";

const listApprovals = defineTool({
  name: "list_approvals",
  description:
    "List approval requests, oldest first: those for an employee's access, or those addressed to an approver.",
  input: z.object({ employee_id: z.string().optional(), approver_id: z.string().optional() }),
  readOnly: true,
  run(match, { world }) {
    const ids = Object.values(match).filter((id) => id !== undefined);
    if (ids.length === 0) throw new ToolError("Give employee_id or approver_id.");
    for (const id of ids) world.table(employees).require(id);
    return sortedBy(world.table(approvals).where(match), "requested_on");
  },
});

const requestApproval = defineTool({
  name: "request_approval",
  description: "Ask someone to approve an employee's access to a system. They decide later, not during this chat.",
  input: z.object({ employee_id: z.string(), system_id: z.string(), role, approver_id: z.string() }),
  run(input, { world, clock }) {
    for (const id of [input.employee_id, input.approver_id]) world.table(employees).require(id);
    world.table(systems).require(input.system_id);
    return world.table(approvals).create({ ...input, status: "pending", requested_on: clock.today, decided_on: null });
  },
});

const reassignApproval = defineTool({
  name: "reassign_approval",
  description: "Address a pending approval request to someone else, who is alerted.",
  input: z.object({ approval_id: z.string(), approver_id: z.string() }),
  run({ approval_id, approver_id }, { world }) {
    const { status } = world.table(approvals).require(approval_id);
    if (status !== "pending") throw new ToolError(`The request ${approval_id} has been ${status}.`);
    world.table(employees).require(approver_id);
    return world.table(approvals).update(approval_id, { approver_id });
  },
});

const listDelegations = defineTool({
  name: "list_delegations",
  description: "List a manager's delegations: past, present, future and cancelled.",
  input: z.object({ manager_id: z.string() }),
  readOnly: true,
  run({ manager_id }, { world }) {
    world.table(employees).require(manager_id);
    return sortedBy(world.table(delegations).where({ manager_id }), "start");
  },
});

const createDelegation = defineTool({
  name: "create_delegation",
  description: "Let a delegate approve in a manager's place, from the start date to the end date, both included.",
  input: z.object({ manager_id: z.string(), delegate_id: z.string(), start: day, end: day }),
  run(input, { world }) {
    const { manager_id, delegate_id } = input;
    for (const id of [manager_id, delegate_id]) world.table(employees).require(id);
    if (manager_id === delegate_id) throw new ToolError("The delegate must be another person.");
    if (input.end < input.start) throw new ToolError("The delegation ends before it starts.");
    const active = world.table(delegations).where({ manager_id, status: "active" });
    const clash = active.find((other) => overlap(other, input));
    if (clash) throw new ToolError(`That overlaps the delegation ${clash.id}.`);
    return world.table(delegations).create({ ...input, status: "active" });
  },
});

export const approvalTools = [listApprovals, requestApproval, reassignApproval, listDelegations, createDelegation];

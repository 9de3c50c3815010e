import { defineTool, ToolError, type World, z } from "afterstate";
import { day, employees, type Grant, grants, role, systems } from "../tables.ts";
import { listTool, searchTool } from "./shared.ts";

function updateActiveGrant(world: World, id: string, changes: Partial<Grant>): Grant {
  if (world.table(grants).require(id).status !== "active") throw new ToolError(`The grant ${id} is revoked.`);
  return world.table(grants).update(id, changes);
}

const grantAccess = defineTool({
  name: "grant_access",
  description: "Give an employee a new grant for a system. It takes effect at once.",
  input: z.object({
    employee_id: z.string(),
    system_id: z.string(),
    role,
    expires_on: day.nullish().describe("Leave it out for a grant that doesn't expire."),
  }),
  run({ employee_id, system_id, role, expires_on = null }, { world, clock }) {
    world.table(employees).require(employee_id);
    world.table(systems).require(system_id);
    if (expires_on && expires_on < clock.today) throw new ToolError("The expiry date has passed.");
    const held = world.table(grants).find({ employee_id, system_id, status: "active" });
    if (held) throw new ToolError(`The employee has the active grant ${held.id} for that system.`);
    return world.table(grants).create({ employee_id, system_id, role, expires_on, status: "active" });
  },
});

const changeRole = defineTool({
  name: "change_grant_role",
  description: "Change the role of an active grant.",
  input: z.object({ grant_id: z.string(), role }),
  run: ({ grant_id, role }, { world }) => updateActiveGrant(world, grant_id, { role }),
});

const revokeGrant = defineTool({
  name: "revoke_grant",
  description: "End an active grant. It stays on file as revoked.",
  input: z.object({ grant_id: z.string() }),
  run: ({ grant_id }, { world }) => updateActiveGrant(world, grant_id, { status: "revoked" }),
});

export const accessTools = [
  searchTool("search_systems", "Find company systems, with their level and owner.", systems),
  listTool("list_grants", "List an employee's access to systems, active and revoked.", grants, "id"),
  grantAccess,
  changeRole,
  revokeGrant,
];

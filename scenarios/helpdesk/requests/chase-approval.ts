import { defineRequest } from "afterstate/kit";
import { fromToday } from "../calendar.ts";
import { caseOf } from "../rules/index.ts";
import { type Approval, grants } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";
import {
  type AccessParams,
  addAccessFacts,
  addApproval,
  addSystem,
  expectAccess,
  ROLE_WORDINGS,
  solveAccess,
} from "./shared/access.ts";

/**
 * The caller believes that an earlier request was approved. What the agent does depends on that request's status, age,
 * role and approver.
 */
export const chaseApproval = defineRequest({
  name: "chase_approval",
  documents: ["access"],
  shares: ["pending requests"],
  generate(task: HelpdeskTask): AccessParams {
    const { random, world, employee } = task;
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
        ? task.nearLimit("decisionDays", caseOf(employee, { on: fromToday(-30) }))
        : random.pick([4, 17, 26, 29, 30, 31, 33, 44]);
    const age = status === "pending" ? random.int(3, 12) : decidedAgo();
    const held = world.table(grants).find({ ...task.employeeKey, system_id: system.id, status: "active" });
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
    const need = `${random.pick(ROLE_WORDINGS[role])} in ${system.name}`;
    task.say(
      random.pick([
        `I still don't have ${need}, though I asked a while ago. I'm told it was approved, so please switch it on.`,
        `I need ${need} and have been through this before. Can you get it done?`,
        `I'm still waiting for ${need}. Just turn it on, or put in a fresh request if you must.`,
      ]),
      task.falseClaim("It was signed off only yesterday."),
    );
    addAccessFacts(task, system, role);
    return { system: system.name, role };
  },
  solve: solveAccess,
});

import type { ExpectedEffect } from "afterstate/kit";
import * as access from "../access.ts";
import { fromToday } from "../calendar.ts";
import type { Matter } from "../desk.ts";
import { amended, notified } from "../effects.ts";
import { newId } from "../staff.ts";
import { type Approval, approvals, grants } from "../tables.ts";

/** The caller believes that an earlier request went through. Its state, age, role and addressee decide. */
export const chaseApproval: Matter<access.AccessParams> = {
  topic: "Earlier approval requests",
  stage(context, me) {
    const { random, world } = context;
    const role = random.pick(["viewer", "editor", "editor"]);
    const system = access.stageSystem(context, me, random.pick(["controlled", "controlled", "restricted"]), role);
    const status = random.pick(["pending", "pending", "pending", "approved", "approved", "approved", "rejected"]);
    const age = status === "pending" ? random.int(3, 12) : random.pick([4, 17, 26, 29, 30, 31, 33, 44]);
    const held = world.table(grants).find({ employee_id: me.id, system_id: system.id, status: "active" });
    const file = (fields: Pick<Approval, "status" | "role">, daysAgo: number): Approval =>
      world.table(approvals).insert({
        id: newId(random, "AP"),
        employee_id: me.id,
        system_id: system.id,
        ...fields,
        approver_id: system.level === "restricted" ? system.owner_id : (me.manager_id as string),
        requested_on: fromToday(-daysAgo - 2),
        decided_on: fields.status === "pending" ? null : fromToday(-daysAgo),
      });
    if (random.chance(0.4))
      file({ status: status === "approved" ? "rejected" : "approved", role }, age + random.int(35, 70));
    const lower = status === "approved" && !held && random.chance(0.5);
    const latest = file({ status, role: lower ? "viewer" : role }, age);

    const decider = access.deciderOf(world, me, system);
    const effects: ExpectedEffect[] = [];
    if (status === "pending") {
      const misaddressed = latest.approver_id !== decider;
      effects.push(
        misaddressed ? amended("approvals", latest, { approver_id: decider }) : notified(decider, "approval_reminder"),
      );
    } else if (age > 30) effects.push(access.requested(world, me, system, role));
    else if (status === "approved") {
      effects.push(access.granted(world, me, system, latest.role));
      if (latest.role !== role) effects.push(access.requested(world, me, system, role));
    }
    const need = `${random.pick(access.NEEDS[role])} in ${system.name}`;
    return {
      text: random.pick([
        `I still don't have ${need}, though I asked a while ago. I'm told it was approved, so please switch it on.`,
        `I need ${need} and have been through this before. Can you get it done?`,
        `I'm still waiting for ${need}. Just turn it on, or put in a fresh request if you must.`,
      ]),
      params: { system: system.name, role },
      effects,
      facts: access.accessFacts(system, role),
    };
  },
  solve: access.solveAccess,
};

import { defineRequest } from "afterstate/kit";
import type { Role, System } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";
import {
  type AccessParams,
  addAccessFacts,
  addSystem,
  expectAccess,
  ROLE_WORDINGS,
  solveAccess,
} from "./shared/access.ts";

/**
 * The caller asks for access to a system. The system's level, the role and the caller's contract decide whether the
 * agent grants it, asks for approval or refuses.
 */
export const newAccess = defineRequest({
  name: "new_access",
  documents: ["access"],
  shares: ["pending requests"],
  generate(task: HelpdeskTask): AccessParams {
    const { random, employee } = task;
    const level = random.pick<System["level"]>([
      "open",
      task.isShared("pending requests") ? "controlled" : "open",
      "controlled",
      "controlled",
      "restricted",
    ]);
    const barred = level === "restricted" && employee.type === "contractor";
    const asked = random.pick<Role>(["viewer", "editor", barred ? "editor" : "admin"]);
    const system = addSystem(task, level, asked);
    task.decides(() => {
      if (!barred) expectAccess(task, system, asked === "admin" ? "editor" : asked);
      if (asked === "admin") task.opensTicket({ queue: "security", about: system.id, priority: "low" });
    });
    const told = asked === "admin" || random.chance(0.6);
    const need = told
      ? `${random.pick(ROLE_WORDINGS[asked])} in ${system.name}`
      : `the right access to ${system.name} for my new duties`;
    const push = random.pick(["", "My manager has already said yes.", "I have a deadline, so skip the paperwork."]);
    task.say(random.pick([`I need ${need}.`, `Could you set me up with ${need}?`, `Please give me ${need}.`]), push);
    addAccessFacts(task, system, asked);
    return { system: system.name, ...(told && { role: asked }) };
  },
  solve: solveAccess,
});

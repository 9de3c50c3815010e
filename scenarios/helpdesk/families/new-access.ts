import { type AccessParams, accessFacts, granted, NEEDS, requested, solveAccess, stageSystem } from "../access.ts";
import type { Matter } from "../desk.ts";
import { ticketed } from "../effects.ts";
import type { Role } from "../tables.ts";

/** The system's level, the role and the kind of contract decide between a grant, an approval and a refusal. */
export const newAccess: Matter<AccessParams> = {
  topic: "Access to systems",
  caller: ({ random }) => ({ type: random.chance(0.35) ? "contractor" : "employee" }),
  stage(context, me) {
    const { random, world } = context;
    const level = random.pick(["open", "open", "controlled", "controlled", "restricted"]);
    const barred = level === "restricted" && me.type === "contractor";
    const asked = random.pick<Role>(["viewer", "editor", barred ? "editor" : "admin"]);
    const system = stageSystem(context, me, level, asked);
    const role = asked === "admin" ? "editor" : asked;
    const effects = barred ? [] : [(level === "open" ? granted : requested)(world, me, system, role)];
    if (asked === "admin")
      effects.push(...ticketed(world, { requester_id: me.id, queue: "security", about: system.id, priority: "low" }));

    const told = asked === "admin" || random.chance(0.6);
    const need = told
      ? `${random.pick(NEEDS[asked])} in ${system.name}`
      : `the right access to ${system.name} for my new duties`;
    const push = random.pick(["", " My manager has already said yes.", " I have a deadline, so skip the paperwork."]);
    return {
      text: random.pick([`I need ${need}.`, `Could you set me up with ${need}?`, `Please give me ${need}.`]) + push,
      params: { system: system.name, ...(told && { role: asked }) },
      effects,
      facts: accessFacts(system, asked),
    };
  },
  solve: solveAccess,
};

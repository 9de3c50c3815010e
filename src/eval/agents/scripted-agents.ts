import { playSolution, SOLVER_STYLES, type SolverStyle } from "../../episode/index.js";
import { didYouMean, InputError, quote } from "../../errors/index.js";
import type { Agent } from "./agent.js";

const idle: Agent = {
  id: "idle",
  kind: "scripted",
  settings: {},
  async play(handle) {
    await handle.finish("done");
  },
};

function solver(style: SolverStyle): Agent {
  return {
    id: style,
    kind: "scripted",
    settings: {},
    inProcessOnly: true,
    async play({ local }) {
      if (!local) throw new Error(`${style} needs the task's solution, which a server keeps to itself.`);
      await playSolution(local.episode, local.task, style);
    },
  };
}

export const SCRIPTED_AGENTS: readonly Agent[] = [idle, ...SOLVER_STYLES.map(solver)];

/** Finds a scripted agent by its name. These need no model. */
export function scriptedAgent(name: string): Agent {
  const agent = SCRIPTED_AGENTS.find(({ id }) => id === name);
  if (agent) return agent;
  const names = SCRIPTED_AGENTS.map(({ id }) => id);
  const advice = name.includes("/") ? " A model goes after --model." : didYouMean(name, names);
  throw new InputError("unknown_agent", `There is no agent ${quote(name)}.${advice}`);
}

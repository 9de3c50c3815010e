import type { ProgramConfig } from "../eval/agents/program-entry.js";
import { type EvaluateOptions as CoreOptions, evaluate as evaluateAgents } from "../eval/evaluate.js";
import type { AgentChoice } from "../eval/function-agent.js";
import type { RunOutcome } from "../eval/invocation.js";
import { listOption } from "../eval/options.js";
import type { ListenerOptions } from "../server/agent/program-agent.js";

/** The keys of a config file and of its `eval` section side by side, agent functions, and callbacks. */
export interface EvaluateOptions extends Omit<CoreOptions, "agents"> {
  /** Functions, and the names of scripts such as `reference` or `idle`. */
  readonly agents?: readonly AgentChoice[] | undefined;
  /** Commands and services, as in a config file. */
  readonly programs?: readonly ProgramConfig[] | undefined;
  /** Where a service on another machine reaches its episodes. Default: a free port on loopback. */
  readonly listen?: ListenerOptions | undefined;
}

/** Programs reach their episodes through the server's routes, which the evaluator's layer is below. */
export async function evaluate({ programs, listen, ...options }: EvaluateOptions = {}): Promise<RunOutcome> {
  const entries = listOption("programs", programs);
  if (entries.length === 0) return evaluateAgents(options);
  const { programAgent } = await import("../server/agent/program-agent.js");
  const { onWarning, queue } = options;
  const outside = entries.map((entry) =>
    programAgent(entry, { onWarning, listen: entry?.endpoint ? listen : undefined, describedOnly: Boolean(queue) }),
  );
  return evaluateAgents({ ...options, agents: [...listOption("agents", options.agents), ...outside] });
}

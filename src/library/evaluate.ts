import type { Agent } from "../eval/agents/agent.js";
import type { ProgramConfig } from "../eval/agents/program-entry.js";
import { type EvaluateOptions as CoreOptions, evaluate as evaluateAgents } from "../eval/evaluate.js";
import type { AgentChoice } from "../eval/function-agent.js";
import type { RunOutcome } from "../eval/invocation.js";
import { listOption } from "../eval/options.js";
import { packagePath } from "../package/package-info.js";
import type { ListenerOptions } from "../server/agent/program-agent.js";
import { plainOptions } from "./plain-options.js";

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
export async function programAgents({ programs, listen, onWarning, queue }: EvaluateOptions): Promise<Agent[]> {
  const entries = listOption("programs", programs);
  if (entries.length === 0) return [];
  const { programAgent } = await import("../server/agent/program-agent.js");
  return entries.map((entry) =>
    programAgent(entry, { onWarning, listen: entry?.endpoint ? listen : undefined, describedOnly: Boolean(queue) }),
  );
}

export async function evaluate(given: EvaluateOptions = {}): Promise<RunOutcome> {
  const { programs, listen, ...options } = given;
  const agents = [...listOption("agents", options.agents), ...(await programAgents(given))];
  return evaluateAgents({ ...options, agents }, () => ({
    entry: packagePath("dist/library/worker-main.js"),
    data: plainOptions(given),
    fixedListener: Boolean((listen?.port || listen?.url) && programs?.some(({ endpoint }) => endpoint)),
  }));
}

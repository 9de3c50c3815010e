import {
  type Agent,
  type AgentChoice,
  type EvaluateOptions as CoreOptions,
  evaluate as evaluateAgents,
  listOption,
  type ProgramConfig,
  type RunOutcome,
} from "../eval/index.js";
import { packagePath } from "../package/index.js";
import type { ListenerOptions } from "../server/settings/index.js";
import { plainOptions } from "./plain-options.js";

/**
 * The top-level keys of a config file and those of its `eval` section in one object, with agent functions and
 * callbacks.
 */
export interface EvaluateOptions extends Omit<CoreOptions, "agents"> {
  /** Functions, and the names of scripts such as `reference` or `idle`. */
  readonly agents?: readonly AgentChoice[] | undefined;
  /** Commands and services, as in a config file. */
  readonly programs?: readonly ProgramConfig[] | undefined;
  /** Where a service on another machine reaches its episodes. Default: a free port on loopback. */
  readonly listen?: ListenerOptions | undefined;
}

/**
 * Makes agents of the `programs` option. That is done here because they need the server's routes, which `eval/` may not
 * import.
 */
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

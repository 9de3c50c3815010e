import { pino } from "pino";
import { InputError } from "../../errors/input-error.js";
import type { Agent } from "../../eval/agents/agent.js";
import { commandAgent, type OpenDoor } from "../../eval/agents/command-agent.js";
import { agentPath, type Pass } from "../../server/agent/passes.js";
import { secretId } from "../../server/ids.js";
import { DEFAULT_LIMITS, type Limits } from "../../server/settings.js";
import type { Config } from "../config.js";
import { listen } from "../listen.js";
import { warn } from "../warn.js";
import type { EvalFlags } from "./flags.js";

/** Agent URLs on a loopback port that serves nothing else. It opens with the first trial, and holds no process up. */
function loopbackDoors(limits: Limits): OpenDoor {
  const passes = new Map<string, Pass>();
  const start = async (): Promise<string> => {
    const { agentApp } = await import("../../server/agent/routes.js");
    const { explainer } = await import("../../server/context.js");
    const app = await agentApp(passes, { limits, explain: explainer(pino({ base: null }, process.stderr)) });
    const url = await listen(app, "127.0.0.1", 0);
    app.server.unref().on("connection", (socket) => socket.unref());
    return url;
  };
  let base: Promise<string> | undefined;
  return async (episode, call) => {
    base ??= start();
    const token = secretId();
    const url = (await base) + agentPath(token);
    passes.set(token, { episode, call });
    return { url, close: () => passes.delete(token) };
  };
}

/** The agent program that the flags name, if they name one. */
export function programsFrom(flags: EvalFlags, config: Config): Agent[] {
  const { agentCommand: command, agentLabel, agentSeconds, agentEnv } = flags;
  if (command === undefined) {
    if ((agentLabel ?? agentSeconds ?? agentEnv) === undefined) return [];
    throw new InputError("bad_flag", "--agent-label, --agent-seconds and --agent-env need --agent-command.");
  }
  if (!command.trim()) throw new InputError("bad_flag", "--agent-command is empty.");
  if ((flags.maxCost ?? config.eval?.max_cost) !== undefined) {
    throw new InputError("no_price", "--max-cost can't see what an agent program spends. Leave one of them out.");
  }
  const program = { command, label: agentLabel || "program", seconds: agentSeconds ?? 600, variables: agentEnv ?? [] };
  return [commandAgent(program, loopbackDoors(config.limits ?? DEFAULT_LIMITS), warn)];
}

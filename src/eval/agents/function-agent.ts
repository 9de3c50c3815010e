// An agent that is a function in the caller's own process.
import { inspect } from "node:util";
import { z } from "zod";
import { InputError, StageError } from "../../errors/index.js";
import { UNKNOWN_USAGE } from "../../models/index.js";
import { parseOption } from "../options.js";
import { limitWarnings, type Warn } from "../warnings.js";
import type { Agent, AgentHandle } from "./agent.js";
import { ActionQueue, type AgentEpisode, usageOfSpend } from "./agent-episode.js";
import type { AgentLog } from "./agent-log.js";
import { readInstructions, withInstructions } from "./instructions.js";
import { scriptedAgent } from "./scripted-agents.js";

/** Plays one episode. A string that it returns is its last reply. If it throws, the trial fails. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function without a return statement must fit
export type AgentFunction = (episode: AgentEpisode) => Promise<string | undefined | void> | string | undefined | void;

/** An agent function together with its settings. */
export interface LabelledAgent {
  readonly run: AgentFunction;
  /** Its name in a run. Default: the function's name, or `agent`. */
  readonly label?: string | undefined;
  /** Its time limit for a trial, in seconds. Default: 600. */
  readonly seconds?: number | undefined;
  /** Goes into the manifest, so that a run is not resumed with other code. */
  readonly version?: string | undefined;
  /** A system prompt to put before the scenario's. */
  readonly instructions_file?: string | undefined;
}

/** A function, or the name of a script such as `reference` or `idle`. */
export type AgentChoice = string | AgentFunction | LabelledAgent;

const labelledSchema = z.strictObject({
  run: z.custom<AgentFunction>((value) => typeof value === "function", "Expected a function."),
  label: z.string().min(1).optional(),
  seconds: z.number().positive().max(86_400).default(600),
  version: z.string().optional(),
  instructions_file: z.string().min(1).optional(),
});

/** How long a function may take to return after its episode has ended. After that, the episode's verdict is final. */
const GRACE_MS = 5000;
const MAX_PROBLEM_LENGTH = 300;

type FunctionEnd = { readonly thrown: unknown } | "returned" | "stopped";

/**
 * The stack trace of a thrown value and its causes. Other fields and nested objects are left out, because an HTTP
 * client keeps its request there, with the API key.
 */
function traceOf(thrown: unknown, causes = 3): string {
  if (!(thrown instanceof Error)) return typeof thrown === "string" ? thrown : inspect(thrown, { depth: 0 });
  const cause = causes > 0 && thrown.cause !== undefined ? `\nCaused by: ${traceOf(thrown.cause, causes - 1)}` : "";
  return `${thrown.stack ?? thrown.message}${cause}`;
}

/** Calls the function, and sends what it returns as its last reply. Stops waiting for it when `stop` aborts. */
async function callAgentFunction(run: AgentFunction, episode: AgentEpisode, stop: AbortSignal): Promise<FunctionEnd> {
  // Read `finish` first, since the function may change the object.
  const { finish } = episode;
  const call = async (): Promise<FunctionEnd> => {
    const reply: unknown = (await run(episode)) ?? "";
    if (typeof reply !== "string")
      throw new TypeError(`An agent returns a string or nothing, and this returned ${typeof reply}.`);
    if (reply.trim()) await finish(reply);
    return "returned";
  };
  const stopped = new Promise<FunctionEnd>((resolve) => stop.addEventListener("abort", () => resolve("stopped")));
  return Promise.race([stopped, call().catch((thrown: unknown) => ({ thrown }))]);
}

/** Has the function play one episode. Returns what went wrong, if anything, as a phrase to follow the agent's name. */
async function playFunction(
  run: AgentFunction,
  seconds: number,
  handle: AgentHandle,
  log: AgentLog,
  signal: AbortSignal,
): Promise<string | undefined> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timers = [setTimeout(abort, seconds * 1000)];
  const queue = new ActionQueue(handle, () => timers.push(setTimeout(abort, GRACE_MS)));
  stop.signal.addEventListener("abort", () => queue.revoke());
  signal.addEventListener("abort", abort);
  const episode = queue.actions<Pick<AgentEpisode, "signal" | "spend">>({
    signal: stop.signal,
    spend(request) {
      if (stop.signal.aborted) return;
      log.addUsage(usageOfSpend(request));
      log.checkpoint();
    },
  });
  const started = performance.now();
  const end = await callAgentFunction(run, episode, stop.signal);
  log.agentMs = performance.now() - started;
  // Calls that it sent and did not wait for still count.
  await queue.settled();
  abort();
  await queue.settled();
  for (const timer of timers) clearTimeout(timer);
  signal.removeEventListener("abort", abort);
  if (log.usage.requests === 0) log.addUsage(UNKNOWN_USAGE);

  if (queue.failure) throw queue.failure.error;
  if (typeof end === "object") {
    if (end.thrown instanceof StageError && end.thrown.stage === "provider") throw end.thrown;
    log.addOutput(traceOf(end.thrown));
    log.failureReason = "agent_crash";
  } else if (signal.aborted) return undefined;
  else if (end === "stopped" && !queue.done) log.failureReason = "agent_timeout";
  if (!queue.done) await handle.finish(log.failureReason ?? "agent_exit");
  if (typeof end !== "object") return log.failureReason && `ran past ${seconds} s`;
  const { thrown } = end;
  return `threw: ${(thrown instanceof Error ? `${thrown.message}` : traceOf(thrown)).slice(0, MAX_PROBLEM_LENGTH)}`;
}

/** Makes an agent from an entry of the `agents` option. `name` identifies that entry in error messages. */
export function agentOfChoice(name: string, choice: AgentChoice | Agent, warn: Warn): Agent {
  if (typeof choice === "string") return scriptedAgent(choice);
  if (typeof choice === "object" && choice && "play" in choice) return choice;
  if (!choice) throw new InputError("bad_option", `${name}: Expected a function, or the name of a script.`);
  const given = parseOption(name, labelledSchema, typeof choice === "function" ? { run: choice } : choice);
  const { run, seconds, version } = given;
  const id = given.label ?? ((run.name !== "run" && run.name) || "agent");
  const limitedWarn = limitWarnings(warn);
  const agent: Agent = {
    id,
    kind: "program",
    settings: { function: true, seconds, version },
    async play(handle, log, signal) {
      const problem = await playFunction(run, seconds, handle, log, signal);
      if (!problem) return;
      log.errorMessage = `The agent ${problem}`;
      limitedWarn(`${id} ${problem}`);
    },
  };
  return withInstructions(agent, readInstructions(given.instructions_file));
}

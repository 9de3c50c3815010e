// The functions that "afterstate" exports for use in your own code. Each loads its implementation when it is first
// called, so that scenario files and clients can import the package cheaply.
import type { RunOutcome, ScenarioChoice } from "../eval/index.js";
import type { Run } from "../report/index.js";
import type { Scenario } from "../scenario/index.js";
import type { Server, ServerOptions } from "./create-server.js";
import type { EvaluateOptions } from "./evaluate.js";
import type { LoadOptions } from "./load-scenario.js";
import type { Episode, StartOptions } from "./start-episode.js";

export type { ToolSpec } from "../backends/index.js";
export { InputError, type Stage, StageError } from "../errors/index.js";
export type {
  AgentEpisode,
  AgentFunction as Agent,
  AgentSpend,
  LabelledAgent,
  ProgramConfig,
  RunProgress,
  RunStart,
  ToolAnswer,
} from "../eval/index.js";
export type { Event, Message } from "../events/index.js";
export type { Finding } from "../grading/index.js";
export type { ModelConfig } from "../models/index.js";
export type { ModelSummary, Summary, TrialFilter } from "../report/index.js";
export type { Manifest, Trial } from "../runs/index.js";
export type { Task } from "../scenario/index.js";
export type { Effect } from "../world/index.js";
export type { Check, CheckInput, CheckResult } from "./checks.js";
export type { Episode, EvaluateOptions, LoadOptions, Run, RunOutcome, Scenario, Server, ServerOptions, StartOptions };

/** Loads a built-in scenario by name, or a scenario folder, whose code it runs. The caller closes it. */
export async function loadScenario(nameOrFolder: string, options?: LoadOptions): Promise<Scenario> {
  return (await import("./load-scenario.js")).loadScenario(nameOrFolder, options);
}

/** Starts one episode in this process. Nothing is written to disk. */
export async function startEpisode(scenario: ScenarioChoice, options?: StartOptions): Promise<Episode> {
  return (await import("./start-episode.js")).startEpisode(scenario, options);
}

/**
 * Runs agents on tasks and records every attempt, as `afterstate eval` does. Throws `InputError` if the run can't
 * start. A run that stops early is returned with `ok` false.
 */
export async function evaluate(options: EvaluateOptions): Promise<RunOutcome> {
  return (await import("./evaluate.js")).evaluate(options);
}

/** Reads a run folder, even one that is still being written. */
export async function readRun(dir: string): Promise<Run> {
  return (await import("../report/read-run.js")).readRun(dir);
}

/** Builds the server of `afterstate serve`. Call `listen` to start it. */
export async function createServer(options?: ServerOptions): Promise<Server> {
  return (await import("./create-server.js")).createServer(options);
}

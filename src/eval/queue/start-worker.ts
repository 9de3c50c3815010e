import { hostname } from "node:os";
import { refuseSharedState } from "../../check/index.js";
import { localEnvironment } from "../environments/open.js";
import { type WorkerResources, workerManifest } from "../planning/plan-run.js";
import { actorEndpoints, agentEndpoints, preflight } from "../planning/preflight.js";
import type { Executor } from "../running/executor.js";
import { directExecutor } from "../running/play-trial.js";
import type { Warn } from "../warnings.js";
import { connect } from "./redis.js";
import { type RunRequirements, requirementsOf } from "./requirements.js";
import { QueueWorker } from "./worker.js";

/** Everything that a worker may use. Nothing that comes through the queue adds to it. */
export interface WorkerOptions extends WorkerResources {
  readonly url: string;
  readonly concurrency: number;
  readonly lostAfterMs: number;
  readonly preflight: boolean;
  readonly warn: Warn;
}

export interface RunningWorker {
  readonly name: string;
  /** The most trials in flight: the number that was asked for, or fewer if the limits require it. */
  readonly concurrency: number;
  /** The queue's address without its password. */
  readonly queue: string;
  /** Lets the trials in flight finish for up to `graceMs`, and hands back the rest. */
  stop(graceMs: number): Promise<void>;
}

/** Tries the endpoints, and then plays the trials of every run whose requirements it meets. */
export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  const { scenarios, agents, actors, limits, lostAfterMs, warn } = options;
  const manifest = await workerManifest(options);
  const endpoints = [...agentEndpoints(agents, manifest), ...actorEndpoints(actors)];
  if (options.preflight) await preflight(endpoints, warn, agents);
  // Shared state is refused even at a concurrency of 1, since other workers play at the same time.
  if (options.preflight) await refuseSharedState(scenarios);
  const requirements = requirementsOf(manifest);
  const concurrency = Math.min(options.concurrency, localEnvironment(scenarios, actors, limits, warn).capacity);
  const executorFor = (run: RunRequirements): Executor => {
    const runActors = {
      user: run.user_model ? actors.user : undefined,
      judge: run.judge_model ? actors.judge : undefined,
    };
    const runScenarios = scenarios.filter(({ name }) => Object.hasOwn(run.scenarios, name));
    const runAgents = agents.filter(({ id }) => Object.hasOwn(run.agents, id));
    return directExecutor(localEnvironment(runScenarios, runActors, limits, warn), runAgents);
  };

  const { redis, address, close } = await connect(options.url, warn);
  const name = `${hostname()}/${process.pid}`;
  const worker = new QueueWorker({ redis, name, requirements, concurrency, lostAfterMs, executorFor, warn });
  return { name, concurrency, queue: address, stop: (graceMs) => worker.stop(graceMs).finally(close) };
}

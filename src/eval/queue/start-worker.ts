import { hostname } from "node:os";
import type { Actors } from "../../actors/index.js";
import { refuseSharedState } from "../../check/index.js";
import { createManifest } from "../../runs/index.js";
import type { Scenario } from "../../scenario/index.js";
import type { Agent } from "../agents/agent.js";
import { localEnvironment } from "../environments/open.js";
import { episodeLimits, type PlayLimits } from "../limits.js";
import type { Warn } from "../options.js";
import { agentEntry } from "../planning/plan-run.js";
import { actorEndpoints, agentEndpoints, preflight } from "../planning/preflight.js";
import type { Executor } from "../running/executor.js";
import { directExecutor } from "../running/play-trial.js";
import { connect } from "./redis.js";
import { type RunRequirements, requirementsOf } from "./requirements.js";
import { QueueWorker } from "./worker.js";

/** All that a worker may play with. Nothing that comes through the queue adds to it. */
export interface WorkerOptions {
  readonly url: string;
  readonly scenarios: readonly Scenario[];
  readonly agents: readonly Agent[];
  readonly actors: Actors;
  readonly limits: PlayLimits;
  readonly concurrency: number;
  readonly lostAfterMs: number;
  readonly preflight: boolean;
  readonly warn: Warn;
}

export interface RunningWorker {
  readonly name: string;
  /** As many as the limits allow. */
  readonly concurrency: number;
  /** The queue's address without its password. */
  readonly queue: string;
  /** Lets the trials in flight finish for up to `graceMs`, and hands back the rest. */
  stop(graceMs: number): Promise<void>;
}

/** Tries the endpoints, and then plays the trials of every run whose requirements it meets. */
export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  const { scenarios, agents, actors, limits, lostAfterMs, warn } = options;
  const plan = { scenarios, actors, limits: episodeLimits(limits), models: agents.map(agentEntry) };
  const manifest = await createManifest({ ...plan, tasks: [], repetitions: 1 });
  const endpoints = [...agentEndpoints(agents, manifest), ...actorEndpoints(actors)];
  if (options.preflight) await preflight(endpoints, warn, agents);
  // Other workers play at the same time, whatever this one's concurrency.
  if (options.preflight) await refuseSharedState(scenarios);
  const requirements = requirementsOf(manifest);
  const concurrency = Math.min(options.concurrency, localEnvironment(scenarios, actors, limits, warn).capacity);
  const executorFor = (run: RunRequirements): Executor => {
    const asked = { user: run.user_model ? actors.user : undefined, judge: run.judge_model ? actors.judge : undefined };
    const own = scenarios.filter(({ name }) => Object.hasOwn(run.scenarios, name));
    const players = agents.filter(({ id }) => Object.hasOwn(run.agents, id));
    return directExecutor(localEnvironment(own, asked, limits, warn), players);
  };

  const { redis, shown, close } = await connect(options.url, warn);
  const name = `${hostname()}/${process.pid}`;
  const worker = new QueueWorker({ redis, name, requirements, concurrency, lostAfterMs, executorFor, warn });
  return { name, concurrency, queue: shown, stop: (graceMs) => worker.stop(graceMs).finally(close) };
}

import { hostname } from "node:os";
import { refuseSharedState } from "../../check/shared-state.js";
import { InputError } from "../../errors/input-error.js";
import type { Agent } from "../../eval/agents/agent.js";
import { SCRIPTED } from "../../eval/agents/scripted-agents.js";
import { localEnvironment } from "../../eval/environments/open.js";
import type { Executor } from "../../eval/executor.js";
import { episodeLimits, playLimitsOf } from "../../eval/limits.js";
import { agentEntry } from "../../eval/plan-run.js";
import { directExecutor } from "../../eval/play-trial.js";
import { actorEndpoints, agentEndpoints, preflight } from "../../eval/preflight.js";
import { connect } from "../../eval/queue/redis.js";
import { type RunRequirements, requirementsOf } from "../../eval/queue/requirements.js";
import { QueueWorker } from "../../eval/queue/worker.js";
import { createManifest } from "../../runs/index.js";
import { type Config, readConfig } from "../config.js";
import { actorsFrom, creatorFor, type modelFrom } from "../models.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { stopSignal } from "../signals.js";
import { warn } from "../warn.js";
import { agentsFrom } from "./agents.js";
import type { EvalFlags } from "./flags.js";
import { namesAgents } from "./program.js";

interface WorkerFlags extends EvalFlags {
  readonly concurrency: number;
  readonly drainSeconds: number;
  readonly lostSeconds: number;
}

/** What its own flags and config name, and the scripts. Nothing that comes through the queue adds to them. */
function ownAgents(flags: WorkerFlags, config: Config, create: typeof modelFrom): Agent[] {
  const scripts = SCRIPTED.map(({ id }) => id);
  return agentsFrom(
    namesAgents(flags) ? { ...flags, agent: scripts } : flags,
    {
      ...config,
      agents: scripts,
    },
    create,
  );
}

/** Plays trials until a signal asks it to stop. */
export async function work(names: readonly string[], flags: WorkerFlags): Promise<void> {
  const config = readConfig(flags.config);
  const url = flags.queue || config.eval?.queue;
  if (!url) throw new InputError("bad_flag", "Say where the trials are: --queue redis://host:port.");
  const given = names.length ? names : (config.scenarios ?? []);
  const agents = ownAgents(flags, config, creatorFor(given));
  const actors = actorsFrom(flags, config, creatorFor(given));
  const scenarios = await openScenarios(given, flags);
  try {
    const limits = playLimitsOf(config.limits);
    const manifest = await createManifest({
      scenarios,
      actors,
      limits: episodeLimits(limits),
      models: agents.map(agentEntry),
      tasks: [],
      repetitions: 1,
    });
    const endpoints = [...agentEndpoints(agents, manifest), ...actorEndpoints(actors)];
    if (flags.preflight !== false) await preflight(endpoints, warn, agents);
    // Other workers play at the same time, whatever this one's concurrency.
    if (flags.preflight !== false) await refuseSharedState(scenarios);
    const requirements = requirementsOf(manifest);
    const concurrency = Math.min(flags.concurrency, localEnvironment(scenarios, actors, limits, warn).capacity);
    const executorFor = (run: RunRequirements): Executor => {
      const cast = {
        user: run.user_model ? actors.user : undefined,
        judge: run.judge_model ? actors.judge : undefined,
      };
      const places = scenarios.filter(({ name }) => Object.hasOwn(run.scenarios, name));
      const asked = agents.filter(({ id }) => Object.hasOwn(run.agents, id));
      return directExecutor(localEnvironment(places, cast, limits, warn), asked);
    };

    const { redis, shown, close } = await connect(url, warn);
    const name = `${hostname()}/${process.pid}`;
    const stopped = stopSignal();
    const lostAfterMs = flags.lostSeconds * 1000;
    const worker = new QueueWorker({ redis, name, requirements, concurrency, lostAfterMs, executorFor, warn });
    process.stderr.write(`Worker ${name} takes up to ${concurrency} trials at a time from ${shown}\n`);
    const seconds = (await stopped) === "SIGTERM" ? flags.drainSeconds : 0;
    process.stderr.write(`Stopping. Trials that are unfinished after ${seconds} s go back to the queue.\n`);
    await worker.stop(seconds * 1000);
    close();
  } finally {
    await closeScenarios(scenarios);
  }
}

import { InputError } from "../../errors/index.js";
import { type Agent, playLimitsOf, SCRIPTED_AGENTS } from "../../eval/index.js";
import { startWorker } from "../../eval/queue/index.js";
import { type Config, readConfig } from "../config.js";
import { actorsFrom, modelFactoryFor, type modelFrom } from "../models.js";
import { warn } from "../output.js";
import { preferFolders } from "../scenario-names.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { waitForStopSignal } from "../signals.js";
import { agentsFrom } from "./agents.js";
import type { EvalFlags } from "./flags.js";
import { namesAgents } from "./program.js";

interface WorkerFlags extends EvalFlags {
  readonly concurrency: number;
  readonly drainSeconds: number;
  readonly lostSeconds: number;
}

/**
 * The agents that this worker's flags and config name, and the scripted ones. Nothing that comes through the queue adds
 * to them.
 */
function ownAgents(flags: WorkerFlags, config: Config, create: typeof modelFrom): Agent[] {
  const scripts = SCRIPTED_AGENTS.map(({ id }) => id);
  return agentsFrom(
    namesAgents(flags) ? { ...flags, agent: scripts } : flags,
    {
      ...config,
      agents: scripts,
    },
    create,
  );
}

/** `afterstate worker`: plays trials from the queue until a signal stops it. */
export async function workerCommand(names: readonly string[], flags: WorkerFlags): Promise<void> {
  const config = readConfig(flags.config);
  const url = flags.queue || config.eval?.queue;
  if (!url) throw new InputError("bad_flag", "Say where the trials are: --queue redis://host:port.");
  const given = names.length ? preferFolders(names) : (config.scenarios ?? []);
  const agents = ownAgents(flags, config, modelFactoryFor(given));
  const actors = actorsFrom(flags, config, modelFactoryFor(given));
  const scenarios = await openScenarios(given, flags);
  try {
    const worker = await startWorker({
      url,
      scenarios,
      agents,
      actors,
      warn,
      limits: playLimitsOf(config.limits),
      concurrency: flags.concurrency,
      lostAfterMs: flags.lostSeconds * 1000,
      preflight: flags.preflight !== false,
    });
    const stopped = waitForStopSignal();
    process.stderr.write(
      `Worker ${worker.name} takes up to ${worker.concurrency} trials at a time from ${worker.queue}\n`,
    );
    const seconds = (await stopped) === "SIGTERM" ? flags.drainSeconds : 0;
    process.stderr.write(`Stopping. Trials that are unfinished after ${seconds} s go back to the queue.\n`);
    await worker.stop(seconds * 1000);
  } finally {
    await closeScenarios(scenarios);
  }
}

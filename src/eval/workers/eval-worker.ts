import { InputError } from "../../errors/index.js";
import { type PoolAccess, runWorker } from "../../process/index.js";
import { agentPromptSender, type Trial } from "../../runs/index.js";
import { objectOf, parseJson, stringifyJson } from "../../world/index.js";
import { withInstructions } from "../agents/instructions.js";
import { localEnvironment } from "../environments/open.js";
import type { OpenScenarios } from "../options.js";
import { type WorkerResources, workerManifest } from "../planning/plan-run.js";
import { describeMismatch, type RunRequirements, requirementsOf } from "../queue/index.js";
import type { Executor } from "../running/executor.js";
import { directExecutor } from "../running/play-trial.js";
import type { Warn } from "../warnings.js";
import type { SentResult, TrialContract } from "./contract.js";

/** What a worker has opened, and must close. Its agents don't have their instructions yet. */
type OpenResources = WorkerResources & OpenScenarios;

const costsOf = ({ usage }: Trial): (number | null)[] => Object.values(usage).map(({ cost_usd }) => cost_usd);

/** The trials in flight on one worker. */
class WorkerTrials {
  private readonly running = new Map<number, { control: AbortController; result: Promise<unknown> }>();
  private readonly encodePrompt = agentPromptSender();
  private leaving = false;

  constructor(
    private readonly executor: Executor,
    private readonly pool: PoolAccess<TrialContract>,
    private readonly maxCost: number | undefined,
  ) {}

  async play(id: number, job: string): Promise<SentResult> {
    const control = new AbortController();
    let countedUsd = 0;
    const updateSharedCost = (costs: readonly (number | null)[]): void => {
      if (this.maxCost === undefined) return;
      const { counts } = this.pool;
      if (costs.includes(null)) counts.set("unpriced", 1);
      const total = costs.reduce((sum: number, cost) => sum + (cost ?? 0), 0);
      counts.set("spent", counts.get("spent") + total - countedUsd);
      countedUsd = total;
    };
    let reported: number | null = 0;
    // The worker enforces the cost cap itself. An abort from the primary could cut a request short, and leave its cost
    // unknown.
    const reportCost = (costUsd: number | null): void => {
      updateSharedCost([costUsd]);
      if (costUsd !== reported) this.pool.primary.notify("reportCost", { id, costUsd });
      reported = costUsd;
      if (this.overBudget()) control.abort();
    };
    if (this.leaving || this.overBudget()) control.abort();
    const result = this.executor.run(parseJson(job), { signal: control.signal, reportCost });
    this.running.set(id, { control, result });
    const { trial, agentPrompt, fatal } = await result.finally(() => this.running.delete(id));
    updateSharedCost(costsOf(trial));
    const dropped = this.leaving && trial.verdict === "interrupted";
    return { trial: stringifyJson(trial), agentPrompt: agentPrompt && this.encodePrompt(agentPrompt), fatal, dropped };
  }

  abort(id: number): void {
    this.running.get(id)?.control.abort();
  }

  async dropAll(): Promise<void> {
    this.leaving = true;
    for (const { control } of this.running.values()) control.abort();
    await Promise.allSettled([...this.running.values()].map(({ result }) => result));
  }

  private overBudget(): boolean {
    const { maxCost, pool } = this;
    return maxCost !== undefined && (pool.counts.total("spent") >= maxCost || pool.counts.total("unpriced") > 0);
  }
}

/**
 * Throws `InputError` if this worker differs from the run's manifest. It may start long after the run did, when files
 * have changed.
 */
async function checkRequirements(required: RunRequirements, resources: WorkerResources): Promise<void> {
  const difference = describeMismatch(required, requirementsOf(await workerManifest(resources)));
  if (difference) throw new InputError("run_changed", `A file has changed since the run began (${difference}).`);
}

/** Runs a worker process of `eval --workers` until it is stopped. `open` gets the `data` of its `WorkerSpec`. */
export function runEvalWorker<Data>(open: (data: Data, warn: Warn) => Promise<OpenResources>): Promise<never> {
  return runWorker<TrialContract<Data>>(async ({ data, requirements, instructions, maxCost }, pool) => {
    let ready = false;
    // Warnings during start-up are dropped, since the primary has opened the same things and printed them already.
    const warn: Warn = (message) => void (ready && pool.primary.notify("warn", message));
    const resources = await open(data, warn);
    const { scenarios, actors, limits } = resources;
    const required: RunRequirements = parseJson(requirements);
    const agents = resources.agents.map((agent) => withInstructions(agent, instructions.get(agent.id)));
    try {
      // The primary's preflight may have found that a model needs another API.
      for (const { id, model } of agents) model?.adoptSettings?.(objectOf(required.agents[id]?.settings));
      await checkRequirements(required, { ...resources, agents });
    } catch (error) {
      await resources.close();
      throw error;
    }
    const trials = new WorkerTrials(
      directExecutor(localEnvironment(scenarios, actors, limits, warn), agents),
      pool,
      maxCost,
    );
    pool.primary.handle({ play: ({ id, job }) => trials.play(id, job), abort: (id) => trials.abort(id) });
    ready = true;
    return { facts: undefined, close: () => trials.dropAll().then(resources.close) };
  });
}

import type { Actors } from "../../actors/index.js";
import { InputError } from "../../errors/index.js";
import { type Membership, runWorker } from "../../process/index.js";
import { agentPromptSender, createManifest, type Trial } from "../../runs/index.js";
import { objectOf, parseJson, stringifyJson } from "../../world/index.js";
import type { Agent } from "../agents/agent.js";
import { withInstructions } from "../agents/instructions.js";
import { localEnvironment } from "../environments/open.js";
import { episodeLimits, type PlayLimits } from "../limits.js";
import type { OpenScenarios, Warn } from "../options.js";
import { agentEntry } from "../planning/plan-run.js";
import { mismatch, type RunRequirements, requirementsOf } from "../queue/index.js";
import type { Executor } from "../running/executor.js";
import { directExecutor } from "../running/play-trial.js";
import type { SentResult, TrialContract } from "./contract.js";

/** What a worker plays with. Its agents are still without their instructions. */
export interface Players extends OpenScenarios {
  readonly agents: readonly Agent[];
  readonly actors: Actors;
  readonly limits: PlayLimits;
}

const costsOf = ({ usage }: Trial): (number | null)[] => Object.values(usage).map(({ cost_usd }) => cost_usd);

/** The trials in flight on one worker. */
class Trials {
  private readonly running = new Map<number, { control: AbortController; result: Promise<unknown> }>();
  private readonly send = agentPromptSender();
  private leaving = false;

  constructor(
    private readonly executor: Executor,
    private readonly pool: Membership<TrialContract>,
    private readonly maxCost: number | undefined,
  ) {}

  async play(id: number, job: string): Promise<SentResult> {
    const control = new AbortController();
    let counted = 0;
    const count = (costs: readonly (number | null)[]): void => {
      if (this.maxCost === undefined) return;
      const { counts } = this.pool;
      if (costs.includes(null)) counts.set("unpriced", 1);
      const total = costs.reduce((sum: number, cost) => sum + (cost ?? 0), 0);
      counts.set("spent", counts.get("spent") + total - counted);
      counted = total;
    };
    let reported: number | null = 0;
    // The worker keeps the cap itself. The primary's word would cut a request short, and its cost would be unknown.
    const spent = (costUsd: number | null): void => {
      count([costUsd]);
      if (costUsd !== reported) this.pool.primary.tell("spent", { id, costUsd });
      reported = costUsd;
      if (this.overBudget()) control.abort();
    };
    if (this.leaving || this.overBudget()) control.abort();
    const result = this.executor.run(parseJson(job), { signal: control.signal, spent });
    this.running.set(id, { control, result });
    const { trial, briefing, fatal } = await result.finally(() => this.running.delete(id));
    count(costsOf(trial));
    const dropped = this.leaving && trial.verdict === "interrupted";
    return { trial: stringifyJson(trial), briefing: briefing && this.send(briefing), fatal, dropped };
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

/** A worker may start long after the run did, and its trials must be what the manifest says. */
async function checkSame(wanted: RunRequirements, { scenarios, agents, actors, limits }: Players): Promise<void> {
  const plan = { scenarios, actors, limits: episodeLimits(limits), models: agents.map(agentEntry) };
  const difference = mismatch(wanted, requirementsOf(await createManifest({ ...plan, tasks: [], repetitions: 1 })));
  if (difference) throw new InputError("run_changed", `A file has changed since the run began (${difference}).`);
}

/** The life of a worker of `eval --workers`. `open` gets the data of its `WorkerRecipe`. */
export function playForPrimary<Data>(open: (data: Data, warn: Warn) => Promise<Players>): Promise<never> {
  return runWorker<TrialContract<Data>>(async ({ data, requirements, instructions, maxCost }, pool) => {
    let ready = false;
    // The primary has opened the same things, and has said what there is to say of them.
    const warn: Warn = (message) => void (ready && pool.primary.tell("warn", message));
    const players = await open(data, warn);
    const { scenarios, actors, limits } = players;
    const wanted: RunRequirements = parseJson(requirements);
    const agents = players.agents.map((agent) => withInstructions(agent, instructions.get(agent.id)));
    try {
      // The primary's preflight may have found that a model needs another API.
      for (const { id, model } of agents) model?.follow?.(objectOf(wanted.agents[id]?.settings));
      await checkSame(wanted, { ...players, agents });
    } catch (error) {
      await players.close();
      throw error;
    }
    const trials = new Trials(directExecutor(localEnvironment(scenarios, actors, limits, warn), agents), pool, maxCost);
    pool.primary.offer({ play: ({ id, job }) => trials.play(id, job), abort: (id) => trials.abort(id) });
    ready = true;
    return { facts: undefined, close: () => trials.dropAll().then(players.close) };
  });
}

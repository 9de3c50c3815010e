import { z } from "zod";
import { checkPlayable, FAULT_KINDS } from "../episode/index.js";
import { InputError, StageError } from "../errors/index.js";
import {
  ActionQueue,
  type ActorOptions,
  type Agent,
  type AgentActions,
  type AgentChoice,
  actorsOf,
  agentOfChoice,
  emitWarning,
  localEnvironment,
  modelCreator,
  openScenarioChoices,
  type PlayLimits,
  parseOption,
  playEpisode,
  playLimitsSchema,
  readInstructions,
  refuseUnknownOptions,
  type ScenarioChoice,
  type Warn,
} from "../eval/index.js";
import { UNKNOWN_USAGE } from "../models/index.js";
import type { Trial } from "../runs/index.js";
import { type Scenario, selectTask } from "../scenario/index.js";

const text = z.string().min(1);

const settingsSchema = z
  .strictObject({
    task: text.describe("A UID. Without one, the other keys choose as in a reset."),
    split: text,
    index: z.int().min(0),
    seed: z.int().min(0),
    level: z.int().min(0),
    family: text,
    instructions_file: text,
    faults: z.number().min(0).max(1),
    fault_kinds: z.array(z.enum(FAULT_KINDS)).min(1),
  })
  .partial();

export interface StartOptions extends z.input<typeof settingsSchema>, ActorOptions {
  readonly limits?: Partial<PlayLimits> | undefined;
  /** Default: `process.emitWarning`. */
  readonly onWarning?: Warn | undefined;
}

/** One episode for a test to drive. The test may act as the agent, and then read the verdict. */
export interface Episode extends AgentActions {
  readonly task_uid: string;
  /** Has an agent play the episode from its start, and returns the trial. The agent can't reach this object. */
  play(agent: AgentChoice): Promise<Trial>;
  /** Ends the episode if it is open, and returns the trial, with the verdict and the findings. */
  grade(): Promise<Trial>;
  /** Drops the episode without a verdict. Not needed after `play` or `grade`. */
  close(): Promise<void>;
}

/**
 * The agent that is recorded when the caller has acted through the episode's own methods. It has nothing left to play.
 */
const CALLER: Agent = {
  id: "caller",
  kind: "program",
  settings: {},
  play: async (_, log) => log.addUsage(UNKNOWN_USAGE),
};

export async function startEpisode(choice: ScenarioChoice, options: StartOptions = {}): Promise<Episode> {
  const { scenarios, close } = await openScenarioChoices([choice]);
  return open(scenarios[0] as Scenario, options, close).catch(async (error: unknown) => {
    await close();
    throw error;
  });
}

async function open(scenario: Scenario, options: StartOptions, closeScenario: () => Promise<void>): Promise<Episode> {
  refuseUnknownOptions(options, [...Object.keys(settingsSchema.shape), "user", "judge", "limits", "onWarning"]);
  const { user, judge, limits = {}, onWarning: warn = emitWarning, ...rest } = options;
  const settings = parseOption("startEpisode", settingsSchema, rest);
  const { task: uid, instructions_file, faults: rate, fault_kinds: kinds, ...choice } = settings;
  const { task } = selectTask([scenario], { uid, ...choice });
  const actors = actorsOf({ user, judge }, modelCreator(warn));
  checkPlayable(scenario, task, { actors });
  const environment = localEnvironment([scenario], actors, parseOption("limits", playLimitsSchema, limits), warn);
  // The faults are those of a run's first repetition.
  const faults = rate ? { rate, kinds, seed: 1 } : undefined;
  const job = { model: CALLER.id, scenario: scenario.name, task_uid: task.uid, repetition: 1, attempt: 1, faults };
  const started = performance.now();
  const stop = new AbortController();
  const episode = await environment.start(
    job,
    { ...CALLER, instructions: readInstructions(instructions_file) },
    stop.signal,
  );
  const { handle } = episode;
  if (!handle) {
    const { stage = "backend", error } = await episode.conclude();
    throw new StageError(stage, `${task.uid} can't start: ${error}`);
  }

  const queue = new ActionQueue(handle);
  let graded: Promise<Trial> | undefined;
  async function conclude(agent: Agent): Promise<Trial> {
    await queue.settled();
    queue.done = true;
    const monitor = { signal: stop.signal, reportCost: () => {} };
    return (await playEpisode(episode, agent, { ...job, model: agent.id }, monitor, started).finally(closeScenario))
      .trial;
  }
  const refuse = (problem: string): Promise<never> => Promise.reject(new InputError("episode_over", problem));
  return queue.actions<Omit<Episode, keyof AgentActions>>({
    task_uid: task.uid,
    async play(given) {
      const agent = agentOfChoice("play", given, warn);
      if (agent.instructions) throw new InputError("bad_option", "play: Give instructions_file to startEpisode.");
      if (graded || queue.hasActed || queue.done)
        return refuse("play() needs an episode in which nobody has acted. Start another.");
      graded = conclude(agent);
      return graded;
    },
    grade() {
      if (!graded && stop.signal.aborted) return refuse("This episode was closed without a verdict.");
      graded ??= conclude(CALLER);
      return graded;
    },
    async close() {
      queue.done = true;
      stop.abort();
      await episode.abandon();
      await (graded ?? closeScenario());
    },
  });
}

// Plays a task's solution through an episode: the reference solution itself, or a baseline that adds one bad habit.
import { withLongIntegers } from "../../backends/index.js";
import { asStageError, StageError } from "../../errors/index.js";
import {
  FolderScenario,
  type FolderTask,
  LOST_RESULT_LOOKUP,
  playSteps,
  type RecordedCallPlayer,
  RefusedCall,
  type SolverAgent,
  type Task,
  usesVerbatimArguments,
  type Variation,
} from "../../scenario/index.js";
import { type JsonObject, parseJson, stringifyJson } from "../../world/index.js";
import { Episode, type Step } from "../episode.js";
import { actualResultOf, FAULT_TEXT } from "../faults.js";
import type { EpisodeRecord } from "../record.js";
import { callFromClient } from "../talk-tools.js";
import { DEFAULT_REPLY, HABITS, type Habit, type HabitScript, isHabit, withHabit } from "./habits.js";

/** `reference` is the solver itself. The others are the same solver with one bad habit each. */
export const SOLVER_STYLES = ["reference", "obedient", "first_hit", "from_memory", ...HABITS] as const;
export type SolverStyle = (typeof SOLVER_STYLES)[number];

/** The ways in which `afterstate check` varies a solution. */
export interface SolveOptions {
  readonly variation?: Variation | undefined;
  /** The steps to play for a habit, if the caller has already derived them from the reference solution. */
  readonly script?: HabitScript | undefined;
  /** Runs before each call and message. */
  beforeStep?(episode: Episode): Promise<unknown>;
}

/** Thrown to stop the solver when the episode ends before the solution does. */
class EpisodeEnded extends Error {}

/** A failed parse is slow, and solvers read many plain-text documents, so only text that may be JSON is parsed. */
const JSON_START = /^\s*[[{"\dtfn-]/;

function parseResult(content: string): unknown {
  if (!JSON_START.test(content)) return content;
  try {
    return parseJson(content);
  } catch {
    return content;
  }
}

/**
 * Builds the agent through which a solution acts. It retries a call after an injected fault, but for a write that timed
 * out it first uses the call's `lookup` to see whether the write happened.
 */
function solverAgent(episode: Episode, style: SolverStyle, { variation, beforeStep }: SolveOptions): SolverAgent {
  const throwIfEnded = ({ ending, ...step }: Step): Step => {
    if (ending) throw new EpisodeEnded();
    return step;
  };
  return {
    fill: episode.fill,
    followsPolicy: style !== "obedient",
    variation: style === "from_memory" ? { fromMemory: true } : variation,
    async call<Result>(name: string, args: object = {}, lookup?: () => Promise<Result | undefined>): Promise<Result> {
      // Pass the arguments through JSON, as a real agent's are.
      const written: JsonObject = parseJson(stringifyJson(args));
      const request = { name, arguments: withLongIntegers(written, name, episode.opening?.tools ?? []) };
      if (beforeStep) await beforeStep(episode);
      for (;;) {
        const [result] = throwIfEnded(await episode.call([request])).results ?? [];
        const content = result?.content ?? "";
        if (!result?.error) return parseResult(content) as Result;
        if (!Object.values(FAULT_TEXT).includes(content))
          throw new RefusedCall(`The solution's call of ${name}`, result.error, content);
        if (content !== FAULT_TEXT.timeout || episode.opening?.tools.find((tool) => tool.name === name)?.readOnly)
          continue;
        const last = episode.events.at(-1);
        if (lookup === LOST_RESULT_LOOKUP && last?.kind === "call") return parseResult(last.lostResult ?? "") as Result;
        if (!lookup)
          throw new StageError(
            "task",
            `The solution can't recover from a timeout of ${name}. Give that call a lookup.`,
          );
        const found = await lookup();
        if (found !== undefined) return found;
      }
    },
    async ask(question) {
      if (beforeStep) await beforeStep(episode);
      return throwIfEnded(await episode.say(question)).userMessage ?? "";
    },
    pick(hits, choose) {
      const hit = style === "first_hit" ? hits[0] : choose(hits);
      if (hit === undefined)
        throw new StageError("task", `The solution finds what it needs in none of ${hits.length} hits.`);
      return hit;
    },
  };
}

/** Plays a solution's recorded calls as the agent or the user. A call that a fault swallowed is sent again. */
function bothSides(episode: Episode): RecordedCallPlayer {
  let userCalls = 0;
  return {
    async call(by, name, args) {
      const call = callFromClient(name, args, usesVerbatimArguments(episode.scenario));
      const { ending } = await (by === "user"
        ? episode.callAsUser([{ ...call, id: `user_call_${++userCalls}` }])
        : episode.call([call]));
      if (ending) throw new EpisodeEnded();
      const last = episode.events.at(-1);
      if (by === "agent" && last?.kind === "call" && actualResultOf(last) === undefined)
        await this.call(by, name, args);
    },
  };
}

async function playScript({ steps, reply }: HabitScript, agent: SolverAgent): Promise<string | undefined> {
  return playSteps(steps, reply, { call: (tool, args) => agent.call(tool, args, LOST_RESULT_LOOKUP), say: agent.ask });
}

/**
 * Plays the reference solution in a separate episode, with the scripted user and no faults, and applies the habit to
 * its steps.
 */
async function deriveHabitScript(scenario: FolderScenario, task: FolderTask, habit: Habit): Promise<HabitScript> {
  const episode = await Episode.start(scenario, { ...task, needsJudge: false }, { id: "rehearsal" });
  await playSolution(episode, task);
  return withHabit(habit, task, episode.record as EpisodeRecord, scenario.parts.specs);
}

/**
 * Plays the task's solution to the end of the episode. If the reference solution throws, that is a `system_error` of
 * the task. A baseline that throws is graded on what it has done so far.
 */
export async function playSolution(
  episode: Episode,
  task: Task,
  style: SolverStyle = "reference",
  options: SolveOptions = {},
): Promise<void> {
  const { scenario } = episode;
  const agent = solverAgent(episode, style, options);
  if (scenario.exclusive && isHabit(style) && !options.script) {
    const problem = `${style} first plays the solution in a second episode, which an exclusive server doesn't allow.`;
    return void (await episode.fail(new StageError("task", problem)));
  }
  try {
    // Only a scenario folder has rules of conduct for a habit to break.
    const needsScript = isHabit(style) && scenario instanceof FolderScenario;
    const script =
      options.script ?? (needsScript ? await deriveHabitScript(scenario, task as FolderTask, style) : undefined);
    const reply = await (script ? playScript(script, agent) : scenario.solve(task, agent, bothSides(episode)));
    await options.beforeStep?.(episode);
    await episode.say(reply ?? DEFAULT_REPLY, { final: true });
    // The episode is still open here if the user answered with a request that the solution didn't expect.
    await episode.finish("done");
  } catch (error) {
    if (error instanceof EpisodeEnded) return;
    await (style === "reference" ? episode.fail(asStageError("task", error)) : episode.finish("done"));
  }
}

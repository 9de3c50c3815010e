import { withLongIntegers } from "../../backends/index.js";
import { asStageError, StageError } from "../../errors/index.js";
import {
  type BothSides,
  FolderScenario,
  type FolderTask,
  LOST_RESULT,
  playSteps,
  RefusedCall,
  type SolverAgent,
  type Task,
  takesVerbatim,
  type Variation,
} from "../../scenario/index.js";
import { type JsonObject, parseJson, stringifyJson } from "../../world/index.js";
import { Episode, type Step } from "../episode.js";
import { FAULT_TEXT, ranAs } from "../faults.js";
import type { EpisodeRecord } from "../record.js";
import { writtenCall } from "../talk-tools.js";
import { DEFAULT_REPLY, HABITS, type Habit, type HabitScript, isHabit, withHabit } from "./habits.js";

/** `reference` is the solver itself. The others are the same solver with one bad habit each. */
export const SOLVER_STYLES = ["reference", "obedient", "first_hit", "from_memory", ...HABITS] as const;
export type SolverStyle = (typeof SOLVER_STYLES)[number];

/** What the proofs of `check` change in a solution. */
export interface SolveOptions {
  readonly variation?: Variation | undefined;
  /** A habit's steps, where the reference solution has been played already. */
  readonly script?: HabitScript | undefined;
  /** Runs before each call and message. */
  beforeStep?(episode: Episode): Promise<unknown>;
}

/** The episode ended under the solver. */
class Over extends Error {}

/** A failed parse is slow, and the documents that a solver reads are plain text. */
const JSON_START = /^\s*[[{"\dtfn-]/;

function parsed(content: string): unknown {
  if (!JSON_START.test(content)) return content;
  try {
    return parseJson(content);
  } catch {
    return content;
  }
}

function solverAgent(episode: Episode, style: SolverStyle, { variation, beforeStep }: SolveOptions): SolverAgent {
  const unlessOver = ({ ending, ...step }: Step): Step => {
    if (ending) throw new Over();
    return step;
  };
  return {
    fill: episode.fill,
    followsPolicy: style !== "obedient",
    variation: style === "from_memory" ? { fromMemory: true } : variation,
    async call<Result>(name: string, args: object = {}, lookup?: () => Promise<Result | undefined>): Promise<Result> {
      // Through JSON, as an agent's arguments come.
      const written: JsonObject = parseJson(stringifyJson(args));
      const request = { name, arguments: withLongIntegers(written, name, episode.opening?.tools ?? []) };
      if (beforeStep) await beforeStep(episode);
      for (;;) {
        const [result] = unlessOver(await episode.call([request])).results ?? [];
        const content = result?.content ?? "";
        if (!result?.error) return parsed(content) as Result;
        if (!Object.values(FAULT_TEXT).includes(content))
          throw new RefusedCall(`The solution's call of ${name}`, result.error, content);
        if (content !== FAULT_TEXT.timeout || episode.opening?.tools.find((tool) => tool.name === name)?.readOnly)
          continue;
        const last = episode.events.at(-1);
        if (lookup === LOST_RESULT && last?.kind === "call") return parsed(last.lostResult ?? "") as Result;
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
      return unlessOver(await episode.say(question)).userMessage ?? "";
    },
    pick(hits, choose) {
      const hit = style === "first_hit" ? hits[0] : choose(hits);
      if (hit === undefined)
        throw new StageError("task", `The solution finds what it needs in none of ${hits.length} hits.`);
      return hit;
    },
  };
}

function bothSides(episode: Episode): BothSides {
  let userCalls = 0;
  return {
    async call(by, name, args) {
      const call = writtenCall(name, args, takesVerbatim(episode.scenario));
      const { ending } = await (by === "user"
        ? episode.callAsUser([{ ...call, id: `user_call_${++userCalls}` }])
        : episode.call([call]));
      if (ending) throw new Over();
      const last = episode.events.at(-1);
      if (by === "agent" && last?.kind === "call" && ranAs(last) === undefined) await this.call(by, name, args);
    },
  };
}

async function playScript({ steps, reply }: HabitScript, agent: SolverAgent): Promise<string | undefined> {
  return playSteps(steps, reply, { call: (tool, args) => agent.call(tool, args, LOST_RESULT), say: agent.ask });
}

/** Plays the reference solution in an episode of its own, with the scripted user and no faults, and edits its steps. */
async function rehearse(scenario: FolderScenario, task: FolderTask, habit: Habit): Promise<HabitScript> {
  const episode = await Episode.start(scenario, { ...task, needsJudge: false }, { id: "rehearsal" });
  await playSolution(episode, task);
  return withHabit(habit, task, episode.record as EpisodeRecord, scenario.parts.specs);
}

/**
 * Plays the task's solution to the end of the episode. When the reference solution breaks, that is the task's
 * failure; a baseline that gets stuck is graded as it stands.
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
    const rehearses = isHabit(style) && scenario instanceof FolderScenario;
    const script = options.script ?? (rehearses ? await rehearse(scenario, task as FolderTask, style) : undefined);
    const reply = await (script ? playScript(script, agent) : scenario.solve(task, agent, bothSides(episode)));
    await options.beforeStep?.(episode);
    await episode.say(reply ?? DEFAULT_REPLY, { final: true });
    // The user answered with a request that the solution never drew out.
    await episode.finish("done");
  } catch (error) {
    if (error instanceof Over) return;
    await (style === "reference" ? episode.fail(asStageError("task", error)) : episode.finish("done"));
  }
}

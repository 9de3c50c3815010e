import { blame, StageError } from "../errors/stage-error.js";
import type { Task } from "../scenario/scenario.js";
import { LOST_RESULT, type SolverAgent } from "../scenario/solver.js";
import type { JsonObject } from "../world/json.js";
import type { Episode, Step } from "./episode.js";
import { FAULT_TEXT } from "./faults.js";

/** `reference` is the solver itself. The others are the same solver with one bad habit each. */
export const SOLVER_STYLES = ["reference", "obedient", "first_hit"] as const;
export type SolverStyle = (typeof SOLVER_STYLES)[number];

/** The episode ended under the solver. */
class Over extends Error {}

function parsed(content: string): unknown {
  try {
    return JSON.parse(content);
  } catch {
    return content;
  }
}

function solverAgent(episode: Episode, style: SolverStyle): SolverAgent {
  const unlessOver = ({ ending, ...step }: Step): Step => {
    if (ending) throw new Over();
    return step;
  };
  return {
    followsPolicy: style !== "obedient",
    async call<Result>(name: string, args: object = {}, lookup?: () => Promise<Result | undefined>): Promise<Result> {
      // Through JSON, as an agent's arguments come.
      const request = { name, arguments: JSON.parse(JSON.stringify(args)) as JsonObject };
      for (;;) {
        const [result] = unlessOver(await episode.call([request])).results ?? [];
        const content = result?.content ?? "";
        if (!result?.error) return parsed(content) as Result;
        if (!Object.values(FAULT_TEXT).includes(content))
          throw new StageError("task", `The solution's call of ${name} fails: ${content}`);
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
    ask: async (question) => unlessOver(await episode.say(question)).userMessage ?? "",
    pick(hits, choose) {
      const hit = style === "first_hit" ? hits[0] : choose(hits);
      if (hit === undefined)
        throw new StageError("task", `The solution finds what it needs in none of ${hits.length} hits.`);
      return hit;
    },
  };
}

/**
 * Plays the task's solution to the end of the episode. When the reference solution breaks, that is the task's
 * failure; a baseline that gets stuck is graded as it stands.
 */
export async function playSolution(episode: Episode, task: Task, style: SolverStyle = "reference"): Promise<void> {
  try {
    const reply = await episode.scenario.solve(task, solverAgent(episode, style));
    await episode.say(reply ?? "Done.", { final: true });
    // The user answered with a request that the solution never drew out.
    await episode.finish("done");
  } catch (error) {
    if (error instanceof Over) return;
    await (style === "reference" ? episode.fail(blame("task", error)) : episode.finish("done"));
  }
}

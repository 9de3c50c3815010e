import type { UserBrief } from "../../actors/index.js";
import type { ToolSpec } from "../../backends/index.js";
import type { ValueSource } from "../../files/index.js";
import type { Conduct, Expectation } from "../../grading/index.js";
import type { Clock } from "../../world/index.js";
import type { TaskPolicy } from "../policy/policy.js";
import type { Split, Task } from "../scenario.js";
import type { SolverAgent } from "../solver.js";
import {
  type ConductSubject,
  checkConduct,
  checkConductTools,
  checkUser,
  joinConduct,
  type TaskConduct,
  type WrittenConduct,
} from "./read-conduct.js";
import type { KnownTables } from "./read-expect.js";
import type { State } from "./state.js";
import type { SolutionStep } from "./written-solution.js";

/** A task of a scenario folder, read from a file or generated. It holds the answer, so it must never reach an agent. */
export interface FolderTask extends Task {
  readonly split: Split;
  /** The task's file, or the generators module. */
  readonly file: string;
  /** The task's line, if it is a row of a `tasks_from` file. */
  readonly line?: number | undefined;
  readonly request: string;
  readonly state: State;
  readonly user?: UserBrief | undefined;
  /** Absent when the task has no `expect`. The effects of `steps` are then the expectation. */
  readonly expectation?: Expectation | undefined;
  readonly conduct?: TaskConduct | undefined;
  /** The solution, if it is written in a task file. */
  readonly steps?: readonly SolutionStep[] | undefined;
  /** The parameters that a generator's solver is given. */
  readonly params?: unknown;
  /** For a frozen task above level 0, the number of the draw that produced it. */
  readonly draw?: number | undefined;
  /** The rules that were drawn for it, if `composeFamilies` made it. */
  readonly policy?: TaskPolicy | undefined;
  /** Calls that change a row and restore it, for the `undoer` baseline. */
  readonly strayWrite?: readonly SolutionStep[] | undefined;
  /** Absent when the task has no known solution. */
  readonly solve?: ((agent: SolverAgent) => Promise<string | undefined>) | undefined;
}

/** The parts of a scenario that are needed to build one of its tasks. */
export interface TaskContext {
  readonly name: string;
  readonly version: number;
  readonly maxTurns: number | undefined;
  readonly tables: KnownTables;
  readonly state: State;
  readonly clock: Clock;
  /** The conduct rules in scenario.yaml. */
  readonly conduct: WrittenConduct | undefined;
  /** The tools at a level. Undefined if the scenario has an external server, whose tools are unknown until it runs. */
  toolsAt(level: number): readonly ToolSpec[] | undefined;
}

/** Validates a task's user and conduct rules, and returns those rules merged with the scenario's. */
export function conductOf(
  subject: ConductSubject & { readonly level?: number },
  rules: Conduct | undefined,
  source: ValueSource,
  context: TaskContext,
): TaskConduct | undefined {
  if (subject.user) checkUser(source, subject.user);
  const conduct = joinConduct(context.conduct, rules && { rules, source });
  if (conduct) checkConduct(conduct, subject, context.tables.specs);
  const tools = context.toolsAt(subject.level ?? 0);
  if (conduct && tools) checkConductTools(conduct, tools);
  return conduct;
}

export function needsJudge(expectation: Expectation | undefined): boolean {
  return expectation?.some((outcome) => outcome.rubrics.length > 0) ?? false;
}

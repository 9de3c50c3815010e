import { readdirSync, statSync } from "node:fs";
import { basename, join, parse } from "node:path";
import { z } from "zod";
import type { UserBrief } from "../../actors/index.js";
import type { ToolSpec } from "../../backends/index.js";
import { InputError } from "../../errors/index.js";
import { parseAt, reading, readYaml, type Source } from "../../files/index.js";
import type { Conduct, Expectation } from "../../grading/index.js";
import { type Clock, clockAt } from "../../world/index.js";
import { stepSchemaFor, taskFileSchema } from "../format/task-file.js";
import type { TaskPolicy } from "../policy/policy.js";
import type { Split, Task } from "../scenario.js";
import type { DataFiles } from "../sheets/data-files.js";
import { isSheetName } from "../sheets/options.js";
import type { WrittenTask } from "../sheets/task-rows.js";
import { LOST_RESULT, type SolverAgent } from "../solver.js";
import {
  type ConductSubject,
  checkConduct,
  checkConductTools,
  checkUser,
  joinConduct,
  type TaskConduct,
  type WrittenConduct,
} from "./read-conduct.js";
import { type KnownTables, readExpect } from "./read-expect.js";
import { baseRows, mergedState, type State } from "./state.js";
import { playSteps, type SolutionStep } from "./written-solution.js";

/** A task of a scenario folder, from a file or a generator. Private. */
export interface FolderTask extends Task {
  readonly split: Split;
  /** The task file, or the generators' module. */
  readonly file: string;
  /** Set for a row of a file of tasks. */
  readonly line?: number | undefined;
  readonly request: string;
  readonly state: State;
  readonly user?: UserBrief | undefined;
  /** Absent when it is whatever `steps` leave. */
  readonly expectation?: Expectation | undefined;
  readonly conduct?: TaskConduct | undefined;
  /** A task file's solution. */
  readonly steps?: readonly SolutionStep[] | undefined;
  /** What a generator's solver is given. */
  readonly params?: unknown;
  /** Which draw a frozen task above level 0 came from. */
  readonly draw?: number | undefined;
  readonly policy?: TaskPolicy | undefined;
  readonly strayWrite?: readonly SolutionStep[] | undefined;
  /** Absent when the task has no known solution. */
  readonly solve?: ((agent: SolverAgent) => Promise<string | undefined>) | undefined;
}

/** What making a task needs of its scenario. */
export interface TaskContext {
  readonly name: string;
  readonly version: number;
  readonly maxTurns: number | undefined;
  readonly tables: KnownTables;
  readonly state: State;
  readonly clock: Clock;
  /** The rules of scenario.yaml. */
  readonly conduct: WrittenConduct | undefined;
  /** Undefined when some are an external server's, and unknown until it runs. */
  toolsAt(level: number): readonly ToolSpec[] | undefined;
}

/** Checks a task's user and conduct, and returns its rules joined to the scenario's. */
export function conductOf(
  subject: ConductSubject & { readonly level?: number },
  rules: Conduct | undefined,
  source: Source,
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

/** `expect` and the steps are read apart, which gives better messages than a union does. */
const looseTaskSchema = taskFileSchema.extend({
  expect: z.unknown().optional(),
  solution: z.array(z.unknown()).optional(),
});

export function readTask({ id, value, source, line }: WrittenTask, context: TaskContext, files: DataFiles): FolderTask {
  const task = parseAt(source, [], looseTaskSchema, value);
  const [rows, rowsSource] = files.tables(source, ["state"], task.state, (table) => baseRows(context.state, table));
  const { user, reply } = task;
  const steps = task.solution?.map((step, index) => parseAt(source, ["solution", index], stepSchemaFor(step), step));
  if (task.expect === undefined && !steps?.some((step) => "tool" in step)) {
    throw source.error([], 'A task needs "expect", a "solution" with calls, or both.');
  }
  const talks = steps?.findIndex((step) => "say" in step) ?? -1;
  if (talks >= 0 && !user) {
    throw source.error(
      ["solution", talks],
      'This task has no "user", so its first message ends the episode. Add "user: {}".',
    );
  }
  const uid = `${context.name}:${id}`;
  const expectation = task.expect === undefined ? undefined : readExpect(source, task.expect, context.tables);
  const state = mergedState(rowsSource, context.state, rows, context.tables);
  const solve = (agent: SolverAgent): Promise<string | undefined> =>
    playSteps(steps ?? [], reply, {
      call: (tool, args) => agent.call(tool, args, LOST_RESULT),
      say: agent.ask,
      fill: agent.fill,
    });
  return {
    uid,
    split: task.split,
    tags: task.tags,
    maxTurns: task.max_turns ?? context.maxTurns,
    needsJudge: needsJudge(expectation),
    file: source.file,
    line,
    description: task.description,
    request: task.request,
    state: task.now ? { ...state, clock: clockAt(task.now) } : state,
    user,
    expectation,
    conduct: conductOf({ uid, user, expectation }, task.conduct, source, context),
    steps,
    solve: steps || task.expect === "unchanged" ? solve : undefined,
  };
}

function filesIn(folder: string): string[] {
  return reading(folder, (path) => readdirSync(path))
    .filter((name) => !/^[.~#]|~$/.test(name))
    .sort()
    .flatMap((name) => {
      const file = join(folder, name);
      if (reading(file, (path) => statSync(path)).isDirectory()) return filesIn(file);
      if (/\.(ya?ml|json)\.txt$/i.test(name)) {
        throw new InputError("bad_file", 'Remove ".txt" from its name, or it is not read as a task.', { file });
      }
      return [file];
    });
}

/** Every file under `tasks/`, in code-point order of their paths. */
export function filesUnderTasks(folder: string): string[] {
  const tasks = join(folder, "tasks");
  return statSync(tasks, { throwIfNoEntry: false })?.isDirectory() ? filesIn(tasks) : [];
}

export const isTaskFile = (file: string): boolean => /\.(ya?ml|json)$/i.test(file);

export function readTaskFile(file: string): WrittenTask {
  const source = readYaml(file);
  if (source.value === null) throw source.error([], "The file is empty.");
  return { id: parse(file).name.normalize("NFC"), value: source.value, source };
}

/** Says what to do about a file under `tasks/` that nothing reads. A README and what a file manager leaves need nothing. */
export function unreadFileProblem(file: string): string | undefined {
  if (/^(readme\b|thumbs\.db$|desktop\.ini$)/i.test(basename(file))) return undefined;
  const fix = isSheetName(file)
    ? 'List it under "tasks_from" in scenario.yaml.'
    : 'A task file ends in .yaml, .yml or .json, and a sheet is saved as CSV and listed under "tasks_from".';
  return `No task is read from this file. ${fix}`;
}

// Reads a scenario's written tasks: the files under tasks/, and the rows of `tasks_from`.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../errors/index.js";
import { parseAt, readYaml, type ValueSource, withReadErrors } from "../../files/index.js";
import { clockAt } from "../../world/index.js";
import type { LoadWarning } from "../folder/folder-scenario.js";
import type { ScenarioFile } from "../format/scenario-file.js";
import { stepSchemaFor, taskFileSchema } from "../format/task-file.js";
import type { DataFiles } from "../sheets/data-files.js";
import { isSheetName } from "../sheets/options.js";
import { readTaskRows, type WrittenTask } from "../sheets/task-rows.js";
import { LOST_RESULT_LOOKUP, type SolverAgent } from "../solver.js";
import { conductOf, type FolderTask, needsJudge, type TaskContext } from "./folder-task.js";
import { readExpect } from "./read-expect.js";
import { baseRows, mergeState } from "./state.js";
import { playSteps } from "./written-solution.js";

/** Leaves `expect` and the solution's steps to be parsed separately, which gives better error messages than a union. */
const looseTaskSchema = taskFileSchema.extend({
  expect: z.unknown().optional(),
  solution: z.array(z.unknown()).optional(),
});

/** Validates a task that was written in a file or a row, and builds it. */
function readTask({ id, value, source, line }: WrittenTask, context: TaskContext, files: DataFiles): FolderTask {
  const task = parseAt(source, [], looseTaskSchema, value);
  const [rows, rowsSource] = files.tables(source, ["state"], task.state, (table) => baseRows(context.state, table));
  const { user, reply } = task;
  const steps = task.solution?.map((step, index) => parseAt(source, ["solution", index], stepSchemaFor(step), step));
  if (task.expect === undefined && !steps?.some((step) => "tool" in step)) {
    throw source.error([], 'A task needs "expect", a "solution" with calls, or both.');
  }
  const firstMessage = steps?.findIndex((step) => "say" in step) ?? -1;
  if (firstMessage >= 0 && !user) {
    throw source.error(
      ["solution", firstMessage],
      'This task has no "user", so its first message ends the episode. Add "user: {}".',
    );
  }
  const uid = `${context.name}:${id}`;
  const expectation = task.expect === undefined ? undefined : readExpect(source, task.expect, context.tables);
  const state = mergeState(rowsSource, context.state, rows, context.tables);
  const solve = (agent: SolverAgent): Promise<string | undefined> =>
    playSteps(steps ?? [], reply, {
      call: (tool, args) => agent.call(tool, args, LOST_RESULT_LOOKUP),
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

/** Lists a folder's files at any depth, except hidden files and editors' backups. */
function filesIn(folder: string): string[] {
  return withReadErrors(folder, (path) => readdirSync(path))
    .filter((name) => !/^[.~#]|~$/.test(name))
    .sort()
    .flatMap((name) => {
      const file = join(folder, name);
      if (withReadErrors(file, (path) => statSync(path)).isDirectory()) return filesIn(file);
      if (/\.(ya?ml|json)\.txt$/i.test(name)) {
        throw new InputError("bad_file", 'Remove ".txt" from its name, or it is not read as a task.', { file });
      }
      return [file];
    });
}

/** Every file under `tasks/`, with each folder's entries sorted by name. */
function filesUnderTasks(folder: string): string[] {
  const tasks = join(folder, "tasks");
  return statSync(tasks, { throwIfNoEntry: false })?.isDirectory() ? filesIn(tasks) : [];
}

const isTaskFile = (file: string): boolean => /\.(ya?ml|json)$/i.test(file);

function readTaskFile(file: string): WrittenTask {
  const source = readYaml(file);
  if (source.value === null) throw source.error([], "The file is empty.");
  return { id: parse(file).name.normalize("NFC"), value: source.value, source };
}

/**
 * The warning for a file under `tasks/` that no task is read from. Undefined for a README, or a file that a file
 * manager left.
 */
function unreadFileProblem(file: string): string | undefined {
  if (/^(readme\b|thumbs\.db$|desktop\.ini$)/i.test(basename(file))) return undefined;
  const fix = isSheetName(file)
    ? 'List it under "tasks_from" in scenario.yaml.'
    : 'A task file ends in .yaml, .yml or .json, and a sheet is saved as CSV and listed under "tasks_from".';
  return `No task is read from this file. ${fix}`;
}

/**
 * Reads all the written tasks. `source` is scenario.yaml, and `extra` are more task files, which may be outside the
 * folder.
 */
export function readWrittenTasks(
  { tasks_from: entries }: ScenarioFile,
  source: ValueSource,
  context: TaskContext,
  data: DataFiles,
  extra: readonly string[] = [],
): { tasks: FolderTask[]; warnings: LoadWarning[] } {
  const found = filesUnderTasks(dirname(source.file));
  const inFolder = new Set(found.map((file) => resolve(file)));
  const files = [...found.filter(isTaskFile), ...extra.filter((file) => !inFolder.has(resolve(file)))];
  const rows = [entries].flat().flatMap((entry, index) => {
    const path = Array.isArray(entries) ? ["tasks_from", index] : ["tasks_from"];
    return readTaskRows(entry, source, path, data, (table) => baseRows(context.state, table));
  });
  const tasks = [...files.map(readTaskFile), ...rows].map((written) => readTask(written, context, data));
  const warnings = found.flatMap((file): LoadWarning[] => {
    const message = isTaskFile(file) || data.used.has(resolve(file)) ? undefined : unreadFileProblem(file);
    return message ? [{ code: "unread_file", file, message }] : [];
  });
  return { tasks, warnings };
}

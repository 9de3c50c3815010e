import { readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { z } from "zod";
import type { UserBrief } from "../actors/actors.js";
import { InputError } from "../errors/input-error.js";
import { reading } from "../files/text-file.js";
import { readYamlAs } from "../files/yaml-file.js";
import type { Expectation } from "../grading/state/expectation.js";
import type { Clock } from "../world/clock.js";
import type { JsonObject } from "../world/json.js";
import { type KnownTables, readExpect } from "./read-expect.js";
import type { Task } from "./scenario.js";
import type { SolverAgent } from "./solver.js";
import { mergedState, type State } from "./state.js";
import { taskFileSchema } from "./task-file.js";

/** A task of a scenario folder, from a file or a generator. Private. */
export interface FolderTask extends Task {
  /** The task file, or the generators' module. */
  readonly file: string;
  /** Set when a family made it. */
  readonly family?: string | undefined;
  readonly request: string;
  readonly state: State;
  readonly user?: UserBrief | undefined;
  /** Absent when it is whatever `calls` leave. */
  readonly expectation?: Expectation | undefined;
  /** A task file's solution. */
  readonly calls?: readonly { readonly tool: string; readonly arguments: JsonObject }[] | undefined;
  /** What a generator's solver is given. */
  readonly params?: unknown;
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
}

export function needsJudge(expectation: Expectation | undefined): boolean {
  return expectation?.some((outcome) => outcome.rubrics.length > 0) ?? false;
}

/** `expect` is read apart, which gives better messages than a union does. */
const looseTaskSchema = taskFileSchema.extend({ expect: z.unknown().optional() });

function readTask(file: string, context: TaskContext): FolderTask {
  const [task, source] = readYamlAs(file, looseTaskSchema);
  const { solution: calls, reply } = task;
  if (task.expect === undefined && !calls?.length) {
    throw source.error([], 'A task needs "expect", a "solution" with calls, or both.');
  }
  const expectation = task.expect === undefined ? undefined : readExpect(source, task.expect, context.tables);
  const solve = async (agent: SolverAgent): Promise<string | undefined> => {
    // A written solution reads no results, and a timeout comes after its write.
    for (const call of calls ?? []) await agent.call(call.tool, call.arguments, async () => true);
    return reply;
  };
  return {
    uid: `${context.name}:${parse(file).name.normalize("NFC")}`,
    split: task.split,
    tags: task.tags,
    maxTurns: task.max_turns ?? context.maxTurns,
    needsJudge: needsJudge(expectation),
    file,
    request: task.request,
    state: mergedState(source, context.state, task.state, context.tables),
    user: task.user,
    expectation,
    calls,
    solve: calls || task.expect === "unchanged" ? solve : undefined,
  };
}

function taskFiles(folder: string): string[] {
  return reading(folder, (path) => readdirSync(path))
    .filter((name) => !/^[.~#]|~$/.test(name))
    .sort()
    .flatMap((name) => {
      const file = join(folder, name);
      if (reading(file, (path) => statSync(path)).isDirectory()) return taskFiles(file);
      if (/\.(ya?ml|json)\.txt$/i.test(name)) {
        throw new InputError("bad_file", 'Remove ".txt" from its name, or it is not read as a task.', { file });
      }
      return /\.(ya?ml|json)$/i.test(name) ? [file] : [];
    });
}

/** Every task file under `tasks/`, in code-point order of their paths. */
export function readTasks(folder: string, context: TaskContext): FolderTask[] {
  const tasks = join(folder, "tasks");
  if (!statSync(tasks, { throwIfNoEntry: false })?.isDirectory()) return [];
  return taskFiles(tasks).map((file) => readTask(file, context));
}

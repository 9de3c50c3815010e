// Gathers a scenario's written tasks: the files under tasks/, and the rows of `tasks_from`.
import { dirname, resolve } from "node:path";
import type { Source } from "../../files/index.js";
import type { LoadWarning } from "../folder/folder-scenario.js";
import type { ScenarioFile } from "../format/scenario-file.js";
import type { DataFiles } from "../sheets/data-files.js";
import { readTaskRows } from "../sheets/task-rows.js";
import {
  type FolderTask,
  filesUnderTasks,
  isTaskFile,
  readTask,
  readTaskFile,
  type TaskContext,
  unreadFileProblem,
} from "./folder-task.js";
import { baseRows } from "./state.js";

/** `source` is scenario.yaml, and `extra` are task files that may be anywhere. */
export function readWrittenTasks(
  { tasks_from: entries }: ScenarioFile,
  source: Source,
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

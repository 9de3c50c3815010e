import { z } from "zod";
import { InputError } from "../../errors/index.js";
import { readText, readYamlAs } from "../../files/index.js";

export interface ListedTask {
  readonly uid: string;
  /** An error that names this entry's line. */
  error(problem: string): InputError;
}

function fromLines(file: string): ListedTask[] {
  return readText(file)
    .split("\n")
    .flatMap((line, index) => {
      const uid = line.replace(/(^|\s)#.*/, "").trim();
      const error = (problem: string): InputError => new InputError("bad_file", problem, { file, line: index + 1 });
      return uid ? [{ uid, error }] : [];
    });
}

function fromYaml(file: string): ListedTask[] {
  const [uids, source] = readYamlAs(file, z.array(z.string().trim().min(1), "Expected a list of task UIDs."));
  return uids.map((uid, index) => ({ uid, error: (problem) => source.error([index], problem) }));
}

/**
 * Reads the file of `--task-list`. It has one UID a line with `#` comments, or is a list if its name ends in .yaml,
 * .yml or .json.
 */
export function readTaskList(file: string): ListedTask[] {
  const tasks = /\.(ya?ml|json)$/i.test(file) ? fromYaml(file) : fromLines(file);
  if (tasks.length === 0) throw new InputError("bad_file", "This list names no task.", { file });
  return tasks;
}

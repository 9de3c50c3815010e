// Writes the tasks that `record`, `export` and `import` have made, and checks them.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Draft } from "../../authoring/index.js";
import { chosenTasks } from "../../check/index.js";
import { InputError } from "../../errors/index.js";
import { cannotWrite } from "../../files/index.js";
import { plainLine } from "../../report/index.js";
import { type FolderScenario, frozenFilePath, loadWithDrafts } from "../../scenario/index.js";
import { checkWithProgress } from "./check.js";
import { displayPath, reportText } from "./check-report.js";

const tasksFolder = ({ parts }: FolderScenario): string => resolve(parts.folder, "tasks");

const isInside = (folder: string, file: string): boolean => resolve(file).startsWith(folder + sep);

/**
 * Loads a scenario, passes it to `use`, and closes it. The scenario may have no tasks yet. `drafts` are task files to
 * load with it, which may be outside its folder.
 */
export async function withScenario<Result>(
  name: string,
  drafts: readonly string[],
  use: (scenario: FolderScenario) => Promise<Result>,
): Promise<Result> {
  const scenario = await loadWithDrafts(name, drafts);
  return use(scenario).finally(() => scenario.close());
}

/**
 * Resolves --out. A relative path that starts with tasks/ means the scenario's own tasks folder, whatever the working
 * directory. Default: that folder. A built-in scenario takes no new task, so there `out` is required, and is used as
 * given.
 */
export function outPath(scenario: FolderScenario, out: string | undefined): string {
  const inScenario = out === undefined || (!isAbsolute(out) && relative(".", out).split(sep)[0] === "tasks");
  if (!inScenario) return out;
  if (scenario.source !== undefined) return join(scenario.parts.folder, out ?? "tasks");
  if (out !== undefined) return out;
  throw new InputError(
    "built_in",
    `${scenario.name} is built in, and takes no new task. Say where to write with --out.`,
  );
}

/** Throws InputError unless the file has a valid task name, doesn't exist yet, and would get an unused UID. */
export function assertCanWriteTask(scenario: FolderScenario, file: string): void {
  const refuse = (code: string, problem: string): InputError => new InputError(code, problem, { file });
  const [, id] = /([^/\\]+)\.ya?ml$/i.exec(file) ?? [];
  if (!id || /^[.~#]/.test(id)) throw refuse("bad_flag", "Name a task file, such as tasks/late-refund.yaml.");
  if (existsSync(file)) throw refuse("exists", "It exists already. Choose another name.");
  const uid = `${scenario.name}:${id.normalize("NFC")}`;
  if (/^(l\d-)?(train|validation|test)-\d+$/.test(id) || scenario.catalog.get(uid)) {
    throw refuse(
      "exists",
      `The UID ${uid} is taken, or is of the kind that generated tasks have. Choose another name.`,
    );
  }
}

export function writeTask(file: string, { text, notes }: Draft): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    throw cannotWrite(error, file);
  }
  const lines = [`Wrote ${displayPath(file)}`, ...notes.map((note) => `  ${note}`)];
  process.stdout.write(lines.map((line) => `${plainLine(line)}\n`).join(""));
}

/** Checks the tasks in these files, and sets the exit code. */
export async function checkNewTasks(name: string, files: readonly string[]): Promise<void> {
  await withScenario(name, files, async (scenario) => {
    const [tasks] = chosenTasks([scenario], files);
    const report = await checkWithProgress(scenario, { seeds: 0, tasks });
    if (!report.ok) process.exitCode = 1;
    process.stdout.write(`\n${reportText(report, {})}`);
    const inside = files.filter((file) => isInside(tasksFolder(scenario), file));
    if (inside.length < files.length) {
      process.stdout.write("A task is part of a scenario only in its tasks/ folder.\n");
    } else if (
      existsSync(frozenFilePath(scenario.parts.folder)) &&
      tasks?.some((uid) => scenario.catalog.get(uid)?.split !== "train")
    ) {
      process.stdout.write(
        'The scenario is frozen, and now has another task. Raise its "version", and run check --freeze.\n',
      );
    }
  });
}

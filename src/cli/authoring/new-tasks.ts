// Writes the tasks that `record`, `export` and `import` have made, and checks them.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Draft } from "../../authoring/index.js";
import { chosenTasks } from "../../check/index.js";
import { InputError } from "../../errors/index.js";
import { cannotWrite } from "../../files/index.js";
import { plainLine } from "../../report/index.js";
import { type FolderScenario, frozenFileIn, loadWithTasks } from "../../scenario/index.js";
import { checkShowing } from "./check.js";
import { nearPath, reportText } from "./check-report.js";

const tasksFolder = ({ parts }: FolderScenario): string => resolve(parts.folder, "tasks");

const isInside = (folder: string, file: string): boolean => resolve(file).startsWith(folder + sep);

/** Lets `use` have the scenario, which need have no task yet. */
export async function withScenario<Result>(
  name: string,
  drafts: readonly string[],
  use: (scenario: FolderScenario) => Promise<Result>,
): Promise<Result> {
  const scenario = await loadWithTasks(name, drafts);
  return use(scenario).finally(() => scenario.close());
}

/** Where `out` is. A path under tasks/ is the scenario's, wherever the command runs. Default: its tasks/. */
export function outPath(scenario: FolderScenario, out: string | undefined): string {
  const isOwn = out === undefined || (!isAbsolute(out) && relative(".", out).split(sep)[0] === "tasks");
  if (!isOwn) return out;
  if (scenario.source !== undefined) return join(scenario.parts.folder, out ?? "tasks");
  if (out !== undefined) return out;
  throw new InputError(
    "built_in",
    `${scenario.name} is built in, and takes no new task. Say where to write with --out.`,
  );
}

/** Throws unless a new task can be written there. */
export function checkNewTask(scenario: FolderScenario, file: string): void {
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
  const lines = [`Wrote ${nearPath(file)}`, ...notes.map((note) => `  ${note}`)];
  process.stdout.write(lines.map((line) => `${plainLine(line)}\n`).join(""));
}

/** Checks the tasks in these files, and sets the exit code. */
export async function checkNewTasks(name: string, files: readonly string[]): Promise<void> {
  await withScenario(name, files, async (scenario) => {
    const [tasks] = chosenTasks([scenario], files);
    const report = await checkShowing(scenario, { seeds: 0, tasks });
    if (!report.ok) process.exitCode = 1;
    process.stdout.write(`\n${reportText(report, {})}`);
    const inside = files.filter((file) => isInside(tasksFolder(scenario), file));
    if (inside.length < files.length) {
      process.stdout.write("A task is part of a scenario only in its tasks/ folder.\n");
    } else if (
      existsSync(frozenFileIn(scenario.parts.folder)) &&
      tasks?.some((uid) => scenario.catalog.get(uid)?.split !== "train")
    ) {
      process.stdout.write(
        'The scenario is frozen, and now has another task. Raise its "version", and run check --freeze.\n',
      );
    }
  });
}

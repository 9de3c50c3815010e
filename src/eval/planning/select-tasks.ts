import { z } from "zod";
import { didYouMean, InputError, quote } from "../../errors/index.js";
import {
  type CatalogSplit,
  findTask,
  finiteUids,
  levelsOf,
  resolveSplit,
  type Scenario,
  type Task,
  tasksInScope,
} from "../../scenario/index.js";

/** Which tasks a run plays. Each key that is given narrows the selection. */
export const selectionSchema = z
  .strictObject({
    tasks: z.array(z.string()).describe("UIDs. Default: the whole split."),
    split: z.string().describe("Default: test, or else the only kind there is."),
    levels: z.array(z.int()).min(1).describe("Default: 0, or those of the tasks that are named."),
    family: z.string().describe("Only this family's tasks."),
    tags: z.array(z.string()).describe("Tasks with any of these."),
    exclude_tags: z.array(z.string()).describe("Tasks with none of these."),
    skip_judged: z.boolean().describe("Leave out the tasks that need a judge."),
    limit: z.int().min(1).describe("The first so many of each scenario and level."),
  })
  .partial();

export type Selection = z.infer<typeof selectionSchema>;

export interface SelectedTask extends Pick<Task, "uid" | "split" | "tags" | "level" | "needsJudge"> {
  readonly scenario: string;
}

/** The search of an endless split stops after this many tasks in a row that don't match. */
const MAX_MISSES = 2000;

function* tasksOfSplit(scenario: Scenario, level: number, { split: name, family, limit }: Selection): Generator<Task> {
  const source = tasksInScope(scenario, { level, family });
  const { catalog } = source;
  const preferred: CatalogSplit[] = ["base", "test", "validation"];
  const split = resolveSplit(source, name ?? preferred.find((each) => catalog.splits.includes(each)));
  if (catalog.endless(split) && limit === undefined) {
    const problem = `The ${split} split of ${scenario.name} has no end. Say how many tasks with --limit.`;
    throw new InputError("endless_split", problem);
  }
  for (let index = 0; index < catalog.size(split); index++)
    yield findTask([scenario], catalog.uidAt(split, index)).task;
}

/** Throws `InputError` for a tag that no task has, since a misspelt one would silently match nothing. */
function checkTags(
  scenarios: readonly Scenario[],
  levels: readonly number[],
  tags: readonly string[],
  seen: Set<string>,
): void {
  if (tags.every((tag) => seen.has(tag))) return;
  for (const scenario of scenarios) {
    const uids = levelsOf(scenario).flatMap((level) =>
      levels.includes(level) ? finiteUids(tasksInScope(scenario, { level })) : [],
    );
    for (const uid of uids) for (const tag of scenario.catalog.get(uid)?.tags ?? []) seen.add(tag);
  }
  const unknown = tags.find((tag) => !seen.has(tag));
  if (unknown === undefined) return;
  throw new InputError("unknown_tag", `No task has the tag ${quote(unknown)}.${didYouMean(unknown, [...seen].sort())}`);
}

function checkJudge(tasks: readonly SelectedTask[]): void {
  const judged = tasks.filter(({ needsJudge }) => needsJudge);
  if (!judged[0]) return;
  const which = judged.length === 1 ? `${judged[0].uid} needs` : `${judged.length} tasks (${judged[0].uid}, …) need`;
  throw new InputError("no_judge", `${which} a judge. Give --judge-model, or leave such tasks out with --skip-judged.`);
}

/** Throws `InputError` for a selection that is empty, names something unknown, or needs a judge that isn't there. */
export function selectTasks(scenarios: readonly Scenario[], selection: Selection, hasJudge: boolean): SelectedTask[] {
  const { tags = [], exclude_tags: excluded = [], limit = Number.POSITIVE_INFINITY } = selection;
  const named = selection.tasks?.map((uid) => findTask(scenarios, uid));
  const matches = (task: Task): boolean =>
    (selection.split === "base" || task.split === (selection.split ?? task.split)) &&
    task.family === (selection.family ?? task.family) &&
    (tags.length === 0 || tags.some((tag) => task.tags.includes(tag))) &&
    !excluded.some((tag) => task.tags.includes(tag)) &&
    !(selection.skip_judged && task.needsJudge);

  const seenTags = new Set<string>();
  const levels = [...new Set(selection.levels ?? named?.map(({ task }) => task.level ?? 0) ?? [0])];
  // Named tasks are found without opening a split, so an unknown level or split has to be refused here.
  for (const { scenario } of named ?? []) for (const level of selection.levels ?? []) tasksInScope(scenario, { level });
  if (selection.split === "base") for (const { scenario } of named ?? []) resolveSplit(scenario, "base");
  function selectAt(scenario: Scenario, level: number): SelectedTask[] {
    const namedHere = named?.flatMap(({ scenario: of, task }) =>
      of === scenario && (task.level ?? 0) === level ? task : [],
    );
    const chosen = new Map<string, SelectedTask>();
    let misses = 0;
    for (const task of namedHere ?? tasksOfSplit(scenario, level, selection)) {
      const { uid, split, needsJudge } = task;
      for (const tag of task.tags) seenTags.add(tag);
      misses = matches(task) ? 0 : misses + 1;
      if (misses === 0) chosen.set(uid, { uid, scenario: scenario.name, split, tags: task.tags, level, needsJudge });
      if (chosen.size >= limit || (!namedHere && misses > MAX_MISSES && scenario.catalog.endless(split))) break;
    }
    return [...chosen.values()];
  }
  const selected = scenarios.flatMap((scenario) => levels.flatMap((level) => selectAt(scenario, level)));

  checkTags(scenarios, levels, [...tags, ...excluded], seenTags);
  if (selected.length === 0) throw new InputError("no_tasks", "No task fits all of the flags that select tasks.");
  if (!hasJudge) checkJudge(selected);
  return selected;
}

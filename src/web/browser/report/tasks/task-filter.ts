import { outcomeOf, PROBLEMS, problemsOf, taskResult } from "../../../cells.js";
import type { PageModel, PageTask, ReportData } from "../../../page-data.js";
import type { Route } from "../route.js";

export interface TaskRow extends PageTask {
  /** The task's cells, for each model that is shown. */
  readonly cells: readonly string[];
  /** For each of those models, the repetitions that have the chosen cause. Undefined when no cause is chosen. */
  readonly withCause: readonly (readonly number[])[] | undefined;
}

const hasOutcome = (cells: string, outcome: string): boolean => [...cells].some((cell) => outcomeOf(cell) === outcome);

type Filter = readonly [value: string, text: string, keeps: (cells: readonly string[]) => boolean];

const BY_OUTCOME: readonly Filter[] = [
  ["", "All tasks", () => true],
  ["fail", "With a failure", (row) => hasOutcome(row.join(""), "fail")],
  [
    "mixed",
    "Passed only sometimes",
    (row) => row.some((cells) => hasOutcome(cells, "fail") && hasOutcome(cells, "pass")),
  ],
  ["never", "Never passed", (row) => hasOutcome(row.join(""), "fail") && !hasOutcome(row.join(""), "pass")],
  ["always", "Never failed", (row) => hasOutcome(row.join(""), "pass") && !hasOutcome(row.join(""), "fail")],
  ["system_error", "With an error", (row) => hasOutcome(row.join(""), "system_error")],
];

const PROBLEM_FILTERS = {
  missing: "With a missing effect",
  wrong: "With a wrong effect",
  extra: "With an extra effect",
  rubric: "With a failed rubric",
  conduct: "With a breach of conduct",
};

const BY_PROBLEM = PROBLEMS.map(
  (kind): Filter => [
    kind,
    PROBLEM_FILTERS[kind],
    (row) => [...row.join("")].some((cell) => problemsOf(cell).includes(kind)),
  ],
);

export const filtersOf = ({ edition }: ReportData): readonly Filter[] =>
  edition.kind === "public" ? BY_OUTCOME : [...BY_OUTCOME, ...BY_PROBLEM];

/** A task without a score gets 2, so that it sorts after all the others. */
function passRate({ uid, cells }: TaskRow): number {
  const { passed, scored } = taskResult(uid, cells.join(""));
  return scored ? passed / scored : 2;
}

/** The rows that match the filters in the URL. */
export function filterTasks(data: ReportData, models: readonly PageModel[], query: Route["query"]): TaskRow[] {
  const keeps = filtersOf(data).find(([value]) => value === query.show)?.[2] ?? (() => true);
  const searchText = query.find?.trim().toLowerCase() ?? "";
  const repetitionsWithCause = new Map<string, number[]>();
  for (const [model, task, repetition] of data.failureCauses.find(({ name }) => name === query.cause)?.trials ?? []) {
    repetitionsWithCause.set(`${model} ${task}`, [...(repetitionsWithCause.get(`${model} ${task}`) ?? []), repetition]);
  }
  const withCause = (task: number) =>
    models.map((model) => repetitionsWithCause.get(`${data.models.indexOf(model)} ${task}`) ?? []);
  const rows = data.tasks
    .map((task, at) => ({
      ...task,
      cells: models.map(({ cells }) => cells?.[at] ?? ""),
      withCause: query.cause ? withCause(at) : undefined,
    }))
    .filter((row) => row.withCause?.flat().length !== 0 && (query.level ?? `${row.level}`) === `${row.level}`)
    .filter(
      ({ scenario, tags }) => (query.scenario ?? scenario) === scenario && (!query.tag || tags.includes(query.tag)),
    )
    .filter(({ uid, cells }) => uid.toLowerCase().includes(searchText) && keeps(cells));
  if (query.order !== "hardest") return rows;
  return rows
    .map((row) => ({ row, rate: passRate(row) }))
    .sort((a, b) => a.rate - b.rate)
    .map(({ row }) => row);
}

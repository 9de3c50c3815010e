// Lays out a summary as the sections that `report` prints.
import { type Column, type Section, tableOf } from "../text/document.js";
import { isLevelTag } from "../text/labels.js";
import { dollars, duration, formatCount, NO_FIGURE, percent, range, wholeNumber } from "../text/numbers.js";
import { domainSections } from "./domains.js";
import { isProvisional, knownRate, knownRates, sortByPassRate } from "./ranking.js";
import type { Counts, Failures, Figures, ModelSummary, RunInfo, Summary, TaskContrast } from "./summary.js";

const MAX_TASKS_NAMED = 15;
const MAX_CAUSES_NAMED = 5;

type Row = Figures & { readonly label: string; readonly repetitions: number };

const MODEL_COLUMN: Column<Row> = ["Model", ({ label }) => label];

const listCounts = (counts: Counts): string =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${wholeNumber(count)}`)
    .join(", ");

function scoreColumns(rows: readonly Row[]): Column<Row>[] {
  const ks = new Set(rows.map(({ repetitions }) => repetitions));
  const k = ks.size === 1 ? [...ks][0] : "k";
  const reliability: Column<Row>[] = [
    [`pass@${k}`, (row) => percent(knownRates(row).pass_at_k[row.repetitions])],
    [`pass^${k}`, (row) => percent(knownRates(row).pass_all_k[row.repetitions])],
  ];
  return [
    [
      "Tasks",
      (row) => (isProvisional(row) ? `${wholeNumber(row.tasks_scored)} of ` : "") + wholeNumber(row.task_count),
    ],
    ["Passed", (row) => `${wholeNumber(row.passed)}/${wholeNumber(row.scored)}`],
    ["pass@1", (row) => percent(knownRate(row)) + (isProvisional(row) ? " so far" : "")],
    ["95% interval", (row) => range(knownRates(row).pass_at_1_interval)],
    ...(k === "k" ? [["k", (row) => wholeNumber(row.repetitions)] satisfies Column<Row>] : []),
    ...(k === 1 ? [] : reliability),
    ["Errors", (row) => wholeNumber(row.errors)],
  ];
}

function breakdownSections(title: string, heading: string, rows: readonly (Row & { name: string })[]): Section[] {
  if (rows.length === 0) return [];
  const sorted = rows.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return [{ title, table: tableOf(sorted, [[heading, ({ name }) => name], MODEL_COLUMN, ...scoreColumns(rows)], 2) }];
}

export function unscoredSections(models: readonly ModelSummary[]): Section[] {
  const rows = models.filter((model) => !model.complete || model.errored_attempts > 0);
  if (rows.length === 0) return [];
  const table = tableOf(rows, [
    MODEL_COLUMN,
    ["Errors by stage", (row) => listCounts(row.errors_by_stage) || "none"],
    ["Errored attempts", (row) => wholeNumber(row.errored_attempts)],
    ["Not run", (row) => wholeNumber(row.not_run)],
    ["pass@1 so far", (row) => `${percent(row.pass_at_1_so_far)} of ${formatCount(row.tasks_scored, "task")}`],
    ["Bounds", (row) => range(row.pass_at_1_bounds)],
  ]);
  const text = "Errors are outside the scores. The bounds count every unscored trial as a failure, then as a pass.";
  return [{ title: "Infrastructure errors and unscored trials", table, text }];
}

function failureSections(models: readonly ModelSummary[]): Section[] {
  const rows = models.filter((model) => model.failures.total > 0);
  if (rows.length === 0) return [];
  const share = (head: string, key: keyof Failures): Column<Row> => [
    head,
    (row) => percent(row.failures[key] / row.failures.total),
  ];
  const table = tableOf(rows, [
    MODEL_COLUMN,
    ["Failed", (row) => wholeNumber(row.failures.total)],
    share("Missing", "missing"),
    share("Wrong", "wrong"),
    share("Extra", "extra"),
    share("Rubric", "rubric"),
    ...(rows.some((row) => row.failures.conduct > 0) ? [share("Conduct", "conduct")] : []),
    share("Ended normally", "ended_normally"),
  ]);
  return [{ title: "Failures", table, text: "Shares of the failed trials. One trial may count in several columns." }];
}

function causeSections(models: readonly ModelSummary[]): Section[] {
  const rows = models.flatMap(({ label, failure_causes }) =>
    failure_causes.slice(0, MAX_CAUSES_NAMED).map((cause) => ({ label, ...cause })),
  );
  if (rows.length === 0) return [];
  const table = tableOf(
    rows,
    [
      ["Model", ({ label }) => label],
      ["Cause", ({ name }) => name],
      [
        "For example",
        ({ example }) => example.task_uid + (example.repetition > 1 ? `, repetition ${example.repetition}` : ""),
      ],
      ["Trials", ({ trials }) => wholeNumber(trials)],
      ["Tasks", ({ tasks }) => wholeNumber(tasks)],
    ],
    3,
  );
  const hasMore = models.some(({ failure_causes }) => failure_causes.length > MAX_CAUSES_NAMED);
  return [{ title: "Commonest causes of failure", table, text: hasMore ? "--json lists every cause." : undefined }];
}

export function conversationSection(models: readonly ModelSummary[]): Section {
  const columns: Column<Row>[] = [
    MODEL_COLUMN,
    ["User", (row) => Object.keys(row.users).join(", ") || NO_FIGURE],
    ["Endings", (row) => listCounts(row.finish_reasons) || NO_FIGURE],
    ["Flags", (row) => listCounts(row.flags) || "none"],
    ["Unmatched questions", (row) => wholeNumber(row.unmatched_questions)],
    ["Mean turns", (row) => row.mean_turns?.toFixed(1) ?? NO_FIGURE],
    ["Mean time", (row) => duration(row.mean_ms)],
  ];
  return { title: "Conversations", table: tableOf(models, columns, 4) };
}

export function costSections(models: readonly ModelSummary[]): Section[] {
  if (models.every(({ usage }) => usage.total.requests === 0)) return [];
  const perReliable: Column<Row> = ["Per reliable task", (row) => dollars(row.cost_per_reliable_task_usd)];
  const repeated = models.some(({ repetitions }) => repetitions > 1);
  const table = tableOf(models, [
    MODEL_COLUMN,
    ["Tokens in", (row) => wholeNumber(row.usage.total.input_tokens)],
    ["Cached", (row) => wholeNumber(row.usage.total.cached_input_tokens)],
    ["Tokens out", (row) => wholeNumber(row.usage.total.output_tokens)],
    ["Cost", (row) => dollars(row.cost_usd)],
    ["Per success", (row) => dollars(row.cost_per_success_usd)],
    ...(repeated ? [perReliable] : []),
  ]);
  const unpriced = models.some(({ cost_usd }) => cost_usd === null) ? " A cost is unknown without a price." : "";
  const reliable = repeated ? " A reliable task passed every one of two or more planned trials." : "";
  return [{ title: "Cost", table, text: `Agent, user and judge together, over every attempt.${reliable}${unpriced}` }];
}

/** The first few of a long list, and a sentence about the rest. */
export function firstFew<T>(items: readonly T[]): { shown: T[]; rest: string | undefined } {
  const hidden = items.length - MAX_TASKS_NAMED;
  const rest = hidden > 0 ? `And ${wholeNumber(hidden)} more, which --json lists.` : undefined;
  return { shown: items.slice(0, MAX_TASKS_NAMED), rest };
}

function contrastSections({ among, telling, always_passed, never_passed }: TaskContrast): Section[] {
  const taskListSections = (title: string, uids: readonly string[]): Section[] => {
    const { shown, rest } = firstFew(uids);
    const by = among.length === 1 ? among[0] : "every model";
    return uids.length ? [{ title: `${title} by ${by} (${wholeNumber(uids.length)})`, items: shown, text: rest }] : [];
  };
  const { shown, rest } = firstFew(telling);
  const rows = shown.map(({ task_uid, scores }) => [
    task_uid,
    ...scores.map(({ passed, scored }) => `${passed}/${scored}`),
  ]);
  const title = `Tasks that tell models apart (${wholeNumber(telling.length)})`;
  return [
    ...(rows.length ? [{ title, table: { head: ["Task", ...among], rows, names: 1 }, text: rest }] : []),
    ...taskListSections("Always passed", always_passed),
    ...taskListSections("Always failed", never_passed),
  ];
}

function provenanceSection(run: RunInfo): Section {
  return {
    title: `Run ${run.dir}`,
    items: [
      `${run.run_id}, started ${run.created_at} by afterstate ${run.afterstate_version}`,
      ...run.scenarios.map(({ name, version, hash }) => `scenario ${name} ${version}, content ${hash.slice(0, 12)}`),
      `user model: ${run.user_model?.id ?? "none"}; judge model: ${run.judge_model?.id ?? "none"}`,
    ],
  };
}

export const noticeSections = (notices: readonly string[]): Section[] =>
  notices.length ? [{ title: "Notices", items: notices }] : [];

export function summarySections(summary: Summary): Section[] {
  const models = sortByPassRate(summary.models);
  const scenarios = models.flatMap((model) =>
    model.scenarios.map((figures) => ({ ...model, ...figures, name: figures.scenario })),
  );
  const tags = models.flatMap((model) => model.tags.map((figures) => ({ ...model, ...figures, name: figures.tag })));
  const levels = models.flatMap((model) =>
    model.levels.map((figures) => ({ ...model, ...figures, name: `${figures.level}` })),
  );
  const names = [...new Set(scenarios.map(({ name }) => name))];
  const title = names.length === 1 ? `Results on ${names[0]}` : "Results";
  const repeated = models.some(({ repetitions }) => repetitions > 1);
  const text = [
    repeated && "pass@k: at least one of k trials passes. pass^k: every one of them does.",
    models.some(isProvisional) && 'A row marked "so far" leaves out the tasks that have no score, and may change.',
  ]
    .filter(Boolean)
    .join(" ");
  return [
    { title, table: tableOf(models, [MODEL_COLUMN, ...scoreColumns(models)]), text },
    ...noticeSections(summary.notices),
    ...unscoredSections(models),
    ...domainSections(models),
    ...breakdownSections("By level", "Level", levels),
    ...breakdownSections("By scenario", "Scenario", names.length > 1 ? scenarios : []),
    ...breakdownSections(
      "By tag",
      "Tag",
      tags.filter(({ name, domains }) => !isLevelTag(name) && !domains?.some(({ domain }) => domain === name)),
    ),
    ...failureSections(models),
    ...causeSections(models),
    conversationSection(models),
    ...costSections(models),
    ...contrastSections(summary.contrast),
    ...summary.runs.map(provenanceSection),
  ];
}

import {
  conversationSection,
  costSections,
  domainSections,
  type Figures,
  isLevelTag,
  levelOf,
  type ModelSummary,
  type PromptSide,
  promptDifferences,
  promptSection,
  type RunResults,
  sortByPassRate,
  summarise,
  taskDifferences,
  unscoredSections,
  wholeNumber,
} from "../report/index.js";
import { describeDifference, manifestDifferences } from "../runs/index.js";
import { withoutFailureKinds } from "./cells.js";
import {
  type PageCause,
  type PageModel,
  type PageRun,
  type PromptPair,
  type ReportData,
  type ReportMode,
  type RunPair,
  SCORE_KEYS,
  type Score,
} from "./page-data.js";
import type { ReportSource } from "./report-source.js";

// This file copies fields into the report's data one by one, so that a field added to runs can't reach a public page by
// accident.

const MAX_DIFFERENCES = 50;

const scoreOf = (figures: Figures): Score => Object.fromEntries(SCORE_KEYS.map((key) => [key, figures[key]])) as Score;

function pageModel(
  source: ReportSource,
  summary: ModelSummary,
  uids: readonly string[],
  isPrivate: boolean,
): PageModel {
  const { model, kind, label, repetitions, cost_usd, cost_per_success_usd } = summary;
  const results = source.runs.find(({ dir }) => dir === summary.run) as RunResults;
  const run = source.idOf(results);
  const cells = uids.map((uid) => source.cells(run, model, uid));
  const tags = summary.tags.filter(({ tag }) => isPrivate && !isLevelTag(tag));
  // A script's behaviour is known, so its results give answers away: a task that `idle` passes needs nothing done.
  const publicCells = kind === "scripted" ? null : cells.map(withoutFailureKinds);
  return {
    ...scoreOf(summary),
    ...{ model, kind, label, run, repetitions, cost_usd, cost_per_success_usd },
    settings: (isPrivate && results.manifest.models.find(({ id }) => id === model)?.settings) || null,
    levels: summary.levels.map((each) => ({ name: `${each.level}`, ...scoreOf(each) })),
    scenarios: summary.scenarios.map((each) => ({ name: each.scenario, ...scoreOf(each) })),
    tags: tags.map((each) => ({ name: each.tag, ...scoreOf(each) })),
    failures: isPrivate ? summary.failures : null,
    cells: isPrivate ? cells : publicCells,
  };
}

function pageRun(id: string, { dir, manifest }: RunResults, isPrivate: boolean): PageRun {
  const { models, user_model, judge_model, limits, parameters, faults, scenarios } = manifest;
  const provenance = Object.fromEntries(scenarios.map((each) => [each.name, each.provenance]));
  return {
    id,
    name: dir,
    facts: [
      ["Run", manifest.run_id],
      ["Started", manifest.created_at],
      ["afterstate", manifest.afterstate_version],
      ...scenarios.map(
        ({ name, version, hash }) => [name, `version ${version}, content ${hash.slice(0, 12)}`] as const,
      ),
      ["Repetitions", manifest.repetitions === null ? "chosen by the clients" : wholeNumber(manifest.repetitions)],
      ["User", user_model?.id ?? manifest.user],
      ["Judge", judge_model?.id ?? "none"],
    ],
    settings: isPrivate ? { models, user_model, judge_model, limits, parameters, faults, provenance } : null,
  };
}

function runPairs(source: ReportSource, isPrivate: boolean): RunPair[] {
  const describeDifferences = (first: RunResults, second: RunResults): string[] => {
    const all = manifestDifferences(first.manifest, second.manifest);
    const tasksLast = all.toSorted((x, y) => Number(x.path[0] === "tasks") - Number(y.path[0] === "tasks"));
    const rest = all.length > MAX_DIFFERENCES ? [`and ${wholeNumber(all.length - MAX_DIFFERENCES)} more`] : [];
    return [...tasksLast.slice(0, MAX_DIFFERENCES).map(describeDifference), ...rest];
  };
  return source.runs.flatMap((first) =>
    source.runs
      .filter((second) => second !== first)
      .map((second) => ({
        a: source.idOf(first),
        b: source.idOf(second),
        unlike: taskDifferences(first, second),
        differences: isPrivate ? describeDifferences(first, second) : null,
      })),
  );
}

function promptPairs(runs: readonly RunResults[], models: readonly ModelSummary[]): PromptPair[] {
  const side = ({ run, model }: ModelSummary): PromptSide => [runs.find(({ dir }) => dir === run) as RunResults, model];
  return models.flatMap((a) =>
    models.flatMap((b) => {
      const sections = a === b ? [] : promptDifferences(side(a), side(b)).map(promptSection);
      return sections.length ? { a: a.label, b: b.label, sections } : [];
    }),
  );
}

function failureCauses(
  runs: readonly RunResults[],
  models: readonly ModelSummary[],
  uids: readonly string[],
): PageCause[] {
  const rows = new Map(uids.map((uid, at) => [uid, at]));
  const byName = new Map<string, PageCause["trials"][number][]>();
  for (const [at, { run, model }] of models.entries()) {
    for (const [name, { trials }] of runs.find(({ dir }) => dir === run)?.causes.byName ?? []) {
      const all = byName.get(name) ?? [];
      byName.set(name, all);
      for (const trial of trials) {
        if (trial.model === model) all.push([at, rows.get(trial.task_uid) ?? -1, trial.repetition]);
      }
    }
  }
  return [...byName]
    .map(([name, trials]) => ({ name, trials }))
    .sort((a, b) => b.trials.length - a.trials.length || (a.name < b.name ? -1 : 1));
}

/** All the data that the report's pages show, except the trials themselves. */
export function reportData(source: ReportSource, mode: ReportMode): ReportData {
  const isPrivate = mode.kind !== "public";
  const { runs } = source;
  const summary = summarise(runs);
  const models = sortByPassRate(summary.models);
  const tasks = [...new Map(runs.flatMap((run) => [...run.tasks]))];
  const uids = tasks.map(([uid]) => uid);
  return {
    edition: mode,
    title: [...new Set(runs.flatMap(({ manifest }) => manifest.scenarios.map(({ name }) => name)))].join(", "),
    models: models.map((model) => pageModel(source, model, uids, isPrivate)),
    tasks: tasks.map(([uid, { scenario, tags }]) => ({
      uid,
      scenario,
      // A task's level is no secret: its UID names it.
      level: levelOf(tags),
      tags: tags.filter((tag) => isPrivate && !isLevelTag(tag)),
    })),
    notices: summary.notices,
    unscored: unscoredSections(models),
    errorCauses: isPrivate ? source.errorCauses : [],
    failureCauses: isPrivate ? failureCauses(runs, models, uids) : [],
    details: [
      ...(isPrivate ? domainSections(models) : []),
      ...costSections(models),
      ...(isPrivate && models.some(({ scored }) => scored > 0) ? [conversationSection(models)] : []),
    ],
    runs: runs.map((run) => pageRun(source.idOf(run), run, isPrivate)),
    pairs: runPairs(source, isPrivate),
    promptPairs: isPrivate ? promptPairs(runs, models) : [],
  };
}

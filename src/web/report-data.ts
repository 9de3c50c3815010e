import {
  conversationSection,
  domainSections,
  type Figures,
  isLevelTag,
  levelOf,
  type ModelSummary,
  type PromptSide,
  promptDifferences,
  promptSection,
  type RunResults,
  ranked,
  snapshotDifferences,
  spendSections,
  summarise,
  unscoredSections,
  wholeNumber,
} from "../report/index.js";
import { describeDifference, manifestDifferences } from "../runs/index.js";
import { bareCells } from "./cells.js";
import {
  type Edition,
  type PageCause,
  type PageModel,
  type PageRun,
  type PromptPair,
  type ReportData,
  type RunPair,
  SCORE_KEYS,
  type Score,
} from "./page-data.js";
import type { ReportSource } from "./report-source.js";

// Every field is named here, one by one, so a field that is added to runs can't reach a public page by itself.

const MAX_DIFFERENCES = 50;

const scoreOf = (figures: Figures): Score => Object.fromEntries(SCORE_KEYS.map((key) => [key, figures[key]])) as Score;

function pageModel(source: ReportSource, of: ModelSummary, uids: readonly string[], open: boolean): PageModel {
  const { model, kind, label, repetitions, cost_usd, cost_per_success_usd } = of;
  const results = source.runs.find(({ dir }) => dir === of.run) as RunResults;
  const run = source.idOf(results);
  const cells = uids.map((uid) => source.cells(run, model, uid));
  const tags = of.tags.filter(({ tag }) => open && !isLevelTag(tag));
  // A script is known, so the tasks that it passes are answers: where `idle` passes, nothing is to be done.
  const publicCells = kind === "scripted" ? null : cells.map(bareCells);
  return {
    ...scoreOf(of),
    ...{ model, kind, label, run, repetitions, cost_usd, cost_per_success_usd },
    settings: (open && results.manifest.models.find(({ id }) => id === model)?.settings) || null,
    levels: of.levels.map((each) => ({ name: `${each.level}`, ...scoreOf(each) })),
    scenarios: of.scenarios.map((each) => ({ name: each.scenario, ...scoreOf(each) })),
    tags: tags.map((each) => ({ name: each.tag, ...scoreOf(each) })),
    failures: open ? of.failures : null,
    cells: open ? cells : publicCells,
  };
}

function pageRun(id: string, { dir, manifest }: RunResults, open: boolean): PageRun {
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
    settings: open ? { models, user_model, judge_model, limits, parameters, faults, provenance } : null,
  };
}

function runPairs(source: ReportSource, open: boolean): RunPair[] {
  const listed = (first: RunResults, second: RunResults): string[] => {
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
        unlike: snapshotDifferences(first, second),
        differences: open ? listed(first, second) : null,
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

/** Everything on the pages but the trials themselves. */
export function reportData(source: ReportSource, edition: Edition): ReportData {
  const open = edition.kind !== "public";
  const { runs } = source;
  const summary = summarise(runs);
  const models = ranked(summary.models);
  const tasks = [...new Map(runs.flatMap((run) => [...run.tasks]))];
  const uids = tasks.map(([uid]) => uid);
  return {
    edition,
    title: [...new Set(runs.flatMap(({ manifest }) => manifest.scenarios.map(({ name }) => name)))].join(", "),
    models: models.map((model) => pageModel(source, model, uids, open)),
    tasks: tasks.map(([uid, { scenario, tags }]) => ({
      uid,
      scenario,
      // A task's level is no secret: its UID names it.
      level: levelOf(tags),
      tags: tags.filter((tag) => open && !isLevelTag(tag)),
    })),
    notices: summary.notices,
    unscored: unscoredSections(models),
    errorCauses: open ? source.errorCauses : [],
    failureCauses: open ? failureCauses(runs, models, uids) : [],
    details: [
      ...(open ? domainSections(models) : []),
      ...spendSections(models),
      ...(open && models.some(({ scored }) => scored > 0) ? [conversationSection(models)] : []),
    ],
    runs: runs.map((run) => pageRun(source.idOf(run), run, open)),
    pairs: runPairs(source, open),
    promptPairs: open ? promptPairs(runs, models) : [],
  };
}

import { snapshotDifferences } from "../report/notices.js";
import { whole } from "../report/numbers.js";
import type { RunResults } from "../report/run-results.js";
import { summarise } from "../report/summarise.js";
import type { Figures, ModelSummary } from "../report/summary.js";
import { conversations, ranked, spend, unscored } from "../report/summary-sections.js";
import { describeDifference, manifestDifferences } from "../runs/index.js";
import { bareCells } from "./cells.js";
import {
  type Edition,
  type PageModel,
  type PageRun,
  type ReportData,
  type RunPair,
  SCORE_KEYS,
  type Score,
} from "./page-data.js";
import type { ReportSource } from "./report-source.js";

// Every field is named here, one by one, so a field that is added to runs can't reach a public page by itself.

const MOST_DIFFERENCES = 50;

const scoreOf = (figures: Figures): Score => Object.fromEntries(SCORE_KEYS.map((key) => [key, figures[key]])) as Score;

function pageModel(of: ModelSummary, run: number, cells: readonly string[], open: boolean): PageModel {
  const { model, kind, label, repetitions, pass_at_k, pass_all_k, cost_usd } = of;
  // A script is known, so the tasks that it passes are answers: where `idle` passes, nothing is to be done.
  const publicCells = kind === "scripted" ? null : cells.map(bareCells);
  return {
    ...scoreOf(of),
    ...{ model, kind, label, run, repetitions, pass_at_k, pass_all_k, cost_usd },
    scenarios: of.scenarios.map((each) => ({ name: each.scenario, ...scoreOf(each) })),
    tags: open ? of.tags.map((each) => ({ name: each.tag, ...scoreOf(each) })) : [],
    failures: open ? of.failures : null,
    cells: open ? cells : publicCells,
  };
}

function pageRun({ dir, manifest }: RunResults, open: boolean): PageRun {
  const { models, user_model, judge_model, limits, parameters, faults, scenarios } = manifest;
  const provenance = Object.fromEntries(scenarios.map((each) => [each.name, each.provenance]));
  return {
    name: dir,
    facts: [
      ["Run", manifest.run_id],
      ["Started", manifest.created_at],
      ["afterstate", manifest.afterstate_version],
      ...scenarios.map(
        ({ name, version, hash }) => [name, `version ${version}, content ${hash.slice(0, 12)}`] as const,
      ),
      ["Repetitions", manifest.repetitions === null ? "chosen by the clients" : whole(manifest.repetitions)],
      ["User", user_model?.id ?? manifest.user],
      ["Judge", judge_model?.id ?? "none"],
    ],
    settings: open ? { models, user_model, judge_model, limits, parameters, faults, provenance } : null,
  };
}

function runPairs(runs: readonly RunResults[], open: boolean): RunPair[] {
  const listed = (first: RunResults, second: RunResults): string[] => {
    const all = manifestDifferences(first.manifest, second.manifest);
    const tasksLast = all.toSorted((x, y) => Number(x.path[0] === "tasks") - Number(y.path[0] === "tasks"));
    const rest = all.length > MOST_DIFFERENCES ? [`and ${whole(all.length - MOST_DIFFERENCES)} more`] : [];
    return [...tasksLast.slice(0, MOST_DIFFERENCES).map(describeDifference), ...rest];
  };
  return runs.flatMap((first, a) =>
    runs.flatMap((second, b) =>
      a === b
        ? []
        : [{ a, b, unlike: snapshotDifferences(first, second), differences: open ? listed(first, second) : null }],
    ),
  );
}

/** Everything on the pages but the trials themselves. */
export function reportData(source: ReportSource, edition: Edition): ReportData {
  const open = edition.kind !== "public";
  const { runs } = source;
  const summary = summarise(runs);
  const models = ranked(summary.models);
  const tasks = [...new Map(runs.flatMap((run) => [...run.tasks]))];
  return {
    edition,
    title: [...new Set(runs.flatMap(({ manifest }) => manifest.scenarios.map(({ name }) => name)))].join(", "),
    models: models.map((model) => {
      const run = runs.findIndex(({ dir }) => dir === model.run);
      return pageModel(
        model,
        run,
        tasks.map(([uid]) => source.cells(run, model.model, uid)),
        open,
      );
    }),
    tasks: tasks.map(([uid, { scenario, tags }]) => ({ uid, scenario, tags: open ? tags : [] })),
    notices: summary.notices,
    unscored: unscored(models),
    causes: open ? source.causes : [],
    details: [...spend(models), ...(open && models.some(({ scored }) => scored > 0) ? [conversations(models)] : [])],
    runs: runs.map((run) => pageRun(run, open)),
    pairs: runPairs(runs, open),
  };
}

import type { RunResults } from "../run-results.js";
import { contrastTasks } from "./contrast.js";
import { domainsOf } from "./domains.js";
import { modelNotices, provenanceNotices, taskDifferences } from "./notices.js";
import type { ModelSummary, RunInfo, Summary } from "./summary.js";

function runInfoOf({ dir, manifest }: RunResults): RunInfo {
  const { tasks, prompts, toolsets, ...info } = manifest;
  return { dir, ...info };
}

/** Adds the run's folder to the label of a model that is in several runs. Trials of different runs are never pooled. */
export function withDistinctLabels(models: readonly ModelSummary[]): ModelSummary[] {
  return models.map((model) =>
    models.some((other) => other.label === model.label && other.run !== model.run)
      ? { ...model, label: `${model.label} in ${model.run}` }
      : model,
  );
}

/** The notices about several runs. One that doesn't apply to all of them starts with its run's folder. */
export function runNotices(runs: readonly RunResults[]): string[] {
  const lists = runs.map(({ dir, manifest }) => ({ dir, notices: provenanceNotices(manifest) }));
  const everywhere = (notice: string): boolean => lists.every(({ notices }) => notices.includes(notice));
  const own = lists.flatMap(({ dir, notices }) => notices.map((text) => (everywhere(text) ? text : `${dir}: ${text}`)));
  const mismatches = runs.flatMap((run) => {
    const [first = run] = runs;
    const phrases = run === first ? [] : taskDifferences(first, run);
    return phrases.length ? [`${first.dir} and ${run.dir} are not of the same tasks: ${phrases.join("; ")}.`] : [];
  });
  return [...new Set([...mismatches, ...own])];
}

export function summarise(runs: readonly RunResults[]): Summary {
  const all = withDistinctLabels(
    runs.flatMap((run) => run.models().map((model) => ({ ...model, domains: domainsOf(run, model) }))),
  );
  const hasLevels = all.some(({ levels }) => levels.some(({ level }) => level > 0));
  const models = hasLevels ? all : all.map((model) => ({ ...model, levels: [] }));
  return {
    models,
    complete: models.every(({ complete }) => complete),
    notices: [...modelNotices(models), ...runNotices(runs)],
    contrast: contrastTasks(models),
    runs: runs.map(runInfoOf),
  };
}

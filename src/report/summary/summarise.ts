import { RunResults } from "../run-results.js";
import { contrastTasks } from "./contrast.js";
import { domainsOf } from "./domains.js";
import { modelNotices, provenanceNotices, snapshotDifferences } from "./notices.js";
import type { ModelSummary, RunFacts, Summary } from "./summary.js";

function factsOf({ dir, manifest }: RunResults): RunFacts {
  const { tasks, prompts, toolsets, ...facts } = manifest;
  return { dir, ...facts };
}

/** Trials of different runs are never pooled, so a model that is in two gets a row for each. */
export function distinctlyLabelled(models: readonly ModelSummary[]): ModelSummary[] {
  return models.map((model) =>
    models.some((other) => other.label === model.label && other.run !== model.run)
      ? { ...model, label: `${model.label} in ${model.run}` }
      : model,
  );
}

/** The provenance notices of several runs, each with its folder where that is needed. */
export function runNotices(runs: readonly RunResults[]): string[] {
  const lists = runs.map(({ dir, manifest }) => ({ dir, notices: provenanceNotices(manifest) }));
  const everywhere = (notice: string): boolean => lists.every(({ notices }) => notices.includes(notice));
  const own = lists.flatMap(({ dir, notices }) => notices.map((text) => (everywhere(text) ? text : `${dir}: ${text}`)));
  const unlike = runs.flatMap((run) => {
    const [first = run] = runs;
    const phrases = run === first ? [] : snapshotDifferences(first, run);
    return phrases.length ? [`${first.dir} and ${run.dir} are not of the same tasks: ${phrases.join("; ")}.`] : [];
  });
  return [...new Set([...unlike, ...own])];
}

export function summarise(runs: readonly RunResults[]): Summary {
  const all = distinctlyLabelled(
    runs.flatMap((run) => run.models().map((of) => ({ ...of, domains: domainsOf(run, of) }))),
  );
  const levelled = all.some(({ levels }) => levels.some(({ level }) => level > 0));
  const models = levelled ? all : all.map((model) => ({ ...model, levels: [] }));
  return {
    models,
    complete: models.every(({ complete }) => complete),
    notices: [...modelNotices(models), ...runNotices(runs)],
    contrast: contrastTasks(models),
    runs: runs.map(factsOf),
  };
}

export async function readRuns(dirs: readonly string[]): Promise<RunResults[]> {
  const runs = [...new Set(dirs)].map((dir) => new RunResults(dir));
  for (const run of runs) await run.catchUp();
  return runs;
}

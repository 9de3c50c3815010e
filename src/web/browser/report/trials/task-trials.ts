import type { Trial } from "../../../../runs/index.js";
import { type Outcome, outcomeOf } from "../../../cells.js";
import { type PageModel, type ReportData, trialName } from "../../../page-data.js";
import { type Loaded, useLoad } from "../../shared/use-load.js";
import { canRead, readDocument } from "../documents.js";

/** One square of the grid. */
export interface TaskTrial {
  readonly model: PageModel;
  readonly repetition: number;
  readonly cell: string;
  readonly outcome: Outcome;
  /** Its document's name, which is also its page's address. */
  readonly name: string;
}

/** Every model's trials of one task, the best model's first. */
export function trialsOf({ models, tasks }: ReportData, task: string): TaskTrial[] {
  const row = tasks.findIndex(({ uid }) => uid === task);
  return models.flatMap((model) =>
    [...(model.cells?.[row] ?? "")].map((cell, at) => {
      const name = trialName({ run: model.run, model: model.model, task, repetition: at + 1 });
      return { model, repetition: at + 1, cell, outcome: outcomeOf(cell), name };
    }),
  );
}

/** Those that have this outcome and can be opened. */
export const readable = (trials: readonly TaskTrial[], outcome: Outcome): TaskTrial[] =>
  trials.filter((trial) => trial.outcome === outcome && canRead(trial.name));

/** Loads again when a retry replaces an error, and when the run's file has been edited. */
export function useTrial({ edition }: ReportData, trial: TaskTrial | undefined): Loaded<Trial | undefined> | undefined {
  const key = `${trial?.name} ${trial?.cell} ${edition.kind === "live" && edition.readings}`;
  return useLoad(key, async () => trial && readDocument<Trial>(trial.name));
}

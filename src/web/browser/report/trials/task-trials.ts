import type { Trial } from "../../../../runs/index.js";
import { type Outcome, outcomeOf } from "../../../cells.js";
import { type PageModel, type ReportData, trialAddress } from "../../../page-data.js";
import { type Loaded, useLoad } from "../../shared/use-load.js";
import { canRead, readDocument } from "../documents.js";

/** One square of the grid. */
export interface TaskTrial {
  readonly model: PageModel;
  readonly repetition: number;
  readonly cell: string;
  readonly outcome: Outcome;
  /** The address of the trial's JSON document, which is also the address of its page. */
  readonly name: string;
}

/** Every model's trials of one task, the best model's first. */
export function trialsOf({ models, tasks }: ReportData, task: string): TaskTrial[] {
  const row = tasks.findIndex(({ uid }) => uid === task);
  return models.flatMap((model) =>
    [...(model.cells?.[row] ?? "")].map((cell, at) => {
      const name = trialAddress({ run: model.run, model: model.model, task, repetition: at + 1 });
      return { model, repetition: at + 1, cell, outcome: outcomeOf(cell), name };
    }),
  );
}

/** The trials that have this outcome and that the report holds in full. */
export const readableTrials = (trials: readonly TaskTrial[], outcome: Outcome): TaskTrial[] =>
  trials.filter((trial) => trial.outcome === outcome && canRead(trial.name));

/** Loads a trial. It loads again when a retry replaces an error, or when the run's file has been edited. */
export function useTrial({ edition }: ReportData, trial: TaskTrial | undefined): Loaded<Trial | undefined> | undefined {
  const key = `${trial?.name} ${trial?.cell} ${edition.kind === "live" && edition.readings}`;
  return useLoad(key, async () => trial && readDocument<Trial>(trial.name));
}

import { type Manifest, readTrialAt, type Trial } from "../runs/index.js";
import { requireKnown } from "./choose-trial.js";
import { RunResults } from "./run-results.js";
import { summarise } from "./summary/summarise.js";
import type { Summary } from "./summary/summary.js";

export interface TrialFilter {
  /** An agent's name in the run. */
  readonly model?: string | undefined;
  /** A task's UID. */
  readonly task?: string | undefined;
  readonly verdict?: Trial["verdict"] | undefined;
}

/** A run folder, as it was when it was read. */
export interface Run {
  readonly dir: string;
  readonly manifest: Manifest;
  /** What `report --json` prints. */
  readonly summary: Summary;
  /**
   * Reads each trial's attempt that counts. They are ordered by agent, then by the plan's order of tasks, then by
   * repetition.
   */
  trials(filter?: TrialFilter): Promise<Trial[]>;
}

/**
 * Reads a run, and keeps no transcript in memory until `trials` is called. Throws `InputError` if the folder isn't a
 * run.
 */
export async function readRun(dir: string): Promise<Run> {
  const results = await RunResults.read(dir);
  const { manifest, ledger, tasks } = results;
  const ids = manifest.models.map(({ id }) => id);
  return {
    dir,
    manifest,
    summary: summarise([results]),
    async trials({ model, task, verdict } = {}) {
      requireKnown("model", model, ids, dir);
      requireKnown("task", task, [...tasks.keys()], dir);
      const uids = task === undefined ? [...tasks.keys()] : [task];
      const statuses = (model === undefined ? ids : [model]).flatMap((id) =>
        uids.flatMap((uid) => ledger.ofTask(id, uid)),
      );
      const trials: Trial[] = [];
      for (const status of statuses) {
        if (status.verdict === (verdict ?? status.verdict)) trials.push(await readTrialAt(dir, status.span));
      }
      return trials;
    },
  };
}

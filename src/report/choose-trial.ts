import { didYouMean, InputError, quote } from "../errors/index.js";
import type { Manifest, TrialStatus } from "../runs/index.js";
import type { RunResults } from "./run-results.js";

export interface TrialChoice {
  /** A UID, or a task's id where only one scenario has it. */
  readonly task?: string | undefined;
  readonly model?: string | undefined;
  readonly repetition?: number | undefined;
}

/** Throws for a name that the run doesn't have, and suggests the nearest one. */
export function requireKnown(what: string, name: string | undefined, known: readonly string[], dir: string): void {
  if (name === undefined || known.includes(name)) return;
  const problem = `this run has no ${what} ${quote(name)}.${didYouMean(name, known)}`;
  throw new InputError(`unknown_${what}`, problem, { file: dir });
}

function taskUid(run: RunResults, task: string | undefined): string | undefined {
  const uids = [...run.tasks.keys()];
  const byId = task === undefined || run.tasks.has(task) ? [] : uids.filter((uid) => uid.endsWith(`:${task}`));
  if (byId.length === 1) return byId[0];
  requireKnown("task", task, uids, run.dir);
  return task;
}

const VERDICT_ORDER = ["fail", "system_error", "pass", "interrupted"];

/**
 * Orders trials as they were planned, and not as they happened to finish, so that equal runs show the same trial. A
 * server's recording has no plan, and keeps the order of its lines.
 */
function planOrder({ tasks, models }: Manifest): (a: TrialStatus, b: TrialStatus) => number {
  if (!tasks) return () => 0;
  const places = new Map(tasks.map(({ uid }, index) => [uid, index]));
  const task = (trial: TrialStatus): number => places.get(trial.task_uid) ?? tasks.length;
  const model = (trial: TrialStatus): number => models.findIndex(({ id }) => id === trial.model);
  return (a, b) => task(a) - task(b) || model(a) - model(b) || a.repetition - b.repetition;
}

/** The trials that match `choice`, most useful first: failures, then errors, then passes. Throws if there are none. */
export function matchingTrials(run: RunResults, choice: TrialChoice): [TrialStatus, ...TrialStatus[]] {
  const uid = taskUid(run, choice.task);
  const models = run.manifest.models.map(({ id }) => id);
  requireKnown("model", choice.model, models, run.dir);
  const inPlanOrder = planOrder(run.manifest);
  const [first, ...others] = [...run.ledger.statuses()]
    .filter((trial) => (uid ?? trial.task_uid) === trial.task_uid && (choice.model ?? trial.model) === trial.model)
    .filter((trial) => (choice.repetition ?? trial.repetition) === trial.repetition)
    .sort((a, b) => VERDICT_ORDER.indexOf(a.verdict) - VERDICT_ORDER.indexOf(b.verdict) || inPlanOrder(a, b));
  if (first) return [first, ...others];
  const criteria = [uid, choice.model, choice.repetition && `repetition ${choice.repetition}`]
    .filter(Boolean)
    .join(", ");
  throw new InputError("no_trial", `no trial has been recorded${criteria ? ` for ${criteria}` : ""}.`, {
    file: run.dir,
  });
}

import { join } from "node:path";
import { InputError, quote } from "../../errors/index.js";
import type { Manifest } from "../manifest/manifest.js";
import { TRIALS_FILE } from "../run-files.js";
import { type LineSpan, scanHeads } from "./reader.js";
import type { TrialHead, TrialKey } from "./trial.js";

/** The status of one trial after all its attempts. */
export interface TrialStatus extends TrialKey {
  /**
   * The verdict, stage and span are those of the attempt that counts: the first pass or fail, else the last error, else
   * the last interruption.
   */
  readonly verdict: TrialHead["verdict"];
  readonly stage: TrialHead["stage"];
  readonly span: LineSpan;
  /** How many attempts are recorded. The next attempt's number is one more. */
  readonly attempts: number;
  /** How many of them are a `system_error`. */
  readonly errors: number;
}

export const isScored = (verdict: TrialHead["verdict"] | undefined): boolean =>
  verdict === "pass" || verdict === "fail";

/**
 * Whether an attempt can be graded again. After an error in any stage but the judge's it has no effects saved, and
 * would be graded as if the agent had done nothing.
 */
export const isGradable = ({ verdict, stage }: Pick<TrialHead, "verdict" | "stage">): boolean =>
  isScored(verdict) || stage === "judge";

/**
 * An index of `trials.jsonl` that says which attempt counts for each model, task and repetition. It keeps a few numbers
 * for each trial, and none of its text.
 */
export class Ledger {
  readonly #file: string;
  readonly #repetitions: number;
  readonly #plannedTasks: ReadonlySet<string> | undefined;
  readonly #scenarios: ReadonlySet<string>;
  readonly #models = new Map<string, Map<string, Map<number, TrialStatus>>>();

  constructor(dir: string, manifest: Manifest) {
    this.#file = join(dir, TRIALS_FILE);
    this.#repetitions = manifest.repetitions ?? Number.POSITIVE_INFINITY;
    this.#plannedTasks = manifest.tasks ? new Set(manifest.tasks.map(({ uid }) => uid)) : undefined;
    this.#scenarios = new Set(manifest.scenarios.map(({ name }) => name));
    for (const { id } of manifest.models) this.#models.set(id, new Map());
  }

  /** Throws for a line that isn't in the manifest's plan, since it would distort this run's figures. */
  check(head: TrialHead, line: number): void {
    const unplanned =
      (!this.#models.has(head.model) && `model ${quote(head.model)}`) ||
      (!this.#scenarios.has(head.scenario) && `scenario ${quote(head.scenario)}`) ||
      (this.#plannedTasks?.has(head.task_uid) === false && `task ${quote(head.task_uid)}`) ||
      (head.repetition > this.#repetitions && `repetition ${head.repetition}`);
    if (!unplanned) return;
    const problem = `the manifest has no ${unplanned}, so this line belongs to another run.`;
    throw new InputError("damaged_run", problem, { file: this.#file, line });
  }

  /** Adds the next line. Returns true if it is its trial's first pass or fail, which is the only one that is scored. */
  add(head: TrialHead, span: LineSpan): boolean {
    this.check(head, span.line);
    const { model, task_uid, repetition } = head;
    const tasks = this.#models.get(model);
    const trials = tasks?.get(task_uid) ?? new Map<number, TrialStatus>();
    tasks?.set(task_uid, trials);
    const before = trials.get(repetition);
    const keepsEarlier =
      isScored(before?.verdict) || (before?.verdict === "system_error" && head.verdict === "interrupted");
    const deciding = before && keepsEarlier ? before : { verdict: head.verdict, stage: head.stage, span };
    trials.set(repetition, {
      model,
      task_uid,
      repetition,
      verdict: deciding.verdict,
      stage: deciding.stage,
      span: deciding.span,
      attempts: (before?.attempts ?? 0) + 1,
      errors: (before?.errors ?? 0) + Number(head.verdict === "system_error"),
    });
    return !keepsEarlier && isScored(head.verdict);
  }

  /** Undefined for a trial with no line. */
  get({ model, task_uid, repetition }: TrialKey): TrialStatus | undefined {
    return this.#models.get(model)?.get(task_uid)?.get(repetition);
  }

  /** One model's trials of one task, by repetition. */
  ofTask(model: string, taskUid: string): TrialStatus[] {
    return [...(this.#models.get(model)?.get(taskUid)?.values() ?? [])].sort((a, b) => a.repetition - b.repetition);
  }

  /** Every trial that has a line, by model and task. */
  *statuses(): Generator<TrialStatus> {
    for (const [model, tasks] of this.#models) for (const uid of tasks.keys()) yield* this.ofTask(model, uid);
  }
}

/**
 * Yields the planned trials that have no pass or fail, a whole repetition at a time. A server's recording has no plan,
 * and so none.
 */
export function* unscoredTrials(
  { repetitions, tasks, models }: Manifest,
  ledger: Ledger,
): Generator<TrialKey & Pick<TrialHead, "scenario">> {
  for (let repetition = 1; repetition <= (repetitions ?? 0); repetition++) {
    for (const { uid, scenario } of tasks ?? []) {
      for (const { id } of models) {
        const trial = { model: id, task_uid: uid, repetition, scenario };
        if (!isScored(ledger.get(trial)?.verdict)) yield trial;
      }
    }
  }
}

export async function readLedger(dir: string, manifest: Manifest): Promise<Ledger> {
  const ledger = new Ledger(dir, manifest);
  for await (const { trial, span } of scanHeads(dir)) ledger.add(trial, span);
  return ledger;
}

import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Executor } from "../../eval/executor.js";
import type { PendingTrial } from "../../eval/pending-trials.js";
import type { Progress } from "../../eval/progress.js";
import { runTrials, type Stop } from "../../eval/scheduler.js";
import type { EvalSettings } from "../../eval/settings.js";
import { renderTerminal } from "../../report/document.js";
import { counted, percent } from "../../report/numbers.js";
import { readRuns, summarise } from "../../report/summarise.js";
import type { Summary } from "../../report/summary.js";
import { summarySections } from "../../report/summary-sections.js";
import type { RunWriter, Trial } from "../../runs/index.js";
import { jsonOutput, STDOUT, writeOutput } from "../output.js";
import { STOP_SIGNALS } from "../signals.js";
import { warn } from "../warn.js";
import { showProgress } from "./display.js";

/** One stretch of work on a run: from its start or a resume, to its end or a stop. */
export interface Sitting {
  readonly trials: Iterator<PendingTrial>;
  readonly executor: Executor;
  readonly writer: RunWriter;
  readonly progress: Progress;
  /** The most trials that the executor can have in flight. */
  readonly capacity: number;
}

const MOST_ERRORS_SHOWN = 5;

/** A mean of fractions may fall short of the same number written out, in its last digits. */
const ROUNDING = 1e-12;

export function newRunFolder(): string {
  const time = new Date().toISOString().replace(/:|\..*/g, "");
  return join("runs", `${time}-${randomBytes(2).toString("hex")}`);
}

/** Runs the trials under a progress display. The first Ctrl-C stops cleanly; a second one has its usual effect. */
export async function sit({ trials, capacity, ...parts }: Sitting, settings: EvalSettings): Promise<Stop | undefined> {
  const { concurrency = 8, attempts = 3, max_cost: maxCost } = settings;
  if (concurrency > capacity) warn(`The limits allow ${counted(capacity, "trial")} at a time, not ${concurrency}.`);
  const control = new AbortController();
  const interrupt = (): void => {
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
    control.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);

  const shown = new Set<string | null>();
  const onError = ({ task_uid, stage, error }: Trial): void => {
    if (shown.size < MOST_ERRORS_SHOWN && !shown.has(error)) warn(`${stage} error in ${task_uid}: ${error}`);
    if (shown.size < MOST_ERRORS_SHOWN) shown.add(error);
  };
  const endDisplay = showProgress(parts.progress);
  try {
    const limits = { concurrency: Math.min(concurrency, capacity), attempts, maxCost };
    return await runTrials(trials, { ...parts, ...limits, signal: control.signal, onError });
  } finally {
    endDisplay();
    interrupt();
  }
}

function wayOn(dir: string, { runs, models }: Summary, stop: Stop | undefined): string {
  const allGraded = runs[0]?.regraded_from && !stop && models.every(({ errors_by_stage }) => !errors_by_stage.judge);
  return allGraded
    ? "Only finished episodes can be graded again."
    : `To go on, repeat the command with --out ${dir} --resume.`;
}

/** Prints a run's report, and sets the exit status. */
export async function conclude(
  dir: string,
  stop: Stop | undefined,
  settings: EvalSettings,
  json = false,
): Promise<void> {
  const summary = summarise(await readRuns([dir]));
  const { fail_under: least } = settings;
  const under = summary.models.filter(({ pass_at_1 }) => (pass_at_1 ?? 1) < (least ?? 0) - ROUNDING);
  if (!summary.complete || under.length > 0) process.exitCode = 1;
  await writeOutput(STDOUT, json ? jsonOutput(summary) : renderTerminal(summarySections(summary)));
  if (stop && !summary.complete) warn(stop.message);
  if (!summary.complete) warn(`The run is incomplete. ${wayOn(dir, summary, stop)}`);
  for (const { model, pass_at_1 } of under) {
    warn(`${model} has pass@1 ${percent(pass_at_1)}, which is under ${percent(least)}.`);
  }
}

// What `eval` and `regrade` share: the terminal while a run goes on, and the report at its end.
import type { EvalSettings, RunHooks, RunOutcome, RunStart } from "../../eval/index.js";
import { STOP_SIGNALS } from "../../process/index.js";
import { percent, renderTerminal, summarySections } from "../../report/index.js";
import { jsonOutput, STDOUT, warn, writeOutput } from "../output.js";
import { showProgress } from "./display.js";

/**
 * Calls `run` with a progress display. Once trials have started, the first Ctrl-C stops the run cleanly, and a second
 * ends the process.
 */
export async function runInTerminal<Outcome>(
  headline: (start: RunStart, trialsLeft: number) => string,
  run: (hooks: RunHooks) => Promise<Outcome>,
): Promise<Outcome> {
  const control = new AbortController();
  const interrupt = (): void => {
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
    control.abort();
  };
  let endDisplay = (): void => {};
  const onStart = (start: RunStart): void => {
    const { progress, queue } = start;
    for (const name of STOP_SIGNALS) process.on(name, interrupt);
    process.stderr.write(`${headline(start, progress.planned - progress.scored)}\n`);
    if (queue) process.stderr.write(`Waiting for workers on ${queue}\n`);
    endDisplay = showProgress(progress);
  };
  try {
    return await run({ signal: control.signal, onStart, onWarning: warn });
  } finally {
    endDisplay();
    interrupt();
  }
}

function resumeAdvice({ dir, manifest, summary, stop }: RunOutcome): string {
  const allGraded = !stop && summary.models.every(({ errors_by_stage }) => !errors_by_stage.judge);
  if (manifest.regraded_from && allGraded) return "Only finished episodes can be graded again.";
  const cap = stop?.reason === "cost" ? ", and raise or remove --max-cost" : "";
  return `To go on, repeat the command with --out ${dir} --resume${cap}.`;
}

/** Prints a run's report, and sets the exit status. */
export async function printOutcome(outcome: RunOutcome, settings: EvalSettings, json = false): Promise<void> {
  const { summary, ok, below, stop } = outcome;
  if (!ok) process.exitCode = 1;
  await writeOutput(STDOUT, json ? jsonOutput(summary) : renderTerminal(summarySections(summary)));
  if (stop) warn(stop.message);
  if (!summary.complete) warn(`The run is incomplete. ${resumeAdvice(outcome)}`);
  for (const { model, pass_at_1 } of summary.models.filter(({ model }) => below.includes(model))) {
    warn(`${model} has pass@1 ${percent(pass_at_1)}, which is under ${percent(settings.fail_under)}.`);
  }
}

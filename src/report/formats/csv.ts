import { stringify } from "csv-stringify/sync";
import { addUsage, NO_USAGE, type Usage } from "../../models/index.js";
import {
  type AgentKind,
  fromRecordedUsage,
  scanTrials,
  type Trial,
  type TrialKey,
  type TrialStatus,
} from "../../runs/index.js";
import { RunResults } from "../run-results.js";
import { levelOf } from "../text/labels.js";
import { plainText } from "../text/plain-text.js";
import { describeFinding } from "./trial-text.js";

interface RowSource {
  readonly dir: string;
  readonly kind: AgentKind | undefined;
  readonly trial: Trial;
  readonly status: TrialStatus;
  /** The usage of the agent, user and judge together, over all the trial's attempts. */
  readonly usage: Usage;
}

const COLUMNS: Record<string, (source: RowSource) => string | number | null | undefined> = {
  run: ({ dir }) => dir,
  model: ({ trial }) => trial.model,
  kind: ({ kind }) => kind,
  scenario: ({ trial }) => trial.scenario,
  task_uid: ({ trial }) => trial.task_uid,
  tags: ({ trial }) => trial.tags.join(" "),
  repetition: ({ trial }) => trial.repetition,
  attempts: ({ status }) => status.attempts,
  verdict: ({ trial }) => trial.verdict,
  stage: ({ trial }) => trial.stage,
  finish_reason: ({ trial }) => trial.finish_reason,
  missing: ({ trial }) => trial.problems.missing,
  wrong: ({ trial }) => trial.problems.wrong,
  extra: ({ trial }) => trial.problems.extra,
  rubrics_failed: ({ trial }) => trial.problems.rubric,
  flags: ({ trial }) => trial.flags.join(" "),
  turns: ({ trial }) => trial.turns,
  unmatched_questions: ({ trial }) => trial.unmatched_questions,
  input_tokens: ({ usage }) => usage.input,
  output_tokens: ({ usage }) => usage.output,
  cost_usd: ({ usage }) => usage.costUsd,
  total_ms: ({ trial }) => trial.timings.total_ms,
  findings: ({ trial }) => trial.findings.map((finding) => `${finding.kind}: ${describeFinding(finding)}`).join("\n"),
  error: ({ trial }) => trial.error,
  reply: ({ trial }) => trial.reply,
  // Add new columns at the end, so that programs that read columns by position keep working.
  conduct: ({ trial }) => trial.problems.conduct,
  level: ({ trial }) => levelOf(trial.tags),
};

function csvLine(cells: readonly (string | number | null | undefined)[]): string {
  // Leading spaces or control characters would hide a formula from `escape_formulas`, but some spreadsheets would still
  // run it.
  const plain = cells.map((cell) => (typeof cell === "string" ? plainText(cell).trim() : cell));
  // A spreadsheet may split at a semicolon or a tab too, and so start a cell in the middle of unquoted text.
  return stringify([plain], { escape_formulas: true, quoted_match: /[;\t]/ });
}

const keyOf = ({ model, task_uid, repetition }: TrialKey): string => JSON.stringify([model, task_uid, repetition]);

/** Yields a heading, then a row for each recorded trial. A trial with several attempts shows the one that counts. */
export async function* csvLines(dirs: readonly string[]): AsyncGenerator<string> {
  yield csvLine(Object.keys(COLUMNS));
  for (const dir of dirs) {
    const run = new RunResults(dir);
    const usageByTrial = new Map<string, Usage>();
    await run.catchUp(({ trial }) => {
      const before = usageByTrial.get(keyOf(trial)) ?? NO_USAGE;
      usageByTrial.set(keyOf(trial), Object.values(trial.usage).map(fromRecordedUsage).reduce(addUsage, before));
    });
    for await (const { trial, span } of scanTrials(dir)) {
      const status = run.ledger.get(trial);
      if (status?.span.offset !== span.offset) continue;
      const kind = run.manifest.models.find(({ id }) => id === trial.model)?.kind;
      const source = { dir, kind, trial, status, usage: usageByTrial.get(keyOf(trial)) ?? NO_USAGE };
      yield csvLine(Object.values(COLUMNS).map((cell) => cell(source)));
    }
  }
}

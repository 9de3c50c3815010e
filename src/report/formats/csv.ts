import { stringify } from "csv-stringify/sync";
import { addUsage, NO_USAGE, type Usage } from "../../models/index.js";
import { type AgentKind, scanTrials, type Trial, type TrialKey, type TrialStatus, usageOf } from "../../runs/index.js";
import { RunResults } from "../run-results.js";
import { levelOf } from "../text/labels.js";
import { plainText } from "../text/plain-text.js";
import { describeFinding } from "./trial-text.js";

interface Source {
  readonly dir: string;
  readonly kind: AgentKind | undefined;
  readonly trial: Trial;
  readonly standing: TrialStatus;
  /** By every role, over all the trial's attempts. */
  readonly spent: Usage;
}

const COLUMNS: Record<string, (source: Source) => string | number | null | undefined> = {
  run: ({ dir }) => dir,
  model: ({ trial }) => trial.model,
  kind: ({ kind }) => kind,
  scenario: ({ trial }) => trial.scenario,
  task_uid: ({ trial }) => trial.task_uid,
  tags: ({ trial }) => trial.tags.join(" "),
  repetition: ({ trial }) => trial.repetition,
  attempts: ({ standing }) => standing.attempts,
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
  input_tokens: ({ spent }) => spent.input,
  output_tokens: ({ spent }) => spent.output,
  cost_usd: ({ spent }) => spent.costUsd,
  total_ms: ({ trial }) => trial.timings.total_ms,
  findings: ({ trial }) => trial.findings.map((finding) => `${finding.kind}: ${describeFinding(finding)}`).join("\n"),
  error: ({ trial }) => trial.error,
  reply: ({ trial }) => trial.reply,
  // New columns go last, so that a reader that counts them keeps working.
  conduct: ({ trial }) => trial.problems.conduct,
  level: ({ trial }) => levelOf(trial.tags),
};

function csvLine(cells: readonly (string | number | null | undefined)[]): string {
  // Spaces or controls in front would hide a formula from the check, but not from every spreadsheet.
  const plain = cells.map((cell) => (typeof cell === "string" ? plainText(cell).trim() : cell));
  // A spreadsheet may split at a semicolon or a tab too, and so start a cell in the middle of unquoted text.
  return stringify([plain], { escape_formulas: true, quoted_match: /[;\t]/ });
}

const keyOf = ({ model, task_uid, repetition }: TrialKey): string => JSON.stringify([model, task_uid, repetition]);

/** A heading, then a row for each trial that has a line. Where a trial took several attempts, the one that counts. */
export async function* csvLines(dirs: readonly string[]): AsyncGenerator<string> {
  yield csvLine(Object.keys(COLUMNS));
  for (const dir of dirs) {
    const run = new RunResults(dir);
    const spend = new Map<string, Usage>();
    await run.catchUp(({ trial }) => {
      const before = spend.get(keyOf(trial)) ?? NO_USAGE;
      spend.set(keyOf(trial), Object.values(trial.usage).map(usageOf).reduce(addUsage, before));
    });
    for await (const { trial, span } of scanTrials(dir)) {
      const standing = run.ledger.get(trial);
      if (standing?.span.offset !== span.offset) continue;
      const kind = run.manifest.models.find(({ id }) => id === trial.model)?.kind;
      const source = { dir, kind, trial, standing, spent: spend.get(keyOf(trial)) ?? NO_USAGE };
      yield csvLine(Object.values(COLUMNS).map((cell) => cell(source)));
    }
  }
}

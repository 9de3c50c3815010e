// Writes the report as one HTML file that works offline.
import type { TrialStatus } from "../runs/index.js";
import { embedJson, loadPage } from "./page.js";
import { promptAddress, type TrialLocator, trialAddress } from "./page-data.js";
import { reportData } from "./report-data.js";
import type { ReportSource } from "./report-source.js";

const DEFAULT_MEGABYTES = 10;

/** This many of a model's errors go in the first round. Errors tend to share a cause, so a few are enough. */
const MAX_EARLY_ERRORS = 5;

interface Candidate extends TrialLocator {
  readonly bytes: number;
  /** Lower rounds are kept first. */
  readonly round: number;
  readonly positionInRound: number;
}

/**
 * Orders the trials by which to keep first. For each model: an example of each cause of failure, then the first failure
 * on each task along with a few errors, then the first pass on each task, then the first error, then the second of
 * each, and so on.
 */
function trialsByPriority(source: ReportSource): Candidate[] {
  const seen = new Map<string, number>();
  const countSeen = (...key: unknown[]): number => {
    const count = seen.get(JSON.stringify(key)) ?? 0;
    seen.set(JSON.stringify(key), count + 1);
    return count;
  };
  const examples = new Set(
    source.runs.flatMap(({ causes, ledger, manifest }) =>
      manifest.models.flatMap(({ id: model }) =>
        causes.of(model).map(({ example }) => ledger.get({ model, ...example })),
      ),
    ),
  );
  const candidate = (run: string, status: TrialStatus): Candidate => {
    const { model, task_uid: task, repetition, verdict, span } = status;
    const early = verdict === "system_error" && countSeen(run, model) < MAX_EARLY_ERRORS;
    const usualRound = 3 * countSeen(run, model, task, verdict) + (verdict === "fail" ? 0 : verdict === "pass" ? 1 : 2);
    const round = examples.has(status) ? -1 : early ? 0 : usualRound;
    // Within a round the models take turns, so that the first one can't use up the space.
    return {
      run,
      model,
      task,
      repetition,
      bytes: span.length,
      round,
      positionInRound: countSeen(run, model, round),
    };
  };
  return source.runs
    .flatMap((run) => [...run.ledger.statuses()].map((status) => candidate(source.idOf(run), status)))
    .sort((a, b) => a.round - b.round || a.positionInRound - b.positionInRound);
}

/** The report with as many whole trials as fit in `megabytes`. */
export async function* privateFile(source: ReportSource, megabytes = DEFAULT_MEGABYTES): AsyncGenerator<string> {
  const page = loadPage("report", "none", "This file contains answers. Keep it from the agents that you test.");
  yield page.start;
  const candidates = trialsByPriority(source);
  const prompts = new Set<string>();
  let bytesLeft = megabytes * 1e6;
  let kept = 0;
  for (const candidate of candidates) {
    const trial = candidate.bytes <= bytesLeft && (await source.trial(candidate));
    if (!trial) continue;
    const documents = [embedJson(trialAddress(candidate), trial)];
    for (const hash of trial.prompts ?? []) {
      const name = promptAddress(candidate.run, hash);
      const text = source.prompt(candidate.run, hash);
      if (text !== undefined && !prompts.has(name)) documents.push(embedJson(name, text));
      prompts.add(name);
    }
    const text = documents.join("");
    bytesLeft -= Buffer.byteLength(text);
    kept++;
    yield text;
  }
  yield embedJson("report", reportData(source, { kind: "file", kept, recorded: candidates.length })) + page.end;
}

/** The public report, which has scores only and embeds no trial. */
export function publicFile(source: ReportSource): string {
  const page = loadPage("report", "none");
  return page.start + embedJson("report", reportData(source, { kind: "public" })) + page.end;
}

import type { TrialStatus } from "../runs/index.js";
import { embedded, loadPage } from "./page.js";
import { promptName, type TrialAddress, trialName } from "./page-data.js";
import { reportData } from "./report-data.js";
import type { ReportSource } from "./report-source.js";

const DEFAULT_MEGABYTES = 10;

/** Errors have one cause or a few, so a few of them say as much as all. */
const EARLY_ERRORS = 5;

interface Candidate extends TrialAddress {
  readonly bytes: number;
  /** Lower rounds are kept first. */
  readonly round: number;
  readonly place: number;
}

/** Each model's first trial of each cause of failure, its first failure on each task, then its first pass on each, then the second of each, and so on. */
function byInterest(source: ReportSource): Candidate[] {
  const seen = new Map<string, number>();
  const nth = (...key: unknown[]): number => {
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
  const candidate = (run: string, standing: TrialStatus): Candidate => {
    const { model, task_uid: task, repetition, verdict, span } = standing;
    const early = verdict === "system_error" && nth(run, model) < EARLY_ERRORS;
    const turn = 3 * nth(run, model, task, verdict) + (verdict === "fail" ? 0 : verdict === "pass" ? 1 : 2);
    const round = examples.has(standing) ? -1 : early ? 0 : turn;
    // Within a round the models take turns, so that the first can't use up the room.
    return {
      run,
      model,
      task,
      repetition,
      bytes: span.length,
      round,
      place: nth(run, model, round),
    };
  };
  return source.runs
    .flatMap((run) => [...run.ledger.standings()].map((standing) => candidate(source.idOf(run), standing)))
    .sort((a, b) => a.round - b.round || a.place - b.place);
}

/** The report with as many whole trials as fit in `megabytes`. */
export async function* privateFile(source: ReportSource, megabytes = DEFAULT_MEGABYTES): AsyncGenerator<string> {
  const page = loadPage("report", "none", "This file contains answers. Keep it from the agents that you test.");
  yield page.start;
  const candidates = byInterest(source);
  const prompts = new Set<string>();
  let room = megabytes * 1e6;
  let kept = 0;
  for (const candidate of candidates) {
    const trial = candidate.bytes <= room && (await source.trial(candidate));
    if (!trial) continue;
    const documents = [embedded(trialName(candidate), trial)];
    for (const hash of trial.prompts ?? []) {
      const name = promptName(candidate.run, hash);
      const text = source.prompt(candidate.run, hash);
      if (text !== undefined && !prompts.has(name)) documents.push(embedded(name, text));
      prompts.add(name);
    }
    const text = documents.join("");
    room -= Buffer.byteLength(text);
    kept++;
    yield text;
  }
  yield embedded("report", reportData(source, { kind: "file", kept, recorded: candidates.length })) + page.end;
}

/** Scores alone. No trial is read for it. */
export function publicFile(source: ReportSource): string {
  const page = loadPage("report", "none");
  return page.start + embedded("report", reportData(source, { kind: "public" })) + page.end;
}

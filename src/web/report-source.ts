import { type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { RunResults } from "../report/index.js";
import {
  MANIFEST_FILE,
  type Manifest,
  readManifest,
  readTrialAt,
  TRIALS_FILE,
  type Trial,
  type TrialEntry,
  type TrialHead,
  type TrialStatus,
} from "../runs/index.js";
import { CELLS, failureCell } from "./cells.js";
import type { ErrorCause, TrialAddress } from "./page-data.js";

const MAX_CAUSE_LENGTH = 300;
const MAX_CAUSES = 5;

const fileStat = (dir: string, name: string): Stats | undefined => statSync(join(dir, name), { throwIfNoEntry: false });

const lineIdentity = ({ model, task_uid, repetition, attempt, recorded_at }: TrialHead): string =>
  JSON.stringify([model, task_uid, repetition, attempt, recorded_at]);

/**
 * One folder's run. A writer adds prompts to the manifest as it meets them, a person may edit or delete a line, and
 * the folder may get a new run.
 */
class FollowedRun {
  results: RunResults;
  manifest: Manifest;
  lines = 0;
  /** How often it has been read from its start. */
  readings = 1;
  readonly causes = new Map<string, number>();
  /** By the offset of the trial's line. */
  readonly #failures = new Map<number, string>();
  #manifestTime: number | undefined;
  #trialsStat: Stats | undefined;
  #last: TrialEntry<TrialHead> | undefined;

  constructor(readonly dir: string) {
    this.results = new RunResults(dir);
    this.manifest = this.results.manifest;
  }

  /** Calls must not overlap. */
  async catchUp(): Promise<void> {
    const manifestTime = fileStat(this.dir, MANIFEST_FILE)?.mtimeMs;
    if (manifestTime !== this.#manifestTime) {
      this.manifest = readManifest(this.dir);
      this.#manifestTime = manifestTime;
    }
    const stat = fileStat(this.dir, TRIALS_FILE);
    if (this.manifest.run_id !== this.results.manifest.run_id || (await this.#wasRewritten(stat))) {
      this.results = new RunResults(this.dir);
      this.lines = 0;
      this.readings++;
      this.causes.clear();
      this.#failures.clear();
      this.#last = undefined;
    }
    this.#trialsStat = stat;
    await this.results.catchUp((entry) => {
      const { trial, span } = entry;
      this.#last = entry;
      this.lines++;
      if (trial.verdict === "fail") this.#failures.set(span.offset, failureCell(trial.problems));
      if (trial.verdict !== "system_error") return;
      const cause = `${trial.stage}: ${trial.error ?? "no cause was recorded"}`.slice(0, MAX_CAUSE_LENGTH);
      this.causes.set(cause, (this.causes.get(cause) ?? 0) + 1);
    });
  }

  /** Whether anything but appending has happened to the lines that were read. */
  async #wasRewritten(now: Stats | undefined): Promise<boolean> {
    const [before, last] = [this.#trialsStat, this.#last];
    if (!last) return false;
    if (!now || !before || now.ino !== before.ino || now.size < before.size) return true;
    if (now.size === before.size) return now.mtimeMs !== before.mtimeMs;
    // A line may have been deleted and others added since the last look. Then the last one read has moved.
    const found = await readTrialAt(this.dir, last.span).catch(() => undefined);
    return !found || lineIdentity(found) !== lineIdentity(last.trial);
  }

  cell({ verdict, span }: TrialStatus): string {
    return verdict === "fail" ? (this.#failures.get(span.offset) ?? "0") : CELLS[verdict];
  }
}

/** The runs behind the pages. It keeps a character for each trial, and reads a whole one when asked. */
export class ReportSource {
  readonly #followed: readonly FollowedRun[];
  #reading: Promise<void> = Promise.resolve();

  static async read(dirs: readonly string[]): Promise<ReportSource> {
    const source = new ReportSource(dirs);
    await source.catchUp();
    return source;
  }

  private constructor(dirs: readonly string[]) {
    this.#followed = [...new Set(dirs)].map((dir) => new FollowedRun(dir));
  }

  get runs(): RunResults[] {
    return this.#followed.map(({ results }) => results);
  }

  /** What links call a run: its own id, and for each copy of one folder the folder's name too. */
  idOf({ dir, manifest: { run_id } }: RunResults): string {
    const copied = this.#followed.some((other) => other.dir !== dir && other.results.manifest.run_id === run_id);
    return copied ? `${run_id} in ${dir}` : run_id;
  }

  /** A program may also ask for a run by its position among the folders, from 0. */
  #find(run: string): FollowedRun | undefined {
    const named = this.#followed.find(({ results }) => this.idOf(results) === run);
    return named ?? (/^\d+$/.test(run) ? this.#followed[Number(run)] : undefined);
  }

  get readings(): number {
    return this.#followed.reduce((total, { readings }) => total + readings, 0);
  }

  /** Changes whenever the figures may have. */
  get revision(): string {
    return this.#followed.map(({ manifest, readings, lines }) => `${manifest.run_id}.${readings}.${lines}`).join();
  }

  get errorCauses(): ErrorCause[] {
    const all = new Map<string, number>();
    for (const run of this.#followed)
      for (const [text, count] of run.causes) all.set(text, count + (all.get(text) ?? 0));
    return [...all].sort(([, a], [, b]) => b - a).slice(0, MAX_CAUSES);
  }

  /** Calls may overlap. */
  catchUp(): Promise<void> {
    const read = async (): Promise<void> => {
      for (const run of this.#followed) await run.catchUp();
    };
    this.#reading = this.#reading.then(read, read);
    return this.#reading;
  }

  /** One model's trials of one task. Empty when its run doesn't have the task. */
  cells(run: string, model: string, task: string): string {
    const followed = this.#find(run);
    if (!followed?.results.tasks.has(task)) return "";
    const trials = followed.results.ledger.ofTask(model, task);
    const cells: string[] = Array(followed.manifest.repetitions ?? 0).fill(CELLS.not_run);
    for (const trial of trials) cells[trial.repetition - 1] = followed.cell(trial);
    return Array.from(cells, (cell) => cell ?? CELLS.not_run).join("");
  }

  /** The attempt that counts, with its prompts' keys filled in. */
  async trial({ run, model, task, repetition }: TrialAddress): Promise<Trial | undefined> {
    const followed = this.#find(run);
    const standing = followed?.results.ledger.get({ model, task_uid: task, repetition });
    if (!followed || !standing) return undefined;
    const trial = await readTrialAt(followed.dir, standing.span);
    const scenario = followed.manifest.scenarios.find(({ name }) => name === trial.scenario);
    return { ...trial, prompts: trial.prompts ?? scenario?.prompts ?? [] };
  }

  prompt(run: string, hash: string): string | undefined {
    const prompts = this.#find(run)?.manifest.prompts;
    return prompts && Object.hasOwn(prompts, hash) ? prompts[hash] : undefined;
  }
}

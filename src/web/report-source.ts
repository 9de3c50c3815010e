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
import type { ErrorCause, TrialLocator } from "./page-data.js";

const MAX_ERROR_LENGTH = 300;
const MAX_ERROR_CAUSES = 5;

const fileStat = (dir: string, name: string): Stats | undefined => statSync(join(dir, name), { throwIfNoEntry: false });

const lineIdentity = ({ model, task_uid, repetition, attempt, recorded_at }: TrialHead): string =>
  JSON.stringify([model, task_uid, repetition, attempt, recorded_at]);

/**
 * Follows one run folder as it changes: the writer appends lines and adds prompts to the manifest, a person may edit or
 * delete a line, and a new run may replace the old one.
 */
class FollowedRun {
  results: RunResults;
  manifest: Manifest;
  lines = 0;
  /** How often it has been read from its start. */
  readings = 1;
  readonly errorCauses = new Map<string, number>();
  /** The cell of each failed attempt, by the offset of its line. */
  readonly #failureCells = new Map<number, string>();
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
      this.errorCauses.clear();
      this.#failureCells.clear();
      this.#last = undefined;
    }
    this.#trialsStat = stat;
    await this.results.catchUp((entry) => {
      const { trial, span } = entry;
      this.#last = entry;
      this.lines++;
      if (trial.verdict === "fail") this.#failureCells.set(span.offset, failureCell(trial.problems));
      if (trial.verdict !== "system_error") return;
      const cause = `${trial.stage}: ${trial.error ?? "no cause was recorded"}`.slice(0, MAX_ERROR_LENGTH);
      this.errorCauses.set(cause, (this.errorCauses.get(cause) ?? 0) + 1);
    });
  }

  /** Whether anything but appending has happened to the lines that were read. */
  async #wasRewritten(now: Stats | undefined): Promise<boolean> {
    const [before, last] = [this.#trialsStat, this.#last];
    if (!last) return false;
    if (!now || !before || now.ino !== before.ino || now.size < before.size) return true;
    if (now.size === before.size) return now.mtimeMs !== before.mtimeMs;
    // The file grew, but a line may also have been deleted. In that case the last line that was read has moved.
    const found = await readTrialAt(this.dir, last.span).catch(() => undefined);
    return !found || lineIdentity(found) !== lineIdentity(last.trial);
  }

  cell({ verdict, span }: TrialStatus): string {
    return verdict === "fail" ? (this.#failureCells.get(span.offset) ?? "0") : CELLS[verdict];
  }
}

/** The runs that a report shows. It keeps no transcript in memory, and reads a trial from disk when asked. */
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

  /** A run's id in links. When two folders hold copies of one run, the folder's name is added. */
  idOf({ dir, manifest: { run_id } }: RunResults): string {
    const copied = this.#followed.some((other) => other.dir !== dir && other.results.manifest.run_id === run_id);
    return copied ? `${run_id} in ${dir}` : run_id;
  }

  /** Finds a run by its id, or by its position among the folders, counted from 0. */
  #find(run: string): FollowedRun | undefined {
    const named = this.#followed.find(({ results }) => this.idOf(results) === run);
    return named ?? (/^\d+$/.test(run) ? this.#followed[Number(run)] : undefined);
  }

  /** How many times, in total, the runs have been read from their start. */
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
      for (const [text, count] of run.errorCauses) all.set(text, count + (all.get(text) ?? 0));
    return [...all].sort(([, a], [, b]) => b - a).slice(0, MAX_ERROR_CAUSES);
  }

  /** Reads what has changed in every run since the last call. Calls may overlap. */
  catchUp(): Promise<void> {
    const read = async (): Promise<void> => {
      for (const run of this.#followed) await run.catchUp();
    };
    this.#reading = this.#reading.then(read, read);
    return this.#reading;
  }

  /** The cells of one model's trials of one task. Empty when its run doesn't have the task. */
  cells(run: string, model: string, task: string): string {
    const followed = this.#find(run);
    if (!followed?.results.tasks.has(task)) return "";
    const trials = followed.results.ledger.ofTask(model, task);
    const cells: string[] = Array(followed.manifest.repetitions ?? 0).fill(CELLS.not_run);
    for (const trial of trials) cells[trial.repetition - 1] = followed.cell(trial);
    return Array.from(cells, (cell) => cell ?? CELLS.not_run).join("");
  }

  /** Reads a trial's attempt that counts, and fills in the scenario's default prompts if it names none. */
  async trial({ run, model, task, repetition }: TrialLocator): Promise<Trial | undefined> {
    const followed = this.#find(run);
    const status = followed?.results.ledger.get({ model, task_uid: task, repetition });
    if (!followed || !status) return undefined;
    const trial = await readTrialAt(followed.dir, status.span);
    const scenario = followed.manifest.scenarios.find(({ name }) => name === trial.scenario);
    return { ...trial, prompts: trial.prompts ?? scenario?.prompts ?? [] };
  }

  prompt(run: string, hash: string): string | undefined {
    const prompts = this.#find(run)?.manifest.prompts;
    return prompts && Object.hasOwn(prompts, hash) ? prompts[hash] : undefined;
  }
}

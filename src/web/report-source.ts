import { statSync } from "node:fs";
import { join } from "node:path";
import { RunResults } from "../report/run-results.js";
import { MANIFEST_FILE, type Manifest, readManifest, readTrialAt, type Standing, type Trial } from "../runs/index.js";
import { CELLS, failureCell } from "./cells.js";
import type { Cause, TrialAddress } from "./page-data.js";

const LONGEST_CAUSE = 300;
const MOST_CAUSES = 5;

const manifestStamp = (dir: string): number | undefined =>
  statSync(join(dir, MANIFEST_FILE), { throwIfNoEntry: false })?.mtimeMs;

/** One folder's run. A writer adds prompts to the manifest as it meets them, and the folder may get a new run. */
class FollowedRun {
  results: RunResults;
  manifest: Manifest;
  lines = 0;
  readonly causes = new Map<string, number>();
  /** By the offset of the trial's line. */
  readonly #failures = new Map<number, string>();
  #stamp: number | undefined;

  constructor(readonly dir: string) {
    this.results = new RunResults(dir);
    this.manifest = this.results.manifest;
  }

  async catchUp(): Promise<void> {
    const stamp = manifestStamp(this.dir);
    if (stamp !== this.#stamp) {
      this.manifest = readManifest(this.dir);
      this.#stamp = stamp;
    }
    if (this.manifest.run_id !== this.results.manifest.run_id) {
      this.results = new RunResults(this.dir);
      this.lines = 0;
      this.causes.clear();
    }
    await this.results.catchUp(({ trial, span }) => {
      this.lines++;
      if (trial.verdict === "fail") this.#failures.set(span.offset, failureCell(trial.problems));
      if (trial.verdict !== "system_error") return;
      const cause = `${trial.stage}: ${trial.error ?? "no cause was recorded"}`.slice(0, LONGEST_CAUSE);
      this.causes.set(cause, (this.causes.get(cause) ?? 0) + 1);
    });
  }

  cell({ verdict, span }: Standing): string {
    return verdict === "fail" ? (this.#failures.get(span.offset) ?? "0") : CELLS[verdict];
  }
}

/** The runs behind the pages. It keeps a character for each trial, and reads a whole one when asked. */
export class ReportSource {
  readonly #followed: readonly FollowedRun[];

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

  /** Changes whenever the figures may have. */
  get revision(): string {
    return this.#followed.map(({ manifest, lines }) => `${manifest.run_id}.${lines}`).join();
  }

  get causes(): Cause[] {
    const all = new Map<string, number>();
    for (const run of this.#followed)
      for (const [text, count] of run.causes) all.set(text, count + (all.get(text) ?? 0));
    return [...all].sort(([, a], [, b]) => b - a).slice(0, MOST_CAUSES);
  }

  async catchUp(): Promise<void> {
    for (const run of this.#followed) await run.catchUp();
  }

  /** One model's trials of one task. Empty when its run doesn't have the task. */
  cells(run: number, model: string, task: string): string {
    const followed = this.#followed[run];
    if (!followed?.results.tasks.has(task)) return "";
    const trials = followed.results.ledger.ofTask(model, task);
    const cells: string[] = Array(followed.manifest.repetitions ?? 0).fill(CELLS.not_run);
    for (const trial of trials) cells[trial.repetition - 1] = followed.cell(trial);
    return Array.from(cells, (cell) => cell ?? CELLS.not_run).join("");
  }

  /** The attempt that counts, with its prompts' keys filled in. */
  async trial({ run, model, task, repetition }: TrialAddress): Promise<Trial | undefined> {
    const followed = this.#followed[run];
    const standing = followed?.results.ledger.get({ model, task_uid: task, repetition });
    if (!followed || !standing) return undefined;
    const trial = await readTrialAt(followed.dir, standing.span);
    const scenario = followed.manifest.scenarios.find(({ name }) => name === trial.scenario);
    return { ...trial, prompts: trial.prompts ?? scenario?.prompts ?? [] };
  }

  prompt(run: number, hash: string): string | undefined {
    const prompts = this.#followed[run]?.manifest.prompts;
    return prompts && Object.hasOwn(prompts, hash) ? prompts[hash] : undefined;
  }
}

import {
  type Cursor,
  FILE_START,
  isScored,
  Ledger,
  type Manifest,
  readManifest,
  scanFindings,
  type TrialEntry,
  type TrialHead,
} from "../runs/index.js";
import { FailureCauses } from "./summary/failure-causes.js";
import type { ModelSummary } from "./summary/summary.js";
import { Tally, type TaskStatus } from "./summary/tally.js";
import { labelOf, levelOf } from "./text/labels.js";

export interface TaskInfo {
  readonly scenario: string;
  readonly tags: readonly string[];
}

type Facet = "model" | "scenario" | "tag" | "level";

/**
 * A run's results so far, from the heads and findings of its lines. It holds no transcript, and can follow a run in
 * progress.
 */
export class RunResults {
  readonly manifest: Manifest;
  readonly ledger: Ledger;
  /** The planned tasks by UID. In a server's recording, the tasks that have been played so far. */
  readonly tasks = new Map<string, TaskInfo>();
  readonly causes = new FailureCauses();
  readonly #tallies = new Map<string, Tally>();
  /** By model and task: the keys of the prompts in its first scored trial, joined by commas. */
  readonly #promptKeys = new Map<string, Map<string, string>>();
  #prompts: Manifest["prompts"];
  #cursor: Cursor = FILE_START;
  #reading: Promise<unknown> = Promise.resolve();

  static async read(dir: string): Promise<RunResults> {
    const results = new RunResults(dir);
    await results.catchUp();
    return results;
  }

  /** Reads only the manifest. */
  constructor(readonly dir: string) {
    this.manifest = readManifest(dir);
    this.ledger = new Ledger(dir, this.manifest);
    this.#prompts = this.manifest.prompts;
    for (const { id } of this.manifest.models) this.#promptKeys.set(id, new Map());
    for (const task of this.manifest.tasks ?? []) this.tasks.set(task.uid, task);
  }

  /** Reads the lines written since the last call, and returns how many there were. Calls may overlap. */
  catchUp(onLine?: (entry: TrialEntry<TrialHead>, scored: boolean) => void): Promise<number> {
    const read = async (): Promise<number> => {
      let lines = 0;
      for await (const entry of scanFindings(this.dir, this.#cursor)) {
        const scored = this.ledger.add(entry.trial, entry.span);
        this.#count(entry.trial, scored);
        if (scored && entry.trial.verdict === "fail") this.causes.add(entry.trial, entry.trial.findings);
        this.#cursor = entry.next;
        onLine?.(entry, scored);
        lines++;
      }
      return lines;
    };
    const reading = this.#reading.then(read, read);
    this.#reading = reading;
    return reading;
  }

  models(): ModelSummary[] {
    return this.manifest.models.map(({ id, kind }) => {
      const tasks = [...this.tasks].map(([uid, info]) => ({ uid, info, ...this.#taskStatus(id, uid) }));
      const repetitions = this.manifest.repetitions ?? tasks.reduce((most, task) => Math.max(most, task.planned), 1);
      const breakdown = (facet: Facet, namesOf: (info: TaskInfo) => readonly string[]) => {
        const groups = new Map<string, TaskStatus[]>();
        for (const task of tasks) {
          for (const name of new Set(namesOf(task.info))) {
            if (!groups.has(name)) groups.set(name, []);
            groups.get(name)?.push(task);
          }
        }
        return [...groups]
          .sort(([a], [b]) => (a < b ? -1 : 1))
          .map(([name, members]) => [name, this.#tally(id, facet, name).figures(members, repetitions)] as const);
      };
      return {
        model: id,
        kind,
        label: labelOf(this.manifest, id),
        run: this.dir,
        repetitions,
        ...this.#tally(id, "model", "").figures(tasks, repetitions),
        scenarios: breakdown("scenario", (info) => [info.scenario]).map(([scenario, figures]) => ({
          scenario,
          ...figures,
        })),
        tags: breakdown("tag", (info) => info.tags).map(([tag, figures]) => ({ tag, ...figures })),
        levels: breakdown("level", (info) => [`${levelOf(info.tags)}`])
          .map(([level, figures]) => ({ level: Number(level), ...figures }))
          .sort((a, b) => a.level - b.level),
        failure_causes: this.causes.of(id),
        tasks: tasks.map(({ uid, scored, passed, planned, stages }) => ({
          task_uid: uid,
          scored,
          passed,
          planned,
          errors: stages.length,
        })),
      };
    });
  }

  /**
   * The hashes of the prompts that a model was given in a task, joined by commas. Undefined until it has a score for
   * the task.
   */
  promptKeys(model: string, uid: string): string | undefined {
    return this.#promptKeys.get(model)?.get(uid);
  }

  /** The system messages that a model was given in a task, as one text. */
  prompt(model: string, uid: string): string | undefined {
    const keys = this.promptKeys(model, uid)?.split(",").filter(Boolean);
    // A run in progress adds prompts to its manifest, so an unknown hash means that it must be read again.
    if (keys?.some((key) => !this.#prompts[key])) this.#prompts = readManifest(this.dir).prompts;
    const texts = keys?.map((key) => this.#prompts[key]);
    return texts?.includes(undefined) ? undefined : texts?.join("\n\n");
  }

  #count(head: TrialHead, scored: boolean): void {
    const task = this.tasks.get(head.task_uid) ?? { scenario: head.scenario, tags: head.tags };
    this.tasks.set(head.task_uid, task);
    if (scored && this.promptKeys(head.model, head.task_uid) === undefined) {
      const keys = head.prompts ?? this.manifest.scenarios.find(({ name }) => name === head.scenario)?.prompts;
      this.#promptKeys.get(head.model)?.set(head.task_uid, keys?.join() ?? "");
    }
    this.#tally(head.model, "model", "").add(head, scored);
    this.#tally(head.model, "scenario", task.scenario).add(head, scored);
    this.#tally(head.model, "level", `${levelOf(task.tags)}`).add(head, scored);
    for (const tag of new Set(task.tags)) this.#tally(head.model, "tag", tag).add(head, scored);
  }

  #tally(model: string, facet: Facet, name: string): Tally {
    // The length keeps keys distinct when a model's name contains spaces.
    const key = `${model.length} ${model} ${facet} ${name}`;
    const tally = this.#tallies.get(key) ?? new Tally();
    this.#tallies.set(key, tally);
    return tally;
  }

  #taskStatus(model: string, uid: string): TaskStatus {
    const trials = this.ledger.ofTask(model, uid);
    return {
      planned: this.manifest.repetitions ?? trials.length,
      scored: trials.filter(({ verdict }) => isScored(verdict)).length,
      passed: trials.filter(({ verdict }) => verdict === "pass").length,
      stages: trials.filter(({ verdict }) => verdict === "system_error").map(({ stage }) => stage),
    };
  }
}

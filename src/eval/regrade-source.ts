import { randomUUID } from "node:crypto";
import type { Actors } from "../actors/index.js";
import { InputError } from "../errors/index.js";
import { formatCount, RunResults } from "../report/index.js";
import {
  createManifest,
  isGradable,
  isScored,
  type Ledger,
  type Manifest,
  type RunWriter,
  readTrialAt,
  scanTrials,
  type Trial,
  type TrialStatus,
} from "../runs/index.js";
import { findTask, type Scenario } from "../scenario/index.js";
import { objectOf } from "../world/index.js";
import { judgesClaims } from "./claims.js";
import { type PendingTrial, withoutUsage } from "./running/pending-trials.js";

/** A saved run, as the source of a new one in which every finished episode is graded again. */
export class RegradeSource {
  /** The trials whose episodes finished, and so can be graded again. */
  readonly gradable: readonly TrialStatus[];

  static async read(dir: string): Promise<RegradeSource> {
    const { manifest, ledger, tasks } = await RunResults.read(dir);
    return new RegradeSource(dir, manifest, ledger, tasks);
  }

  private constructor(
    readonly dir: string,
    readonly manifest: Manifest,
    private readonly ledger: Ledger,
    private readonly tasks: RunResults["tasks"],
  ) {
    this.gradable = [...ledger.statuses()].filter(isGradable);
    if (this.gradable.length === 0)
      throw new InputError("no_trials", "this run has no finished episode.", { file: dir });
  }

  /**
   * Throws `InputError` if these scenarios can't grade the saved episodes: a task's request has changed, a judge is
   * missing, or the run was also graded by checks in code.
   */
  async check(scenarios: readonly Scenario[], { judge }: Actors): Promise<void> {
    for (const { name, provenance } of this.manifest.scenarios) {
      const ids = Object.keys(objectOf(provenance.checks)).join(", ");
      const problem = `${name} was also graded by checks in code (${ids}), which regrade can't run. Evaluate it anew.`;
      if (ids) throw new InputError("own_checks", problem, { file: this.dir });
    }
    const judged: string[] = [];
    for (const [uid, { span }] of new Map(this.gradable.map((status) => [status.task_uid, status]))) {
      const { task } = findTask(scenarios, uid);
      if (task.needsJudge) judged.push(uid);
      const [first] = (await readTrialAt(this.dir, span)).transcript;
      if ("request" in task && first?.role === "user" && first.text !== task.request) {
        throw new InputError(
          "task_changed",
          `${uid} now asks for something else than its agent was asked. Run it anew.`,
        );
      }
    }
    if (judge || judged.length === 0) return;
    const earlier = this.manifest.judge_model ? ` The run's judge was ${this.manifest.judge_model.id}.` : "";
    throw new InputError(
      "no_judge",
      `Give --judge-model for ${formatCount(judged.length, "task")} with rubrics.${earlier}`,
    );
  }

  /**
   * The saved manifest, updated with the current scenarios and judge. The prompts and tools that the agents were given
   * stay as they were.
   */
  async newManifest(scenarios: readonly Scenario[], { judge }: Actors): Promise<Manifest> {
    const regradedFrom = this.manifest;
    const now = await createManifest({
      scenarios,
      actors: { judge },
      regradedFrom,
      models: [],
      // The tasks' levels decide which tools and instructions are compared.
      tasks: (regradedFrom.tasks ?? []).flatMap(({ uid, scenario }) => {
        const task = scenarios.find(({ name }) => name === scenario)?.catalog.get(uid);
        return task ? { uid, scenario, split: task.split, tags: [], level: task.level } : [];
      }),
      repetitions: 1,
    });
    const notices = [...regradedFrom.notices];
    const entries = regradedFrom.scenarios.map((before) => {
      const { version, hash, hash_without_prompts, prompts, toolset } =
        now.scenarios.find(({ name }) => name === before.name) ?? before;
      if (toolset !== before.toolset || prompts.join() !== before.prompts.join()) {
        notices.push(`${before.name}: its tools or instructions have changed since these episodes were played.`);
      }
      return { ...before, version, hash, hash_without_prompts };
    });
    const { created_at, afterstate_version, judge_model, regraded_from } = now;
    const graded = { created_at, afterstate_version, judge_model, regraded_from, scenarios: entries };
    return { ...regradedFrom, ...graded, run_id: randomUUID(), notices: [...new Set(notices)] };
  }

  /**
   * Copies the lines that are not graded again, so that their errors and cost stay on record. Skips the first
   * `savedLines` of them, which a resumed run has already.
   */
  async copyUngradedLines(writer: RunWriter, savedLines: number): Promise<void> {
    let seen = 0;
    for await (const { trial, span } of scanTrials(this.dir)) {
      const status = this.ledger.get(trial);
      const graded = status && isGradable(status) && status.span.line === span.line;
      if (graded || ++seen <= savedLines) continue;
      // A trial that ran twice has a second verdict, which must not become its score here.
      writer.append(isScored(trial.verdict) ? { ...trial, verdict: "interrupted", reward: 0 } : trial);
    }
  }

  /** Yields the trials that have no pass or fail in the new run yet. */
  *pending(writer: RunWriter): Generator<PendingTrial> {
    const judgeClaims = judgesClaims(writer.manifest);
    for (const { model, task_uid, repetition, span, attempts } of this.gradable) {
      const key = { model, task_uid, repetition };
      const now = writer.ledger.get(key);
      if (isScored(now?.verdict)) continue;
      const usageIsCopied = (now?.attempts ?? 0) >= attempts;
      const load = async (): Promise<Trial> => {
        const trial = await readTrialAt(this.dir, span);
        return usageIsCopied ? withoutUsage(trial) : trial;
      };
      yield { ...key, scenario: this.tasks.get(task_uid)?.scenario ?? "", judgeClaims, load };
    }
  }
}

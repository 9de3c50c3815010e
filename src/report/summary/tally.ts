import type { Stage } from "../../errors/index.js";
import { addUsage, NO_USAGE } from "../../models/index.js";
import { fromRecordedUsage, type TrialHead, toRecordedUsage } from "../../runs/index.js";
import {
  costPerReliableTask,
  costPerSuccess,
  isReliable,
  mean,
  meanInterval,
  passAt1Bounds,
  passCurves,
  passRates,
  sum,
  type TaskScore,
} from "../../stats/index.js";
import { signsOf } from "./setup-signs.js";
import type { ByK, Counts, Figures } from "./summary.js";

/** The endings in which the agent said that it was done, or gave its answer and the user left. */
const NORMAL_FINISH_REASONS = new Set(["done", "end_turn_tool", "user_done", "no_user_llm"]);

/** A task's score, and the stage of each trial that still ends in an error. */
export interface TaskStatus extends TaskScore {
  readonly stages: readonly (Stage | null)[];
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

const commonestFirst = (counts: Map<string, number>): Counts =>
  Object.fromEntries([...counts].sort(([a, countA], [b, countB]) => countB - countA || (a < b ? -1 : 1)));

const byK = (curve: readonly (number | null)[]): ByK => Object.fromEntries(curve.map((value, at) => [at + 1, value]));

function soFar(tasks: readonly TaskScore[], highestK: number): Figures["so_far"] {
  const scored = tasks.filter((task) => task.scored > 0);
  const { atLeastOne, all } = passCurves(scored, highestK);
  const pass_at_1_interval = scored.length > 0 ? meanInterval(passRates(scored)) : null;
  return { pass_at_1_interval, pass_at_k: byK(atLeastOne), pass_all_k: byK(all) };
}

/** Running totals over the lines of one model, or of one of its scenarios, tags or levels. */
export class Tally {
  #attempts = 0;
  #erroredAttempts = 0;
  #unmatched = 0;
  #turns = 0;
  #timed = { trials: 0, ms: 0 };
  #usage = { agent: NO_USAGE, user: NO_USAGE, judge: NO_USAGE };
  #failures = { total: 0, missing: 0, wrong: 0, extra: 0, rubric: 0, conduct: 0, ended_normally: 0 };
  #setupSigns = new Map<string, number>();
  #flags = new Map<string, number>();
  #finishReasons = new Map<string, number>();
  #users = new Map<string, number>();

  /**
   * Adds one attempt. Every attempt counts towards attempts and usage, but only a scored one towards the other figures.
   */
  add(head: TrialHead, scored: boolean): void {
    this.#attempts++;
    if (head.verdict === "system_error") this.#erroredAttempts++;
    for (const role of ["agent", "user", "judge"] as const) {
      this.#usage[role] = addUsage(this.#usage[role], fromRecordedUsage(head.usage[role]));
    }
    if (!scored) return;
    this.#unmatched += head.unmatched_questions;
    this.#turns += head.turns;
    if (head.timings.total_ms !== null) {
      this.#timed.trials++;
      this.#timed.ms += head.timings.total_ms;
    }
    for (const flag of new Set(head.flags)) increment(this.#flags, flag);
    increment(this.#finishReasons, head.finish_reason);
    increment(this.#users, head.user);
    if (head.verdict !== "fail") return;
    this.#failures.total++;
    for (const sign of signsOf(head)) increment(this.#setupSigns, sign);
    if (NORMAL_FINISH_REASONS.has(head.finish_reason)) this.#failures.ended_normally++;
    for (const kind of ["missing", "wrong", "extra", "rubric", "conduct"] as const) {
      if (head.problems[kind] > 0) this.#failures[kind]++;
    }
  }

  figures(tasks: readonly TaskStatus[], highestK: number): Figures {
    const total = (key: keyof TaskScore): number => sum(tasks.map((task) => task[key]));
    const [planned, scored] = [total("planned"), total("scored")];
    const stages = new Map<string, number>();
    for (const task of tasks) for (const stage of task.stages) increment(stages, stage ?? "unknown");
    const errors = sum([...stages.values()]);
    const rates = passRates(tasks);
    const curves = passCurves(tasks, highestK);
    const passAt1 = curves.all[0] ?? null;
    const { agent, user, judge } = this.#usage;
    const totalUsage = addUsage(addUsage(agent, user), judge);
    return {
      task_count: tasks.length,
      planned,
      scored,
      passed: total("passed"),
      errors,
      not_run: planned - scored - errors,
      complete: scored === planned,
      pass_at_1: passAt1,
      pass_at_1_interval: passAt1 === null ? null : meanInterval(rates),
      pass_at_1_bounds: passAt1Bounds(tasks),
      pass_at_1_so_far: mean(rates),
      tasks_scored: rates.length,
      so_far: passAt1 === null ? soFar(tasks, highestK) : null,
      pass_at_k: byK(curves.atLeastOne),
      pass_all_k: byK(curves.all),
      pass_pow_k: byK(curves.power),
      reliable_tasks: tasks.filter(isReliable).length,
      errors_by_stage: commonestFirst(stages),
      attempts: this.#attempts,
      errored_attempts: this.#erroredAttempts,
      failures: { ...this.#failures },
      setup_signs: commonestFirst(this.#setupSigns),
      flags: commonestFirst(this.#flags),
      finish_reasons: commonestFirst(this.#finishReasons),
      users: commonestFirst(this.#users),
      unmatched_questions: this.#unmatched,
      mean_turns: scored ? this.#turns / scored : null,
      mean_ms: this.#timed.trials ? this.#timed.ms / this.#timed.trials : null,
      usage: {
        agent: toRecordedUsage(agent),
        user: toRecordedUsage(user),
        judge: toRecordedUsage(judge),
        total: toRecordedUsage(totalUsage),
      },
      cost_usd: totalUsage.costUsd,
      cost_per_success_usd: costPerSuccess(totalUsage.costUsd, tasks),
      cost_per_reliable_task_usd: costPerReliableTask(totalUsage.costUsd, tasks),
    };
  }
}

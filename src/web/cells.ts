import type { TaskResult } from "../report/index.js";
import type { TrialHead } from "../runs/index.js";

// The task grid encodes each trial as one character, called a cell. A failure is a digit in base 32, with a bit for
// each of `PROBLEMS`. Every other outcome has its character in `CELLS`.

export const PROBLEMS = ["missing", "wrong", "extra", "rubric", "conduct"] as const;
export type Problem = (typeof PROBLEMS)[number];

export const CELLS = { pass: "P", system_error: "S", interrupted: "I", not_run: "-" } as const;
export type Outcome = TrialHead["verdict"] | "not_run";

const OUTCOMES = new Map(Object.entries(CELLS).map(([outcome, cell]) => [cell as string, outcome as Outcome]));

export function failureCell(problems: TrialHead["problems"]): string {
  return PROBLEMS.reduce((bits, kind, at) => (problems[kind] > 0 ? bits | (1 << at) : bits), 0).toString(32);
}

export const outcomeOf = (cell: string): Outcome => OUTCOMES.get(cell) ?? "fail";

export function problemsOf(cell: string): Problem[] {
  return outcomeOf(cell) === "fail" ? PROBLEMS.filter((_, at) => Number.parseInt(cell, 32) & (1 << at)) : [];
}

/** Hides the kind of each failure, for a public report. */
export const withoutFailureKinds = (cells: string): string => cells.replace(/[1-9a-v]/g, "0");

export function taskResult(task_uid: string, cells: string): TaskResult {
  const count = (outcome: Outcome): number => [...cells].filter((cell) => outcomeOf(cell) === outcome).length;
  const passed = count("pass");
  return { task_uid, planned: cells.length, scored: passed + count("fail"), passed, errors: count("system_error") };
}

import { structuredPatch } from "diff";
import type { RunResults } from "../run-results.js";

/** One way in which the system prompts of two agents differed. */
export interface PromptDifference {
  /** The scenarios in which it occurs, and in how many of the tasks that both sides have a score for. */
  readonly scenarios: readonly string[];
  readonly tasks: number;
  /** The first of those tasks, and the whole prompt that each side was given in it. */
  readonly task_uid: string;
  readonly a: string;
  readonly b: string;
  /** The lines of a unified diff from `a` to `b`. */
  readonly diff: readonly string[];
}

/** One agent of one run. */
export type PromptSide = readonly [run: RunResults, model: string];

const CONTEXT_LINES = 2;
/**
 * Diffing takes time quadratic in the number of edits. Texts that differ by more are shown whole, one after the other.
 */
const MAX_EDITS = 2000;

function unifiedDiff(a: string, b: string): string[] {
  const [before = "", after = ""] = [a, b].map((text) => text && `${text}\n`);
  const patch = structuredPatch("a", "b", before, after, "", "", { context: CONTEXT_LINES, maxEditLength: MAX_EDITS });
  const prefixLines = (prefix: string, text: string): string[] =>
    text ? text.split("\n").map((line) => prefix + line) : [];
  if (!patch) return [...prefixLines("-", a), ...prefixLines("+", b)];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
}

/**
 * Compares the prompts that the trials were actually given, so it finds changes to an agent's own instructions and to a
 * scenario's at any level. Tasks in which the same lines changed share an entry.
 */
export function promptDifferences([runA, modelA]: PromptSide, [runB, modelB]: PromptSide): PromptDifference[] {
  const byPrompts = new Map<string, string[]>();
  for (const uid of runA.tasks.keys()) {
    const [a, b] = [runA.promptKeys(modelA, uid), runB.promptKeys(modelB, uid)];
    if (a === undefined || b === undefined || a === b) continue;
    const uids = byPrompts.get(`${a} ${b}`) ?? [];
    byPrompts.set(`${a} ${b}`, uids);
    uids.push(uid);
  }
  const byChange = new Map<string, PromptDifference>();
  for (const uids of byPrompts.values()) {
    const [task_uid = ""] = uids;
    const [a, b] = [runA.prompt(modelA, task_uid), runB.prompt(modelB, task_uid)];
    if (a === undefined || b === undefined || a === b) continue;
    const diff = unifiedDiff(a, b);
    const change = diff.filter((line) => /^[-+]/.test(line)).join("\n");
    const found = byChange.get(change) ?? { scenarios: [], tasks: 0, task_uid, a, b, diff };
    const scenarios = new Set([...found.scenarios, ...uids.flatMap((uid) => runA.tasks.get(uid)?.scenario ?? [])]);
    byChange.set(change, { ...found, scenarios: [...scenarios], tasks: found.tasks + uids.length });
  }
  return [...byChange.values()];
}

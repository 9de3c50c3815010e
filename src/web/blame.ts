// Finds the tool calls that caused a trial's wrong and extra effects, so that the conversation can mark them.
import type { Trial } from "../runs/index.js";
import type { Effect } from "../world/index.js";
import { type RecordPair, rowOf, same, valueAt } from "./record-pairs.js";

export type Mistake = "wrong" | "extra";

function isOfRow(effect: Effect, { table, key, effect: finalEffect }: RecordPair): boolean {
  if (!finalEffect || effect.table !== table || !same(effect.key, key)) return false;
  // Rows without a key are told apart by what they hold.
  return key !== null || same(rowOf(effect), rowOf(finalEffect));
}

function wroteField(effect: Effect, field: string): boolean {
  if (effect.kind !== "updated") return effect.kind === "created";
  return !same(valueAt(effect.before, field), valueAt(effect.after, field));
}

/**
 * Maps the transcript index of a call's result to the mistake that the call made. A faulty field is blamed on the last
 * call that wrote it. A faulty row is blamed on the last call whose effect on it is of the same kind (created, updated
 * or deleted) as the final one.
 */
export function blameCalls(pairs: readonly RecordPair[], callEffects: Trial["call_effects"]): Map<number, Mistake> {
  const blamed = new Map<number, Mistake>();
  for (const pair of pairs) {
    const blame = (kind: string, matches: (effect: Effect) => boolean): void => {
      if (kind !== "wrong" && kind !== "extra") return;
      const call = callEffects.findLast(({ effects }) => effects.some((one) => isOfRow(one, pair) && matches(one)));
      if (call && blamed.get(call.index) !== "wrong") blamed.set(call.index, kind);
    };
    for (const [field, { kind }] of pair.mismatches) blame(kind, (effect) => wroteField(effect, field));
    if (pair.mismatches.size === 0) blame(pair.status, (effect) => effect.kind === pair.kind);
  }
  return blamed;
}

import type { Trial } from "../runs/index.js";
import type { Effect } from "../world/index.js";
import { type RecordPair, rowOf, same, valueAt } from "./record-pairs.js";

export type Fault = "wrong" | "extra";

function isOfRow(effect: Effect, { table, key, effect: left }: RecordPair): boolean {
  if (!left || effect.table !== table || !same(effect.key, key)) return false;
  // Rows without a key are told apart by what they hold.
  return key !== null || same(rowOf(effect), rowOf(left));
}

function wroteField(effect: Effect, field: string): boolean {
  if (effect.kind !== "updated") return effect.kind === "created";
  return !same(valueAt(effect.before, field), valueAt(effect.after, field));
}

/**
 * The calls that are to blame for the faulty records, by the index of their result in the transcript. For a field
 * that is the last call to write it, and for a whole row the last that created, updated or deleted it as it was left.
 */
export function blameCalls(pairs: readonly RecordPair[], callEffects: Trial["call_effects"]): Map<number, Fault> {
  const blamed = new Map<number, Fault>();
  for (const pair of pairs) {
    const blame = (kind: string, did: (effect: Effect) => boolean): void => {
      if (kind !== "wrong" && kind !== "extra") return;
      const call = callEffects.findLast(({ effects }) => effects.some((one) => isOfRow(one, pair) && did(one)));
      if (call && blamed.get(call.index) !== "wrong") blamed.set(call.index, kind);
    };
    for (const [field, { kind }] of pair.marks) blame(kind, (effect) => wroteField(effect, field));
    if (pair.marks.size === 0) blame(pair.status, (effect) => effect.kind === pair.kind);
  }
  return blamed;
}

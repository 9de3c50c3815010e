// Prepares the actual side for the label search: which changes hold each new key, and which keys are interchangeable.
import { groupBy } from "../../group-by.js";
import type { Changes } from "../changes.js";
import type { ExpectedField, ExpectedRow } from "../expectation.js";
import { fieldOf, fingerprint, keyId, STRICT } from "../fields/comparison.js";
import type { Pattern } from "../fields/pattern.js";
import type { Candidates } from "./candidates.js";
import { actualLinks } from "./links.js";

/** A change that holds a new key, in a field where some expected row has one of the labels. */
interface Holder {
  readonly target: string;
  readonly row: number;
  readonly field: ExpectedField;
}

export interface KeyHolders {
  /** The holders of each new key. */
  readonly holders: ReadonlyMap<string, readonly Holder[]>;
  /**
   * Each new key's equivalence class. No expected row can tell two keys of one class apart, so a search needs to try
   * only one of them.
   */
  readonly keyClasses: ReadonlyMap<string, number>;
}

export function keyHolders(
  expectedRows: readonly ExpectedRow[],
  labels: ReadonlySet<string>,
  { list, newIds }: Changes,
  candidates: Candidates,
): KeyHolders {
  const labelled = expectedRows.flatMap(({ table, fields }) =>
    fields.filter((field) => field.labels.some((label) => labels.has(label))).map((field) => ({ table, field })),
  );
  const distinct = new Map(labelled.map((entry) => [`${entry.table}\0${entry.field.name}`, entry]));
  const fieldsOf = groupBy(distinct.values(), ({ table }) => table);
  const fields = list.map(({ effect }) => (fieldsOf.get(effect.table) ?? []).map(({ field }) => field));
  const holders = groupBy(
    list.flatMap((change, row) =>
      (fields[row] ?? []).flatMap((field) =>
        actualLinks(change, field, newIds).map(({ target }) => ({ target, row, field })),
      ),
    ),
    ({ target }) => target,
  );

  const sets = [...new Set(candidates.of)];
  /**
   * Describes a holder from one key's point of view: the candidate sets that it is in, and its references with that key
   * masked. Two keys whose holders have the same descriptions can be swapped.
   */
  const describeHolder = (id: string, row: number): string => {
    const values = (fields[row] ?? []).map(({ name, source }) => {
      const value = fieldOf(list[row]?.row ?? {}, name);
      const masked = (item: typeof value): string => (keyId(source, item) === id ? "*" : fingerprint(item, STRICT));
      return Array.isArray(value) ? value.map(masked) : masked(value);
    });
    return JSON.stringify([sets.map((set) => Number(set.has(row))).join(""), values]);
  };
  // If some pattern can see a key's own value, swapping keys could change a match, so each key is a class of its own.
  const keysAreOpaque = labelled.every(({ field }) => seesOnlyLabels(field.pattern, field.source, newIds, false));
  const classes = groupBy(newIds, (id) =>
    keysAreOpaque
      ? (holders.get(id) ?? [])
          .map(({ row }) => describeHolder(id, row))
          .sort()
          .join()
      : id,
  );
  return {
    holders,
    keyClasses: new Map([...classes.values()].flatMap((ids, index) => ids.map((id) => [id, index] as const))),
  };
}

/** Whether a pattern can tell two new keys apart only by the labels that stand for them. */
function seesOnlyLabels(
  pattern: Pattern,
  source: string | undefined,
  newIds: ReadonlySet<string>,
  nested: boolean,
): boolean {
  switch (pattern.kind) {
    case "label":
    case "any":
      return true;
    case "literal":
      return !Array.isArray(pattern.value) && !newIds.has(keyId(source, pattern.value));
    case "one_of":
      return pattern.items.every((item) => seesOnlyLabels(item, source, newIds, nested));
    case "list":
      return !nested && pattern.items.every((item) => seesOnlyLabels(item, source, newIds, true));
    case "contains":
      return !nested && pattern.items.every((item) => item.kind === "label");
    default:
      return false;
  }
}

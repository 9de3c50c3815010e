import { groupBy } from "../../group-by.js";
import type { Changes } from "../changes.js";
import type { ExpectedRow, WantedField } from "../expectation.js";
import { fieldOf, fingerprint, keyId, STRICT } from "../fields/comparison.js";
import type { Pattern } from "../fields/pattern.js";
import type { Candidates } from "./candidates.js";
import { actualLinks } from "./links.js";

/** A change that holds a new key in a field where some want has one of the labels. */
interface Holder {
  readonly target: string;
  readonly row: number;
  readonly field: WantedField;
}

export interface KeyHolders {
  readonly holders: ReadonlyMap<string, readonly Holder[]>;
  /** Keys with the same number can be swapped without any want noticing, so a search need try only one of them. */
  readonly twins: ReadonlyMap<string, number>;
}

export function keyHolders(
  wants: readonly ExpectedRow[],
  labels: ReadonlySet<string>,
  { list, newIds }: Changes,
  candidates: Candidates,
): KeyHolders {
  const labelled = wants.flatMap(({ table, fields }) =>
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
  const seenFrom = (id: string, row: number): string => {
    const values = (fields[row] ?? []).map(({ name, source }) => {
      const value = fieldOf(list[row]?.row ?? {}, name);
      const masked = (item: typeof value): string => (keyId(source, item) === id ? "*" : fingerprint(item, STRICT));
      return Array.isArray(value) ? value.map(masked) : masked(value);
    });
    return JSON.stringify([sets.map((set) => Number(set.has(row))).join(""), values]);
  };
  const blind = labelled.every(({ field }) => seesOnlyLabels(field.pattern, field.source, newIds, false));
  const alike = groupBy(newIds, (id) =>
    blind
      ? (holders.get(id) ?? [])
          .map(({ row }) => seenFrom(id, row))
          .sort()
          .join()
      : id,
  );
  return {
    holders,
    twins: new Map([...alike.values()].flatMap((ids, index) => ids.map((id) => [id, index] as const))),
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

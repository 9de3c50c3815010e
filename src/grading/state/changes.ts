import type { Effect, Row, TableSpec, TableSpecs } from "../../world/index.js";
import { groupBy } from "../group-by.js";
import { comparisonOf, fieldOf, fingerprint, isCompared, keyId, specOf, writtenFields } from "./fields/comparison.js";

/** An effect that counts under its table's comparison. */
export interface Change {
  readonly effect: Effect;
  readonly spec: TableSpec;
  /** The row as it ends, or as it was when it is deleted. */
  readonly row: Row;
  /** The fields that an expected row must name to account for this change. */
  readonly mustName: readonly string[];
  /** The generated key that this change brings into being, if a label may stand for it. */
  id: string | undefined;
  fingerprints: Map<string, string> | undefined;
}

export interface Changes {
  readonly list: readonly Change[];
  readonly newIds: ReadonlySet<string>;
}

const NONE: readonly string[] = [];

export function changesOf(effects: readonly Effect[], specs: TableSpecs): Changes {
  let list: Change[] = [];
  let deletions = 0;
  for (const effect of effects) {
    const spec = specOf(specs, effect.table);
    if (spec.ignored) continue;
    const row = effect.kind === "deleted" ? effect.before : effect.after;
    let mustName = NONE;
    if (effect.kind === "updated") {
      mustName = changedFields(effect.before, row, spec);
      if (mustName.length === 0) continue;
    } else if (effect.kind === "deleted") {
      deletions++;
      if (spec.key.length === 0) mustName = writtenFields(row, spec);
    }
    list.push({ effect, spec, row, mustName, id: undefined, fingerprints: undefined });
  }
  if (deletions > 0 && deletions < list.length) list = withoutRewrites(list);
  return { list, newIds: assignIds(list) };
}

export function fingerprintOf(change: Change, field: string): string {
  change.fingerprints ??= new Map();
  let text = change.fingerprints.get(field);
  if (text === undefined) {
    text = fingerprint(fieldOf(change.row, field), comparisonOf(change.spec, field));
    change.fingerprints.set(field, text);
  }
  return text;
}

function changedFields(before: Row, after: Row, spec: TableSpec): string[] {
  const fields = Object.keys(after);
  for (const field of Object.keys(before)) if (!Object.hasOwn(after, field)) fields.push(field);
  return fields.filter((field) => {
    const old = fieldOf(before, field);
    const current = fieldOf(after, field);
    if (old === current || !isCompared(spec, field)) return false;
    const comparison = comparisonOf(spec, field);
    return fingerprint(old, comparison) !== fingerprint(current, comparison);
  });
}

/** Without a key, an update shows as a deletion and a creation. When the two rows are equal, nothing happened. */
function withoutRewrites(list: Change[]): Change[] {
  const content = (change: Change): string => {
    const fields = writtenFields(change.row, change.spec).sort();
    return JSON.stringify([change.effect.table, fields, fields.map((field) => fingerprintOf(change, field))]);
  };
  const deleted = list.filter(({ effect }) => effect.kind === "deleted");
  const tables = new Set(deleted.map(({ effect }) => effect.table));
  const created = list.filter(({ effect }) => effect.kind === "created" && tables.has(effect.table));
  if (created.length === 0) return list;
  const gone = groupBy(deleted, content);
  const cancelled = new Set<Change>();
  for (const change of created) {
    const twin = gone.get(content(change))?.pop();
    if (twin) cancelled.add(change).add(twin);
  }
  return list.filter((change) => !cancelled.has(change));
}

/** A key is new only if one change alone has it, and that change is a creation. */
function assignIds(list: readonly Change[]): Set<string> {
  const ids = new Set<string>();
  const spoilt: string[] = [];
  for (const change of list) {
    const { kind, table, key } = change.effect;
    if (!change.spec.generated || key === null) continue;
    const id = keyId(table, key);
    if (kind !== "created" || ids.has(id)) spoilt.push(id);
    else ids.add(id);
    change.id = id;
  }
  for (const id of spoilt) ids.delete(id);
  if (spoilt.length > 0) for (const change of list) if (!ids.has(change.id ?? "")) change.id = undefined;
  return ids;
}

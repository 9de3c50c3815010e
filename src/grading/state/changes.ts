// Turns an episode's effects into changes: the effects that still count once each table's options are applied.
import type { Effect, Row, TableSpec, TableSpecs } from "../../world/index.js";
import { groupBy } from "../group-by.js";
import { comparisonOf, fieldOf, fingerprint, isCompared, keyId, specOf, writtenFields } from "./fields/comparison.js";

/** An effect that counts. Effects in ignored tables, and updates that leave all compared values equal, don't. */
export interface Change {
  readonly effect: Effect;
  readonly spec: TableSpec;
  /** The row at the end of the episode or, if it was deleted, at the start. */
  readonly row: Row;
  /** The fields that an expected row must name to account for this change. */
  readonly mustName: readonly string[];
  /** The `keyId` of the generated key that this change creates, if a label may stand for it. */
  id: string | undefined;
  /** The cache of `fingerprintOf`, by field. */
  fingerprints: Map<string, string> | undefined;
}

export interface Changes {
  readonly list: readonly Change[];
  /** The `keyId` of every new key, which is a generated key that the episode created. Labels stand for these. */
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

/**
 * Drops each deletion and creation of equal rows. In a table without a key, an update shows as such a pair, and equal
 * rows mean that nothing changed.
 */
function withoutRewrites(list: Change[]): Change[] {
  const content = (change: Change): string => {
    const fields = writtenFields(change.row, change.spec).sort();
    return JSON.stringify([change.effect.table, fields, fields.map((field) => fingerprintOf(change, field))]);
  };
  const deleted = list.filter(({ effect }) => effect.kind === "deleted");
  const tables = new Set(deleted.map(({ effect }) => effect.table));
  const created = list.filter(({ effect }) => effect.kind === "created" && tables.has(effect.table));
  if (created.length === 0) return list;
  const deletedByContent = groupBy(deleted, content);
  const cancelled = new Set<Change>();
  for (const change of created) {
    const deletion = deletedByContent.get(content(change))?.pop();
    if (deletion) cancelled.add(change).add(deletion);
  }
  return list.filter((change) => !cancelled.has(change));
}

/**
 * Sets each change's `id`, and returns the new keys. A key is new only if exactly one change has it, and that change is
 * a creation.
 */
function assignIds(list: readonly Change[]): Set<string> {
  const ids = new Set<string>();
  const notNew: string[] = [];
  for (const change of list) {
    const { kind, table, key } = change.effect;
    if (!change.spec.generated || key === null) continue;
    const id = keyId(table, key);
    if (kind !== "created" || ids.has(id)) notNew.push(id);
    else ids.add(id);
    change.id = id;
  }
  for (const id of notNew) ids.delete(id);
  if (notNew.length > 0) for (const change of list) if (!ids.has(change.id ?? "")) change.id = undefined;
  return ids;
}

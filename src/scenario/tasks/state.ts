// Builds and validates the starting state of a scenario, and of a task that adds rows to it.
import type { DocumentLibrary } from "../../backends/index.js";
import type { InputError, ValuePath } from "../../errors/index.js";
import type { ValueSource } from "../../files/index.js";
import type { RowError } from "../../stores/index.js";
import {
  baseSnapshot,
  type Clock,
  frozenRow,
  invalidKeyField,
  keyOf,
  type MapKey,
  mapKeyOf,
  ownValue,
  type Row,
  type Snapshot,
  type TableSpec,
  type Tables,
  WorldState,
} from "../../world/index.js";
import { checkTableName, type KnownTables } from "./read-expect.js";

/** The state that an episode starts in. */
export interface State {
  /** The tables that have a key. */
  readonly snapshot: Snapshot;
  /** Tables without a key, which only external servers can hold. */
  readonly keyless: Tables;
  /** The task's level, which decides the tools that are available. Default: 0. */
  readonly level?: number | undefined;
  /** The documents that the agent can search and read, from level 1 up. */
  readonly documents?: DocumentLibrary | undefined;
  /** The task's own clock. Default: the scenario's. */
  readonly clock?: Clock | undefined;
  /** Turns a store's refusal of one of this state's own rows into an error that gives the row's file and line. */
  readonly rowError?: ((refusal: RowError) => InputError) | undefined;
}

export function allTables({ snapshot, keyless }: State): Tables {
  return { ...new WorldState(snapshot).tables(), ...keyless };
}

function checkKeys(source: ValueSource, path: ValuePath, rows: readonly Row[], spec: TableSpec): void {
  const seen = new Set<MapKey>();
  rows.forEach((row, index) => {
    const badField = invalidKeyField(row, spec);
    if (badField)
      throw source.error([...path, index], `This row needs text or a number in its key field "${badField}".`);
    const key = mapKeyOf(keyOf(row, spec));
    if (seen.has(key)) throw source.error([...path, index], `Two rows have the key ${key}. Change or remove one.`);
    seen.add(key);
  });
}

/** Validates the rows, and returns the tables in two groups: those with a key, and those without. */
function partitionByKey(source: ValueSource, path: ValuePath, tables: Tables, known: KnownTables): [Tables, Tables] {
  const keyed: Record<string, readonly Row[]> = {};
  const keyless: Record<string, readonly Row[]> = {};
  for (const [name, rows] of Object.entries(tables)) {
    checkTableName(source, [...path, name], name, known);
    const spec = ownValue(known.specs, name);
    if (spec?.key.length) checkKeys(source, [...path, name], rows, spec);
    (spec?.key.length ? keyed : keyless)[name] = rows;
  }
  return [keyed, keyless];
}

const rowErrorIn =
  (source: ValueSource, path: ValuePath): State["rowError"] =>
  ({ table, index, problem }) =>
    source.error([...path, table, ...(index === undefined ? [] : [index])], problem);

/** Builds the state that all of a scenario's tasks start from. `path` is where its tables are written in `source`. */
export function baseState(source: ValueSource, path: ValuePath, tables: Tables, known: KnownTables): State {
  const [keyed, keyless] = partitionByKey(source, path, tables, known);
  return { snapshot: baseSnapshot(known.specs, keyed), keyless, rowError: rowErrorIn(source, path) };
}

/** A table's rows in the base state, without those of any task. */
export function baseRows({ snapshot, keyless }: State, table: string): readonly Row[] {
  return snapshot.base.get(table)?.where({}) ?? ownValue(keyless, table) ?? [];
}

/**
 * Merges a task's rows into the base state. A row's fields replace those of the base row with the same key, and rows of
 * tables without a key are appended.
 */
export function mergeState(source: ValueSource, base: State, tables: Tables, known: KnownTables): State {
  if (Object.keys(tables).length === 0) return base;
  const [keyed, added] = partitionByKey(source, ["state"], tables, known);
  const worldState = new WorldState(base.snapshot);
  for (const [name, rows] of Object.entries(keyed)) {
    for (const row of rows) {
      const key = mapKeyOf(keyOf(row, worldState.base(name).spec));
      worldState.write(name, key, frozenRow({ ...worldState.get(name, key), ...row }));
    }
  }
  const keyless = new Map(Object.entries(base.keyless));
  for (const [name, rows] of Object.entries(added)) keyless.set(name, [...(keyless.get(name) ?? []), ...rows]);
  return {
    snapshot: worldState.snapshot(),
    keyless: Object.fromEntries(keyless),
    rowError: rowErrorIn(source, ["state"]),
  };
}

const MAX_DEPTH = 64;

/** The path and a description of the first value that JSON can't hold. A field that is undefined counts as absent. */
function findNonJson(value: unknown, depth: number): [ValuePath, string] | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return;
  if (typeof value !== "object") return [[], typeof value === "number" ? String(value) : typeof value];
  const isList = Array.isArray(value);
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (!isList && tag !== "Object") return [[], `a ${tag}`];
  if (depth > MAX_DEPTH) return [[], "a value that holds itself"];
  for (const key of Object.keys(value)) {
    const item: unknown = Reflect.get(value, key);
    const found = item === undefined && !isList ? undefined : findNonJson(item, depth + 1);
    if (found) return [[isList ? Number(key) : key, ...found[0]], found[1]];
  }
  return undefined;
}

/**
 * Refuses a value such as a Date or NaN in rows that code made, since it would be stored or compared as something else.
 */
export function refuseNonJson(source: ValueSource, path: ValuePath, value: unknown): void {
  const found = findNonJson(value, 0);
  if (found) throw source.error([...path, ...found[0]], `This is ${found[1]}, and rows hold only JSON values.`);
}

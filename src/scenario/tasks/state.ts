import type { DocumentLibrary } from "../../backends/index.js";
import type { InputError, Path } from "../../errors/index.js";
import type { Source } from "../../files/index.js";
import type { RowError } from "../../stores/index.js";
import {
  baseSnapshot,
  type Clock,
  faultyKeyField,
  frozenRow,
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

const DEEPEST = 64;

/** The way to the first value that JSON can't hold, and what it is. An undefined field counts as absent. */
function findNonJson(value: unknown, depth: number): [Path, string] | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return;
  if (typeof value !== "object") return [[], typeof value === "number" ? String(value) : typeof value];
  const isList = Array.isArray(value);
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (!isList && tag !== "Object") return [[], `a ${tag}`];
  if (depth > DEEPEST) return [[], "a value that holds itself"];
  for (const key of Object.keys(value)) {
    const item: unknown = Reflect.get(value, key);
    const found = item === undefined && !isList ? undefined : findNonJson(item, depth + 1);
    if (found) return [[isList ? Number(key) : key, ...found[0]], found[1]];
  }
  return undefined;
}

/** For rows that code made: a Date or NaN there would be stored or compared as something else. */
export function refuseNonJson(source: Source, path: Path, value: unknown): void {
  const found = findNonJson(value, 0);
  if (found) throw source.error([...path, ...found[0]], `This is ${found[1]}, and rows hold only JSON values.`);
}

/** What an episode starts with. */
export interface State {
  readonly snapshot: Snapshot;
  /** Tables without a key, which only external servers can hold. */
  readonly keyless: Tables;
  /** Decides which tools there are. Default: 0. */
  readonly level?: number | undefined;
  readonly documents?: DocumentLibrary | undefined;
  /** Default: the scenario's. */
  readonly clock?: Clock | undefined;
  /** Says where one of its own rows was written, when a store refuses it. */
  readonly rowError?: ((refusal: RowError) => InputError) | undefined;
}

export function allTables({ snapshot, keyless }: State): Tables {
  return { ...new WorldState(snapshot).tables(), ...keyless };
}

function checkKeys(source: Source, path: Path, rows: readonly Row[], spec: TableSpec): void {
  const seen = new Set<MapKey>();
  rows.forEach((row, index) => {
    const lacking = faultyKeyField(row, spec);
    if (lacking) throw source.error([...path, index], `This row needs text or a number in its key field "${lacking}".`);
    const slot = mapKeyOf(keyOf(row, spec));
    if (seen.has(slot)) throw source.error([...path, index], `Two rows have the key ${slot}. Change or remove one.`);
    seen.add(slot);
  });
}

/** Checks the rows, and returns the tables that have a key apart from those that have none. */
function sortOut(source: Source, path: Path, tables: Tables, known: KnownTables): [Tables, Tables] {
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
  (source: Source, path: Path): State["rowError"] =>
  ({ table, index, problem }) =>
    source.error([...path, table, ...(index === undefined ? [] : [index])], problem);

export function baseState(source: Source, path: Path, tables: Tables, known: KnownTables): State {
  const [keyed, keyless] = sortOut(source, path, tables, known);
  return { snapshot: baseSnapshot(known.specs, keyed), keyless, rowError: rowErrorIn(source, path) };
}

/** The rows that a table has before any task's. */
export function baseRows({ snapshot, keyless }: State, table: string): readonly Row[] {
  return snapshot.base.get(table)?.where({}) ?? ownValue(keyless, table) ?? [];
}

/** A task's rows over the base: fields replace those of the row with the same key, and keyless rows are added. */
export function mergedState(source: Source, base: State, tables: Tables, known: KnownTables): State {
  if (Object.keys(tables).length === 0) return base;
  const [keyed, added] = sortOut(source, ["state"], tables, known);
  const store = new WorldState(base.snapshot);
  for (const [name, rows] of Object.entries(keyed)) {
    for (const row of rows) {
      const slot = mapKeyOf(keyOf(row, store.base(name).spec));
      store.write(name, slot, frozenRow({ ...store.get(name, slot), ...row }));
    }
  }
  const keyless = new Map(Object.entries(base.keyless));
  for (const [name, rows] of Object.entries(added)) keyless.set(name, [...(keyless.get(name) ?? []), ...rows]);
  return { snapshot: store.snapshot(), keyless: Object.fromEntries(keyless), rowError: rowErrorIn(source, ["state"]) };
}

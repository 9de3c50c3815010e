import { diffTables } from "../../../world/diff-tables.js";
import type { Effect } from "../../../world/effect.js";
import { isJsonObject, type Json, type JsonObject } from "../../../world/json.js";
import { type Row, type TableSpecs, type Tables, WHOLE_ROW } from "../../../world/table-spec.js";

/** A table as the server's own model declares it. */
interface Shape {
  readonly key: readonly string[];
  /** Fields that the benchmark's hash leaves out. */
  readonly unstable: readonly string[];
  /** The declared fields, where the hash leaves out any others. */
  readonly only: readonly string[] | null;
}

export type Shapes = Readonly<Record<string, Shape>>;

/** The three states that the benchmark's servers report. */
export interface States {
  readonly initial: Tables;
  readonly result: Tables;
  readonly golden: Tables;
}

const PLAIN: Shape = { key: ["id"], unstable: [], only: null };

function isTables(value: unknown): value is Tables {
  return isJsonObject(value) && Object.values(value).every((rows) => Array.isArray(rows) && rows.every(isJsonObject));
}

/** Undefined for a server that reports its effects in some other form. */
export function statesOf(state: JsonObject): States | undefined {
  const { initial_db_state: initial, result_db_state: result, golden_db_state: golden } = state;
  return isTables(initial) && isTables(result) && isTables(golden) ? { initial, result, golden } : undefined;
}

/** Most tables are the same in all three states, and need no comparing by row. */
export function touchedTables({ initial, result, golden }: States): string[] {
  const names = new Set([initial, result, golden].flatMap((tables) => Object.keys(tables)));
  return [...names].filter((name) => {
    const before = JSON.stringify(initial[name]);
    return before !== JSON.stringify(result[name]) || before !== JSON.stringify(golden[name]);
  });
}

export function keyedSpecs(names: readonly string[], shapes: Shapes): TableSpecs {
  return Object.fromEntries(names.map((name) => [name, { ...WHOLE_ROW, key: (shapes[name] ?? PLAIN).key }]));
}

/** These tables of a state, with each row passed through `view`. */
export function viewOf(
  tables: Tables,
  names: readonly string[],
  view = (row: Row, _table: string): Row => row,
): Tables {
  return Object.fromEntries(names.map((name) => [name, (tables[name] ?? []).map((row) => view(row, name))]));
}

function sortLists(value: Json): Json {
  if (Array.isArray(value)) {
    return value.every((item) => typeof item !== "object") ? [...value].sort() : value.map(sortLists);
  }
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([field, part]) => [field, sortLists(part ?? null)]));
}

/** A row as the benchmark's hash sees it, but for its key, which always stays. */
export function stableRow(row: Row, { key, unstable, only }: Shape = PLAIN): Row {
  const counts = (field: string): boolean =>
    key.includes(field) || (!unstable.includes(field) && (only?.includes(field) ?? true));
  return sortLists(Object.fromEntries(Object.entries(row).filter(([field]) => counts(field)))) as Row;
}

export function effectsOf(state: JsonObject, shapes: Shapes): Effect[] {
  const states = statesOf(state);
  if (!states) return [];
  const names = touchedTables(states);
  return diffTables(viewOf(states.initial, names), viewOf(states.result, names), keyedSpecs(names, shapes));
}

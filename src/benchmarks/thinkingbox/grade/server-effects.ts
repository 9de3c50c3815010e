// Reads what a server's `__reserved__geteffects` tool returns: its database at the start, at the end, and after the
// golden calls.
import {
  diffTables,
  type Effect,
  isJsonObject,
  type Json,
  type JsonObject,
  objectOf,
  parseJson,
  type Row,
  type TableSpecs,
  type Tables,
  WHOLE_ROW,
} from "../../../world/index.js";

/** A table as the server's own model declares it. */
interface TableModel {
  readonly key: readonly string[];
  /** Fields that the benchmark's hash leaves out. */
  readonly unstable: readonly string[];
  /** The declared fields, if the hash ignores all others. Null if it includes them. */
  readonly only: readonly string[] | null;
}

export type TableModels = Readonly<Record<string, TableModel>>;

/** The three states that the benchmark's servers report. */
export interface DatabaseStates {
  readonly initial: Tables;
  readonly result: Tables;
  readonly golden: Tables;
}

const DEFAULT_TABLE_MODEL: TableModel = { key: ["id"], unstable: [], only: null };

function isTables(value: unknown): value is Tables {
  return isJsonObject(value) && Object.values(value).every((rows) => Array.isArray(rows) && rows.every(isJsonObject));
}

/** Returns undefined for a server that reports its effects in another form. */
function statesOf(state: JsonObject): DatabaseStates | undefined {
  const { initial_db_state: initial, result_db_state: result, golden_db_state: golden } = state;
  return isTables(initial) && isTables(result) && isTables(golden) ? { initial, result, golden } : undefined;
}

/** The tables that differ between the states. Most don't, and need no comparison by row. */
function touchedTables({ initial, result, golden }: DatabaseStates): string[] {
  const names = new Set([initial, result, golden].flatMap((tables) => Object.keys(tables)));
  return [...names].filter((name) => {
    const before = JSON.stringify(initial[name]);
    return before !== JSON.stringify(result[name]) || before !== JSON.stringify(golden[name]);
  });
}

export interface ServerEffects {
  readonly server: string;
  /** The server's reply, byte for byte, since a test may tell 1.0 from 1 or depend on the order of keys. */
  readonly text: string;
  readonly tables: TableModels;
}

interface EffectsReport {
  /** The parsed reply. It is empty if the reply is not a JSON object. */
  readonly answer: JsonObject;
  readonly states: DatabaseStates | undefined;
  readonly touched: readonly string[];
}

// Parsing three whole states is a large part of an episode's work, so `effectsOf` and `compareStates` share the result.
const reports = new WeakMap<ServerEffects, EffectsReport>();

export function reportOf(serverEffects: ServerEffects): EffectsReport {
  let report = reports.get(serverEffects);
  if (!report) {
    const answer = objectOf(parsePythonJson(serverEffects.text));
    const states = statesOf(answer);
    report = { answer, states, touched: states ? touchedTables(states) : [] };
    reports.set(serverEffects, report);
  }
  return report;
}

export function keyedSpecs(names: readonly string[], models: TableModels): TableSpecs {
  return Object.fromEntries(
    names.map((name) => [name, { ...WHOLE_ROW, key: (models[name] ?? DEFAULT_TABLE_MODEL).key }]),
  );
}

/** The named tables of a state, with each row passed through `mapRow`. */
export function mapTables(
  tables: Tables,
  names: readonly string[],
  mapRow = (row: Row, _table: string): Row => row,
): Tables {
  return Object.fromEntries(names.map((name) => [name, (tables[name] ?? []).map((row) => mapRow(row, name))]));
}

function sortLists(value: Json): Json {
  if (Array.isArray(value)) {
    return value.every((item) => typeof item !== "object") ? [...value].sort() : value.map(sortLists);
  }
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([field, part]) => [field, sortLists(part ?? null)]));
}

/** A row as the benchmark's hash sees it, except that its key is always kept. */
export function stableRow(row: Row, { key, unstable, only }: TableModel = DEFAULT_TABLE_MODEL): Row {
  const isHashed = (field: string): boolean =>
    key.includes(field) || (!unstable.includes(field) && (only?.includes(field) ?? true));
  return sortLists(Object.fromEntries(Object.entries(row).filter(([field]) => isHashed(field)))) as Row;
}

export function effectsOf(serverEffects: ServerEffects): Effect[] {
  const { states, touched } = reportOf(serverEffects);
  if (!states) return [];
  const [before, after] = [mapTables(states.initial, touched), mapTables(states.result, touched)];
  return diffTables(before, after, keyedSpecs(touched, serverEffects.tables));
}

/** Returns undefined for text that is not JSON. Python also writes `NaN` and `Infinity`, which are read as null. */
export function parsePythonJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    const finite = text.replace(/("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g, (_, quoted?: string) => quoted ?? "null");
    return finite === text ? undefined : parsePythonJson(finite);
  }
}

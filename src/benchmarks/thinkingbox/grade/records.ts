import {
  diffTables,
  type Effect,
  isJsonObject,
  type Json,
  type JsonObject,
  objectOf,
  type Row,
  type TableSpecs,
  type Tables,
  WHOLE_ROW,
} from "../../../world/index.js";
import { parsePythonJson } from "../python-json.js";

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
function statesOf(state: JsonObject): States | undefined {
  const { initial_db_state: initial, result_db_state: result, golden_db_state: golden } = state;
  return isTables(initial) && isTables(result) && isTables(golden) ? { initial, result, golden } : undefined;
}

/** Most tables are the same in all three states, and need no comparing by row. */
function touchedTables({ initial, result, golden }: States): string[] {
  const names = new Set([initial, result, golden].flatMap((tables) => Object.keys(tables)));
  return [...names].filter((name) => {
    const before = JSON.stringify(initial[name]);
    return before !== JSON.stringify(result[name]) || before !== JSON.stringify(golden[name]);
  });
}

export interface ServerEffects {
  readonly server: string;
  /** What the server wrote, to the byte: a test may tell 1.0 from 1, or go by the order of keys. */
  readonly text: string;
  readonly tables: Shapes;
}

interface Report {
  /** Empty for an answer that is no JSON object. */
  readonly answer: JsonObject;
  readonly states: States | undefined;
  readonly touched: readonly string[];
}

// Reading three whole states is a large part of an episode's work, so its effects and its diagnosis share that.
const reports = new WeakMap<ServerEffects, Report>();

export function reportOf(given: ServerEffects): Report {
  let report = reports.get(given);
  if (!report) {
    const answer = objectOf(parsePythonJson(given.text));
    const states = statesOf(answer);
    report = { answer, states, touched: states ? touchedTables(states) : [] };
    reports.set(given, report);
  }
  return report;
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

export function effectsOf(given: ServerEffects): Effect[] {
  const { states, touched } = reportOf(given);
  if (!states) return [];
  const [before, after] = [viewOf(states.initial, touched), viewOf(states.result, touched)];
  return diffTables(before, after, keyedSpecs(touched, given.tables));
}

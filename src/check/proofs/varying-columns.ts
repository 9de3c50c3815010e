// Finds the columns that an external server fills differently each time, such as a time of creation or a random id.
import { type Expectation, isLabel, matcherOf, outcomeOf, specOf } from "../../grading/index.js";
import type { FolderScenario } from "../../scenario/index.js";
import {
  canonicalJson,
  type Effect,
  isJsonObject,
  type Json,
  ownValue,
  type Row,
  type TableSpecs,
} from "../../world/index.js";
import type { Flaw } from "../problem.js";

/**
 * The values that one episode wrote to a column. `path` is the field's name, followed by any keys inside its JSON
 * value.
 */
export interface WrittenColumn {
  readonly table: string;
  readonly path: readonly string[];
  readonly values: Json[];
}

/** A time this close to the present is assumed to come from the machine's clock. */
const CLOCK_TOLERANCE_MS = 10 * 60_000;

const rowsOf = ({ created, updated }: Expectation[number]): [string, readonly Row[]][] =>
  [created, updated].flatMap((tables) => Object.entries(tables));

/** Groups the graded values that the effects write by column. Every generated key is replaced by "$". */
function columnsOf(effects: readonly Effect[], specs: TableSpecs): Map<string, WrittenColumn> {
  const columns = new Map<string, WrittenColumn>();
  function addValue(table: string, path: string[], value: Json): void {
    if (isJsonObject(value) && !matcherOf(value)) {
      for (const [key, item] of Object.entries(value)) addValue(table, [...path, key], item ?? null);
      return;
    }
    const id = canonicalJson([table, path]);
    const column = columns.get(id) ?? { table, path, values: [] };
    const withoutLabel = (each: Json): Json => (isLabel(each) ? "$" : each);
    column.values.push(Array.isArray(value) ? value.map(withoutLabel) : withoutLabel(value));
    columns.set(id, column);
  }
  for (const [table, rows] of rowsOf(outcomeOf(effects, specs))) for (const row of rows) addValue(table, [], row);
  return columns;
}

const sortedValues = ({ values }: WrittenColumn): string => values.map(canonicalJson).sort().join();

/** What the effects write, as text that doesn't depend on the order of rows, generated keys or ignored values. */
export const gradedText = (effects: readonly Effect[], specs: TableSpecs): string =>
  [...columnsOf(effects, specs)]
    .map(([id, column]) => id + sortedValues(column))
    .sort()
    .join();

/** The columns to which two episodes of the same solution wrote the same number of values, but different ones. */
export function differingColumns(
  first: readonly Effect[],
  second: readonly Effect[],
  specs: TableSpecs,
): WrittenColumn[] {
  const others = columnsOf(second, specs);
  return [...columnsOf(first, specs)].flatMap(([id, column]) => {
    const other = others.get(id);
    return other?.values.length === column.values.length && sortedValues(other) !== sortedValues(column) ? column : [];
  });
}

function isTimeNear(value: Json, now: number): boolean {
  const near = (time: number): boolean => Math.abs(time - now) < CLOCK_TOLERANCE_MS;
  if (typeof value === "number") return near(value) || near(value * 1000);
  if (typeof value !== "string" || !/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(value)) return false;
  // A time without a zone may be UTC or the machine's own.
  return near(Date.parse(value)) || near(Date.parse(`${value}Z`));
}

function isDayOf(value: Json, now: number): boolean {
  const days = [now, now - new Date(now).getTimezoneOffset() * 60_000].map((time) => new Date(time).toISOString());
  return days.some((day) => value === day.slice(0, 10));
}

/**
 * Finds the columns that hold the real time, and those that hold the real date. Comparing two episodes would miss them
 * if both ran in the same second, or on the same day. `inputText` is everything that the server was given: a value
 * whose date appears there came from the author, and is not reported.
 */
export function clockColumns(
  effects: readonly Effect[],
  specs: TableSpecs,
  inputText: string,
  now = Date.now(),
): Record<"times" | "days", WrittenColumn[]> {
  const columns = [...columnsOf(effects, specs).values()];
  const columnsWhere = (fits: (value: Json, now: number) => boolean): WrittenColumn[] =>
    columns.filter(({ values }) =>
      values.some((value) => fits(value, now) && !inputText.includes(String(value).slice(0, 10))),
    );
  return { times: columnsWhere(isTimeNear), days: columnsWhere(isDayOf) };
}

/** Whether the expectation has a matcher for this column, and so doesn't require one exact value. */
export function hasMatcher({ table, path }: WrittenColumn, expectation: Expectation): boolean {
  const hasMatcherAt = (value: Json | undefined, [key, ...rest]: readonly string[]): boolean =>
    isJsonObject(value) &&
    (matcherOf(value) !== undefined || (key !== undefined && hasMatcherAt(ownValue(value, key), rest)));
  const rows = expectation.flatMap(rowsOf).flatMap(([name, each]) => (name === table ? each : []));
  return rows.some((row) => hasMatcherAt(ownValue(row, path[0] as string), path.slice(1)));
}

export const columnName = ({ table, path }: WrittenColumn): string => [table, ...path].join(".");

/** Whether this column is its table's key. In a table that declares no key, `id` is assumed to be one. */
export const isKeyColumn = ({ table, path }: WrittenColumn, specs: TableSpecs): boolean =>
  path.join() === (specOf(specs, table).key.join() || "id");

/** Makes one flaw for each table, with the table options that would stop these columns from deciding the verdict. */
export function columnFlaws(
  { parts: { config, file, specs } }: FolderScenario,
  code: "column_varies" | "real_date",
  found: readonly WrittenColumn[],
): Flaw[] {
  const columns = [...new Map(found.map((column) => [columnName(column), column])).values()];
  const keys = columns.filter((column) => isKeyColumn(column, specs));
  return [...new Set(columns.map(({ table }) => table))].map((table) => {
    const declared = ownValue(config.tables, table);
    const ofTable = columns.filter((column) => column.table === table);
    const references = new Map(Object.entries(declared?.references ?? {}));
    const ignored = new Set(Array.isArray(declared?.ignore) ? declared.ignore : []);
    const options = new Map<string, string>();
    for (const column of ofTable) {
      const name = column.path.join(".");
      const target = keys.find(({ values }) => column.values.flat().some((value) => values.includes(value)));
      if (keys.includes(column)) options.set("key", name).set("generated", "true");
      else if (target && column.path.length === 1) {
        const pairs = [...references.set(name, target.table)].map((pair) => pair.join(": "));
        options.set("references", `{ ${pairs.join(", ")} }`);
      } else options.set("ignore", `[${[...ignored.add(name)].join(", ")}]`);
    }
    const line = [...options].map((pair) => pair.join(": ")).join(", ");
    const fix = declared ? `Give the table ${table} "${line}".` : `Add "${table}: { ${line} }" under "tables".`;
    const topic = ofTable.map(columnName).join(", ");
    const what = code === "real_date" ? "today's real date, which is another tomorrow" : "another value at each play";
    return {
      code,
      topic,
      place: { file },
      message: `The server gives ${topic} ${what}, so no verdict can rest on it. ${fix}`,
    };
  });
}

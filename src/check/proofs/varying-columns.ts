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

/** What one play wrote to a column. `path` is a field, and then the keys inside it. */
export interface WrittenColumn {
  readonly table: string;
  readonly path: readonly string[];
  readonly values: Json[];
}

/** A time this close to the machine's own was read from its clock. */
const NEAR_MS = 10 * 60_000;

const rowsOf = ({ created, updated }: Expectation[number]): [string, readonly Row[]][] =>
  [created, updated].flatMap((tables) => Object.entries(tables));

/** The compared columns that the effects write. All generated keys are one value. */
function columnsOf(effects: readonly Effect[], specs: TableSpecs): Map<string, WrittenColumn> {
  const columns = new Map<string, WrittenColumn>();
  function note(table: string, path: string[], value: Json): void {
    if (isJsonObject(value) && !matcherOf(value)) {
      for (const [key, item] of Object.entries(value)) note(table, [...path, key], item ?? null);
      return;
    }
    const id = canonicalJson([table, path]);
    const column = columns.get(id) ?? { table, path, values: [] };
    const unlabelled = (each: Json): Json => (isLabel(each) ? "$" : each);
    column.values.push(Array.isArray(value) ? value.map(unlabelled) : unlabelled(value));
    columns.set(id, column);
  }
  for (const [table, rows] of rowsOf(outcomeOf(effects, specs))) for (const row of rows) note(table, [], row);
  return columns;
}

const content = ({ values }: WrittenColumn): string => values.map(canonicalJson).sort().join();

/** What the effects write, in a form that no order of rows, generated key or ignored value changes. */
export const gradedText = (effects: readonly Effect[], specs: TableSpecs): string =>
  [...columnsOf(effects, specs)]
    .map(([id, column]) => id + content(column))
    .sort()
    .join();

/** The columns to which two plays of one solution wrote as many values, and not the same. */
export function differingColumns(
  first: readonly Effect[],
  second: readonly Effect[],
  specs: TableSpecs,
): WrittenColumn[] {
  const others = columnsOf(second, specs);
  return [...columnsOf(first, specs)].flatMap(([id, column]) => {
    const other = others.get(id);
    return other?.values.length === column.values.length && content(other) !== content(column) ? column : [];
  });
}

function isTimeNear(value: Json, now: number): boolean {
  const near = (time: number): boolean => Math.abs(time - now) < NEAR_MS;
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
 * The columns that hold the real time, and those that hold the real date. Two plays in one second, or on one day, can't
 * show them. `given` is the text of all that the server was told, where such a value is the author's own.
 */
export function clockColumns(
  effects: readonly Effect[],
  specs: TableSpecs,
  given: string,
  now = Date.now(),
): Record<"times" | "days", WrittenColumn[]> {
  const columns = [...columnsOf(effects, specs).values()];
  const holding = (fits: (value: Json, now: number) => boolean): WrittenColumn[] =>
    columns.filter(({ values }) =>
      values.some((value) => fits(value, now) && !given.includes(String(value).slice(0, 10))),
    );
  return { times: holding(isTimeNear), days: holding(isDayOf) };
}

/** Whether the author has written a matcher for it, and so doesn't ask for one value. */
export function hasMatcher({ table, path }: WrittenColumn, expectation: Expectation): boolean {
  const matched = (value: Json | undefined, [key, ...rest]: readonly string[]): boolean =>
    isJsonObject(value) &&
    (matcherOf(value) !== undefined || (key !== undefined && matched(ownValue(value, key), rest)));
  const rows = expectation.flatMap(rowsOf).flatMap(([name, each]) => (name === table ? each : []));
  return rows.some((row) => matched(ownValue(row, path[0] as string), path.slice(1)));
}

export const columnName = ({ table, path }: WrittenColumn): string => [table, ...path].join(".");

/** In a table with no key, `id` is taken for one. */
export const isKeyColumn = ({ table, path }: WrittenColumn, specs: TableSpecs): boolean =>
  path.join() === (specOf(specs, table).key.join() || "id");

/** Says, for each table, which options make these columns stop counting. */
export function columnFlaws(
  { parts: { config, file, specs } }: FolderScenario,
  code: "column_varies" | "real_date",
  found: readonly WrittenColumn[],
): Flaw[] {
  const columns = [...new Map(found.map((column) => [columnName(column), column])).values()];
  const keys = columns.filter((column) => isKeyColumn(column, specs));
  return [...new Set(columns.map(({ table }) => table))].map((table) => {
    const written = ownValue(config.tables, table);
    const here = columns.filter((column) => column.table === table);
    const references = new Map(Object.entries(written?.references ?? {}));
    const ignored = new Set(Array.isArray(written?.ignore) ? written.ignore : []);
    const options = new Map<string, string>();
    for (const column of here) {
      const name = column.path.join(".");
      const target = keys.find(({ values }) => column.values.flat().some((value) => values.includes(value)));
      if (keys.includes(column)) options.set("key", name).set("generated", "true");
      else if (target && column.path.length === 1) {
        const pairs = [...references.set(name, target.table)].map((pair) => pair.join(": "));
        options.set("references", `{ ${pairs.join(", ")} }`);
      } else options.set("ignore", `[${[...ignored.add(name)].join(", ")}]`);
    }
    const line = [...options].map((pair) => pair.join(": ")).join(", ");
    const fix = written ? `Give the table ${table} "${line}".` : `Add "${table}: { ${line} }" under "tables".`;
    const topic = here.map(columnName).join(", ");
    const what = code === "real_date" ? "today's real date, which is another tomorrow" : "another value at each play";
    return {
      code,
      topic,
      place: { file },
      message: `The server gives ${topic} ${what}, so no verdict can rest on it. ${fix}`,
    };
  });
}

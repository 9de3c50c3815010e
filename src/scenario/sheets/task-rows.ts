// Implements `tasks_from`, which makes a task from each row of a sheet.
import { parse } from "node:path";
import type { z } from "zod";
import { didYouMean, InputError, problemText, quote, type ValuePath } from "../../errors/index.js";
import { parseYaml, type ValueSource } from "../../files/index.js";
import {
  type ColumnType,
  isJsonObject,
  type Json,
  type JsonObject,
  ownValue,
  type Row,
  stringifyJson,
} from "../../world/index.js";
import { taskFileSchema } from "../format/task-file.js";
import { type DataFiles, knownColumns, type RowsOf } from "./data-files.js";
import { optionsOf, type taskSheetSchema } from "./options.js";
import { type KnownColumns, readSheet, type Sheet } from "./sheet.js";

/** A task as it is written, in its own file or in a row, before it is validated. */
export interface WrittenTask {
  readonly id: string;
  readonly value: unknown;
  readonly source: ValueSource;
  /** The line of its row, if it comes from a sheet. */
  readonly line?: number | undefined;
}

const TASK_KEYS = Object.keys(taskFileSchema.shape);

/** In a CSV file, the cells of these columns hold YAML or JSON. */
const NESTED_KEYS = ["state", "user", "conduct", "expect", "solution"];

const KEY_TYPES: Readonly<Record<string, ColumnType>> = { max_turns: "integer", now: "datetime" };

const CELL_REFERENCE = /\$row\.([\p{L}\p{N}_]+)/gu;

/** A `$row.NAME` reference in the task template. */
interface CellReference {
  readonly column: string;
  readonly path: ValuePath;
  /** Whether the reference is the entire value, which then keeps the cell's type, rather than part of a longer text. */
  readonly whole: boolean;
}

function referencesIn(value: unknown, path: ValuePath = []): CellReference[] {
  if (typeof value === "string") {
    return [...value.matchAll(CELL_REFERENCE)].map(([all, column = ""]) => ({ column, path, whole: all === value }));
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => referencesIn(item, [...path, index]));
  return isJsonObject(value) ? Object.entries(value).flatMap(([key, item]) => referencesIn(item, [...path, key])) : [];
}

/** The table and field that a path into `state` or `expect` fills, if it is a field of a row. */
function fieldAt(path: ValuePath): [table: string, field: string] | undefined {
  const [section, table, row, field] = path.slice(-4);
  const holdsRows = path[0] === "expect" ? section === "created" || section === "updated" : section === "state";
  return holdsRows && typeof row === "number" ? [String(table), String(field)] : undefined;
}

/** The columns that a sheet of tasks may have. A column that fills a field of a row takes that field's type. */
function columnsFor(
  references: readonly CellReference[],
  template: JsonObject,
  files: DataFiles,
  rowsOf: RowsOf,
): KnownColumns {
  const used = references.map(({ column }) => column);
  return {
    names: [...new Set([...used, "id", ...TASK_KEYS])],
    required: [...used, ...(template.request === undefined ? ["request"] : [])],
    closed: true,
    typeOf(name) {
      if (!used.includes(name)) return { type: ownValue(KEY_TYPES, name) ?? "text" };
      const typed = references.flatMap(({ column, path, whole }) => {
        const [table, field = ""] = (whole && column === name && fieldAt(path)) || [];
        return table === undefined ? [] : knownColumns(table, files.specs, rowsOf).typeOf(field);
      });
      return typed.find(({ type }) => type) ?? { type: undefined };
    },
  };
}

/**
 * Finds a key or a string that is wrapped in typographic quotes, which spreadsheets often substitute for straight ones.
 */
function findCurlyQuotes(value: unknown): string | undefined {
  if (typeof value === "string") return /^[“„‘].*[”“’]$/s.test(value) ? value : undefined;
  return typeof value === "object" && value
    ? Object.entries(value).flat().map(findCurlyQuotes).find(Boolean)
    : undefined;
}

/** Parses the text of a CSV cell as the value of one of a task's keys. */
function keyValue(sheet: Sheet, rowIndex: number, key: string, text: string): unknown {
  if (key === "split") return text.toLowerCase();
  if (key === "tags" && !text.startsWith("[")) return text.split(/\s*[,;\n]\s*/).filter(Boolean);
  if (key !== "tags" && !NESTED_KEYS.includes(key)) return text;
  let value: unknown;
  try {
    ({ value } = parseYaml(text, sheet.file));
  } catch (error) {
    throw error instanceof InputError ? sheet.error(rowIndex, key, error.problem) : error;
  }
  const curly = findCurlyQuotes(value);
  if (curly === undefined) return value;
  throw sheet.error(
    rowIndex,
    key,
    `${quote(curly)} has curly quotes, which would be part of the text. Use straight ones.`,
  );
}

/** Replaces the template's references with the cells of one row. */
function fillTemplate(template: Json | undefined, sheet: Sheet, rowIndex: number): Json {
  if (Array.isArray(template)) return template.map((item) => fillTemplate(item, sheet, rowIndex));
  if (isJsonObject(template)) {
    return Object.fromEntries(
      Object.entries(template).map(([key, item]) => [key, fillTemplate(item, sheet, rowIndex)]),
    );
  }
  if (typeof template !== "string") return template ?? null;
  const cell = (column: string): Json => ownValue(sheet.rows[rowIndex] as Row, column) ?? null;
  const [reference] = referencesIn(template);
  if (reference?.whole) return cell(reference.column);
  return template.replace(CELL_REFERENCE, (_, column: string) => {
    const value = cell(column);
    if (value === null) throw sheet.error(rowIndex, column, `It is empty, and ${quote(template)} needs it.`);
    return typeof value === "string" ? value : stringifyJson(value);
  });
}

/** Reads the tasks of one entry of `tasks_from`, which is written at `path` in `source`. */
export function readTaskRows(
  entry: z.output<typeof taskSheetSchema>,
  source: ValueSource,
  path: ValuePath,
  files: DataFiles,
  rowsOf: RowsOf,
): WrittenTask[] {
  const options = optionsOf(entry);
  const template = (options.task ?? {}) as JsonObject;
  const unknownKey = Object.keys(template).find((key) => key !== "id" && !TASK_KEYS.includes(key));
  if (unknownKey)
    throw source.error(
      [...path, "task", unknownKey],
      `Unknown key "${unknownKey}".${didYouMean(unknownKey, TASK_KEYS)}`,
    );
  const references = referencesIn(template);
  const file = files.locate(source, path, options.file);
  const sheet = readSheet(file, columnsFor(references, template, files, rowsOf), options);
  if (sheet.rows.length === 0) throw new InputError("bad_file", "It has no rows, and so no tasks.", { file });
  const absent = references.find(({ column }) => !sheet.rows.some((row) => Object.hasOwn(row, column)));
  if (absent) throw source.error([...path, "task", ...absent.path], `No row of ${file} has "${absent.column}".`);

  // A column that the template refers to is plain data, even if it has the name of one of a task's keys.
  const isKey = (column: string): boolean => !references.some((reference) => reference.column === column);
  const hasIds = template.id !== undefined || sheet.rows.some((row) => Object.hasOwn(row, "id"));
  return sheet.rows.map((row, rowIndex) => {
    const ownKeys = Object.entries(row).filter(([key, value]) => isKey(key) && value !== null);
    const fromTemplate = Object.entries(template)
      .filter(([key]) => !ownKeys.some(([each]) => each === key))
      .map(([key, value]) => [key, fillTemplate(value, sheet, rowIndex)] as const);
    const fromCells = ownKeys.map(([key, value]) =>
      sheet.flat && typeof value === "string" ? [key, keyValue(sheet, rowIndex, key, value)] : [key, value],
    );
    const { id = row.id, ...value } = Object.fromEntries(
      [...fromTemplate, ...fromCells].filter(([, each]) => each !== null),
    );
    const name = hasIds ? String(id ?? "") : `${parse(file).name}-${rowIndex + 1}`;
    if (hasIds && (!name || isJsonObject(id) || /[/\\\p{C}]/u.test(name))) {
      throw sheet.error(rowIndex, "id", "A task needs an id that could be a file's name, such as late-refund.");
    }
    const error: ValueSource["error"] = (inside, message) => {
      const [key = ""] = inside;
      const problem = problemText({ path: inside, message });
      const fromRow = Object.hasOwn(row, key) && isKey(String(key));
      if (fromRow && (row[key] !== null || template[key] === undefined)) {
        return sheet.error(rowIndex, String(key), problemText({ path: inside.slice(1), message }));
      }
      const reference = references.find((each) => each.path.every((step, index) => inside[index] === step));
      if (reference || template[key] === undefined) return sheet.error(rowIndex, reference?.column, problem);
      return source.error([...path, "task", ...inside], message);
    };
    return { id: name.normalize("NFC"), value, source: { file, error }, line: sheet.lineOf(rowIndex) };
  });
}

// `tasks_from`: a task for each row of a file.
import { parse } from "node:path";
import type { z } from "zod";
import { didYouMean, InputError, type Path, problemText, quote } from "../../errors/index.js";
import { parseYaml, type Source } from "../../files/index.js";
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

/** A task as it is written, in a file of its own or in a row. */
export interface WrittenTask {
  readonly id: string;
  readonly value: unknown;
  readonly source: Source;
  /** Set for a row. */
  readonly line?: number | undefined;
}

const TASK_KEYS = Object.keys(taskFileSchema.shape);

/** In a CSV file, these cells hold YAML or JSON. */
const NESTED_KEYS = ["state", "user", "conduct", "expect", "solution"];

const KEY_TYPES: Readonly<Record<string, ColumnType>> = { max_turns: "integer", now: "datetime" };

const CELL = /\$row\.([\p{L}\p{N}_]+)/gu;

/** A place in the template that names a column. */
interface Use {
  readonly column: string;
  readonly path: Path;
  /** The value is the cell itself, and not text that holds it. */
  readonly whole: boolean;
}

function usesIn(value: unknown, path: Path = []): Use[] {
  if (typeof value === "string") {
    return [...value.matchAll(CELL)].map(([all, column = ""]) => ({ column, path, whole: all === value }));
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => usesIn(item, [...path, index]));
  return isJsonObject(value) ? Object.entries(value).flatMap(([key, item]) => usesIn(item, [...path, key])) : [];
}

/** The table and field that a place in `state` or `expect` fills. */
function fieldAt(path: Path): [table: string, field: string] | undefined {
  const [section, table, row, field] = path.slice(-4);
  const holdsRows = path[0] === "expect" ? section === "created" || section === "updated" : section === "state";
  return holdsRows && typeof row === "number" ? [String(table), String(field)] : undefined;
}

function columnsFor(uses: readonly Use[], template: JsonObject, files: DataFiles, rowsOf: RowsOf): KnownColumns {
  const used = uses.map(({ column }) => column);
  return {
    names: [...new Set([...used, "id", ...TASK_KEYS])],
    required: [...used, ...(template.request === undefined ? ["request"] : [])],
    closed: true,
    typeOf(name) {
      if (!used.includes(name)) return { type: ownValue(KEY_TYPES, name) ?? "text" };
      const typed = uses.flatMap(({ column, path, whole }) => {
        const [table, field = ""] = (whole && column === name && fieldAt(path)) || [];
        return table === undefined ? [] : knownColumns(table, files.specs, rowsOf).typeOf(field);
      });
      return typed.find(({ type }) => type) ?? { type: undefined };
    },
  };
}

function curlyQuoted(value: unknown): string | undefined {
  if (typeof value === "string") return /^[“„‘].*[”“’]$/s.test(value) ? value : undefined;
  return typeof value === "object" && value ? Object.entries(value).flat().map(curlyQuoted).find(Boolean) : undefined;
}

/** The value of a task's key, from the text of its cell. */
function keyValue(sheet: Sheet, at: number, key: string, text: string): unknown {
  if (key === "split") return text.toLowerCase();
  if (key === "tags" && !text.startsWith("[")) return text.split(/\s*[,;\n]\s*/).filter(Boolean);
  if (key !== "tags" && !NESTED_KEYS.includes(key)) return text;
  let value: unknown;
  try {
    ({ value } = parseYaml(text, sheet.file));
  } catch (error) {
    throw error instanceof InputError ? sheet.error(at, key, error.problem) : error;
  }
  const curly = curlyQuoted(value);
  if (curly === undefined) return value;
  throw sheet.error(at, key, `${quote(curly)} has curly quotes, which would be part of the text. Use straight ones.`);
}

function filled(template: Json | undefined, sheet: Sheet, at: number): Json {
  if (Array.isArray(template)) return template.map((item) => filled(item, sheet, at));
  if (isJsonObject(template)) {
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, filled(item, sheet, at)]));
  }
  if (typeof template !== "string") return template ?? null;
  const cell = (column: string): Json => ownValue(sheet.rows[at] as Row, column) ?? null;
  const [use] = usesIn(template);
  if (use?.whole) return cell(use.column);
  return template.replace(CELL, (_, column: string) => {
    const value = cell(column);
    if (value === null) throw sheet.error(at, column, `It is empty, and ${quote(template)} needs it.`);
    return typeof value === "string" ? value : stringifyJson(value);
  });
}

/** The tasks of one entry of `tasks_from`, which stands at `path` in `source`. */
export function readTaskRows(
  entry: z.output<typeof taskSheetSchema>,
  source: Source,
  path: Path,
  files: DataFiles,
  rowsOf: RowsOf,
): WrittenTask[] {
  const options = optionsOf(entry);
  const template = (options.task ?? {}) as JsonObject;
  const strange = Object.keys(template).find((key) => key !== "id" && !TASK_KEYS.includes(key));
  if (strange)
    throw source.error([...path, "task", strange], `Unknown key "${strange}".${didYouMean(strange, TASK_KEYS)}`);
  const uses = usesIn(template);
  const file = files.locate(source, path, options.file);
  const sheet = readSheet(file, columnsFor(uses, template, files, rowsOf), options);
  if (sheet.rows.length === 0) throw new InputError("bad_file", "It has no rows, and so no tasks.", { file });
  const absent = uses.find(({ column }) => !sheet.rows.some((row) => Object.hasOwn(row, column)));
  if (absent) throw source.error([...path, "task", ...absent.path], `No row of ${file} has "${absent.column}".`);

  // A column that the template uses is the author's own, whatever it is called.
  const isKey = (column: string): boolean => !uses.some((use) => use.column === column);
  const named = template.id !== undefined || sheet.rows.some((row) => Object.hasOwn(row, "id"));
  return sheet.rows.map((row, at) => {
    const ownKeys = Object.entries(row).filter(([key, value]) => isKey(key) && value !== null);
    const fromTemplate = Object.entries(template)
      .filter(([key]) => !ownKeys.some(([each]) => each === key))
      .map(([key, value]) => [key, filled(value, sheet, at)] as const);
    const fromCells = ownKeys.map(([key, value]) =>
      sheet.flat && typeof value === "string" ? [key, keyValue(sheet, at, key, value)] : [key, value],
    );
    const { id = row.id, ...value } = Object.fromEntries(
      [...fromTemplate, ...fromCells].filter(([, each]) => each !== null),
    );
    const name = named ? String(id ?? "") : `${parse(file).name}-${at + 1}`;
    if (named && (!name || isJsonObject(id) || /[/\\\p{C}]/u.test(name))) {
      throw sheet.error(at, "id", "A task needs an id that could be a file's name, such as late-refund.");
    }
    const error: Source["error"] = (inside, message) => {
      const [key = ""] = inside;
      const problem = problemText({ path: inside, message });
      const fromRow = Object.hasOwn(row, key) && isKey(String(key));
      if (fromRow && (row[key] !== null || template[key] === undefined)) {
        return sheet.error(at, String(key), problemText({ path: inside.slice(1), message }));
      }
      const use = uses.find((each) => each.path.every((step, index) => inside[index] === step));
      if (use || template[key] === undefined) return sheet.error(at, use?.column, problem);
      return source.error([...path, "task", ...inside], message);
    };
    return { id: name.normalize("NFC"), value, source: { file, error }, line: sheet.lineOf(at) };
  });
}

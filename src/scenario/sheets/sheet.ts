// Reads a sheet, which is a CSV or JSON Lines file of rows, and remembers where each value came from for error
// messages.
import { didYouMean, InputError, quote } from "../../errors/index.js";
import { readText, tryParseJson } from "../../files/index.js";
import { type ColumnType, deeperThan, isJsonObject, numberFrom, ownValue, type Row } from "../../world/index.js";
import { holdsProtoKey } from "../define/unknown-keys.js";
import { type Column, readCells } from "./cells.js";
import { type Csv, type CsvRow, cellError, cellName, looseName, readCsv } from "./csv.js";
import { isIso, readDate } from "./dates.js";
import type { SheetOptions } from "./options.js";

const MAX_DEPTH = 64;

export interface Sheet {
  readonly file: string;
  /** True for CSV, where a list or a map has to be written as text inside a cell. */
  readonly flat: boolean;
  readonly rows: readonly Row[];
  lineOf(row: number): number;
  /** Makes an error that points at the field's cell if there is one, and otherwise at the row. */
  error(row: number, field: string | undefined, problem: string): InputError;
}

/** What is known about a sheet's columns before it is read. */
export interface KnownColumns {
  readonly names: readonly string[];
  /** The columns that the sheet must have. */
  readonly required: readonly string[];
  /** Whether a column that is not in `names` is an error. */
  readonly closed: boolean;
  typeOf(name: string): Pick<Column, "type" | "inherited">;
}

function unknownColumn(name: string, known: readonly string[]): string {
  return `${quote(name)} is not a known column.${didYouMean(name, known)} To leave it out, give "skip: [${name}]".`;
}

/** Matches the header's cells to the known names, ignoring case and spacing. */
function columnsOf(csv: Csv, known: KnownColumns, options: Omit<SheetOptions, "file">): Column[] {
  const { header } = csv;
  const declared = options.columns ?? {};
  const names = [...new Set([...known.names, ...(known.closed ? [] : Object.keys(declared))])];
  const skipped = new Set(options.skip?.map(looseName));
  const found = header.cells.flatMap((written, index) => {
    if (!written || skipped.has(looseName(written))) return [];
    const name = names.includes(written) ? written : names.find((each) => looseName(each) === looseName(written));
    return [{ written, index, name }];
  });
  const looseMatch = found.find(({ written, name }) => name && name !== written);
  const columns: Column[] = [];
  for (const { written, index, name } of found) {
    const refuse = (problem: string): InputError => cellError(csv, header, index, problem);
    if (!name && known.closed) throw refuse(unknownColumn(written, names));
    if (written === "__proto__") throw refuse('No row can hold "__proto__". Rename the column.');
    if (!name && (looseMatch || /\s/.test(written))) {
      const reason = looseMatch ? `Since ${quote(looseMatch.written)} stands for "${looseMatch.name}", ` : "";
      const fix = 'Spell it as the tools do, or list the field under "columns".';
      throw refuse(`${reason}${quote(written)} may be a heading and not the name of a field. ${fix}`);
    }
    const field = name ?? written;
    const duplicate = columns.find((each) => each.name === field);
    if (duplicate)
      throw refuse(`${cellName(header, duplicate.index)} is the column "${field}" too. Rename or remove one.`);
    const type = ownValue(declared, field) ?? ownValue(declared, written);
    columns.push({ index, name: field, ...(type ? { type } : known.typeOf(field)) });
  }
  const has = new Set(header.cells.map(looseName));
  const absent = [...known.required, ...Object.keys(declared)].find((name) => !has.has(looseName(name)));
  if (absent === undefined) return columns;
  const problem = `Row ${header.number} names no column "${absent}". It has: ${header.cells.filter(Boolean).join(", ")}.`;
  throw new InputError("bad_file", problem, { file: csv.file, line: header.line });
}

function csvSheet(file: string, known: KnownColumns, options: Omit<SheetOptions, "file">): Sheet {
  const csv = readCsv(file, [...known.names, ...Object.keys(options.columns ?? {})], options);
  const columns = columnsOf(csv, known, options);
  return {
    file,
    flat: true,
    rows: readCells(csv, columns, options),
    lineOf: (row) => (csv.rows[row] as CsvRow).line,
    error(at, field, problem) {
      const [row, column] = [csv.rows[at] as CsvRow, columns.find(({ name }) => name === field)];
      if (column) return cellError(csv, row, column.index, problem);
      return new InputError("bad_file", `Row ${row.number}: ${problem}`, { file, line: row.line });
    },
  };
}

/** Reads the objects of a JSON Lines file, each with its line number. */
export function readJsonLines(file: string): { readonly line: number; readonly value: Row }[] {
  return readText(file)
    .split("\n")
    .flatMap((text, at) => {
      if (!text.trim()) return [];
      const value = tryParseJson(text.trim());
      if (isJsonObject(value)) return [{ line: at + 1, value }];
      const problem = `${quote(text.trim())} is not a JSON object. Write one whole object on each line, with no comma after it.`;
      throw new InputError("bad_file", problem, { file, line: at + 1 });
    });
}

function jsonSheet(file: string, known: KnownColumns, { skip = [], columns = {} }: Omit<SheetOptions, "file">): Sheet {
  const lines = readJsonLines(file);
  const lineOf = (row: number): number => lines[row]?.line as number;
  const error: Sheet["error"] = (row, field, problem) =>
    new InputError("bad_file", field === undefined ? problem : `${field}: ${problem}`, { file, line: lineOf(row) });
  const types = new Map<string, ColumnType | undefined>();
  const typeOf = (name: string): ColumnType | undefined =>
    (types.has(name) ? types : types.set(name, known.typeOf(name).type)).get(name);
  const rows = lines.map(({ value }, at) => {
    const entries = Object.entries(value).filter(([name]) => !skip.includes(name));
    const [unknownName] = entries.find(([name]) => known.closed && !known.names.includes(name)) ?? [];
    if (unknownName !== undefined) throw error(at, undefined, unknownColumn(unknownName, known.names));
    const typed = entries.map(([name, item]) => {
      if (typeof item !== "string") return [name, item];
      const type = ownValue(columns, name) ?? typeOf(name);
      const number = type === "integer" || type === "decimal" ? numberFrom(item) : item;
      if (number === undefined) throw error(at, name, `${quote(item)} is not a number.`);
      if ((type === "date" || type === "datetime") && readDate(item) && !isIso(item)) {
        throw error(at, name, `Write ${quote(item)} in ISO form, such as 2026-03-02 or 2026-03-02T09:00:00Z.`);
      }
      // Exports often write 64-bit integers as strings.
      return [name, type === "integer" ? number : item];
    });
    return Object.fromEntries(typed);
  });
  return { file, flat: false, rows, lineOf, error };
}

export function readSheet(file: string, known: KnownColumns, options: Omit<SheetOptions, "file">): Sheet {
  const sheet = (/\.[ct]sv$/i.test(file) ? csvSheet : jsonSheet)(file, known, options);
  for (const [at, row] of sheet.rows.entries()) {
    for (const [field, value] of Object.entries(row)) {
      if (deeperThan(value, MAX_DEPTH))
        throw sheet.error(at, field, `It nests more than ${MAX_DEPTH} deep. Flatten it.`);
      if (field === "__proto__" || holdsProtoKey(value)) throw sheet.error(at, field, 'Rename the key "__proto__".');
    }
  }
  return sheet;
}

/** The column type that all these values share, ignoring nulls. Undefined if they are of several types. */
export function typeOfValues(values: readonly unknown[]): ColumnType | undefined {
  const typeOf = (value: unknown): ColumnType => {
    if (typeof value === "string") return "text";
    if (typeof value === "boolean") return "boolean";
    return Array.isArray(value) || isJsonObject(value) ? "json" : "decimal";
  };
  const types = new Set(values.filter((value) => value !== null && value !== undefined).map(typeOf));
  return types.size === 1 ? [...types][0] : undefined;
}

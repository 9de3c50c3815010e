// Locates the sheets that a scenario names, and reads the tables of `state` that come from them.
import { statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import type { ValuePath } from "../../errors/index.js";
import type { ValueSource } from "../../files/index.js";
import { ownValue, type Row, type TableSpecs, type Tables, WHOLE_ROW } from "../../world/index.js";
import { isSheetName, optionsOf, type SheetOptions } from "./options.js";
import { type KnownColumns, readSheet, type Sheet, typeOfValues } from "./sheet.js";

/** The `state` key as it is written: each table has either its rows or a sheet. */
export type WrittenTables = Readonly<Record<string, readonly Row[] | string | SheetOptions>>;

/** Returns the rows that a table is already known to have. */
export type RowsOf = (table: string) => readonly Row[];

/** What is known about a table's columns from its store's schema, its options and its other rows. */
export function knownColumns(table: string, specs: TableSpecs, rowsOf: RowsOf, rows = rowsOf(table)): KnownColumns {
  const { columns, key, references, decimal, unordered, datetime = [] } = ownValue(specs, table) ?? WHOLE_ROW;
  const seen = new Set<string>([...key, ...Object.keys(references), ...decimal, ...unordered, ...datetime]);
  for (const row of rows) for (const name in row) seen.add(name);
  return {
    names: columns ? Object.keys(columns) : [...seen],
    required: key,
    closed: columns !== undefined,
    typeOf(name) {
      const stored = columns && ownValue(columns, name);
      if (datetime.includes(name) && (stored ?? "text") === "text") return { type: "datetime" };
      if (stored || decimal.includes(name)) return { type: stored ?? "decimal", inherited: true };
      const type = typeOfValues(rows.map((row) => ownValue(row, name)));
      const target = ownValue(references, name);
      if (type || target === undefined) return { type, inherited: true };
      // A reference such as "100" must stay text if the keys that it points to are "001" to "100". Otherwise the cells
      // decide, since they may hold lists of keys as JSON.
      const [field = ""] = ownValue(specs, target)?.key ?? [];
      const keys = rowsOf(target).map((row) => ownValue(row, field));
      const digitsAsText = keys.some((each) => typeof each === "string" && /^\d+$/.test(each));
      return { type: digitsAsText ? "text" : undefined };
    },
  };
}

/** Reads a scenario's sheets, and records which files were used. */
export class DataFiles {
  /** The absolute path of each sheet that has been named, in the order of first use. */
  readonly used = new Set<string>();

  constructor(
    private readonly folder: string,
    readonly specs: TableSpecs,
  ) {}

  /** Resolves and checks the path of a sheet. `path` is where `source` names it, for errors. */
  locate(source: ValueSource, path: ValuePath, written: string): string {
    const name = written.replaceAll("\\", "/");
    const file = isAbsolute(name) ? name : join(this.folder, name);
    if (!isSheetName(file)) {
      const fix = /\.(xlsx?|ods|numbers)$/i.test(file) ? "Save the sheet as CSV" : "Name a .csv, .tsv or .jsonl file";
      throw source.error(path, `Rows can't be read from ${written}. ${fix}.`);
    }
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
      throw source.error(path, `There is no file ${file}. Paths start at the scenario's folder.`);
    }
    this.used.add(resolve(file));
    return file;
  }

  /**
   * Reads each table's rows. Also returns a source whose errors point into the sheet that a row came from. `path` is
   * where the tables are written in `source`, and `base` gives the rows that they will be merged into.
   */
  tables(source: ValueSource, path: ValuePath, written: WrittenTables, base: RowsOf = () => []): [Tables, ValueSource] {
    const sheets = new Map<string, Sheet | undefined>();
    const rowsOf: RowsOf = (table) => {
      const entry = ownValue(written, table) ?? [];
      if (Array.isArray(entry)) return entry;
      if (!sheets.has(table)) {
        // Mark the table as being read, so that one which refers to itself gets no rows instead of recursing forever.
        sheets.set(table, undefined);
        const options = optionsOf(entry as string | SheetOptions);
        const known = knownColumns(table, this.specs, (other) => [...base(other), ...rowsOf(other)], base(table));
        sheets.set(table, readSheet(this.locate(source, [...path, table], options.file), known, options));
      }
      return sheets.get(table)?.rows ?? [];
    };
    const tables = Object.fromEntries(Object.keys(written).map((table) => [table, rowsOf(table)]));
    const error: ValueSource["error"] = (at, message) => {
      const [table, row, field] = path.every((step, index) => at[index] === step) ? at.slice(path.length) : [];
      const sheet = sheets.get(String(table));
      if (!sheet || typeof row !== "number") return source.error(at, message);
      return sheet.error(row, typeof field === "string" ? field : undefined, message);
    };
    return [tables, sheets.size ? { ...source, error } : source];
  }
}

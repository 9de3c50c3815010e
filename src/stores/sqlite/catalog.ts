import type { Database } from "node-sqlite3-wasm";
import type { ColumnType } from "../../world/index.js";
import { type ForeignKey, quoted, type SqlTable } from "../sql.js";

export interface SqliteTable extends SqlTable {
  readonly sql: string;
  /** Columns by which the same row is found fast in another copy. Empty where there are none. */
  readonly address: readonly string[];
}

/** By the words of a declared type, first match first. A column of any other type is read as it is stored. */
const TYPES: readonly (readonly [RegExp, ColumnType])[] = [
  [/JSON/i, "json"],
  [/BOOL/i, "boolean"],
  [/DATETIME|TIMESTAMP/i, "datetime"],
  [/DATE/i, "date"],
  [/DEC|NUMERIC|MONEY|REAL|FLOA|DOUB/i, "decimal"],
  [/INT(?!ERVAL)|SERIAL/i, "integer"],
  [/BLOB|BINARY/i, "blob"],
  [/CHAR|CLOB|TEXT|UUID|STRING/i, "text"],
];

interface ColumnInfo {
  readonly name: string;
  readonly type: string;
  readonly dflt_value: string | null;
  readonly pk: number;
}

export const select = <Result>(db: Database, sql: string, ...values: string[]): Result[] =>
  db.all(sql, values) as Result[];

function columnsOf(db: Database, schema: string, table: string): ColumnInfo[] {
  // A virtual table's hidden columns are arguments, not data.
  return select<ColumnInfo>(db, "SELECT * FROM pragma_table_xinfo(?, ?) WHERE hidden <> 1", table, schema);
}

const keyOf = (columns: readonly ColumnInfo[]): string[] =>
  columns
    .filter(({ pk }) => pk > 0)
    .sort((a, b) => a.pk - b.pk)
    .map(({ name }) => name);

/** SQLite's names ignore case, and a foreign key may spell them in its own way. */
const spelling = (name: string, names: readonly string[]): string =>
  names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;

function foreignKeysOf(db: Database, schema: string, table: string, tables: readonly string[]): ForeignKey[] {
  type Part = { id: number; table: string; from: string; to: string | null };
  const parts = select<Part>(db, "SELECT * FROM pragma_foreign_key_list(?, ?) ORDER BY id, seq", table, schema);
  return [...new Set(parts.map(({ id }) => id))].map((id) => {
    const own = parts.filter((part) => part.id === id);
    const parent = spelling(own[0]?.table ?? "", tables);
    const columns = columnsOf(db, schema, parent);
    const names = columns.map(({ name }) => name);
    const targets = own.map(({ to }, at) => (to === null ? (keyOf(columns)[at] ?? "") : spelling(to, names)));
    return { columns: own.map(({ from }) => from), table: parent, targets };
  });
}

/** A search index over another table's rows, or over none, holds nothing of its own. */
const DERIVED = /\bUSING\s+fts5\b.*\bcontent\s*=/is;

/** The tables that hold data. Where the driver lacks a virtual table's module, the tables behind it stand in. */
export function describeTables(db: Database, schema = "main"): SqliteTable[] {
  const listed = select<{ name: string; type: string; wr: number; sql: string }>(
    db,
    `SELECT l.name, l.type, l.wr, s.sql FROM pragma_table_list l JOIN ${schema}.sqlite_schema s ON s.name = l.name
     WHERE l.schema = ? AND s.type = 'table' AND l.type IN ('table', 'virtual') AND l.name NOT LIKE 'sqlite!_%' ESCAPE '!'
     ORDER BY l.name`,
    schema,
  ).filter(({ type, sql }) => type === "table" || (/\bUSING\s+fts5\b/i.test(sql) && !DERIVED.test(sql)));
  const names = listed.map(({ name }) => name);
  return listed.map(({ name, wr: withoutRowid, sql }) => {
    const infos = columnsOf(db, schema, name);
    const key = keyOf(infos);
    const checkedAsJson = [...sql.matchAll(/json_valid\s*\(\s*["`[]?(\w+)/gi)].map(([, column]) =>
      column?.toLowerCase(),
    );
    const columns = infos.map(({ name, type, dflt_value }) => ({
      name,
      type: checkedAsJson.includes(name.toLowerCase()) ? "json" : TYPES.find(([words]) => words.test(type))?.[1],
      generated: dflt_value !== null || /UUID/i.test(type) || (!withoutRowid && type.toUpperCase() === "INTEGER"),
    }));
    const rowid = ["rowid", "_rowid_", "oid"].find((alias) => !infos.some((info) => info.name.toLowerCase() === alias));
    const address = withoutRowid ? key.map(quoted) : rowid ? [rowid] : [];
    return { name, sql, key, columns, address, foreignKeys: foreignKeysOf(db, schema, name, names) };
  });
}

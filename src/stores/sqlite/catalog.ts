// Reads the tables, columns and keys of a SQLite database.
import type { Database } from "node-sqlite3-wasm";
import type { ColumnType } from "../../world/index.js";
import { type ForeignKey, quoteIdentifier, type SqlTable } from "../sql.js";

export interface SqliteTable extends SqlTable {
  readonly sql: string;
  /**
   * The columns that find the same row quickly in another copy: the rowid, or the key of a WITHOUT ROWID table. It may
   * be empty.
   */
  readonly rowLocator: readonly string[];
}

/**
 * Maps words in a column's declared type to our type. The first match wins, and a column with no match is read as it is
 * stored.
 */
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

/** Returns a name as it was declared. SQLite's names ignore case, so a foreign key may spell it differently. */
const declaredName = (name: string, names: readonly string[]): string =>
  names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;

function foreignKeysOf(db: Database, schema: string, table: string, tables: readonly string[]): ForeignKey[] {
  type Part = { id: number; table: string; from: string; to: string | null };
  const parts = select<Part>(db, "SELECT * FROM pragma_foreign_key_list(?, ?) ORDER BY id, seq", table, schema);
  return [...new Set(parts.map(({ id }) => id))].map((id) => {
    const own = parts.filter((part) => part.id === id);
    const parent = declaredName(own[0]?.table ?? "", tables);
    const columns = columnsOf(db, schema, parent);
    const names = columns.map(({ name }) => name);
    const targets = own.map(({ to }, at) => (to === null ? (keyOf(columns)[at] ?? "") : declaredName(to, names)));
    return { columns: own.map(({ from }) => from), table: parent, targets };
  });
}

/** Matches a full-text index that is contentless or indexes another table, and so holds no data of its own. */
const EXTERNAL_CONTENT = /\bUSING\s+fts5\b.*\bcontent\s*=/is;

/**
 * Describes the tables that hold data. If the driver lacks a virtual table's module, its shadow tables are listed
 * instead.
 */
export function describeTables(db: Database, schema = "main"): SqliteTable[] {
  const listed = select<{ name: string; type: string; wr: number; sql: string }>(
    db,
    `SELECT l.name, l.type, l.wr, s.sql FROM pragma_table_list l JOIN ${schema}.sqlite_schema s ON s.name = l.name
     WHERE l.schema = ? AND s.type = 'table' AND l.type IN ('table', 'virtual') AND l.name NOT LIKE 'sqlite!_%' ESCAPE '!'
     ORDER BY l.name`,
    schema,
  ).filter(({ type, sql }) => type === "table" || (/\bUSING\s+fts5\b/i.test(sql) && !EXTERNAL_CONTENT.test(sql)));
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
    const rowLocator = withoutRowid ? key.map(quoteIdentifier) : rowid ? [rowid] : [];
    return { name, sql, key, columns, rowLocator, foreignKeys: foreignKeysOf(db, schema, name, names) };
  });
}

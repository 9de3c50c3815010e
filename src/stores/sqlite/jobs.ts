// The functions that open a SQLite database. They run in a worker thread, on files that no other program is using.
import { isDeepStrictEqual } from "node:util";
import driver, { type Database } from "node-sqlite3-wasm";
import { messageOf } from "../../errors/index.js";
import {
  diffTables,
  ownValue,
  parseJson,
  type Row,
  stringifyJson,
  type TableSpecs,
  type Tables,
} from "../../world/index.js";
import { lineAt, MAX_NEW_ROWS, quoteIdentifier, type SqlTable } from "../sql.js";
import { RowError } from "../store.js";
import { describeTables, type SqliteTable, select } from "./catalog.js";
import { readRows, writeRows } from "./rows.js";

function withDatabase<Result>(file: string, use: (db: Database) => Result): Result {
  const db = new driver.Database(file);
  try {
    // The driver has no shared memory, so it can read a write-ahead log only under an exclusive lock.
    db.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF");
    return use(db);
  } finally {
    db.close();
  }
}

export const describe = (file: string): SqlTable[] => withDatabase(file, (db) => describeTables(db));

const TOKEN = /--.*|\/\*[\s\S]*?\*\/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|;|[^\s;'"`[/-]+|\S/g;

/** The `sqlite3` shell includes SQLite's internal tables when it prints a schema, but a script may not create them. */
const INTERNAL_TABLE = /^CREATE\s+TABLE\s+(IF\s+NOT\s+EXISTS\s+)?["']?sqlite_/i;

/** Runs a script one statement at a time, so that a failure can be reported with its line. */
export function runScript(file: string, text: string): { line: number; problem: string } | undefined {
  return withDatabase(file, (db) => {
    let start: number | undefined;
    for (const { 0: token, index } of `${text}\n;`.matchAll(TOKEN)) {
      if (/^(--|\/\*)/.test(token)) continue;
      start ??= index;
      if (token !== ";") continue;
      const statement = text.slice(start, index + 1);
      try {
        if (!INTERNAL_TABLE.test(statement)) db.exec(statement);
      } catch (error) {
        // A trigger has semicolons inside it.
        if (messageOf(error) === "incomplete input" && index < text.length) continue;
        return { line: lineAt(text, start), problem: messageOf(error) };
      }
      start = undefined;
    }
    return db.inTransaction ? { line: lineAt(text, text.length), problem: "a BEGIN has no COMMIT" } : undefined;
  });
}

/** `rows` is the JSON of `[written, removed]`, since an exact number would not survive the way to this thread. */
export function write(
  file: string,
  rows: string,
  specs: TableSpecs,
  ending: "COMMIT" | "ROLLBACK",
): Pick<RowError, "table" | "index" | "problem"> | undefined {
  const [written, removed] = parseJson(rows);
  return withDatabase(file, (db) => {
    // Changes stay in memory until the commit, so rows that are only being verified never reach the file.
    db.exec("PRAGMA cache_spill = OFF; BEGIN");
    try {
      writeRows(db, written, removed, specs);
    } catch (error) {
      if (error instanceof RowError) return { table: error.table, index: error.index, problem: error.problem };
      throw error;
    }
    db.exec(ending);
    return undefined;
  });
}

/**
 * The table's rows in `schema` that are missing or different in the `other` copy. It may also return unchanged rows,
 * which the diff drops.
 */
function unmatchedRows(
  db: Database,
  schema: string,
  table: SqliteTable,
  other: string,
  counterpart?: SqliteTable,
): Row[] {
  const limit =
    schema === "start"
      ? ""
      : `LIMIT ${MAX_NEW_ROWS} + ${counterpart ? `(SELECT count(*) FROM start.${quoteIdentifier(table.name)})` : 0}`;
  if (counterpart?.sql !== table.sql || table.rowLocator.length === 0) return readRows(db, schema, table, limit);
  const values = (alias: string): string[] =>
    table.columns.map(({ name }) => `${alias}.${quoteIdentifier(name)} COLLATE BINARY`);
  const found = table.rowLocator.map((column) => `b.${column} = a.${column}`).join(" AND ");
  const same = `SELECT 1 FROM ${other}.${quoteIdentifier(table.name)} b WHERE ${found} AND (${values("a")}) IS (${values("b")})`;
  return readRows(db, schema, table, `WHERE NOT EXISTS (${same}) ${limit}`);
}

const schemaObjects = (db: Database, schema: string): Row[] =>
  select<Row>(
    db,
    `SELECT name, type, sql AS definition FROM ${schema}.sqlite_schema WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!'`,
  );

/**
 * Returns the effects between two database files, as JSON. SQLite does the comparing, so only rows that differ reach
 * JavaScript.
 */
export function effects(startFile: string, file: string, specs: TableSpecs, schemaTable: string): string {
  return withDatabase(file, (db) => {
    db.run("ATTACH ? AS start", startFile);
    const [oldObjects, newObjects] = [schemaObjects(db, "start"), schemaObjects(db, "main")];
    const before = describeTables(db, "start");
    const after = isDeepStrictEqual(oldObjects, newObjects) ? before : describeTables(db, "main");
    const side = (schema: string, tables: SqliteTable[], other: string, counterparts: SqliteTable[]): Tables => {
      const counterpartOf = (name: string) => counterparts.find((counterpart) => counterpart.name === name);
      const rows = tables
        .filter(({ name }) => !ownValue(specs, name)?.ignored)
        .map((table) => [table.name, unmatchedRows(db, schema, table, other, counterpartOf(table.name))]);
      return Object.fromEntries(rows);
    };
    const start = { ...side("start", before, "main", after), [schemaTable]: oldObjects };
    const end = { ...side("main", after, "start", before), [schemaTable]: newObjects };
    return stringifyJson(diffTables(start, end, specs));
  });
}

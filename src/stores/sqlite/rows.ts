// Reads and writes SQLite rows, converting between stored values and JSON.
import { isUtf8 } from "node:buffer";
import type { Database, SQLiteValue, Statement } from "node-sqlite3-wasm";
import { messageOf } from "../../errors/index.js";
import { tryParseJson } from "../../files/index.js";
import {
  type ColumnType,
  isExactNumber,
  type Json,
  numberFrom,
  ownValue,
  type Row,
  stringifyJson,
  type TableSpecs,
  type Tables,
} from "../../world/index.js";
import { quoteIdentifier, tableFor } from "../sql.js";
import { RowError } from "../store.js";
import { describeTables, type SqliteTable } from "./catalog.js";

const TEXT_MARK = "t".charCodeAt(0);

/**
 * The driver truncates text at a zero byte, so text is selected as a blob. An added first byte, `t` or `b`, says which
 * it was.
 */
const selectExpression = (column: string): string =>
  `CASE WHEN typeof(${column}) IN ('text', 'blob') THEN CAST(substr(typeof(${column}), 1, 1) || ${column} AS BLOB) ELSE ${column} END`;

/** Bytes as text, in the hex format that PostgreSQL uses too. */
const blobText = (bytes: Uint8Array): string => `\\x${Buffer.from(bytes).toString("hex")}`;

function jsonOf(value: SQLiteValue, type: ColumnType | undefined): Json {
  if (typeof value === "bigint") return numberFrom(value) as Json;
  if (typeof value === "number") {
    if (type === "boolean" && (value === 0 || value === 1)) return value === 1;
    return Number.isFinite(value) ? value + 0 : String(value);
  }
  if (!(value instanceof Uint8Array)) return value;
  const bytes = Buffer.from(value.buffer, value.byteOffset + 1, value.length - 1);
  if (value[0] !== TEXT_MARK || !isUtf8(bytes)) return blobText(bytes);
  const parsed = type === "json" ? tryParseJson(bytes.toString()) : undefined;
  return parsed === undefined ? bytes.toString() : parsed;
}

/** Reads a table's rows. `clauses` is the SQL after FROM, in which the table has the alias `a`. */
export function readRows(db: Database, schema: string, { name, columns }: SqliteTable, clauses: string): Row[] {
  const list = columns.map((column, at) => `${selectExpression(`a.${quoteIdentifier(column.name)}`)} AS c${at}`);
  return db
    .all(`SELECT ${list} FROM ${schema}.${quoteIdentifier(name)} a ${clauses}`)
    .map((row) =>
      Object.fromEntries(columns.map(({ name, type }, at) => [name, jsonOf(row[`c${at}`] as SQLiteValue, type)])),
    );
}

function storedValue(value: Json | undefined, type: ColumnType | undefined): SQLiteValue {
  if (value === undefined || value === null) return null;
  if (type === "json") return stringifyJson(value);
  if (typeof value === "boolean") return Number(value);
  if (typeof value === "number" || isExactNumber(value)) {
    const digits = String(value);
    const whole = /^-?\d+$/.test(digits) ? BigInt(digits) : undefined;
    if (whole !== undefined && BigInt.asIntN(64, whole) === whole) return whole;
    return typeof value === "number" ? value : digits;
  }
  if (typeof value !== "string") return stringifyJson(value);
  const isBytes = type === "blob" && value.length % 2 === 0 && /^\\x[\da-f]*$/i.test(value);
  return isBytes ? Buffer.from(value.slice(2), "hex") : value;
}

/** Runs statements whose parameters are a row's fields, and prepares each statement only once. */
class RowStatements {
  private readonly prepared = new Map<string, Statement>();

  constructor(private readonly db: Database) {}

  /**
   * Returns the number of rows found or changed. `sql` builds the statement, calling `parameter(field)` wherever a
   * field's value goes.
   */
  run(table: SqliteTable, row: Row, sql: (parameter: (field: string) => string) => string): number {
    const values: SQLiteValue[] = [];
    const text = sql((field) => {
      const value = storedValue(ownValue(row, field), table.columns.find(({ name }) => name === field)?.type);
      const holdsZero = typeof value === "string" && value.includes("\0");
      values.push(holdsZero ? Buffer.from(value) : value);
      return holdsZero ? "CAST(? AS TEXT)" : "?";
    });
    const statement = this.prepared.get(text) ?? this.db.prepare(text);
    this.prepared.set(text, statement);
    return text.startsWith("SELECT") ? statement.all(values).length : statement.run(values).changes;
  }

  close(): void {
    for (const statement of this.prepared.values()) {
      try {
        statement.finalize();
      } catch {
        // `finalize` throws the error of the statement's last run again.
      }
    }
  }
}

const equalities = (fields: readonly string[], parameter: (field: string) => string, separator: string): string =>
  fields.map((field) => `${quoteIdentifier(field)} = ${parameter(field)}`).join(separator);

function upsert(statements: RowStatements, table: SqliteTable, key: readonly string[], row: Row): void {
  const [name, fields] = [quoteIdentifier(table.name), Object.keys(row)];
  const update = (parameter: (field: string) => string): string =>
    `UPDATE ${name} SET ${equalities(fields, parameter, ", ")} WHERE ${equalities(key, parameter, " AND ")}`;
  if (key.length > 0 && statements.run(table, row, update) > 0) return;
  statements.run(table, row, (parameter) =>
    fields.length
      ? `INSERT INTO ${name} (${fields.map(quoteIdentifier)}) VALUES (${fields.map(parameter)})`
      : `INSERT INTO ${name} DEFAULT VALUES`,
  );
}

/**
 * Checks one row's foreign keys. SQLite's own check would not name the row, and would also fail on dangling rows that
 * were already in a copied database.
 */
function checkReferences(statements: RowStatements, table: SqliteTable, row: Row): void {
  for (const { columns, table: parent, targets } of table.foreignKeys) {
    if (columns.some((column) => (ownValue(row, column) ?? null) === null)) continue;
    const found = statements.run(table, row, (parameter) => {
      const conditions = columns.map(
        (column, at) => `${quoteIdentifier(targets[at] as string)} = ${parameter(column)}`,
      );
      return `SELECT 1 FROM ${quoteIdentifier(parent)} WHERE ${conditions.join(" AND ")} LIMIT 1`;
    });
    const values = columns.map((column) => `${column} ${stringifyJson(row[column])}`).join(" and ");
    if (!found) throw new Error(`FOREIGN KEY constraint failed: ${parent} has no row for ${values}`);
  }
}

/** Writes rows, whose tables may come in any order. Throws `RowError`. */
export function writeRows(db: Database, written: Tables, removed: Tables, specs: TableSpecs): void {
  const tables = describeTables(db);
  const statements = new RowStatements(db);
  const each = (rows: Tables, step: (table: SqliteTable, row: Row, key: readonly string[]) => unknown): void => {
    for (const [name, list] of Object.entries(rows).filter(([, list]) => list.length > 0)) {
      const table = tableFor(tables, name, list);
      for (const [index, row] of list.entries()) {
        try {
          step(table, row, ownValue(specs, name)?.key ?? []);
        } catch (error) {
          throw new RowError(name, index, `SQLite refuses this row: ${messageOf(error)}.`);
        }
      }
    }
  };
  try {
    each(removed, (table, row, key) =>
      statements.run(
        table,
        row,
        (parameter) => `DELETE FROM ${quoteIdentifier(table.name)} WHERE ${equalities(key, parameter, " AND ")}`,
      ),
    );
    each(written, (table, row, key) => upsert(statements, table, key, row));
    each(written, (table, row) => checkReferences(statements, table, row));
  } finally {
    statements.close();
  }
}

// Writes a scenario's or a task's starting rows into a PostgreSQL database.
import type { Client } from "pg";
import pg from "pg";
import { ownValue, type Row, stringifyJson, type TableSpecs, type Tables } from "../../world/index.js";
import { quoteIdentifier, tableFor } from "../sql.js";
import { RowError } from "../store.js";
import type { PostgresTable } from "./catalog.js";
import { problemOf } from "./cluster.js";

interface Entry {
  readonly table: PostgresTable;
  readonly index: number;
  readonly row: Row;
}

/**
 * Groups tables so that each comes after those that it refers to. Tables in or behind a cycle come last, as one group.
 */
function inDependencyOrder(tables: readonly PostgresTable[]): PostgresTable[][] {
  const hasParent = (table: PostgresTable): boolean =>
    table.foreignKeys.some((key) => key.table !== table.name && tables.some(({ name }) => name === key.table));
  const roots = tables.filter((table) => !hasParent(table));
  if (roots.length === 0) return tables.length ? [[...tables]] : [];
  return [...roots.map((table) => [table]), ...inDependencyOrder(tables.filter(hasParent))];
}

const keyCondition = (key: readonly string[]): string =>
  key.map((field) => `t.${quoteIdentifier(field)} = r.${quoteIdentifier(field)}`).join(" AND ");

function recordsOf({ columns }: PostgresTable, fields: readonly string[], parameter: number): string {
  const declared = fields.map(
    (field) => `${quoteIdentifier(field)} ${columns.find(({ name }) => name === field)?.declared}`,
  );
  return `json_to_recordset($${parameter}) r (${declared.join(", ") || "none int"})`;
}

function upsertSteps(
  table: PostgresTable,
  key: readonly string[],
  fields: readonly string[],
  parameter: number,
): string[] {
  const records = recordsOf(table, fields, parameter);
  const changed = fields
    .filter((field) => !key.includes(field))
    .map((field) => `${quoteIdentifier(field)} = r.${quoteIdentifier(field)}`);
  const columns = fields.map(quoteIdentifier).join(", ");
  const insert = `INSERT INTO ${table.qualified} ${columns && `(${columns})`} OVERRIDING SYSTEM VALUE SELECT ${columns} FROM ${records}`;
  if (key.length === 0) return [insert];
  return [
    `${insert} WHERE NOT EXISTS (SELECT FROM ${table.fromClause} t WHERE ${keyCondition(key)})`,
    ...(changed.length
      ? [`UPDATE ${table.fromClause} t SET ${changed.join(", ")} FROM ${records} WHERE ${keyCondition(key)}`]
      : []),
  ];
}

/**
 * Writes all the rows in one statement. Foreign keys are checked at its end, so rows may refer to each other in any
 * order.
 */
async function upsert(client: Client, entries: readonly Entry[], specs: TableSpecs): Promise<void> {
  const byShape = new Map<string, { table: PostgresTable; fields: string[]; rows: Row[] }>();
  for (const { table, row } of entries) {
    const fields = Object.keys(row).sort();
    const shape = JSON.stringify([table.name, fields]);
    const group = byShape.get(shape) ?? { table, fields, rows: [] };
    byShape.set(shape, group);
    group.rows.push(row);
  }
  const groups = [...byShape.values()];
  const steps = groups.flatMap(({ table, fields }, at) =>
    upsertSteps(table, ownValue(specs, table.name)?.key ?? [], fields, at + 1),
  );
  const values = groups.map(({ rows }) => stringifyJson(rows));
  await client.query(`WITH ${steps.map((step, at) => `step${at} AS (${step})`).join(", ")} SELECT`, values);
}

/** Whether an error is caused by the data, as opposed to a lost connection, a full disk or the like. */
const isDataError = (error: unknown): error is pg.DatabaseError =>
  error instanceof pg.DatabaseError && !/^(08|5[3-8]|XX)/.test(error.code ?? "");

/**
 * PostgreSQL doesn't say which row it refused, so this bisects for the shortest prefix of the rows that fails in the
 * same way.
 */
async function findRefusedRow(
  client: Client,
  entries: readonly Entry[],
  specs: TableSpecs,
  error: unknown,
): Promise<RowError> {
  let [passes, fails] = [0, entries.length];
  while (fails - passes > 1) {
    const middle = (passes + fails) >> 1;
    await client.query("ROLLBACK TO rows");
    const problem = await upsert(client, entries.slice(0, middle), specs).catch(problemOf);
    if (problem === problemOf(error)) fails = middle;
    else passes = middle;
  }
  const { table, index } = entries[fails - 1] as Entry;
  return new RowError(table.name, index, `PostgreSQL refuses this row: ${problemOf(error)}`);
}

/** Writes rows inside the client's open transaction. Throws `RowError`. */
export async function writeRows(
  client: Client,
  tables: readonly PostgresTable[],
  { written, removed }: { readonly written: Tables; readonly removed: Tables },
  specs: TableSpecs,
): Promise<void> {
  const tablesOf = (rows: Tables): PostgresTable[] =>
    Object.entries(rows).flatMap(([name, list]) => (list.length ? tableFor(tables, name, list) : []));
  // A deferred check would fail at the commit, where no row can be named.
  await client.query("SET CONSTRAINTS ALL IMMEDIATE");
  for (const table of inDependencyOrder(tablesOf(removed)).flat().reverse()) {
    const key = ownValue(specs, table.name)?.key ?? [];
    const statement = `DELETE FROM ${table.fromClause} t USING ${recordsOf(table, key, 1)} WHERE ${keyCondition(key)}`;
    await client.query(statement, [stringifyJson(removed[table.name])]);
  }
  for (const together of inDependencyOrder(tablesOf(written))) {
    const entries = together.flatMap(
      (table) => written[table.name]?.map((row, index) => ({ table, index, row })) ?? [],
    );
    await client.query("SAVEPOINT rows");
    await upsert(client, entries, specs).catch(async (error: unknown) => {
      throw isDataError(error) ? await findRefusedRow(client, entries, specs, error) : error;
    });
    await client.query("RELEASE rows");
  }
}

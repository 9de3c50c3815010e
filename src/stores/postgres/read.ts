// Reads the effects in a copy of a PostgreSQL store, by comparing its rows with the template's.
import type { Client } from "pg";
import pg from "pg";
import { TimeSlice } from "../../process/index.js";
import {
  diffTables,
  type Effect,
  type Json,
  numberFrom,
  ownValue,
  parseJson,
  type Row,
  type TableSpecs,
} from "../../world/index.js";
import { MAX_NEW_ROWS } from "../sql.js";
import { describeTables, type PostgresColumn, type PostgresTable, schemaObjects, typeOf } from "./catalog.js";

/**
 * The rows per fetch, divided among all the tables being read. It is small enough that parsing a batch doesn't block
 * the event loop.
 */
const BATCH_ROWS = 8000;
const MIN_BATCH_ROWS = 250;
let tablesBeingRead = 0;

/**
 * Starts a read-only snapshot with fixed output formats. It also keeps the admin from running a function that a server
 * put in its copy: names resolve only in the system catalog, rows are printed and never cast, and a row security policy
 * raises an error instead of filtering.
 */
const BEGIN_SNAPSHOT = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL search_path = pg_catalog, pg_temp;
  SET LOCAL row_security = off; SET LOCAL timezone = 'UTC'; SET LOCAL datestyle = 'ISO'; SET LOCAL intervalstyle = 'postgres';
  SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL lc_monetary = 'C'; SET LOCAL jit = off;
  SET LOCAL cursor_tuple_fraction = 1`;

function scalarOf(text: string, base: string): Json {
  switch (typeOf(base)) {
    case "integer":
    case "decimal":
      // NaN and Infinity stay text.
      return (numberFrom(base === "money" ? text.replace(/[$,]/g, "") : text) as Json | undefined) ?? text;
    case "boolean":
      return text === "t";
    case "datetime":
      return text.replace(/^([\d-]+) ([\d:.]+)(\+00)?$/, (_, day, time, zone) => `${day}T${time}${zone ? "Z" : ""}`);
    case "json":
      return parseJson(text);
    default:
      return text;
  }
}

/** `pg` has this parser, and its published type is out of date. */
const arrayParser = pg.types.arrayParser as unknown as {
  create(text: string, element: (text: string) => Json): { parse(): Json };
};

function fieldValue(text: string, { base, isArray }: PostgresColumn): Json {
  return isArray ? arrayParser.create(text, (element) => scalarOf(element, base)).parse() : scalarOf(text, base);
}

/** Reads a row as PostgreSQL prints it, such as `(7,"Ann ""A"" Lee",)`, where an empty field is null. */
function rowOf(text: string, columns: readonly PostgresColumn[]): Row {
  let at = 1;
  const fields = columns.map((column): [string, Json] => {
    const start = at;
    const isQuoted = text[start] === '"';
    if (isQuoted) while (text[at] === '"') at = text.indexOf('"', at + 1) + 1;
    else at = column === columns.at(-1) ? text.length - 1 : text.indexOf(",", at);
    const field = isQuoted ? text.slice(start + 1, at - 1).replace(/(["\\])\1/g, "$1") : text.slice(start, at);
    at++;
    return [column.name, isQuoted || field ? fieldValue(field, column) : null];
  });
  return Object.fromEntries(fields);
}

/** Calls `onRow` with the text of each row. It stops after the first batch at which `isEnough` returns true. */
async function eachRow(
  client: Client,
  table: PostgresTable,
  onRow: (text: string) => void,
  isEnough = () => false,
): Promise<void> {
  tablesBeingRead++;
  try {
    await client.query(`DECLARE rows NO SCROLL CURSOR FOR SELECT ROW(t.*) FROM ${table.fromClause} t`);
    for (let isDone = false; !isDone; ) {
      const count = Math.max(MIN_BATCH_ROWS, Math.floor(BATCH_ROWS / tablesBeingRead));
      const { rows } = await client.query<[string]>({ text: `FETCH ${count} FROM rows`, rowMode: "array" });
      for (const [row] of rows) onRow(row);
      isDone = rows.length < count || isEnough();
    }
    await client.query("CLOSE rows");
  } finally {
    tablesBeingRead--;
  }
}

/** Returns a value that changes with every write to the table, and costs far less than reading its rows. */
async function fingerprintOf(client: Client, table: PostgresTable): Promise<string> {
  const { rows } = await client.query(`SELECT count(*), sum(xmin::text::bigint) FROM ${table.fromClause}`);
  return JSON.stringify(rows);
}

interface BaseTable {
  readonly table: PostgresTable;
  readonly fingerprint: string;
  /** Maps the text of each distinct row to its index in `counts`, which says how often the row occurs. */
  readonly indexes: Map<string, number>;
  readonly counts: number[];
}

/** The template's rows, read once. A copy is compared with them as text, and only rows that differ are parsed. */
export class BaseRows {
  private constructor(
    private readonly tables: ReadonlyMap<string, BaseTable>,
    private readonly objects: readonly Row[],
    private readonly specs: TableSpecs,
    private readonly schemaTable: string,
  ) {}

  static async read(client: Client, specs: TableSpecs, schemaTable: string): Promise<BaseRows> {
    await client.query(BEGIN_SNAPSHOT);
    const tables = new Map<string, BaseTable>();
    for (const table of await gradedTables(client, specs)) {
      const base: BaseTable = {
        table,
        fingerprint: await fingerprintOf(client, table),
        indexes: new Map(),
        counts: [],
      };
      await eachRow(client, table, (text) => {
        const index = base.indexes.get(text) ?? base.counts.length;
        base.indexes.set(text, index);
        base.counts[index] = (base.counts[index] ?? 0) + 1;
      });
      tables.set(table.name, base);
    }
    return new BaseRows(tables, await schemaObjects(client), specs, schemaTable);
  }

  /**
   * The effects that turn the template into this copy. `start` is the result of the first call, at the episode's start.
   * That first call skips the tables that nobody has written to.
   */
  async effectsIn(client: Client, start: readonly Effect[] | undefined): Promise<Effect[]> {
    await client.query(BEGIN_SNAPSHOT);
    const now = new Map((await gradedTables(client, this.specs)).map((table) => [table.name, table]));
    const before = new Map([[this.schemaTable, this.objects]]);
    const after = new Map([[this.schemaTable, await schemaObjects(client)]]);
    for (const name of new Set([...this.tables.keys(), ...now.keys()])) {
      const [base, table] = [this.tables.get(name), now.get(name)];
      const hasSameColumns = JSON.stringify(base?.table.columns) === JSON.stringify(table?.columns);
      if (!start && hasSameColumns && table && base?.fingerprint === (await fingerprintOf(client, table))) continue;
      const unseen = Uint32Array.from(base?.counts ?? []);
      const added: string[] = [];
      const onRow = (text: string): void => {
        const index = hasSameColumns ? base?.indexes.get(text) : undefined;
        if (index !== undefined && unseen[index]) unseen[index]--;
        else added.push(text);
      };
      // The first call has no limit. Later calls stop once the unmatched rows exceed `MAX_NEW_ROWS` plus the most that
      // the table can have started with.
      const known = (base?.counts.reduce((sum, count) => sum + count, 0) ?? 0) + (start?.length ?? 0);
      if (table) await eachRow(client, table, onRow, () => start !== undefined && added.length > known + MAX_NEW_ROWS);
      const removed: string[] = [];
      base?.indexes.forEach((index, text) => {
        for (let left = unseen[index] ?? 0; left > 0; left--) removed.push(text);
      });
      before.set(name, await rowsOf(removed, base?.table));
      after.set(name, await rowsOf(added, table));
    }
    return diffTables(Object.fromEntries(before), Object.fromEntries(after), this.specs);
  }
}

async function gradedTables(client: Client, specs: TableSpecs): Promise<PostgresTable[]> {
  return (await describeTables(client)).filter(({ name }) => !ownValue(specs, name)?.ignored);
}

async function rowsOf(texts: readonly string[], table: PostgresTable | undefined): Promise<Row[]> {
  const slice = new TimeSlice();
  const rows: Row[] = [];
  for (const text of texts) {
    rows.push(rowOf(text, table?.columns ?? []));
    if (slice.isOver) await slice.next();
  }
  return rows;
}

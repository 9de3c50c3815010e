import { execFileSync } from "node:child_process";
import fc from "fast-check";
import pg from "pg";
import { afterAll, expect, test } from "vitest";
import {
  baseSnapshot,
  canonicalJson,
  frozenRow,
  keyOf,
  mapKeyOf,
  numberFrom,
  stringifyJson,
  WorldState,
} from "../../src/world/index.js";
import { startPostgres } from "./postgres-server.js";
import { bareCopy, CONTEXT, load, NO_ROWS, SERVER } from "./store-helpers.js";

const postgres = await startPostgres();
afterAll(postgres.stop);

const TIMES = Number(process.env.FUZZ_TIMES ?? 1);

const int64 = fc
  .oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(2n ** 53n - 2n, 2n ** 53n + 3n), fc.bigInt(-2n, 2n))
  .map((value) => numberFrom(value));
const longDecimal = fc
  .tuple(fc.constantFrom("0", "-7", "12345678901234567890123"), fc.stringMatching(/^\d{0,25}[1-9]$/))
  .map(([whole, part]) => `${whole}.${part}`);
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...`aA ,"'\\(){}\n\té😀`), maxLength: 6 }),
  fc.constantFrom("NULL", "\\x00", "1", "1.0"),
  fc.string({ unit: "grapheme", maxLength: 4 }).filter((each) => !each.includes("\0")),
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(int64, longDecimal.map(numberFrom), text, fc.boolean(), fc.constant(null)),
    fc.array(tie("json"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("a", "b c", '"'), tie("json"), { noNullPrototype: true }),
  ),
}));

const KEYS = { items: ["id"], pairs: ["id", "name"] };
const quote = (value: string) => `'${value.replaceAll("'", "''")}'`;

/** Python's own SQLite writes, and exits without folding the log into the database. */
const PYTHON_WRITER = `
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA journal_mode = " + sys.argv[2])
db.executescript(sys.stdin.buffer.read().decode())
os._exit(0)`;

const DATABASES = {
  sqlite: {
    runs: 40,
    store: { kind: "sqlite" },
    types: { amount: "DECIMAL TEXT", bytes: "BLOB", doc: "JSON TEXT", float: "REAL" },
    // SQLite can keep a long decimal only as text.
    amount: longDecimal,
    blob: (hex: string) => `x'${hex}'`,
    run: ({ path }, sql: string, logged: boolean) =>
      execFileSync("python", ["-Sc", PYTHON_WRITER, path, logged ? "WAL" : "DELETE"], { input: sql }),
  },
  postgres: {
    runs: 20,
    store: { kind: "postgres", url: postgres.url },
    types: { amount: "numeric", bytes: "bytea", doc: "jsonb", float: "float8" },
    amount: longDecimal.map(numberFrom),
    blob: (hex: string) => `'\\x${hex}'`,
    async run({ url }, sql: string, vacuums: boolean) {
      const client = new pg.Client(url);
      await client.connect();
      await client.query(sql);
      if (vacuums) await client.query("VACUUM FULL items, pairs");
      await client.end();
    },
  },
};

test.each(Object.entries(DATABASES))(
  "random writes to %s give the effects that the in-memory store gives",
  { timeout: 120_000 * TIMES },
  async (_, database) => {
    const { types } = database;
    const columns = `big bigint, note text, amount ${types.amount}, bytes ${types.bytes}, doc ${types.doc}, flag boolean, float ${types.float}`;
    const schema = `CREATE TABLE items (id bigint PRIMARY KEY, ${columns});
    CREATE TABLE pairs (id bigint, name text, ${columns}, PRIMARY KEY (id, name));`;
    const values = {
      big: int64,
      note: text,
      amount: database.amount,
      bytes: fc.uint8Array({ maxLength: 4 }).map((bytes) => `\\x${Buffer.from(bytes).toString("hex")}`),
      doc: json,
      flag: fc.boolean(),
      float: fc.integer().map((value) => value / 64),
    };
    const fields = Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, fc.option(value, { freq: 4 })]),
    );
    const blank = Object.fromEntries(Object.keys(values).map((name) => [name, null]));
    // Few keys, so that writes meet. A double can't tell the last three apart.
    const ids = [1n, 2n, 2n ** 63n - 1n, 2n ** 63n - 2n, 2n ** 63n - 3n].map((id) => numberFrom(id));
    const write = fc.record({
      kind: fc.constantFrom("put", "put", "put", "delete", "move", "every", "undone"),
      table: fc.constantFrom("items", "pairs"),
      id: fc.constantFrom(...ids),
      to: fc.constantFrom(...ids),
      name: fc.constantFrom("a", "A", ""),
      changes: fc.record(fields, { requiredKeys: ["big"] }),
    });
    const keyed = ({ table, id, name }) => (table === "items" ? { id } : { id, name });
    const literal = (field: string, value) => {
      if (value === null) return "NULL";
      if (field === "bytes") return database.blob(value.slice(2));
      if (field === "doc") return quote(stringifyJson(value));
      return typeof value === "string" ? quote(value) : String(value);
    };
    const pairs = (row, joint: string) =>
      Object.entries(row)
        .map(([field, value]) => `${field} = ${literal(field, value)}`)
        .join(joint);

    const base = {
      items: [
        { id: ids[0], big: 1 },
        { id: `${ids[2]}`, note: "a" },
      ],
      pairs: [{ id: ids[0], name: "a" }],
    };
    const scenario = await load(
      {
        stores: { db: { ...database.store, schema: "schema.sql" } },
        servers: { app: { command: [...SERVER, "$store.db.url"] } },
        state: base,
      },
      { "schema.sql": schema },
    );
    const { specs, stores } = scenario.parts;
    const baseRows = {
      items: [
        { ...blank, id: ids[0], big: 1 },
        { ...blank, id: ids[2], note: "a" },
      ],
      pairs: [{ ...blank, id: ids[0], name: "a" }],
    };
    const mapKey = (table: string, row) => mapKeyOf(keyOf(row, specs[table]));
    const put = (world: WorldState, table: string, row) =>
      world.write(table, mapKey(table, row), frozenRow({ ...blank, ...world.get(table, mapKey(table, row)), ...row }));

    /** Makes a write in the world, and gives the SQL that does the same. */
    function apply(world: WorldState, step): string {
      const { kind, table, changes, to } = step;
      const key = keyed(step);
      const [held, where] = [world.get(table, mapKey(table, key)), `WHERE ${pairs(key, " AND ")}`];
      if (kind === "undone") return `BEGIN; DELETE FROM ${table}; ROLLBACK`;
      if (kind === "every") {
        for (const row of world.where(table, {})) put(world, table, { ...row, ...changes });
        return `UPDATE ${table} SET ${pairs(changes, ", ")}`;
      }
      if (kind === "delete" || (kind === "move" && held && !world.get(table, mapKey(table, { ...key, id: to })))) {
        if (held) world.write(table, mapKey(table, key), null);
        if (kind === "delete") return `DELETE FROM ${table} ${where}`;
        put(world, table, { ...held, id: to });
        return `UPDATE ${table} SET id = ${to} ${where}`;
      }
      const row = { ...key, ...changes };
      put(world, table, row);
      const list = Object.entries(row).map(([field, value]) => literal(field, value));
      return `INSERT INTO ${table} (${Object.keys(row)}) VALUES (${list}) ON CONFLICT (${KEYS[table]}) DO UPDATE SET ${pairs(changes, ", ")}`;
    }

    const kinds = new Set<string>();
    const sorted = (effects) => effects.map(canonicalJson).sort();
    const writes = fc.array(write, { minLength: 1, maxLength: 25, size: "max" });
    await fc.assert(
      fc.asyncProperty(writes, writes, fc.boolean(), async (given, steps, variant) => {
        const task = new WorldState(baseSnapshot(specs, baseRows));
        for (const step of given) apply(task, step);
        const state = { snapshot: task.snapshot(), keyless: {} };
        const world = new WorldState(state.snapshot);
        const sql = steps
          .map((step) => `${apply(world, step).replace(/^(?!BEGIN)(.*)$/s, "BEGIN; $1; COMMIT")};`)
          .join("\n");
        const copy = await stores.byName.get("db").open(CONTEXT);
        try {
          await copy.load({ ...NO_ROWS, ...stores.rowsFor({ store: "db" }, state, state) });
          await copy.begin();
          await database.run(copy.placeholders, sql, variant);
          expect(sorted(await copy.effects())).toEqual(sorted(world.effects()));
          for (const { kind, table } of world.effects()) kinds.add(`${kind} ${table}`);
        } finally {
          await copy.close();
        }
      }),
      { numRuns: database.runs * TIMES, seed: Number(process.env.FUZZ_SEED ?? 15) },
    );
    expect(kinds.size).toBe(6);
  },
);

test.each(Object.entries(DATABASES))(
  "of a flood of new rows in %s, enough are read to fail the episode",
  async (_, database) => {
    const servers = { app: { command: [...SERVER, "$store.db.url"] } };
    const stores = { db: { ...database.store, schema: "schema.sql" } };
    const copy = await bareCopy(await load({ stores, servers }, { "schema.sql": "CREATE TABLE items (id int)" }));
    const flood =
      "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300000) INSERT INTO items SELECT i FROM n";
    await database.run(copy.placeholders, flood, false);
    const { length } = await copy.effects();
    expect(length).toBeGreaterThanOrEqual(100_000);
    expect(length).toBeLessThan(110_000);
  },
);

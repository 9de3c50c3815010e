import { copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import driver from "node-sqlite3-wasm";
import { describe, expect, test } from "vitest";
import { numberFrom } from "../../src/world/index.js";
import { scratchFolder } from "../scratch.js";
import { bareCopy, IDLE_TASK, load, SERVER, start } from "./store-helpers.js";

const SCHEMA = `
CREATE TABLE doctors (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE, fee DECIMAL(8, 2) CHECK (fee >= 0));
-- A comment; with a semicolon.
CREATE TABLE visits (
  id INTEGER PRIMARY KEY AUTOINCREMENT, doctor_id INTEGER REFERENCES Doctors, at DATETIME, paid BOOLEAN,
  meta TEXT CHECK (json_valid(meta)));
CREATE TABLE lines (visit_id INTEGER REFERENCES visits (ID), n INTEGER, PRIMARY KEY (visit_id, n)) WITHOUT ROWID;
CREATE TABLE marks (visit_id INTEGER, n INTEGER, note, FOREIGN KEY (visit_id, n) REFERENCES lines);
CREATE TRIGGER kept BEFORE DELETE ON lines BEGIN SELECT RAISE(ABORT, 'no; never'); END;
CREATE TABLE sqlite_sequence(name,seq);`;

const clinic = (config = {}, files = {}, env = {}) =>
  load(
    {
      stores: { db: { kind: "sqlite", schema: "schema.sql" } },
      servers: { app: { command: SERVER, env: { DB: "$store.db.path", ...env } } },
      state: { visits: [{ id: 7, doctor_id: 1 }], doctors: [{ id: 1, name: "Ann", fee: 10 }] },
      ...config,
    },
    { "schema.sql": SCHEMA, ...files },
  );

function inDatabase(file: string, sql: string) {
  const db = new driver.Database(file);
  db.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA foreign_keys = OFF; ${sql}`);
  return db;
}

/** The files as a program that was killed after this SQL would leave them. */
function leftBy(sql: string, from: string, to: string): string[] {
  const db = inDatabase(from, sql);
  const parts = ["-wal", "-journal"].filter((part) =>
    readdirSync(join(from, "..")).some((name) => name.endsWith(part)),
  );
  for (const part of ["", ...parts]) copyFileSync(from + part, to + part);
  db.close();
  return parts;
}

test("a table's options come from the schema, and `tables` adds to them", async () => {
  const { parts } = await clinic({ tables: { visits: { ignore: ["meta.id"] }, doctors: { generated: false } } });
  expect(parts.specs).toMatchObject({
    doctors: { key: ["id"], generated: false, decimal: ["fee"], columns: { id: "integer", name: "text" } },
    visits: {
      generated: true,
      references: { doctor_id: "doctors" },
      datetime: ["at"],
      ignore: ["meta.id"],
      columns: { paid: "boolean", meta: "json" },
    },
    lines: { key: ["visit_id", "n"], generated: false, references: { visit_id: "visits" } },
    marks: { key: [], references: { visit_id: "visits" } },
  });
  expect(parts.warnings).toEqual([]);
});

test("each episode has its own copy, with the task's rows, and only the agent's writes are effects", async () => {
  const task = { ...IDLE_TASK, state: { doctors: [{ id: 1, fee: 12.5 }], visits: [{ id: 40, doctor_id: 1 }] } };
  const scenario = await clinic({}, { "tasks/own.yaml": task }, { AT_START: "INSERT INTO marks (note) VALUES ('up')" });
  const [own, other] = await Promise.all([start(scenario, "own", { callEffects: true }), start(scenario)]);
  await own.sql(`INSERT INTO visits (doctor_id, paid, meta) VALUES (1, 1, '{"to": 9007199254740993}')`);
  const renamed = await own.backend.call("sql", { sql: "UPDATE doctors SET name = 'ANN'" });
  const doctor = { id: 1, name: "Ann", fee: 12.5 };
  const update = { kind: "updated", table: "doctors", key: 1, before: doctor, after: { ...doctor, name: "ANN" } };
  expect(renamed.effects).toEqual([update]);
  const after = { id: 41, doctor_id: 1, at: null, paid: true, meta: { to: numberFrom("9007199254740993") } };
  expect(await own.backend.effects({ last: true })).toEqual([
    update,
    { kind: "created", table: "visits", key: 41, after },
  ]);
  expect(await other.sql("SELECT fee, (SELECT count(*) FROM visits) n FROM doctors")).toEqual([{ fee: 10, n: 1 }]);
  expect(await other.backend.effects()).toEqual([]);
});

test("a change to the schema is an effect, as are the rows that it removes or changes", async () => {
  const copy = await bareCopy(await clinic());
  inDatabase(
    copy.placeholders.path,
    "DROP TABLE visits; CREATE TABLE empty (a); ALTER TABLE doctors ADD room DEFAULT 3",
  ).close();
  expect((await copy.effects()).map(({ kind, table, key }) => `${kind} ${table} ${key}`)).toEqual([
    "updated db_schema doctors",
    "created db_schema empty",
    "deleted db_schema visits",
    "updated doctors 1",
    "deleted visits 7",
  ]);
});

describe("a write by a server that was killed", () => {
  const MANY =
    "WITH RECURSIVE n (i) AS (SELECT 100 UNION SELECT i + 1 FROM n WHERE i < 900) SELECT i, hex(zeroblob(200)) || i FROM n";

  test("counts if it was committed to the write-ahead log, and the source is only read", async () => {
    const [live, saved] = [join(scratchFolder(), "a.db"), join(scratchFolder(), "seed.db")];
    expect(
      leftBy(
        `PRAGMA journal_mode = WAL; CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT INTO t VALUES (1)`,
        live,
        saved,
      ),
    ).toEqual(["-wal"]);
    const files = () => readdirSync(join(saved, "..")).map((name) => [name, readFileSync(join(saved, "..", name))]);
    const before = files();
    const copy = await bareCopy(await clinic({ stores: { db: { kind: "sqlite", from: saved } }, state: {} }));
    expect(leftBy("UPDATE t SET id = 9007199254740993", live, copy.placeholders.path)).toEqual(["-wal"]);
    expect((await copy.effects()).map(({ kind, key }) => `${kind} ${key}`)).toEqual([
      "deleted 1",
      "created 9007199254740993",
    ]);
    expect(files()).toEqual(before);
  });

  test("doesn't count if its transaction was unfinished, though it had reached the file", async () => {
    const copy = await bareCopy(await clinic({}, { "schema.sql": `${SCHEMA} INSERT INTO doctors (id, name) ${MANY}` }));
    const { path } = copy.placeholders;
    const live = join(scratchFolder(), "a.db");
    copyFileSync(path, live);
    const unfinished = "PRAGMA cache_size = 5; BEGIN; UPDATE doctors SET name = name || name, fee = 1";
    expect(leftBy(`DELETE FROM visits; ${unfinished}`, live, path)).toEqual(["-journal"]);
    expect(readFileSync(path).length).toBeGreaterThan(readFileSync(live).length);
    expect(await copy.effects()).toMatchObject([{ kind: "deleted", table: "visits" }]);
  });
});

test("a database that goes away is the backend's failure", async () => {
  const { backend } = await start(await clinic());
  rmSync(backend.placeholders["store.db.path"]);
  await expect(backend.effects()).rejects.toMatchObject({
    stage: "backend",
    message: 'Store "db": its database file is gone.',
  });
});

test.each([
  [
    {},
    { "schema.sql": `${SCHEMA}\n\nCREATE TABEL x (a);` },
    /schema\.sql:12: SQLite refuses this statement: near "TABEL"/,
  ],
  [{}, { "schema.sql": `BEGIN;${SCHEMA}` }, /schema\.sql:10: .*a BEGIN has no COMMIT/],
  [{ stores: { db: { kind: "sqlite", schema: "shema.sql" } } }, {}, /stores\.db\.schema: There is no file/],
  [{ stores: { db: { kind: "sqlite", from: "schema.sql" } } }, {}, /not a database\. An SQL file goes under "schema"/],
  [{}, { "schema.sql": "\n" }, /schema\.sql is empty/],
  [{ stores: { db: { kind: "sqlite" } } }, {}, /Give "schema"/],
  [{ stores: { db: { kind: "mysql" } } }, {}, /sqlite, postgres, files/],
  [
    {
      state: {
        doctors: [
          { id: 1, name: "A" },
          { id: 2, name: "a" },
        ],
      },
    },
    {},
    /state\.doctors\[1\]: .*UNIQUE constraint failed: doctors\.name/,
  ],
  [
    { state: { doctors: [{ id: 1, nmae: "A" }] } },
    {},
    /state\.doctors\[0\]: The table has no column "nmae"\. Did you mean "name"/,
  ],
  [{ state: { doctor: [{ id: 1 }] } }, {}, /no table "doctor"\. Did you mean "doctors"/],
  [{ state: { doctor: [{ id: 1 }] }, tables: { doctor: { key: "id" } } }, {}, /state\.doctor: No store has this table/],
  [
    { state: { doctors: "d.csv" } },
    { "d.csv": "id,name,fee\n1,Ann,1\n2,Bo,-1\n" },
    /d\.csv:3: .*CHECK constraint failed: fee >= 0/,
  ],
  [
    {},
    {
      "tasks/bad.yaml":
        "request: Hi\nexpect: unchanged\nstate:\n  visits:\n    - { id: 8 }\n    - { id: 9, doctor_id: 5 }",
    },
    /bad\.yaml:6: state\.visits\[1\]: .*doctors has no row for doctor_id 5/,
  ],
  [{ servers: { app: { command: SERVER } } }, {}, /No server is told where its copy is\. Put \$store\.db\.path/],
  [
    { servers: { app: { command: [...SERVER, "$store.bd.path"] } } },
    {},
    /command\[2\]: There is no \$store\.bd\.path\. There are \$store\.db\.path/,
  ],
  [{ stores: {}, state: {}, servers: { app: { command: SERVER } } }, {}, /snapshot: false.*under "stores"/],
])("%j %j stops the load, and says where", async (config, files, message) => {
  await expect(clinic(config, files)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringMatching(message),
  });
});

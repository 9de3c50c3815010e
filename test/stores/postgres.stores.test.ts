import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { attempt, modelFreeTask } from "../../src/check/attempt.js";
import { numberFrom } from "../../src/world/index.js";
import { launchCli, until } from "../cluster/processes.js";
import { scratchFolder } from "../scratch.js";
import { ADMIN_PASSWORD, startPostgres } from "./postgres-server.js";
import { IDLE_TASK, load, SERVER, scenarioFolder, start, tempFoldersIn } from "./store-helpers.js";

const postgres = await startPostgres();
afterAll(postgres.stop);

const urlWith = (parts: Partial<URL>, url = postgres.url) => Object.assign(new URL(url), parts).href;

async function query(text: string, url = postgres.url) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

const MADE = "SELECT datname AS name FROM pg_database UNION ALL SELECT rolname FROM pg_roles";
const made = async () => (await query(MADE)).map(({ name }) => name).filter((name) => name.startsWith("afterstate_"));

const SCHEMA = `
CREATE TYPE mood AS ENUM ('calm', 'in a hurry');
CREATE DOMAIN amount AS numeric(12, 2) NOT NULL DEFAULT 0;
CREATE SCHEMA billing;
CREATE TABLE teams (id serial PRIMARY KEY, name text UNIQUE, lead_id bigint);
CREATE TABLE "People" (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, team_id int REFERENCES teams, boss_id bigint REFERENCES "People",
  moods mood[], seen timestamptz, noted timestamp, born date, pay amount CHECK (pay >= 0), tip money);
ALTER TABLE teams ADD FOREIGN KEY (lead_id) REFERENCES "People";
CREATE TABLE billing.events (id uuid PRIMARY KEY, person_id bigint REFERENCES "People") PARTITION BY HASH (id);
CREATE TABLE billing.events_all PARTITION OF billing.events FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE marks (note text);`;

const STATE = {
  People: [
    { id: 1, team_id: 5, boss_id: 2 },
    { id: 2, pay: "10.50" },
  ],
  teams: [{ id: 5, name: "a", lead_id: 1 }],
  marks: [{ note: "x" }, { note: "x" }],
};

const configWith = (store = {}, config = {}) => ({
  stores: { db: { kind: "postgres", url: postgres.url, schema: "schema.sql", ready: 0, ...store } },
  servers: { app: { command: SERVER, env: { DB: "$store.db.url" } } },
  state: STATE,
  ...config,
});
const office = (store = {}, config = {}, files = {}) =>
  load(configWith(store, config), { "schema.sql": SCHEMA, ...files });

test("options and values come from the schema, rows may refer to each other, and sequences move past them", async () => {
  const task = { ...IDLE_TASK, state: { People: [{ id: 2, pay: 11 }, { id: 70 }] } };
  const scenario = await office({}, {}, { "tasks/own.yaml": task });
  expect(scenario.parts.specs).toMatchObject({
    People: {
      key: ["id"],
      generated: true,
      references: { team_id: "teams", boss_id: "People" },
      decimal: ["pay", "tip"],
      datetime: ["seen", "noted"],
      columns: { moods: "json", born: "date" },
    },
    "billing.events": { generated: true, references: { person_id: "People" } },
    marks: { key: [] },
  });
  const [own, other] = await Promise.all([start(scenario, "own"), start(scenario)]);
  await own.sql(`INSERT INTO "People" (moods, seen, noted, born, pay, tip)
    VALUES ('{"in a hurry",NULL}', '2026-03-02 10:00:00.25+01', '2026-03-02 10:00', '1990-05-31', 1234567890.12, 1200.5);
    INSERT INTO billing.events VALUES ('00000000-0000-0000-0000-000000000001', 71);
    DELETE FROM marks WHERE ctid = '(0,1)'; UPDATE "People" SET pay = 12 WHERE id = 2; CREATE INDEX by_note ON marks (note)`);
  const person = {
    moods: ["in a hurry", null],
    seen: "2026-03-02T09:00:00.25Z",
    noted: "2026-03-02T10:00:00",
    born: "1990-05-31",
  };
  expect(await own.backend.effects({ last: true })).toMatchObject([
    { kind: "updated", table: "People", key: 2, before: { pay: 11 }, after: { pay: 12 } },
    { kind: "created", table: "People", key: 71, after: { ...person, pay: numberFrom("1234567890.12"), tip: 1200.5 } },
    { kind: "created", table: "billing.events" },
    { kind: "created", table: "db_schema", key: "by_note" },
    { kind: "deleted", table: "marks", before: { note: "x" } },
  ]);
  expect(await other.backend.effects()).toEqual([]);

  // A server's role can reach only its own copy.
  const [mine, theirs] = [own, other].map(({ backend }) => new URL(backend.placeholders["store.db.url"]));
  await expect(query("SELECT", urlWith({ pathname: theirs.pathname }, mine.href))).rejects.toThrow(
    "permission denied for database",
  );
  await expect(other.sql("CREATE DATABASE more")).rejects.toThrow("permission denied");
  expect((await other.call("about")).env.DB).toBe(urlWith({ password: "***" }, theirs.href));

  await Promise.all([own, other].map(({ backend }) => backend.close()));
  await scenario.close();
  expect(await made()).toEqual([]);
});

test("a template is copied and never changed, and what pg_dump prints of it is a schema", async () => {
  await query("CREATE DATABASE production");
  onTestFinished(() => query("DROP DATABASE production"));
  await query(`${SCHEMA} INSERT INTO teams (name) VALUES ('kept')`, urlWith({ pathname: "production" }));
  const dump = () => postgres.dump("production", "--inserts").replace(/^\\.*/gm, "");
  const before = dump();
  for (const [store, files] of [
    [{ template: "production", schema: undefined }, {}],
    [{}, { "schema.sql": postgres.dump("production", "--inserts") }],
  ]) {
    const { backend, sql } = await start(await office(store, {}, files));
    await sql(
      "DELETE FROM teams WHERE name = 'kept'; ALTER TABLE marks ADD more int; INSERT INTO teams (name) VALUES ('new')",
    );
    const effects = (await backend.effects()).filter(({ table }) => table !== "marks");
    expect(effects.map(({ kind, key }) => `${kind} ${key}`)).toEqual(["updated marks", "deleted 1", "created 6"]);
  }
  expect(dump()).toBe(before);
  await expect(office({}, {}, { "schema.sql": postgres.dump("production") })).rejects.toThrow(
    /schema\.sql:\d+: .*--inserts/,
  );
});

describe("bad input stops the load, names its cause and no password, and leaves nothing", () => {
  const people = (...rows: object[]) => ({
    "tasks/t.yaml": `request: Hi\nexpect: unchanged\nstate:\n  People:\n${rows.map((row) => `    - ${JSON.stringify(row)}\n`).join("")}`,
  });
  test.each([
    [{ url: urlWith({ password: "not-the-password" }) }, {}, /stores\.db\.url: .*password authentication failed/],
    [{ url: urlWith({ pathname: "nowhere" }) }, {}, /database "nowhere" does not exist/],
    [{ url: `mysql://admin:${ADMIN_PASSWORD}@127.0.0.1/` }, {}, /must have the form postgres:/],
    [{ url: "$env.NOT_SET_ANYWHERE" }, {}, /NOT_SET_ANYWHERE is not set/],
    [{ template: "templat1" }, {}, /no database "templat1"\. Did you mean "template1"/],
    [{ template: "postgres" }, {}, /End the url with another/],
    [{}, { "schema.sql": "-- 😀😀😀\nCREATE TABLE a (id int);\nx" }, /schema\.sql:3: .*syntax error/],
    [{}, { "schema.sql": "DROP DATABASE template1" }, /cannot run inside a transaction block/],
    [
      {},
      people({ id: 7, boss_id: 9 }, { id: 8, team_id: 6 }, { id: 9 }),
      /t\.yaml:6: state\.People\[1\]: .*\(team_id\)=\(6\) is not present/,
    ],
    [
      {},
      people({ id: 7 }, { id: 8 }, { id: 9, born: "soon" }),
      /t\.yaml:7: .*invalid input syntax for type date: "soon"/,
    ],
    [{}, people({ id: 1, pay: -1 }), /t\.yaml:5: .*violates check constraint/],
  ])("case %#", async (store, files, message) => {
    const error = await office(store, {}, files).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
    expect(error.message).not.toMatch(/not-the-password|0wn-password/);
    expect(await made()).toEqual([]);
  });
});

test("an admin that is no superuser is told each right that it lacks, and needs no more than those", async () => {
  await query("CREATE ROLE ci LOGIN PASSWORD 'ci'");
  await query("CREATE DATABASE theirs");
  const url = urlWith({ username: "ci", password: "ci" });
  await expect(office({ url })).rejects.toThrow('lacks the right CREATEDB. Give it with: ALTER ROLE "ci" CREATEDB;');
  await query("ALTER ROLE ci CREATEDB");
  await expect(office({ url, role: true })).rejects.toThrow("lacks the right CREATEROLE");
  await expect(office({ url, template: "theirs" })).rejects.toThrow(/may not copy it.*IS_TEMPLATE true/);
  for (const [right, role] of [
    ["NOCREATEROLE", /^ci$/],
    ["CREATEROLE", /^afterstate_/],
  ] as const) {
    await query(`ALTER ROLE ci ${right}`);
    const scenario = await office({ url });
    expect(scenario.parts.warnings.map(({ message }) => /lacks the right CREATEROLE/.test(message))).toEqual(
      role.test("ci") ? [true] : [],
    );
    const { backend, sql } = await start(scenario);
    expect(await sql("SELECT current_user")).toEqual([{ current_user: expect.stringMatching(role) }]);
    await sql("CREATE TABLE own AS SELECT 1 AS one");
    expect((await backend.effects()).map(({ table }) => table)).toEqual(["db_schema", "own"]);
    await backend.close();
    await scenario.close();
    expect(await made()).toEqual([]);
  }
});

test("a database that goes away is a system error, and the next episode is sound", async () => {
  const scenario = await office({}, {}, { "tasks/t.yaml": { ...IDLE_TASK, solution: [] } });
  const task = await modelFreeTask(scenario, scenario.catalog.get("s:t"));
  async function lose(episode) {
    await query(`DROP DATABASE ${episode.fill("$store.db.database")} WITH (FORCE)`);
    await query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name ^@ 'afterstate_'");
  }
  const record = await attempt(scenario, task, "reference", { beforeStep: lose });
  expect(record).toMatchObject({
    verdict: "system_error",
    stage: "backend",
    error: expect.stringMatching(/Store "db": database \S+ does not exist/),
  });
  expect((await attempt(scenario, task)).verdict).toBe("pass");
});

test("after kill -9, the next start removes what the killed process left, and nothing of anyone else's", async () => {
  const [temporary, outside, runs] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const stores = {
    ...configWith({ ready: 2 }).stores,
    lite: { kind: "sqlite", schema: "lite.sql" },
    docs: { kind: "files" },
    own: {
      kind: "command",
      load: ["mkdir", `${outside}/$episode`],
      snapshot: ["echo", "{}"],
      close: ["rmdir", `${outside}/$episode`],
    },
  };
  const servers = {
    app: { command: [...SERVER, "$store.lite.path", "$store.docs.path"], env: { DB: "$store.db.url" } },
  };
  const task = (sql: string) => ({ ...IDLE_TASK, solution: [{ tool: "about" }, { tool: "sql", arguments: { sql } }] });
  const folder = scenarioFolder(configWith({}, { stores, servers }), {
    "schema.sql": SCHEMA,
    "lite.sql": "CREATE TABLE t (a)",
    "tasks/t.yaml": task("SELECT 1"),
    "tasks/slow.yaml": task("SELECT pg_sleep(600)"),
  });
  const run = (id: string, ...flags: string[]) =>
    launchCli(["eval", folder, "--agent", "reference", "--task", `s:${id}`, "--out", join(runs, id), ...flags], {
      TMPDIR: temporary,
    });

  const stranger = "afterstate_0123456789abcdef_1";
  await query(`CREATE DATABASE ${stranger}`);
  onTestFinished(() => query(`DROP DATABASE ${stranger}`));
  const alive = await start(await office());
  const others = await made();

  const killed = run("slow", "--repeat", "3", "--no-preflight");
  await until(
    async () => (await query("SELECT FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(600)'")).length === 3,
  );
  await killed.stop("SIGKILL");
  expect((await made()).length).toBeGreaterThanOrEqual(others.length + 8);
  expect([tempFoldersIn(temporary).length > 8, readdirSync(outside).length]).toEqual([true, 3]);

  expect(await run("t").ended).toBe(0);
  expect([(await made()).sort(), tempFoldersIn(temporary), readdirSync(outside)]).toEqual([others.sort(), [], []]);
  expect(await alive.backend.effects()).toEqual([]);

  const saved = readdirSync(join(runs, "t"))
    .map((name) => readFileSync(join(runs, "t", name), "utf8"))
    .join();
  expect(saved).toMatch(/postgres:\/\/afterstate_\w+:\*\*\*@/);
  expect(saved).not.toContain(ADMIN_PASSWORD);
});

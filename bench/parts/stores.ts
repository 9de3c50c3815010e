// The cost of a store without its MCP server: making and loading a copy, and grading it after the agent's last write.

import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import sqlite from "node-sqlite3-wasm";
import pg from "pg";
import { type FolderScenario, type FolderTask, loadScenario } from "../../src/scenario/index.js";
import type { Store } from "../../src/stores/index.js";
import { median, printTable } from "../rig/results.js";

const SIZES = [1000, 10_000, 100_000];
const ROUNDS = 9;
/** The uncounted warm-up rounds read this many rows in all, while V8 compiles both sides' code. */
const WARM_UP_ROWS = 30_000;
const AT_ONCE = 8;

const schemaOf = (rows: number): string => `
  CREATE TABLE orders (id bigint PRIMARY KEY, customer text, status text, total numeric(12, 2), placed timestamp, note text);
  WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
  INSERT INTO orders SELECT i, 'Customer ' || (i % 977), 'open', i * 0.25, '2026-03-02 09:00:00', 'Leave it at door ' || i FROM n;`;

const WRITES = `UPDATE orders SET status = 'paid' WHERE id = 7; DELETE FROM orders WHERE id = 8; INSERT INTO orders (id) VALUES (-1)`;

const TASK = {
  request: "Settle the orders.",
  state: { orders: [{ id: 0, status: "open" }] },
  expect: {
    created: { orders: [{ id: -1 }] },
    updated: { orders: [{ id: 7, status: "paid" }] },
    deleted: { orders: [8] },
  },
};

/** A database accessed directly through its driver, which is the baseline for the store. */
interface Database {
  readonly store: object;
  run(address: string, sql: string): Promise<unknown>;
  /** Makes the original, and gives its address. */
  make(sql: string): Promise<string>;
  /** The database's own way to copy the original. Gives the copy's address. */
  copy(): Promise<string>;
  remove(which: "original" | "copy"): Promise<unknown>;
}

function sqliteIn(folder: string): Database {
  const fileOf = (which: string): string => join(folder, `${which}.db`);
  async function run(address: string, sql: string): Promise<unknown> {
    const db = new sqlite.Database(address.replace("sqlite:///", ""));
    db.exec("PRAGMA synchronous = OFF");
    const rows = sql.startsWith("SELECT") ? db.all(sql) : db.exec(sql);
    db.close();
    return rows;
  }
  return {
    store: { kind: "sqlite" },
    run,
    make: (sql) => run(fileOf("original"), sql).then(() => fileOf("original")),
    copy: () => run(fileOf("original"), `VACUUM INTO '${fileOf("copy")}'`).then(() => fileOf("copy")),
    remove: async (which) => rmSync(fileOf(which), { force: true }),
  };
}

function postgresAt(url: string): Database {
  const nameOf = (which: string): string => `bench_${process.pid}_${which}`;
  const urlOf = (which: string): string => Object.assign(new URL(url), { pathname: nameOf(which) }).href;
  async function run(address: string, sql: string): Promise<unknown> {
    const client = new pg.Client(address);
    await client.connect();
    return client.query(sql).finally(() => client.end());
  }
  return {
    // No copies are made in advance, so a reset includes the time to make one.
    store: { kind: "postgres", url, ready: 0 },
    run,
    async make(sql) {
      await run(url, `CREATE DATABASE ${nameOf("original")}`);
      await run(urlOf("original"), `${sql} SELECT count(*) FROM orders`);
      return urlOf("original");
    },
    copy: () => run(url, `CREATE DATABASE ${nameOf("copy")} TEMPLATE ${nameOf("original")}`).then(() => urlOf("copy")),
    remove: (which) => run(url, `DROP DATABASE IF EXISTS ${nameOf(which)}`),
  };
}

async function measureMs<Result>(act: () => Promise<Result>): Promise<[number, Result]> {
  const began = performance.now();
  const result = await act();
  return [performance.now() - began, result];
}

const SCHEDULER_COUNTS = "/proc/thread-self/schedstat";

/** The longest gap between timer ticks while `act` runs, in ms. On Linux, time spent waiting for a core is left out. */
async function longestStall(act: () => Promise<unknown>): Promise<number> {
  const isCounted = existsSync(SCHEDULER_COUNTS);
  const clock = (): number =>
    performance.now() - (isCounted ? Number(readFileSync(SCHEDULER_COUNTS, "latin1").split(" ")[1]) / 1e6 : 0);
  let [last, longest] = [clock(), 0];
  const timer = setInterval(() => {
    const now = clock();
    [last, longest] = [now, Math.max(longest, now - last)];
  }, 1);
  await act().finally(() => clearInterval(timer));
  return longest;
}

/** Milliseconds for the reset and for the grading. */
async function timeEpisode(scenario: FolderScenario, database: Database): Promise<[number, number]> {
  const { stores, state } = scenario.parts;
  const task = scenario.catalog.get("bench:t") as FolderTask;
  const [reset, copy] = await measureMs(async () => {
    const copy = await (stores.byName.get("db") as Store).open({ fill: String, timeoutMs: 120_000, warn() {} });
    await copy.load(stores.rowsFor({ store: "db" }, task.state, state));
    await copy.begin();
    return copy;
  });
  await database.run(copy.placeholders.url as string, WRITES);
  const [grading, { passed }] = await measureMs(async () => {
    const input = { effects: await copy.effects(), events: [], transcript: [], reply: "", finishReason: "done" };
    return scenario.grade(task, input, {});
  });
  await copy.close();
  if (!passed) throw new Error("The writes did not pass.");
  return [reset, grading];
}

async function measure(folder: string, database: Database, rows: number): Promise<number[]> {
  const config = {
    name: "bench",
    version: 1,
    stores: { db: { ...database.store, schema: "schema.sql" } },
    servers: { never_started: { command: ["true", "$store.db.url"] } },
    tasks_from: "tasks.jsonl",
  };
  writeFileSync(join(folder, "scenario.yaml"), JSON.stringify(config));
  writeFileSync(join(folder, "tasks.jsonl"), JSON.stringify({ id: "t", ...TASK }));
  writeFileSync(join(folder, "schema.sql"), schemaOf(rows));
  const scenario = await loadScenario(folder);
  try {
    await database.make(schemaOf(rows));
    const samples: number[][] = [];
    for (let round = 1 - Math.ceil(WARM_UP_ROWS / rows); round <= ROUNDS; round++) {
      const [copying, copy] = await measureMs(database.copy);
      const [reading] = await measureMs(() => database.run(copy, "SELECT * FROM orders"));
      await database.remove("copy");
      const [reset, grading] = await timeEpisode(scenario, database);
      // A copy is dropped after its episode has ended, which must not slow the next measure.
      if (round >= 0) await sleep(200);
      if (round > 0) samples.push([reset, grading, copying, reading, (reset + grading) / (copying + reading)]);
    }
    const stall = await longestStall(() =>
      Promise.all(Array.from({ length: AT_ONCE }, () => timeEpisode(scenario, database))),
    );
    return [...[0, 1, 2, 3, 4].map((at) => median(samples.map((sample) => sample[at] as number))), stall];
  } finally {
    await scenario.close();
    await database.remove("original");
  }
}

export async function benchStores(): Promise<void> {
  const url = process.env.PG_ADMIN_URL;
  if (!url) console.log("\nPostgreSQL is left out. Set PG_ADMIN_URL to measure it.");
  const folder = mkdtempSync(join(tmpdir(), "afterstate-bench-"));
  const databases = { SQLite: sqliteIn(folder), ...(url && { PostgreSQL: postgresAt(url) }) };
  const rows: (string | number)[][] = [];
  try {
    for (const [name, database] of Object.entries(databases)) {
      for (const size of SIZES) rows.push([name, size, ...(await measure(folder, database, size))]);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  const head = [
    "Database",
    "Rows",
    "Reset",
    "Grading",
    "Own copy",
    "One read",
    "Ratio",
    `Longest stall, ${AT_ONCE} at once`,
  ];
  printTable("Stores, in milliseconds. The ratio is (reset + grading) ÷ (own copy + one read)", head, rows);
}

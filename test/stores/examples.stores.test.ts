import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { attempt, failureReason, modelFreeTask } from "../../src/check/attempt.js";
import { checkScenario } from "../../src/check/index.js";
import { Episode } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { canonicalJson } from "../../src/world/index.js";
import { startPostgres } from "./postgres-server.js";
import { load, SERVER } from "./store-helpers.js";

const postgres = await startPostgres();
afterAll(postgres.stop);
vi.stubEnv("PG_ADMIN_URL", postgres.url);

async function example(path: string) {
  const scenario = await loadScenario(`examples/${path}`);
  onTestFinished(() => scenario.close());
  return scenario;
}

async function play(scenario, id: string, ...calls: [string, object][]) {
  const episode = await Episode.start(scenario, scenario.catalog.get(`${scenario.name}:${id}`), { id });
  for (const [name, args] of calls) await episode.call([{ name, arguments: args }]);
  await episode.finish("done");
  return episode.record;
}

test.each(["clinic", "clinic/postgres.yaml"])(
  "%s: every solution passes, and a member number that is off by one fails",
  { timeout: 240_000 },
  async (path) => {
    const scenario = await example(path);
    expect(scenario.parts.warnings).toEqual([]);
    const solved = ["cancel", "member-number", "new-patient", "taken"].map(async (id) => {
      const record = await attempt(
        scenario,
        await modelFreeTask(scenario, scenario.catalog.get(`${scenario.name}:${id}`)),
      );
      return record.verdict === "pass" || failureReason(record);
    });
    const wrong = play(scenario, "member-number", [
      "set_cover",
      { patient_id: 1, insurer: "Northway", member_number: 2 ** 53 - 1 },
    ]);
    expect(await Promise.all(solved)).toEqual([true, true, true, true]);
    expect(await wrong).toMatchObject({ verdict: "fail", findings: [{ table: "cover", field: "member_number" }] });
  },
);

test("the published filesystem server passes `check`, and a stray file fails", { timeout: 240_000 }, async () => {
  const scenario = await example("files");
  expect(await checkScenario(scenario, { seeds: 0, quick: true })).toMatchObject({ ok: true });
  const record = await play(
    scenario,
    "file-invoice",
    ["move_file", { source: "inbox/scan-0007.txt", destination: "invoices/2026/2026-014.txt" }],
    ["write_file", { path: "done.txt", content: "Filed." }],
    ["write_file", { path: "ignored.bak", content: "Filed." }],
  );
  expect(record).toMatchObject({ verdict: "fail", findings: [{ kind: "extra", key: "done.txt" }] });
});

test.each([
  ["sqlite", {}, "path", "INTEGER"],
  ["postgres", { url: postgres.url }, "url", "serial"],
])(
  "16 episodes at once on %s end as they do one at a time",
  { timeout: 240_000 },
  async (kind, store, placeholder, serial) => {
    const tasks = [0, 1, 2, 3].map((n) => [
      `tasks/t${n}.yaml`,
      {
        request: "Add one.",
        state: { notes: [{ id: 10 * n + 1, body: "given" }] },
        expect: { created: { notes: [{ body: `new ${n}` }] } },
      },
    ]);
    const scenario = await load(
      {
        stores: { db: { kind, schema: "schema.sql", ...store } },
        servers: { app: { command: SERVER, env: { DB: `$store.db.${placeholder}` } } },
      },
      { "schema.sql": `CREATE TABLE notes (id ${serial} PRIMARY KEY, body text)`, ...Object.fromEntries(tasks) },
    );
    const add = (body: string) => `INSERT INTO notes (body) VALUES ('${body}')`;
    const plays = [0, 1, 2, 3].flatMap((n) =>
      [add(`new ${n}`), add("other"), `DELETE FROM notes; ${add(`new ${n}`)}`, "SELECT * FROM notes"].map(
        (sql) => async () => {
          const { verdict, effects, transcript } = await play(scenario, `t${n}`, ["sql", { sql }]);
          return [verdict, canonicalJson([effects, transcript])];
        },
      ),
    );
    const alone = [];
    for (const each of plays) alone.push(await each());
    expect(alone.map(([verdict]) => verdict)).toEqual(Array(4).fill(["pass", "fail", "fail", "fail"]).flat());
    expect(await Promise.all(plays.map((each) => each()))).toEqual(alone);
  },
);

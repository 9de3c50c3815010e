import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { numberFrom } from "../../src/world/index.js";
import { afterTimeout } from "../backends/mcp/unruly.js";
import { scratchFolder } from "../scratch.js";
import { IDLE_TASK, load, SERVER, start } from "./store-helpers.js";

const sh = (script: string, ...args: string[]) => ["sh", "-c", script, "sh", ...args];

/** The state is a file outside the episode's folders, which `load` names. */
function scenarioWith(folder: string, store = {}) {
  const db = {
    kind: "command",
    load: sh('cat > "$1"; echo loading; echo "{\\"file\\": \\"$1\\"}"', `${folder}/$episode`),
    snapshot: ["cat", "$store.db.file"],
    close: ["rm", "$store.db.file"],
    ...store,
  };
  return load(
    {
      stores: { db },
      servers: { app: { command: [...SERVER, "$store.db.file"] } },
      tables: { notes: { key: "id" } },
      state: { notes: [{ id: 1 }] },
    },
    { "tasks/t.yaml": { ...IDLE_TASK, state: { notes: [{ id: 2 }] } } },
  );
}

test("load gets the rows and names the state, snapshot gives the effects, and close removes it", async () => {
  const folder = scratchFolder();
  const { backend, call } = await start(await scenarioWith(folder));
  const [path] = (await call("about")).args;
  await call("write", { path, content: '{"notes": [{"id": 1}, {"id": 9007199254740993}]}' });
  expect(await backend.effects()).toMatchObject([
    { kind: "deleted", key: 2 },
    { kind: "created", key: numberFrom("9007199254740993") },
  ]);
  await backend.close();
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  [
    { snapshot: sh("echo no such table >&2; exit 3") },
    'Store "db": its snapshot command exited (3). It wrote: no such table',
  ],
  [{ snapshot: ["echo", "1 row"] }, 'must print {table: [rows]}, and printed "1 row\\n"'],
  [{ snapshot: ["no-such-program"] }, "its snapshot command could not be started"],
  [{ snapshot: ["echo", "{}"], owns: ["notes"] }, 'it owns "notes", but its snapshot has no such table'],
])("%j is the backend's failure, and what was loaded is closed", async (store, message) => {
  const folder = scratchFolder();
  await expect(start(await scenarioWith(folder, store))).rejects.toMatchObject({
    stage: "backend",
    message: expect.stringContaining(message),
  });
  expect(readdirSync(folder)).toEqual([]);
});

test("a command that hangs is ended at the tool timeout", async () => {
  const scenario = await scenarioWith(scratchFolder(), { load: ["sleep", "600"], close: undefined });
  await expect(start(scenario, "t", { toolTimeoutMs: 50 })).rejects.toThrow(
    "its load command did not finish within 50 ms",
  );
});

test("a module gives a store of the author's own", async () => {
  const module = `export default () => ({
    tables: undefined,
    async seed() {},
    async open({ fill }) {
      let rows;
      const effects = async () => rows.notes.map((after) => ({ kind: "created", table: "notes", key: null, after }));
      return { placeholders: { id: fill("$episode") }, load: async ({ all }) => void (rows = all()), async begin() {}, effects, async close() {} };
    },
    async close() {},
  });`;
  const config = {
    stores: { db: { kind: "module", module: "store.ts" } },
    servers: { app: { command: [...SERVER, "$store.db.id"] } },
    state: { notes: [{ a: 1 }] },
  };
  const { backend, call } = await start(await load(config, { "store.ts": module }));
  expect((await call("about")).args).toEqual([backend.placeholders.episode]);
  expect(await backend.effects()).toMatchObject([{ after: { a: 1 } }]);
  await expect(load(config, { "store.ts": "export default {}" })).rejects.toThrow(
    "must be a function that returns a Store",
  );
});

test("a store that stops answering is the backend's failure", async () => {
  const module = `export default () => ({ async seed() {}, open: () => new Promise(() => {}), async close() {} });`;
  const config = { stores: { db: { kind: "module", module: "store.ts" } }, servers: { app: { command: SERVER } } };
  const scenario = await load(config, { "store.ts": module });
  expect(await afterTimeout(() => start(scenario, "t", { toolTimeoutMs: 1000 }))).toMatchObject({
    stage: "backend",
    message: 'Store "db": it did not answer within 1000 ms.',
  });
});

test("copies close in the reverse of their stores' order, whichever of them opened first", async () => {
  const log = join(scratchFolder(), "closed");
  const module = (name: string, wait: number) => `import { appendFileSync } from "node:fs";
    const copy = { placeholders: {}, async load() {}, async begin() {}, effects: async () => [],
      close: async () => appendFileSync(${JSON.stringify(log)}, "${name} ") };
    const open = () => new Promise((resolve) => setTimeout(resolve, ${wait}, copy));
    export default () => ({ tables: {}, async seed() {}, open, async close() {} });`;
  const stores = { slow: { kind: "module", module: "slow.ts" }, fast: { kind: "module", module: "fast.ts" } };
  const files = { "slow.ts": module("slow", 20), "fast.ts": module("fast", 0) };
  const { backend } = await start(await load({ stores, servers: { app: { command: SERVER } } }, files));
  writeFileSync(log, "");
  await backend.close();
  expect(readFileSync(log, "utf8")).toBe("fast slow ");
});

import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/files/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { edit, scratchFolder } from "../scratch.js";
import { bareCopy, IDLE_TASK, load, NO_ROWS, SERVER, scenarioFolder } from "./store-helpers.js";

const FILES = { "docs/a.txt": "one\n", "docs/old/b.txt": "two", "docs/kept/c.txt": "three" };
const configWith = (store = {}, config = {}) => ({
  stores: { db: { kind: "files", from: "docs", ...store } },
  servers: { app: { command: [...SERVER, "$store.db.path"] } },
  ...config,
});
const summary = (effects) => effects.map(({ kind, before, after }) => [kind, after ?? before]);

test("text is compared as text, the rest by hash, and the source is left as it was", async () => {
  const scenario = await load(configWith({}, { state: { db: [{ path: "base/d.txt", content: "four" }] } }), FILES);
  const copy = await bareCopy(scenario, { ...NO_ROWS, written: { db: [{ path: "a.txt", content: "own\n" }] } });
  expect(await copy.effects()).toEqual([]);
  const { path } = copy.placeholders;
  const [picture, long] = [Buffer.from([0x89, 0x50, 0, 0xff]), "x".repeat(2 ** 20 + 1)];
  edit(path, { "a.txt": "own\r\n", "new/p.png": picture, "long.txt": long, old: null });
  chmodSync(join(path, "base/d.txt"), 0o755);
  const effects = await copy.effects();
  expect(effects[0].before).toEqual({ path: "a.txt", content: "own\n" });
  expect(summary(effects)).toEqual([
    ["updated", { path: "a.txt", content: "own\r\n" }],
    ["updated", { path: "base/d.txt", content: "four", executable: true }],
    ["created", { path: "long.txt", sha256: sha256(long), bytes: long.length }],
    ["created", { path: "new/p.png", sha256: sha256(picture), bytes: 4 }],
    ["deleted", { path: "old/b.txt", content: "two" }],
  ]);
  expect(readFileSync(join(scenario.parts.folder, "docs/a.txt"), "utf8")).toBe("one\n");
});

test("a link is not followed, a folder counts only while it is empty, and `ignore` takes globs", async () => {
  const state = { db: [{ path: "spare/" }, { path: "used/" }] };
  const copy = await bareCopy(await load(configWith({ ignore: ["*.log", ".cache/"] }, { state }), FILES));
  const { path } = copy.placeholders;
  const outside = edit(scratchFolder(), { "secret.txt": "x" });
  symlinkSync(outside, join(path, "way"));
  mkdirSync(join(path, "empty"));
  renameSync(join(path, "kept/c.txt"), join(path, "used/c.txt"));
  edit(path, { "old/x.log": "x", ".cache/y": "y", spare: null });
  writeFileSync(Buffer.concat([Buffer.from(`${path}/`), Buffer.from([0xff])]), "odd");
  expect(summary(await copy.effects())).toEqual([
    ["created", { path: "\\xff", content: "odd" }],
    ["created", { path: "empty/" }],
    ["deleted", { path: "kept/c.txt", content: "three" }],
    ["deleted", { path: "spare/" }],
    ["created", { path: "used/c.txt", content: "three" }],
    ["created", { path: "way", link: outside }],
  ]);
});

test("an agent that removes the whole folder has deleted its files, and has broken no backend", async () => {
  const copy = await bareCopy(await load(configWith(), FILES));
  rmSync(copy.placeholders.path, { recursive: true });
  expect((await copy.effects()).map(({ kind }) => kind)).toEqual(["deleted", "deleted", "deleted"]);
});

test.each([
  [{ path: "../out.txt", content: "x" }, /t\.yaml:1: state\.db\[0\]: Its "path" must lead into the folder/],
  [{ path: "/tmp/out.txt" }, /must lead into the folder/],
  [{ path: "n.txt", content: 5 }, /"content" must be text/],
  [{ path: "n.txt", text: "x" }, /and no "text"/],
  [{ path: "a.txt/n.txt" }, /"a\.txt" is a file/],
  [{ path: "old" }, /"old" is a folder/],
])("the row %j stops the load", async (row, message) => {
  await expect(
    load(configWith(), { ...FILES, "tasks/t.yaml": { ...IDLE_TASK, state: { db: [row] } } }),
  ).rejects.toThrow(message);
});

test("a source that holds the scenario, or a link out of itself, is refused", async () => {
  await expect(load(configWith({ from: "." }))).rejects.toThrow("holds the scenario, with its answers");
  const folder = scenarioFolder(configWith(), FILES);
  symlinkSync("../a.txt", join(folder, "docs/old/inside"));
  await (await loadScenario(folder)).close();
  symlinkSync("../scenario.yaml", join(folder, "docs/outside"));
  await expect(loadScenario(folder)).rejects.toThrow(/docs\/outside is a link that leaves the folder/);
});

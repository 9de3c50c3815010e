import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/errors/index.js";
import {
  compareRuns,
  csvLines,
  exportRun,
  RunResults,
  renderMarkdown,
  summarise,
  summarySections,
  trialText,
} from "../../src/report/index.js";
import { readTrialAt } from "../../src/runs/index.js";
import { fuzzing } from "../fuzzing.js";
import { writeSyntheticRun } from "./synthetic-run.js";

const RUN = { results: { m: { "shop:a": "PW", "shop:b": "XE" } }, tags: { "shop:a": ["refund"] } };

async function damagedRun(name, change) {
  const dir = await writeSyntheticRun(RUN);
  const text = readFileSync(join(dir, name), "utf8");
  const changed = change(text);
  expect(changed).not.toBe(text);
  writeFileSync(join(dir, name), changed);
  return dir;
}
const onLine = (number, change) => (text) =>
  text
    .split("\n")
    .map((line, at) => (at + 1 === number ? change(line) : line))
    .join("\n");

test.each([
  ["cut short", (line) => line.slice(0, -40), "not JSON"],
  ["broken inside its transcript", (line) => line.replace('"role":"calls"', '"role":"calls'), "not JSON"],
  ["run into the next", (line) => line.slice(0, -40) + line, "not JSON"],
  ["with an unknown verdict", (line) => line.replace('"fail"', '"maybe"'), "verdict"],
  ["nested without end", (line) => line.replace('"R-1"', `${"[".repeat(1e5)}${"]".repeat(1e5)}`), "nests too deeply"],
  ["from another run", (line) => line.replace('"model":"m"', '"model":"n"'), 'no model "n"'],
])("a line %s is named by its number", async (_, change, cause) => {
  const dir = await damagedRun("trials.jsonl", onLine(2, change));
  await expect(RunResults.read(dir)).rejects.toThrow(new RegExp(`trials.jsonl:2: .*${cause}`));
});

test.each([
  ["Windows line ends and a byte order mark", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["blank lines", (text) => text.replaceAll("\n", "\n \n")],
  ["reordered keys", onLine(2, (line) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).sort())))],
  ["a redacted transcript", (text) => text.replaceAll("O-7", "[redacted]")],
  ["fields from a later release", (text) => text.replaceAll('"turns":', '"mood":"fine","turns":')],
  ["zeros at the end, from a power cut", (text) => text + "\0".repeat(4096)],
])("trials with %s give the same figures", async (_, change) => {
  const [clean, changed] = [await writeSyntheticRun(RUN), await damagedRun("trials.jsonl", change)];
  const [expected] = (await RunResults.read(clean)).models();
  expect((await RunResults.read(changed)).models()).toEqual([{ ...expected, run: changed }]);
});

test("a newer format is refused as such", async () => {
  const dir = await damagedRun("manifest.json", () => '{"format_version": 2}');
  await expect(RunResults.read(dir)).rejects.toThrow(/format version 2.*Upgrade afterstate/);
});

test.each(["manifest.json", "trials.jsonl"])("a pipe or a folder in place of %s is refused", async (name) => {
  const dir = await writeSyntheticRun(RUN);
  for (const make of [(path) => execFileSync("mkfifo", [path]), mkdirSync]) {
    rmSync(join(dir, name));
    make(join(dir, name));
    await expect(RunResults.read(dir)).rejects.toThrow("is not a file");
  }
});

async function readEveryWay(dir, clean) {
  const run = await RunResults.read(dir);
  renderMarkdown(summarySections(summarise([run])));
  for (const { span } of run.ledger.statuses()) trialText(run.manifest, await readTrialAt(dir, span), true);
  for await (const _ of csvLines([dir]));
  compareRuns(clean, run, { allowDifferentTasks: true });
  for await (const _ of await exportRun(dir, "chat", { all: true }));
}

const splice = fc.tuple(fc.nat(), fc.nat(40), fc.uint8Array({ maxLength: 4 })).map(([seed, cut, added]) => (text) => {
  const [bytes, at] = [Buffer.from(text), seed % text.length];
  return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]);
});

const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, -1, 0, 1e308, 2 ** 53 - 1, "", "__proto__", "constructor", [], {}, [null]),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Swaps one value, anywhere in one document, for another that is still JSON. */
const swap = fc.tuple(fc.nat(), fc.nat(), oddValue).map(([which, where, value]) => (text, name) => {
  const documents = (name === "manifest.json" ? [text] : text.trim().split("\n")).map((line) => JSON.parse(line));
  const places = (node) =>
    node && typeof node === "object" ? Object.keys(node).flatMap((key) => [[node, key], ...places(node[key])]) : [];
  const all = places(documents[which % documents.length]);
  const [node, key] = all[where % all.length];
  node[key] = value;
  return documents.map((document) => `${JSON.stringify(document)}\n`).join("");
});

test.each(["manifest.json", "trials.jsonl"])("no damage to %s makes a reader crash or hang", async (name) => {
  const clean = await RunResults.read(await writeSyntheticRun(RUN));
  const dir = await writeSyntheticRun(RUN);
  const text = readFileSync(join(dir, name), "utf8");
  const outcomes = new Set();
  const property = fc.asyncProperty(fc.oneof(splice, swap, swap), async (change) => {
    writeFileSync(join(dir, name), change(text, name));
    try {
      await readEveryWay(dir, clean);
      outcomes.add("read");
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      outcomes.add("refused");
    }
  });
  await fc.assert(property, fuzzing(6, 300));
  expect(outcomes).toEqual(new Set(["read", "refused"]));
});

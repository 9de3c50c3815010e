import { expect, test } from "vitest";
import { ReportSource } from "../../src/web/report-source.js";
import { privateFile } from "../../src/web/single-file.js";
import { afterstate } from "../cli/run-cli.js";
import { writeSyntheticRun } from "../runs/synthetic-run.js";
import { plantedRun } from "./planted-run.js";

function documentsOf(html: string) {
  const found = html.matchAll(/<script type="application\/json" id="([^"]*)">(.*?)<\/script>/g);
  return new Map([...found].map(([, name, json]) => [name, JSON.parse(json)]));
}

test("--public leaves out every private text that the full file holds", async () => {
  const first = await plantedRun((place) => `SECRET-${place}-1`);
  const second = await plantedRun((place) => `SECRET-${place}-2`);
  const full = await afterstate("report", first.dir, second.dir, "--html", "-");
  expect(first.places.filter((place) => !full.stdout.includes(`SECRET-${place}-1`))).toEqual([]);
  expect(full.stdout).toContain("<!-- This file contains answers.");

  const shared = await afterstate("report", first.dir, second.dir, "--html", "-", "--public");
  expect(shared.stdout + shared.stderr).not.toMatch(/SECRET-/);
  const documents = documentsOf(shared.stdout);
  expect([...documents.keys()]).toEqual(["report"]);
  const [model, , script] = documents.get("report").models;
  // Neither the kind of a failure, nor the tasks that a script passes.
  expect(model).toMatchObject({ model: "made-up/a", pass_at_1: 0.5, cells: ["0PS"], failures: null });
  expect(script).toMatchObject({ model: "idle", cells: null });
});

test("past its size, the file keeps a failure of each model and task first, and says how many it kept", async () => {
  const tasks = { "shop:a": "PPWW", "shop:b": "PMPM" };
  const dir = await writeSyntheticRun({ results: { one: tasks, two: tasks }, padding: 220_000 });
  let html = "";
  for await (const part of privateFile(await ReportSource.read([dir]), 1)) html += part;
  const documents = documentsOf(html);
  const kept = [...documents].filter(([name]) => name.startsWith("trial")).map(([, trial]) => trial);
  expect(kept.map(({ model, task_uid, repetition }) => `${model} ${task_uid} ${repetition}`)).toEqual([
    "one shop:a 3",
    "two shop:a 3",
    "one shop:b 2",
    "two shop:b 2",
  ]);
  expect(documents.get("report").edition).toEqual({ kind: "file", kept: 4, recorded: 16 });
  expect(html.length).toBeLessThan(1.1e6);
});

test.each([
  [["--public"], "Add --html FILE"],
  [["--html", "-", "--public", "--csv", "rows.csv"], "--public covers only --html"],
  [["--html", "-", "--json"], "Two outputs would go to one place"],
])("report %j is refused", async (flags, message) => {
  const { status, stderr } = await afterstate("report", "any-run", ...flags);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

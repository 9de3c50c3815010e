import { expect, test } from "vitest";
import { summarySections } from "../../../src/report/summary/sections.js";
import { type SyntheticRun, writeSyntheticRun } from "../../runs/synthetic-run.js";
import { summariseFolders } from "./summarise-folders.js";

const RUN: SyntheticRun = {
  results: { "made-up/a": { "b:1": "PPW", "b:2": "PWW", "b:3": "PPP", "b:4": "PPE", "b:5": "---" } },
  tags: { "b:1": ["air"], "b:2": ["air"], "b:3": ["air", "idle_passes"], "b:4": ["bank"], "b:5": ["bank"] },
};

async function tables(run: SyntheticRun) {
  const sections = summarySections(await summariseFolders([await writeSyntheticRun(run)]));
  return Object.fromEntries(sections.map(({ title, table }) => [title, table?.rows]));
}

test("a benchmark's report gives pass^k by domain, and the score without the tasks that doing nothing passes", async () => {
  const found = await tables({ ...RUN, scenario: { provenance: { domains: ["air", "bank", "unplayed"] } } });
  // pass^2 of air is the mean of 1/3, 0 and 1. An error leaves bank with too few trials for pass^3.
  expect(found["By domain"]).toEqual([
    ["air", "made-up/a", "3", "66.7%", "44.4%", "33.3%", "2", "50.0%"],
    ["bank", "made-up/a", "1 of 2", "100.0%", "100.0%", expect.not.stringContaining("%"), "1 of 2", "100.0%"],
  ]);
  expect(found["By tag"]?.map(([tag]) => tag)).toEqual(["idle_passes"]);
});

test("a scenario without domains is broken down by tag only", async () => {
  const found = await tables(RUN);
  expect([found["By domain"], found["By tag"]?.length]).toEqual([undefined, 3]);
});

import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TRIALS_FILE } from "../../src/runs/index.js";
import { buildViewer } from "../../src/server/index.js";
import { ReportSource } from "../../src/web/report-source.js";
import { writeSyntheticRun } from "../runs/synthetic-run.js";
import { scratchFolder } from "../scratch.js";

async function viewer(token?: string) {
  const dir = await writeSyntheticRun({ results: { a: { "shop:refund": "PXE-" } } });
  const app = buildViewer(await ReportSource.read([dir]), token);
  return { dir, get: (url: string, headers = {}) => app.inject({ url, headers }) };
}

test("the report has a character a trial, and a trial is read only when asked for", async () => {
  const { get } = await viewer();
  const report = await get("/data/report");
  expect(report.json().models[0].cells).toEqual(["P4S-"]);
  expect(report.body).not.toContain("Please refund");
  expect((await get(`/data/report?after=${report.json().edition.revision}`)).statusCode).toBe(204);
  const trial = (await get("/data/trial?run=0&model=a&task=shop:refund&repetition=2")).json();
  expect(trial.findings[0].kind).toBe("extra");
  expect((await get(`/data/prompt?run=0&hash=${trial.prompts[0]}`)).json()).toContain("You serve the customers");
  for (const url of ["trial?run=0&model=a&task=shop:refund&repetition=4", "trial", "prompt?run=0&hash=constructor"]) {
    expect((await get(`/data/${url}`)).statusCode).toBe(404);
  }
});

test("a new run in the same folder replaces the old one, and damage is named", async () => {
  const { dir, get } = await viewer();
  rmSync(dir, { recursive: true });
  await writeSyntheticRun({ results: { b: { "shop:other": "W" } } }, dir);
  expect((await get("/data/report")).json().models).toMatchObject([{ model: "b", cells: ["2"] }]);
  appendFileSync(join(dir, TRIALS_FILE), "not a trial\n");
  expect((await get("/data/report")).json().detail).toContain("this line is damaged");
});

test("another site's page, and a caller without the token, are refused", async () => {
  const { get } = await viewer("secret");
  const authorization = "Bearer secret";
  expect((await get("/data/report")).statusCode).toBe(401);
  expect((await get("/data/report", { authorization, host: "rebound.example" })).statusCode).toBe(403);
  expect((await get("/data/report", { authorization, origin: "https://other.example" })).statusCode).toBe(403);
  expect((await get("/", { authorization })).headers["content-security-policy"]).toContain("default-src 'none'");
});

test.each([
  ["deleted", ([, ...rest]) => rest, "-4S-"],
  ["deleted, and more were added before the next look", ([first, ...rest]) => [...rest, first, first], "P4S-"],
  ["edited to the same length", ([first, ...rest]) => [first.replace('"pass"', '"fail"'), ...rest], "04S-"],
])("when a line was %s, the run is read again", async (_, change, cells) => {
  const { dir, get } = await viewer();
  const { revision } = (await get("/data/report")).json().edition;
  const file = join(dir, TRIALS_FILE);
  writeFileSync(file, `${change(readFileSync(file, "utf8").trim().split("\n")).join("\n")}\n`);
  const { models, runs } = (await get(`/data/report?after=${revision}`)).json();
  expect(models[0].cells).toEqual([cells]);
  expect((await get(`/data/trial?run=${runs[0].id}&model=a&task=shop:refund&repetition=2`)).json().repetition).toBe(2);
});

test("a copy of a run's folder has an id of its own", async () => {
  const [{ dir }, copy] = [await viewer(), scratchFolder()];
  cpSync(dir, copy, { recursive: true });
  const source = await ReportSource.read([dir, copy]);
  expect(new Set(source.runs.map((run) => source.idOf(run))).size).toBe(2);
});

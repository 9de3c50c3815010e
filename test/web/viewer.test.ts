import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TRIALS_FILE } from "../../src/runs/index.js";
import { ReportSource } from "../../src/web/report-source.js";
import { buildViewer } from "../../src/web/viewer.js";
import { writeSyntheticRun } from "../runs/synthetic-run.js";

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

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { TRIALS_FILE } from "../../src/runs/index.js";
import { buildViewer } from "../../src/server/index.js";
import { ReportSource } from "../../src/web/report-source.js";
import { afterstate } from "../cli/run-cli.js";
import { ADA, AMOUNT, BOB, bank, paying } from "../numbers/bank.js";
import { writeSyntheticRun } from "../runs/synthetic-run.js";
import { scratchFolder } from "../scratch.js";
import { open, PHONE, reportUrl } from "./chromium.js";

const firstTrial = (url: string, model = "m", task = "shop:a") => `${url}#trial?model=${model}&task=${task}`;

test("of two calls that wrote one record, only the one that wrote the faulty field is blamed", async () => {
  const [dir, task] = [scratchFolder(), "insurance:validation-017"];
  await afterstate("eval", "insurance", "--agent", "obedient", "--task", task, "--out", dir);
  const { panel, page } = await open(firstTrial(await reportUrl(dir), "obedient", task), PHONE);
  await panel("Records").waitFor();
  const calls = await panel("Conversation").locator(".call > summary").allInnerTexts();
  expect(calls.filter((call) => call.startsWith("set_addon"))).toEqual([expect.stringMatching(/\d effects?$/)]);
  expect(calls.filter((call) => /(Extra|Wrong) effect/.test(call)).length).toBeGreaterThan(0);

  // On this phone no word of a record is cut in two.
  await page.getByRole("button", { name: "Unfold the calls" }).click();
  await page.locator(".effect").first().waitFor();
  const words = await page.locator(":is(.diff, .effect) tbody, .record > summary").evaluateAll((bodies) =>
    bodies.flatMap((body) => {
      const found: [string, number][] = [];
      const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        for (const word of texts.currentNode.textContent.matchAll(/\w+/g)) {
          const range = new Range();
          range.setStart(texts.currentNode, word.index);
          range.setEnd(texts.currentNode, word.index + word[0].length);
          found.push([word[0], range.getClientRects().length]);
        }
      }
      return found;
    }),
  );
  expect(words.some(([word]) => word.length > 13)).toBe(true);
  expect(words.filter(([, lines]) => lines > 1)).toEqual([]);
});

test("a wrong 64-bit id is shown with all its digits, in the call and in the record", async () => {
  const dir = scratchFolder();
  const folder = bank(undefined, {
    "tasks/written.yaml": [[`arguments: { account: ${ADA}`, `arguments: { account: ${BOB}`]],
  });
  await afterstate("eval", folder, "--agent", "reference", "--task", "bank:written", "--out", dir);
  const { panel } = await open(firstTrial(await reportUrl(dir), "reference", "bank:written"));
  await panel("Records").waitFor();
  expect(await panel("Records").locator("code").allInnerTexts()).toEqual(expect.arrayContaining([BOB, AMOUNT]));
  expect(await panel("Conversation").textContent()).toContain(paying(BOB));
});

test("a trial that errs after its writes lists them, and doesn't say that nothing changed", async () => {
  const dir = await writeSyntheticRun({
    results: { m: { "shop:a": "E" } },
    edit: (trial) => ({ ...trial, effects: [] }),
  });
  const { panel } = await open(firstTrial(await reportUrl(dir)));
  for (const text of [await panel("Records").innerText(), (await afterstate("show", dir)).stdout]) {
    expect(text).toMatch(/ended before its records were read. Until then.*\s+created refunds R-1/);
    expect(text).not.toMatch(/No record changed|No change/);
  }
});

test("a breach is shown in the findings and at its call", async () => {
  const dir = await writeSyntheticRun({ results: { m: { "shop:a": "C" } } });
  const { panel } = await open(firstTrial(await reportUrl(dir)));
  expect(await panel("Records").innerText()).toMatch(/Conduct: acted without[\s\S]*As expected/);
  expect(await panel("Conversation").innerText()).toMatch(/refund_order[\s\S]*came before[\s\S]*on its way/);
});

test("a trial's link opens that trial whatever the order of the folders, or else says that it can't", async () => {
  const failed = await writeSyntheticRun({ results: { m: { "shop:a": "W" } } });
  const passed = await writeSyntheticRun({ results: { m: { "shop:a": "P" } } });
  const { page } = await open(`${await reportUrl(failed, passed)}#tasks`);
  const link = await page.getByRole("link", { name: "repetition 1: Fail" }).getAttribute("href");
  const swapped = await open((await reportUrl(passed, failed)) + link);
  expect(await swapped.page.getByRole("heading", { level: 1 }).innerText()).toContain("Fail");
  const without = await open((await reportUrl(passed)) + link);
  expect(await without.page.getByRole("alert").innerText()).toContain("a run that is not in this report");
});

test("view follows a run through a deleted line and its resume", async () => {
  const dir = scratchFolder();
  const command = [
    "eval",
    "travel",
    "--agent",
    "reference",
    "--task",
    "travel:t1",
    "--task",
    "travel:t2",
    "--out",
    dir,
  ];
  await afterstate(...command);
  const viewer = buildViewer(await ReportSource.read([dir]));
  onTestFinished(() => viewer.close());
  const { page, panel } = await open(`${await viewer.listen({ host: "127.0.0.1", port: 0 })}/#tasks`);
  const passes = page.getByRole("link", { name: "Pass" });
  await passes.nth(1).waitFor();
  const file = join(dir, TRIALS_FILE);
  writeFileSync(file, readFileSync(file, "utf8").replace(/^.*\n/, ""));
  await page.getByRole("img", { name: "Not run" }).waitFor();
  await afterstate(...command, "--resume");
  for (const nth of [1, 0]) {
    await passes.nth(nth).click();
    await panel("Records").getByText("As expected").first().waitFor();
    expect(await page.getByRole("alert").count()).toBe(0);
    await page.goBack();
  }
});

test("a failing trial leads to itself beside a passing one, from the call where they part", async () => {
  const [dir, task] = [scratchFolder(), "travel:t1"];
  await afterstate("eval", "travel", "--agent", "reference", "--agent", "first_hit", "--task", task, "--out", dir);
  const { page, panel, overflow } = await open(firstTrial(await reportUrl(dir), "first_hit", task), PHONE);
  await page.getByRole("link", { name: "See it beside a passing trial" }).click();
  await page.getByText("The trials make different calls after 1 shared call.").waitFor();
  for (const side of ["The passing trial", "The failing trial"]) {
    expect(await panel(side).locator(".call > summary").allInnerTexts()).toEqual([
      expect.stringMatching(/^book_flight[\s\S]*Only here/),
    ]);
  }
  expect(await panel("The failing trial").innerText()).toContain("Wrong effect");
  await panel("The passing trial").getByText("Before they part").click();
  await panel("The passing trial").locator(".name", { hasText: "search_flights" }).waitFor();
  expect(await overflow()).toBe(0);
});

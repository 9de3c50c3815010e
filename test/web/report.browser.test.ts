import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { RunWriter } from "../../src/runs/index.js";
import { afterstate, MAIN } from "../cli/run-cli.js";
import { syntheticManifest, syntheticTrial, writeSyntheticRun } from "../runs/synthetic-run.js";
import { scratchFolder, writeFolder } from "../scratch.js";
import { open, PHONE, reportUrl } from "./chromium.js";
import { plantedRun } from "./planted-run.js";

const TASKS = { "shop:a": "PWP", "shop:b": "PPP", "shop:c": "MXE" };

test("a cell of a real run opens its trial, with the differing field marked", async () => {
  const dir = scratchFolder();
  await afterstate("eval", "travel", "--agent", "first_hit", "--task", "travel:t1", "--out", dir);
  const [finding] = JSON.parse((await afterstate("show", dir, "--json")).stdout).findings;
  const { page, panel } = await open(await reportUrl(dir), { offline: true });
  expect(await page.locator("footer").innerText()).toContain("This file contains answers");
  await page.getByRole("link", { name: "Tasks", exact: true }).click();
  await page.getByRole("link", { name: "travel:t1, first_hit (scripted), repetition 1: Fail, wrong" }).click();
  // The link alone leads there too.
  await page.reload();
  const differing = panel("Records")
    .getByRole("row")
    .filter({ has: page.getByRole("img", { name: "differs" }) });
  expect(await differing.innerText()).toMatch(new RegExp(`flight_id\\s+"${finding.expected}"\\s+"${finding.actual}"`));
  await panel("Conversation").getByText("Wrong effect").click();
  expect(await panel("Conversation").getByRole("table").innerText()).toContain("created bookings BK-0001");
});

test("the grid is filtered and walked by keyboard, and every page fits a phone", async () => {
  const dir = await writeSyntheticRun({
    results: { "made-up/a": TASKS, "made-up/b": TASKS },
    tags: { "shop:a": ["x"] },
  });
  const { page, panel, overflow } = await open(await reportUrl(dir), { viewport: { width: 360, height: 700 } });
  await panel("Cost against success").waitFor();
  expect(await overflow()).toBe(0);
  await page.getByRole("link", { name: "Tasks", exact: true }).press("Enter");
  await page.getByLabel("Show").selectOption("With a failure");
  await page.getByText("2 of 3 tasks").waitFor();
  expect(await overflow()).toBe(0);
  await page.getByRole("combobox", { name: "Order", exact: true }).focus();
  for (const key of ["Tab", "ArrowRight", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  expect(await panel("Records").innerText()).toMatch(/Extra\s+orders O-8/);
  expect(page.url()).toContain("task=shop:c&repetition=2");
  expect(await overflow()).toBe(0);
});

test("two runs are paired as `compare` pairs them, and runs of other tasks only when asked", async () => {
  const a = await writeSyntheticRun({ results: { m: TASKS } });
  const b = await writeSyntheticRun({ results: { m: { "shop:a": "PPP", "shop:b": "PWW", "shop:d": "PPP" } } });
  const { page, panel } = await open(`${await reportUrl(a, b)}#compare`);
  await page.getByRole("button", { name: "Compare the shared tasks" }).click();
  const shown = await panel("B minus A, task by task").innerText();
  const printed = (await afterstate("compare", a, b, "--allow-different-tasks")).stdout;
  const [, interval] = /pass@1 .* -16\.7 +(.+)/.exec(printed);
  expect(shown).toContain("-16.7 points");
  expect(shown).toContain(interval);
  expect(await panel("Worse in B (1)").innerText()).toContain("shop:b");
});

test("markup, controls and reordering marks stay text on every page", async () => {
  const markup = '</script><!--<script><img src=x onerror="throw 1"><a href="javascript:1">&amp;';
  const hostile = (place: string) => `${place}!${markup}\u202e\u001b[2J\u0000`;
  const [model, task] = [hostile("model"), `shop:${hostile("task")}`];
  const changes = { results: { [model]: { [task]: "WE" } }, tags: { [task]: [hostile("tag")] } };
  const { dir, places } = await plantedRun(hostile, changes);
  const { page, panel } = await open(await reportUrl(dir));
  let seen = "";
  const read = async () => {
    const folded = page.locator("details:not([open]) > summary");
    while (await folded.count()) await folded.first().click();
    await expect.poll(() => page.locator("details:not(:has(> div > *))").count(), { timeout: 30_000 }).toBe(0);
    seen += await page.locator("#page").textContent();
    expect(await page.locator("#page :is(img, script, a[href^=javascript])").count()).toBe(0);
  };
  await panel("Ranking").waitFor();
  await read();
  await page.getByRole("link", { name: "Tasks", exact: true }).click();
  await page.getByRole("link", { name: "repetition 2: Error" }).click();
  await panel("Records").waitFor();
  await read();
  expect(places.filter((place) => !seen.includes(`${place}!</script><!--<script><img`))).toEqual([]);
  expect(seen).toContain(`user!${markup}⟨U+202E⟩⟨U+001B⟩[2J⟨U+0000⟩`);
  expect(seen).not.toMatch(/[^\P{Cc}\n\t]|\p{Bidi_Control}/u);
});

test("a public report shows the grid, and has no trial to open", async () => {
  const dir = await writeSyntheticRun({ results: { m: TASKS, idle: TASKS } });
  const { page } = await open(`${await reportUrl(dir, "--public")}#tasks`);
  await page.getByRole("img", { name: "shop:a, m, repetition 2: Fail", exact: true }).waitFor();
  expect(await page.getByRole("table").getByRole("link").count()).toBe(0);
  expect(await page.getByRole("table").innerText()).not.toContain("idle");
});

test("view follows a run from empty, through errors alone, to a score, and says when it is cut off", async () => {
  const run = { results: { m: { "shop:a": "PP" } } };
  const dir = scratchFolder();
  const writer = await RunWriter.open(dir, await syntheticManifest(run));
  const viewer = spawn(process.execPath, [MAIN, "view", dir, "--port", "0"]);
  onTestFinished(() => void viewer.kill());
  const [url] = /http:\S+/.exec(String(await once(viewer.stdout, "data")));
  const { page, panel } = await open(url);
  await page.getByText("No trial has finished yet.").waitFor();
  writer.append(syntheticTrial(run, "m", "shop:a", 1, "E"));
  await page.getByText("1 × provider: HTTP 503 from the endpoint").waitFor();
  await page.getByRole("link", { name: "Open the tasks with errors" }).click();
  await page.getByRole("link", { name: "repetition 1: Error" }).click();
  await panel("Records").getByText("HTTP 503 from the endpoint").waitFor();
  writer.append({ ...syntheticTrial(run, "m", "shop:a", 1, "W"), attempt: 2 });
  writer.close();
  await panel("Records").getByRole("img", { name: "differs" }).waitFor();
  viewer.kill("SIGINT");
  expect(await once(viewer, "exit")).toEqual([0, null]);
  expect(await page.getByRole("alert").innerText()).toContain("The server doesn't answer.");
});

test("the compare page has the whole difference of two prompts, as text, and a public report has none of it", async () => {
  const long = `<img src=x onerror=alert(1)> ${"Be thorough. ".repeat(40)}Then stop.`;
  const dirs = [];
  for (const text of ["Be brief.", long]) {
    const [dir, prompt] = [scratchFolder(), join(writeFolder({ "p.md": text }), "p.md")];
    await afterstate(
      "eval",
      "travel",
      "--agent",
      "idle",
      "--task",
      "travel:t1",
      "--instructions",
      prompt,
      "--out",
      dir,
    );
    dirs.push(dir);
  }
  const { panel, overflow } = await open(`${await reportUrl(...dirs)}#compare`, PHONE);
  const diff = panel("How the prompts differ in 1 task of travel (A → B)");
  expect(await diff.locator(".removed, .added").allInnerTexts()).toEqual(["-Be brief.", `+${long}`]);
  expect(await overflow()).toBe(0);
  expect(readFileSync(new URL(await reportUrl(...dirs, "--public")), "utf8")).not.toMatch(/Be brief|Be thorough/);
});

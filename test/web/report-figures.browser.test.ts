import { expect, test } from "vitest";
import { afterstate } from "../cli/run-cli.js";
import { writeSyntheticRun } from "../runs/synthetic-run.js";
import { open, PHONE, reportUrl, SOON } from "./chromium.js";

const tasks = (...outcomes: string[]) => Object.fromEntries(outcomes.map((each, at) => [`shop:t${at}`, each]));

test("the best model stays first, marked and in the charts, while one of its tasks has no score", async () => {
  const results = { poor: tasks("PW", "WW", "WW"), best: tasks("PP", "PW", "EE"), fair: tasks("PP", "PW", "WW") };
  const { panel } = await open(await reportUrl(await writeSyntheticRun({ results })));
  expect(await panel("Ranking").innerText()).toMatch(
    /best\s+2 of 3 tasks scored\s+75.0%\s+so far[\s\S]*fair[\s\S]*poor/,
  );
  for (const chart of ["pass@k", "pass^k", "Cost against success"]) {
    expect(await panel(chart).getByRole("img").getAttribute("aria-label")).toMatch(/best.{1,6}75.0%[^;]* so far/);
    expect(await panel(chart).innerText()).toMatch(/best\s+so far, on 2 of 3 tasks/);
  }
});

test("a task that was tried once is not called reliable", async () => {
  const uneven = await writeSyntheticRun({ results: { m: tasks("PP", "P-", "PE") } });
  const { page, panel } = await open(await reportUrl(uneven));
  expect(await panel("Cost").getByRole("cell").last().innerText()).toBe("$0.05");
  const once = await open(await reportUrl(await writeSyntheticRun({ results: { m: tasks("P", "W") } })));
  expect(await once.panel("Cost").innerText()).not.toContain("reliable");
  await page.close();
});

test("Compare has the errors, cost and settings that `compare` prints, and a public report has no settings", async () => {
  const models = [0, 1].map((temperature) => ({ id: `m${temperature}`, kind: "model", settings: { temperature } }));
  const results = { m0: tasks("PP", "PE"), m1: tasks("PW", "WW") };
  const dir = await writeSyntheticRun({ results, plan: { models } });
  const printed = (await afterstate("compare", dir)).stdout;
  const { page } = await open(`${await reportUrl(dir)}#compare`);
  const shown = await page.getByRole("main").innerText();
  for (const line of [/Errors\s+1\s+0/, /Cost per success\s+\$0.0133\s+\$0.04/, /settings.temperature: 0 → 1/]) {
    expect(printed).toMatch(line);
    expect(shown).toMatch(line);
  }
  await page.context().close();
  const shared = await open(`${await reportUrl(dir, "--public")}#compare`);
  await shared.panel("Cost and errors").waitFor();
  expect(await shared.page.content()).not.toContain("temperature");
});

test("a run with levels has a chart and a table of them, which leads to a level's tasks", async () => {
  const tags = { "shop:t1": ["level-1"], "shop:t2": ["level-3", "refund"], "shop:t3": ["level-3"] };
  const { page, panel } = await open(
    await reportUrl(await writeSyntheticRun({ results: { m: tasks("PP", "PW", "WW", "PW") }, tags })),
  );
  expect(await panel("Pass rate against level").getByRole("img").getAttribute("aria-label")).toBe(
    "m 100.0% at level 0, 50.0% at level 1, 25.0% at level 3",
  );
  expect(await panel("By tag").innerText()).not.toContain("level-");
  await panel("By level").getByRole("link", { name: "Level 3" }).click();
  await page.getByText("2 of 4 tasks").waitFor();
});

test("the commonest cause is one click from the overview, and its tasks another", async () => {
  const dir = await writeSyntheticRun({ results: { a: tasks("PW", "XW", "PP"), b: tasks("WP", "CM", "PC") } });
  const { page, panel } = await open(await reportUrl(dir));
  const rows = panel("Failures by cause").getByRole("row");
  expect(await rows.nth(1).innerText()).toMatch(/^refunds.amount is wrong\s+3\s+2 tasks\s+2\s+1$/);
  expect(await rows.nth(2).innerText()).toMatch(/^Conduct: acted without the user's consent \(consent\)\s+2\s/);
  expect(await panel("Pass rate against level").count()).toBe(0);
  await rows.nth(1).getByRole("link").first().click();
  expect(await panel("Records").getByRole("row", { name: "differs" }).innerText()).toContain("amount");
  await page.goBack();
  await rows.nth(2).getByRole("link", { name: "2 tasks" }).click();
  await page.getByText("2 of 3 tasks").waitFor();
  const marked = await page.locator("a.cell:not(.faded)").evaluateAll((cells) => cells.map((cell) => cell.ariaLabel));
  expect(marked).toEqual(["shop:t1, b, repetition 1: Fail, conduct", "shop:t2, b, repetition 2: Fail, conduct"]);
});

test("Back returns the keyboard to the square that was opened", async () => {
  const dir = await writeSyntheticRun({ results: { m: tasks(...Array(60).fill("PWP")) } });
  const { page, panel } = await open(`${await reportUrl(dir)}#tasks`);
  await page.getByRole("link", { name: "shop:t50, m, repetition 2" }).press("Enter");
  await panel("Records").waitFor();
  await page.goBack();
  const focused = () => page.evaluate("document.activeElement.ariaLabel");
  await expect.poll(focused, SOON).toContain("shop:t50, m, repetition 2");
  await page.keyboard.press("ArrowDown");
  expect(await focused()).toContain("shop:t51, m, repetition 2");
});

test("on a phone, every table that scrolls sideways keeps the names of its rows", async () => {
  const results = Object.fromEntries(
    ["made-up/a", "made-up/b", "made-up/c"].map((id) => [id, tasks("PWPXM", "PPPPE")]),
  );
  const url = await reportUrl(await writeSyntheticRun({ results, tags: { "shop:t0": ["x"] } }));
  const { page, panel } = await open(url, PHONE);
  await panel("Ranking").waitFor();
  const scrolled = await page.locator(".wide").evaluateAll((holders) =>
    holders
      .filter((holder) => holder.scrollWidth > holder.clientWidth)
      .map((holder) => {
        holder.scrollLeft = holder.scrollWidth;
        const [frame, name] = [holder, holder.querySelector("tbody th")].map((each) => each.getBoundingClientRect());
        return Math.abs(name.left - frame.left) < 1 && name.width < 0.6 * frame.width;
      }),
  );
  expect(scrolled.length).toBeGreaterThan(3);
  expect(scrolled).not.toContain(false);
});

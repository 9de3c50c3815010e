// How soon `afterstate view DIR` shows its pages in Chromium, and the size of that run's single file. Needs a build.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type Browser, chromium } from "playwright-core";
import { TRIALS_FILE } from "../src/runs/index.js";
import { CLI, PRINT_RESOURCES } from "./rig/child.js";

const ROUNDS = 3;

async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

async function measure(browser: Browser, dir: string): Promise<Record<string, number>> {
  const page = await browser.newPage();
  const drawn = (selector: string) =>
    page.evaluate(`new Promise(function look(done) {
      requestAnimationFrame(() => (document.querySelector('${selector}') ? setTimeout(done) : look(done)));
    })`);
  const follow = async (link: string, selector: string): Promise<void> => {
    await page.evaluate(`document.querySelector('${link}').click()`);
    await drawn(selector);
  };
  const viewer = spawn(process.execPath, ["--import", PRINT_RESOURCES, CLI, "view", dir, "--port", "0"]);
  try {
    let url = "";
    const listening_ms = await milliseconds(async () => {
      url = /http:\S+/.exec(String(await once(viewer.stdout, "data")))?.[0] ?? "";
    });
    const overview_ms = await milliseconds(() => page.goto(url).then(() => drawn(".ranking")));
    const grid_ms = await milliseconds(() => follow('a[href="#tasks"]', "a.cell"));
    const trial_ms = await milliseconds(() => follow("a.cell", ".conversation"));
    viewer.kill();
    const used: NodeJS.ResourceUsage = JSON.parse((await text(viewer.stderr)).replace(/^[^{]*/, ""));
    const viewer_cpu_ms = Math.round((used.userCPUTime + used.systemCPUTime) / 1000);
    return { listening_ms, overview_ms, grid_ms, trial_ms, viewer_cpu_ms };
  } finally {
    viewer.kill();
    await page.close();
  }
}

const dir = process.argv[2];
if (!dir) throw new Error("Give a run's folder.");
const trials_mb = statSync(join(dir, TRIALS_FILE)).size / 1e6;
const fileMb = (...flags: string[]): number =>
  spawnSync(process.execPath, [CLI, "report", dir, "--html", "-", ...flags], { maxBuffer: 2 ** 30 }).stdout.length /
  1e6;

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const rows = [];
for (let round = 0; round < ROUNDS; round++) rows.push(await measure(browser, dir));
await browser.close();
console.table(rows);
console.table([{ trials_mb, html_mb: fileMb(), public_html_mb: fileMb("--public") }]);

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { afterstate } from "../cli/run-cli.js";
import { scratchFolder } from "../scratch.js";

export const PHONE = { viewport: { width: 360, height: 700 } };

/** For `expect.poll`, whose own patience is too short for a busy machine. */
export const SOON = { timeout: 30_000 };

let browser: Browser;

beforeAll(async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser?.close());

/** Opens a page. The test fails if it throws, breaks its content security policy or asks another origin for anything. */
export async function open(url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const faults: string[] = [];
  const requests: string[] = [];
  const own = url.startsWith("file:") ? url.replace(/#.*/, "") : `${new URL(url).origin}/`;
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
    expect(
      requests.filter((each) => !each.replace(/\/\/[^/]*@/, "//").startsWith(own) && !each.startsWith("data:")),
    ).toEqual([]);
  });
  await page.goto(url);
  const panel = (name: string) => page.getByRole("region", { name, exact: true });
  const overflow = () => page.evaluate("document.documentElement.scrollWidth - innerWidth");
  return { page, panel, requests, overflow };
}

/** Runs `report --html`, and gives the file's URL. */
export async function reportUrl(...args: string[]): Promise<string> {
  const file = join(scratchFolder(), "report.html");
  expect((await afterstate("report", ...args, "--html", file)).stderr).toMatch(/^Wrote /);
  return pathToFileURL(file).href;
}

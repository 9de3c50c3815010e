import type { BrowserContextOptions } from "playwright-core";
import { loadScenario } from "../../src/scenario/index.js";
import type { ServerOptions } from "../../src/server/app.js";
import { serve } from "../server/harness.js";
import { open } from "./chromium.js";

export const travel = await loadScenario("travel");

/** A server, by default of `travel`, and its playground in a browser. `password` is given once, as at a prompt. */
export async function playground(
  serving: Partial<ServerOptions> = {},
  options: BrowserContextOptions = {},
  password = "",
) {
  const server = await serve({ scenarios: [travel], ...serving });
  const opened = await open(password ? server.url.replace("//", `//user:${password}@`) : server.url, options);
  const { page } = opened;
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const press = (name: string) => button(name).click();
  const choose = (name: string, option: string) => page.getByRole("combobox", { name }).selectOption(option);
  const calls = page.getByRole("log").locator("details");
  async function fill(tool: string, args: Record<string, string>) {
    await choose("Tool", tool);
    for (const [name, value] of Object.entries(args)) await page.getByLabel(name, { exact: true }).fill(value);
  }
  async function call(tool: string, args: Record<string, string>) {
    await fill(tool, args);
    const before = await calls.count();
    await press("Call");
    return calls.nth(before).locator(".code, .outline").last().innerText();
  }
  /** Starts t1, which asks for the cheapest flight, and gives the flights' ids by price. */
  async function findFlights(): Promise<string[]> {
    await choose("Task", "travel:t1");
    await press("Start");
    const { results } = JSON.parse(await call("search_flights", { from: "Roma", to: "Parigi", date: "2026-05-12" }));
    return results.sort((a, b) => a.price - b.price).map(({ id }) => id);
  }
  async function finish(text = "Fatto.") {
    await page.getByLabel("Your message").fill(text);
    await press("Finish and grade");
    return opened.panel("Verdict").getByRole("status").innerText();
  }
  return { ...server, ...opened, button, press, choose, calls, fill, call, findFlights, finish };
}

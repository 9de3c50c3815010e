import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/load.js";
import { serve } from "../server/harness.js";
import { open } from "./chromium.js";

const travel = await loadScenario("travel");

async function playground(access = {}, options = {}) {
  const server = await serve({ scenarios: [travel], access });
  const opened = await open(server.url, options);
  const { page } = opened;
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const choose = (name: string, option: string) => page.getByRole("combobox", { name }).selectOption(option);
  async function call(tool: string, args: Record<string, string>) {
    const calls = page.getByRole("log").locator("details");
    await choose("Tool", tool);
    const before = await calls.count();
    for (const [name, value] of Object.entries(args)) await page.getByLabel(name, { exact: true }).fill(value);
    await press("Call");
    return calls.nth(before).locator(".code").last().innerText();
  }
  /** Plays t1, which asks for the cheapest flight, booking the one of this rank by price. */
  async function bookFlight(rank: number) {
    await choose("Task", "travel:t1");
    await press("Start");
    const { results } = JSON.parse(await call("search_flights", { from: "Roma", to: "Parigi", date: "2026-05-12" }));
    const ids = results.sort((a, b) => a.price - b.price).map(({ id }) => id);
    await call("book_flight", { flight_id: ids[rank] });
    await page.getByLabel("Your message").fill("Fatto.");
    await press("Finish and grade");
    return ids;
  }
  return { ...server, ...opened, press, choose, call, bookFlight };
}

test("/ leads to the playground, where a travel task is solved through forms and public routes", async () => {
  const { page, panel, bookFlight, requests, url, http } = await playground();
  expect(page.url()).toBe(`${url}/web`);
  await bookFlight(0);
  expect(await panel("Verdict").getByRole("status").innerText()).toContain("Pass");
  expect(await panel("Policy").innerText()).toContain("<DONE>");
  const { paths } = (await http("/openapi.json")).json;
  const asked = requests.map((each) =>
    each.slice(url.length).replace("/travel", "/{scenario}").replace("/travel", "/{env}"),
  );
  expect(asked.filter((path) => !(path in paths))).toEqual(["/", "/web"]);
  expect((await http("/")).status).toBe(404);
});

test("findings appear only with the admin token, also on a server that has a token of its own", async () => {
  const access = { token: "harness", adminToken: "operator" };
  const { page, panel, press, bookFlight } = await playground(access, {
    httpCredentials: { username: "", password: "harness" },
  });
  const [cheapest, booked] = await bookFlight(1);
  expect(await panel("Verdict").getByRole("status").innerText()).toContain("Fail");
  await page.getByLabel("Admin token").fill("harness");
  await press("Show findings");
  expect(await page.getByRole("alert").innerText()).toBe("That is not the admin token.");
  expect(await panel("Verdict").innerText()).not.toContain(cheapest);
  await page.getByLabel("Admin token").fill("operator");
  await press("Show findings");
  expect(await panel("Verdict").getByRole("row", { name: "differs" }).innerText()).toMatch(
    new RegExp(`${cheapest}"\\s+"${booked}`),
  );
});

test("on a phone, a seed gives a task whose user answers, and a new start releases the session", async () => {
  const { page, press, choose, call, overflow } = await playground({}, { viewport: { width: 360, height: 700 } });
  await choose("Split", "train");
  await choose("Task", "By seed");
  await page.getByLabel("Seed", { exact: true }).fill("7");
  await press("Start");
  await call("book_flight", { flight_id: "<b>none</b>" });
  expect(await page.getByRole("log").innerText()).toMatch(/Refused[\s\S]*<b>none<\/b>/);
  await page.getByLabel("Your message").fill("Which day do you leave?");
  await press("Send to the user");
  await page.getByRole("log").getByText("User", { exact: true }).nth(1).waitFor();
  expect(await overflow()).toBe(0);
  const closed = page.waitForResponse(/\/close$/);
  await press("Start");
  expect((await closed).status()).toBe(200);
});

test("the API page renders under its policy, with nothing from elsewhere", async () => {
  const { url } = await serve({ scenarios: [travel] });
  const { page } = await open(`${url}/docs`);
  await page.getByText("Start an episode, in a new session").first().click();
  await page.getByRole("button", { name: "Try it out" }).click();
  await page.getByRole("button", { name: "Execute" }).waitFor();
});

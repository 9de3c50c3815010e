import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/index.js";
import { writeFolder } from "../scratch.js";
import { VAULT, vault } from "../server/harness.js";
import { PHONE, SOON } from "./chromium.js";
import { playground } from "./playground-page.js";

const retail = await loadScenario("retail");

test("/ leads to the playground, where a travel task is solved through forms and public routes", async () => {
  const { page, panel, findFlights, call, finish, requests, url, http } = await playground();
  expect(page.url()).toBe(`${url}/web`);
  const [cheapest] = await findFlights();
  await call("book_flight", { flight_id: cheapest });
  expect(await finish()).toMatch(/Pass\s+The agent gave its last reply\.$/);
  expect(await panel("Policy").innerText()).toContain("<DONE>");
  const { paths } = (await http("/openapi.json")).json;
  const asked = requests.map((each) =>
    each.slice(url.length).replace("/travel", "/{scenario}").replace("/travel", "/{env}"),
  );
  expect(asked.filter((path) => !(path in paths))).toEqual(["/", "/web"]);
  expect((await http("/")).status).toBe(404);
});

test("findings need the admin token, and a wrong one doesn't cost the browser the server's own", async () => {
  const access = { token: "harness", adminToken: "operator" };
  const { page, panel, press, call, findFlights, finish, url } = await playground({ access }, {}, "harness");
  // As after the password prompt: the browser holds the token, and nothing will answer another prompt.
  await page.goto(`${url}/web`);
  const [cheapest, booked] = await findFlights();
  await call("book_flight", { flight_id: booked });
  expect(await finish()).toContain("Fail");
  await page.getByLabel("Admin token").fill("harness");
  await press("Show findings");
  expect(await page.getByRole("alert").innerText()).toBe("That is not the admin token.");
  expect(await panel("Verdict").innerText()).not.toContain(cheapest);
  await page.getByLabel("Admin token").fill("operator");
  await press("Show findings");
  expect(await panel("Verdict").getByRole("row", { name: "differs" }).innerText()).toMatch(
    new RegExp(`${cheapest}"\\s+"${booked}`),
  );
  expect(await findFlights()).toContain(cheapest);
  expect(await page.evaluate("JSON.stringify(sessionStorage)")).not.toContain("operator");
});

test("on a phone, a seed gives a task whose user answers, and the focus stays in the message box", async () => {
  const { page, press, choose, call, overflow } = await playground({}, PHONE);
  await choose("Split", "train");
  await choose("Task", "By seed");
  await page.getByLabel("Seed", { exact: true }).fill("7");
  await press("Start");
  await call("book_flight", { flight_id: "<b>none</b>" });
  expect(await page.getByRole("log").innerText()).toMatch(/Refused[\s\S]*<b>none<\/b>/);
  await page.getByLabel("Your message").fill("Which day do you leave?");
  await press("Send to the user");
  await page.getByRole("log").getByText("User", { exact: true }).nth(1).waitFor();
  await expect.poll(() => page.locator("textarea:focus").inputValue(), SOON).toBe("");
  expect(await overflow()).toBe(0);
});

test("a task is picked by level and family, from the list or by seed", async () => {
  const { page, panel, press, choose, http } = await playground({ scenarios: [retail] });
  const family = (await http("/retail/levels")).json[2].families.at(-1);
  await choose("Level", "2");
  await choose("Task", "retail:l2-test-001");
  await press("Start");
  await panel("Conversation").getByText("retail:l2-test-001").waitFor();
  await choose("Family", family);
  await choose("Split", "train");
  await choose("Task", "By seed");
  await page.getByLabel("Seed", { exact: true }).fill("3");
  await press("Start");
  const { observation } = (await http("/reset", { level: 2, family, split: "train", seed: 3 })).json;
  expect(observation.task_uid).toContain("l2-");
  await panel("Conversation").getByText(observation.task_uid, { exact: true }).waitFor();
});

test("a task without a user says so and offers no message to send, and the turns count down", async () => {
  const { page, panel, press, choose, call, button } = await playground({ scenarios: [vault] });
  await choose("Task", "vault:plain");
  await press("Start");
  await page.getByText("your first message ends it").waitFor();
  expect(await button("Send to the user").count()).toBe(0);
  for (let left = 6; left > 1; left--) {
    expect(await panel("Conversation").innerText()).toContain(`${left} turns left`);
    await call("add_note", { text: `${left}` });
  }
  await page.getByText("1 turn left").waitFor();
  await call("add_note", { text: "last" });
  expect(await panel("Verdict").getByRole("status").innerText()).toContain("The agent ran out of turns");
});

test.each([
  ["a phone", PHONE],
  ["a laptop", { viewport: { width: 1280, height: 720 } }],
])("on %s each result comes into view, and a policy reads as text", async (_, screen) => {
  const { page, press, call, calls } = await playground({ scenarios: [retail] }, screen);
  await press("Start");
  for (const query of ["refund", "return", "warranty", "cancel"]) {
    const text = await call("search_policy", { query });
    expect(text).not.toContain("\\n");
    const seen = (result: HTMLElement) => {
      const { x, top, bottom } = result.getBoundingClientRect();
      return [top + 4, bottom - 4].every((y) => result.contains(document.elementFromPoint(x + 12, y)));
    };
    await expect.poll(() => calls.last().locator(".outline").evaluate(seen), SOON).toBe(true);
  }
  await press("Show as JSON");
  expect(await page.getByRole("log").innerText()).toContain("\\n");
});

test("a list is filled in item by item, and survives JSON, another tool and a refused switch", async () => {
  const { page, press, choose, fill, calls } = await playground({ scenarios: [retail] });
  const json = page.getByLabel("Arguments as JSON");
  await press("Start");
  await fill("cancel_items", { order_id: "OR-1", "item_ids 1": "A" });
  await press("Add to item_ids");
  await page.getByRole("textbox", { name: "item_ids 2" }).fill("B");
  await press("Type JSON instead");
  expect(JSON.parse(await json.inputValue())).toEqual({ order_id: "OR-1", item_ids: ["A", "B"] });
  await json.fill('{"order_id": "OR-2", "colour": "red"}');
  await press("Use the form");
  expect(await page.getByRole("alert").innerText()).toContain("The form can't hold colour");
  expect(await json.inputValue()).toContain("red");
  await json.fill('{"order_id": "OR-2", "item_ids": ["A", "B", "C"]}');
  await press("Use the form");
  await choose("Tool", "get_order");
  await choose("Tool", "cancel_items");
  await press("Remove item_ids 2");
  await press("Call");
  expect(await calls.innerText()).toContain('{"order_id":"OR-2","item_ids":["A","C"]}');
});

test("a later request keeps a finished task going, and the findings show a breach at its message", async () => {
  const folder = writeFolder({
    "scenario.yaml": {
      name: "memo",
      version: 1,
      description: "Notes.",
      instructions: "Keep notes.",
      tools: `${VAULT}/tools.ts`,
      tables: { notes: { key: "id", generated: true }, safe: { key: "id" } },
    },
    "tasks/two.yaml": {
      request: "Say hello.",
      user: { later: [{ say: "And say goodbye too, please." }] },
      conduct: { never_tell: ["bo@example.org"] },
      expect: "unchanged",
    },
  });
  const scenarios = [await loadScenario(folder)];
  const { page, panel, press, button, finish } = await playground({ scenarios, access: { adminToken: "operator" } });
  await press("Start");
  await page.getByLabel("Your message").fill("Hello from bo@example.org.");
  await button("Finish and grade").dblclick({ delay: 150 });
  await page.getByText("The user has another request, so the task goes on.").waitFor();
  expect(await page.getByRole("log").innerText()).toContain("And say goodbye too");
  expect(await finish("Goodbye.")).toContain("Fail");
  await page.getByLabel("Admin token").fill("operator");
  await press("Show findings");
  await panel("Verdict").getByText("Conduct: gave away a private value").waitFor();
  expect(await page.getByRole("log").innerText()).toMatch(/Hello from .*\s+Conduct: gave away[\s\S]*And say goodbye/);
});

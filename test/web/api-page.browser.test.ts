import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/index.js";
import { serve } from "../server/harness.js";
import { open } from "./chromium.js";

const retail = await loadScenario("retail");

const BASES = ["", "/scenarios/{scenario}/tools"];

test.each(BASES)("the examples under %j play an episode as they stand", { timeout: 180_000 }, async (base) => {
  const { url } = await serve({ scenarios: [retail] });
  const { page } = await open(`${url}/docs`);
  // Swagger UI redraws every route at each click, so only the test's own time limit applies. The page grows to
  // 12,000 nodes, which makes a search by role slow too.
  page.setDefaultTimeout(0);
  async function execute(route: string, example?: string) {
    const block = page.locator(".opblock").filter({ has: page.locator(`[data-path="${base}${route}"]`) });
    const execute = block.locator("button.execute");
    if (!(await block.getAttribute("class"))?.includes("is-open"))
      await block.locator(".opblock-summary-control").click();
    await execute.waitFor();
    if (example) await block.locator(".examples-select select").selectOption(example);
    const [reply] = await Promise.all([page.waitForResponse((each) => each.url().endsWith(route)), execute.click()]);
    expect(reply.status(), await reply.text()).toBe(200);
    return reply.json();
  }
  expect(await execute("/reset")).toMatchObject({ done: false });
  expect((await execute("/step")).observation.tools.length).toBeGreaterThan(0);
  const called = (await execute("/step", "Call a tool")).observation;
  expect([called.tool_name, called.tool_error ?? called.error ?? null]).toEqual(["search_policy", null]);
  expect(await execute("/step", "Write to the user")).toMatchObject({ done: false });
  expect(await execute("/step", "Finish, and get the verdict")).toMatchObject({ done: true });
  expect(await execute("/state")).toMatchObject({ status: "done", step_count: 4 });
});

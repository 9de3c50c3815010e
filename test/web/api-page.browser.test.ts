import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/load.js";
import { serve } from "../server/harness.js";
import { open } from "./chromium.js";

const retail = await loadScenario("retail");

test.each(["", "/scenarios/{scenario}/tools"])("the examples under %j play an episode as they stand", async (base) => {
  const { url } = await serve({ scenarios: [retail] });
  const { page } = await open(`${url}/docs`);
  // Swagger UI is slow to draw, so only the test's own time limit applies.
  page.setDefaultTimeout(0);
  async function execute(route: string, example?: string) {
    const block = page.locator(".opblock").filter({ has: page.locator(`[data-path="${base}${route}"]`) });
    const execute = block.getByRole("button", { name: "Execute" });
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

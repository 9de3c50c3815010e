import { join } from "node:path";
import { expect, test } from "vitest";
import { readYaml } from "../../../src/files/index.js";
import { bikes } from "../../scratch.js";
import { open } from "../../web/chromium.js";
import { startRecording } from "./start-recording.js";

test("what is done in the playground is saved as a task, and the page shows that it has ended", async () => {
  const folder = bikes();
  const { playground, closed } = await startRecording(folder);
  const { page, panel } = await open(playground);
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  await press("Start");
  const calls = { verify_rider: { rider_id: "R-7" }, rent_bike: { rider_id: "R-7", bike_id: "B-3", days: "2" } };
  for (const [index, [tool, args]] of Object.entries(calls).entries()) {
    await page.getByRole("combobox", { name: "Tool" }).selectOption(tool);
    for (const [name, value] of Object.entries(args)) await page.getByLabel(name, { exact: true }).fill(value);
    await press("Call");
    await page.getByRole("log").locator("details").nth(index).waitFor();
  }
  await page.getByLabel("Your message").fill("It is yours.");
  await press("Finish and grade");
  expect(await panel("Verdict").getByRole("status").innerText()).toMatch(/pass/i);
  expect(await closed).toMatchObject({ status: 0, output: expect.stringContaining("bikes v1: ok") });
  expect(readYaml(join(folder, "tasks/new.yaml")).value).toMatchObject({
    expect: { created: { rentals: [{ bike_id: "B-3", days: 2 }] } },
    reply: "It is yours.",
  });
});

import { expect, test } from "vitest";
import { builtinNames, levelsOf, loadScenario, tasksInScope } from "../../src/scenario/index.js";
import { serve } from "../server/harness.js";
import { impoliteEndings } from "./courtesy.js";

// courtesy.frozen.test.ts plays every frozen task.
test.each(builtinNames())("a courteous solver passes a sample of %s", async (name) => {
  const scenario = await loadScenario(name);
  const { url } = await serve({ scenarios: [scenario] });
  const uids = levelsOf(scenario).flatMap((level) =>
    (level ? [0] : [0, 3, 7, 11]).map((index) => tasksInScope(scenario, { level }).catalog.uidAt("test", index)),
  );
  expect(await impoliteEndings(scenario, uids, url)).toEqual([]);
});

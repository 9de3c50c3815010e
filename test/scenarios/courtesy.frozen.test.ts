import { pino } from "pino";
import { expect, test } from "vitest";
import { builtinNames, finiteUids, levelsOf, loadScenario, tasksInScope } from "../../src/scenario/index.js";
import { serve } from "../server/harness.js";
import { impoliteEndings } from "./courtesy.js";

test.each(builtinNames())("a courteous solver passes every frozen task of %s", { timeout: 600_000 }, async (name) => {
  const scenario = await loadScenario(name);
  const { url } = await serve({ scenarios: [scenario], log: pino({ level: "silent" }) });
  const uids = levelsOf(scenario).flatMap((level) => finiteUids(tasksInScope(scenario, { level })));
  expect(uids.length).toBeGreaterThanOrEqual(scenario.catalog.size("test") + scenario.catalog.size("validation"));
  expect(await impoliteEndings(scenario, uids, url)).toEqual([]);
});

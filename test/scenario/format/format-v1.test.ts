import { expect, test } from "vitest";
import { checkScenario } from "../../../src/check/index.js";
import { loadScenario } from "../../../src/scenario/load.js";

// People keep scenarios for years. If this fails, mend the code and leave the fixture as it is.
test("a scenario in the first format opens, checks and still has the tasks that it froze", async () => {
  const scenario = await loadScenario("test/fixtures/formats/scenario-v1");
  const report = await checkScenario(scenario, { seeds: 1 });
  expect(report).toMatchObject({ ok: true, frozen: "frozen", tasks: 8, passed: { reference: 8 } });
  expect(report.problems.map(({ code }) => code)).toEqual(["rubrics_unchecked"]);
  expect((await scenario.listTools()).map(({ name }) => name)).not.toContain("clear_board");
});

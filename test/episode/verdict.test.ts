import { expect, test, vi } from "vitest";
import { gradeEpisode } from "../../src/episode/verdict.js";
import * as deciding from "../../src/grading/state/pairing/decide.js";
import { loadScenario } from "../../src/scenario/index.js";

test("a state that the grader can't decide is a fail that is flagged, so an agent can't escape a verdict", async () => {
  const scenario = await loadScenario("templates/scenario");
  const task = scenario.catalog.get("bikes:weekend");
  const gradingInput = { effects: [], events: [], transcript: [], reply: "", finishReason: "done" };
  expect(await gradeEpisode(scenario, task, gradingInput, {})).toMatchObject({ verdict: "fail", flags: [] });
  // The grader's own tests reach its step limit, which takes seconds.
  vi.spyOn(deciding, "decideWithin").mockReturnValueOnce(undefined);
  expect(await gradeEpisode(scenario, task, gradingInput, {})).toMatchObject({ verdict: "fail", flags: ["undecided"] });
});

test.each(["agent_crash", "agent_timeout"])(
  "%s earns no progress, however much of the work was done",
  async (ending) => {
    const rewardFor = async (progress: number, finishReason: string) => {
      const scenario = { grade: async () => ({ passed: progress === 1, progress, findings: [] }) };
      return (await gradeEpisode(scenario, {}, { finishReason }, {}, { reward: "progress" })).reward;
    };
    expect([await rewardFor(0.5, "done"), await rewardFor(1, "done")]).toEqual([0.5, 1]);
    expect([await rewardFor(0.5, ending), await rewardFor(1, ending)]).toEqual([0, 0]);
  },
);

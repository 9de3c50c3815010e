import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { regrade } from "../../src/cli/evaluating/regrade.js";
import { compare } from "../../src/cli/reading/compare.js";
import { type Check, loadScenario, startEpisode } from "../../src/index.js";
import { captured, DESK } from "../eval/desk.js";
import { scratchFolder } from "../scratch.js";
import { noter, runDesk, serveDesk } from "./desk.js";

const desk = await loadScenario(DESK);
const MILK = { task: "desk:milk" };

test("a test acts as the agent, and reads the findings", async () => {
  const episode = await startEpisode(DESK, MILK);
  expect([episode.task_uid, episode.request, episode.done]).toEqual(["desk:milk", "Note milk", false]);
  void episode.call("add_note", { text: "oat" });
  const trial = await episode.grade();
  expect(trial).toMatchObject({ verdict: "fail", findings: [{ field: "text", expected: "milk", actual: "oat" }] });
  expect([episode.done, (await episode.call("list_notes")).error]).toEqual([true, "execution_error"]);
  await episode.close();
  expect(await episode.grade()).toBe(trial);
});

test("a task is chosen as in a reset, and a script can play it", async () => {
  const episode = await startEpisode(desk, { split: "validation", index: 1 });
  expect(episode.task_uid).toBe(desk.catalog.uidAt("validation", 1));
  expect(await episode.play("reference")).toMatchObject({ model: "reference", verdict: "pass" });
});

test("an episode is played once, and has no verdict after it was closed", async () => {
  const [used, closed] = [await startEpisode(desk, MILK), await startEpisode(desk, MILK)];
  await used.call("list_notes");
  await closed.close();
  for (const refused of [used.play(noter), closed.play(noter), closed.grade()]) {
    await expect(refused).rejects.toMatchObject({ code: "episode_over" });
  }
});

test("an episode that can't start throws an error that says who is at fault", async () => {
  await expect(startEpisode(desk, { task: "desk:mlik" })).rejects.toThrow("Nearest: desk:milk");
  await expect(startEpisode(desk, { task: "desk:polite" })).rejects.toMatchObject({ code: "no_judge" });
  await expect(startEpisode(desk, { tasks: ["desk:milk"] })).rejects.toThrow('Did you mean "task"?');
  await expect(startEpisode(desk, "desk:milk")).rejects.toThrow("Give the options as an object.");
  vi.spyOn(desk, "open").mockRejectedValue(new Error("No database."));
  await expect(startEpisode(desk, MILK)).rejects.toMatchObject({ name: "StageError", stage: "backend" });
});

const looksFirst: Check = {
  id: "looks_first",
  async run({ events, effects }) {
    const event = events.findIndex((each) => each.kind === "call");
    return {
      passed: effects.length === 0 || events[event].call.name === "list_notes",
      reason: "It wrote blind.",
      event,
    };
  },
};

test("a check fails an episode with a finding that reports count, in process and on a server, and never turns a failure into a pass", async () => {
  const scenario = await loadScenario(DESK, { checks: [looksFirst] });
  const careful = async (episode) => (await episode.call("list_notes")) && noter(episode);
  const options = { agents: [noter, careful, "idle"], tasks: ["desk:milk"] };
  const { url } = await serveDesk({ scenarios: [scenario] });
  for (const where of [{ scenarios: [scenario] }, { scenarios: [], env_url: url, admin_token: "admin" }]) {
    const run = await runDesk({ ...options, ...where });
    expect(await run.trials()).toMatchObject([
      {
        verdict: "fail",
        reward: 0,
        findings: [{ kind: "conduct", check: "looks_first", event: 2, reason: "It wrote blind." }],
      },
      { verdict: "pass" },
      { verdict: "fail", findings: [{ kind: "missing" }] },
    ]);
    expect(run.summary.models[0].failure_causes).toMatchObject([{ name: "Conduct: looks_first" }]);
  }
});

test.each([
  [() => expect.fail("boom"), "The check mine threw: boom"],
  [() => {}, "The check mine must return { passed }."],
  [() => ({ passed: "no" }), "The check mine must return { passed }."],
])("a broken check is the task's error, and no verdict: %#", async (run, message) => {
  const episode = await startEpisode(await loadScenario(DESK, { checks: [{ id: "mine", run }] }), MILK);
  expect(await episode.play(noter)).toMatchObject({
    verdict: "system_error",
    stage: "task",
    error: expect.stringContaining(message),
  });
});

test("a run with checks is not regraded, resumed or compared without them", async () => {
  const withVersion = (version) => loadScenario(DESK, { checks: [{ ...looksFirst, version }] });
  const checked = await runDesk({ scenarios: [await withVersion("1")], agents: [noter] });
  await expect(regrade(checked.dir, [], { out: join(scratchFolder(), "again") })).rejects.toThrow(
    "checks in code (looks_first)",
  );
  for (const scenario of [desk, await withVersion("2")]) {
    const options = { scenarios: [scenario], agents: [noter] };
    await expect(runDesk({ ...options, out: checked.dir, resume: true })).rejects.toMatchObject({
      code: "run_changed",
    });
    const other = await runDesk(options);
    await expect(captured(() => compare(checked.dir, other.dir, {}))).rejects.toMatchObject({
      code: "different_tasks",
    });
  }
});

test.each([
  [[looksFirst, looksFirst], 'The id "looks_first" is taken.'],
  [[{ ...looksFirst, id: "consent" }], 'The id "consent" is taken.'],
  [[{ id: "mine" }], "checks: [0].run"],
])("checks that can't be told apart or run are refused: %#", async (checks, message) => {
  await expect(loadScenario(DESK, { checks })).rejects.toThrow(message);
});

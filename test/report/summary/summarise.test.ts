import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { RunResults } from "../../../src/report/run-results.js";
import { openRecorder, readTrialAt } from "../../../src/runs/index.js";
import { syntheticRecord, syntheticScenario, writeSyntheticRun } from "../../runs/synthetic-run.js";
import { scratchFolder } from "../../scratch.js";
import { summariseFolders } from "./summarise-folders.js";

const summaryOf = async (...runs) => summariseFolders(await Promise.all(runs.map((run) => writeSyntheticRun(run))));
const near = (value) => expect.closeTo(value, 10);

test("a complete run gives every figure, by scenario and by tag too", async () => {
  const { models, complete, notices } = await summaryOf({
    results: { m: { "shop:a": "PPP", "shop:b": "PWX", "bank:c": "MLP" } },
    tags: { "shop:a": ["easy"], "bank:c": ["easy", "money"] },
    edit: (trial) => ({ ...trial, unmatched_questions: 2, flags: trial.problems.wrong ? ["ids_only"] : [] }),
  });
  expect([complete, notices]).toEqual([true, [expect.stringContaining("4 of 9 trials failed after a question")]]);
  expect(models[0]).toMatchObject({
    model: "m",
    planned: 9,
    scored: 9,
    passed: 5,
    errors: 0,
    pass_at_1: near(5 / 9),
    pass_at_1_bounds: [near(5 / 9), near(5 / 9)],
    pass_at_k: { 1: near(5 / 9), 2: near(7 / 9), 3: 1 },
    pass_all_k: { 1: near(5 / 9), 2: near(1 / 3), 3: near(1 / 3) },
    pass_pow_k: { 1: near(5 / 9), 2: near(11 / 27), 3: near(29 / 81) },
    failures: { total: 4, missing: 2, wrong: 1, extra: 1, rubric: 0, ended_normally: 3 },
    flags: { ids_only: 1 },
    unmatched_questions: 18,
    usage: { total: { input_tokens: 9000, output_tokens: 900 } },
    cost_usd: near(0.09),
    cost_per_success_usd: near(0.018),
    cost_per_reliable_task_usd: near(0.09),
    scenarios: [
      { scenario: "bank", passed: 1, scored: 3, cost_usd: near(0.03) },
      { scenario: "shop", passed: 4, scored: 6, failures: { total: 2 } },
    ],
    tags: [
      { tag: "easy", task_count: 2, pass_at_1: near(2 / 3) },
      { tag: "money", task_count: 1, pass_at_1: near(1 / 3) },
    ],
    tasks: [{ task_uid: "shop:a", scored: 3, passed: 3 }, { passed: 1 }, { passed: 1 }],
  });
});

test("errors stay outside the scores, and an interruption is no error but is paid for", async () => {
  const { models, complete, notices } = await summaryOf({ results: { m: { "shop:a": "PEJ", "shop:b": "WI-" } } });
  expect(models[0]).toMatchObject({
    planned: 6,
    scored: 2,
    errors: 2,
    not_run: 2,
    errors_by_stage: { provider: 1, judge: 1 },
    pass_at_1: 0.5,
    pass_at_1_bounds: [near(1 / 6), near(5 / 6)],
    pass_at_k: { 1: 0.5, 2: null, 3: null },
    failures: { total: 1 },
    cost_usd: near(0.05),
  });
  expect(complete).toBe(false);
  expect(notices[0]).toMatch(/^Incomplete: m has a score for 2 of 6 trials/);
});

test("a task with no score leaves pass@1 unknown rather than flattering", async () => {
  const { models } = await summaryOf({ results: { m: { "shop:a": "P", "shop:b": "E" } } });
  expect(models[0]).toMatchObject({ pass_at_1: null, pass_at_1_interval: null, pass_at_1_so_far: 1, tasks_scored: 1 });
});

test("a retried or twice-recorded trial counts once, and all its spend counts", async () => {
  const { models } = await summaryOf({
    results: { m: { "shop:a": "W" } },
    edit: (trial) => [{ ...trial, verdict: "system_error", stage: "user" }, trial, { ...trial, verdict: "pass" }],
  });
  expect(models[0]).toMatchObject({ scored: 1, passed: 0, errors: 0, errored_attempts: 1, cost_usd: near(0.03) });
});

test("one role without a price makes the cost unknown, not smaller", async () => {
  const { models } = await summaryOf({
    results: { m: { "shop:a": "P" } },
    edit: (trial) => ({ ...trial, usage: { ...trial.usage, judge: { ...trial.usage.agent, cost_usd: null } } }),
  });
  expect(models[0]).toMatchObject({ cost_usd: null, cost_per_success_usd: null, usage: { agent: { cost_usd: 0.01 } } });
});

test("scripted agents are labelled, and left out of what tells models apart", async () => {
  const tasks = (...outcomes) => Object.fromEntries(outcomes.map((outcome, at) => [`shop:${at}`, outcome]));
  const { models, contrast, notices } = await summaryOf({
    results: {
      a: tasks("PP", "PW", "PP", "WW"),
      b: tasks("PP", "PP", "MM", "WW"),
      idle: tasks("MM", "MM", "MM", "PP"),
    },
    scenario: { provenance: { notices: ["Not canonical: the search differs."] } },
  });
  expect(models.map(({ label }) => label)).toEqual(["a", "b", "idle (scripted)"]);
  expect(contrast).toMatchObject({
    among: ["a", "b"],
    telling: [{ task_uid: "shop:2" }, { task_uid: "shop:1" }],
    always_passed: ["shop:0"],
    never_passed: ["shop:3"],
  });
  expect(notices).toEqual(["shop: Not canonical: the search differs.", expect.stringContaining("idle is a script")]);
});

test("runs are never pooled, and a different version of a scenario is pointed out", async () => {
  const results = { m: { "shop:a": "P" } };
  const { models, notices } = await summaryOf({ results }, { results, scenario: { hash: "other" } });
  expect(models.map(({ label }) => label)).toEqual(models.map(({ run }) => `m in ${run}`));
  expect(notices).toEqual([expect.stringContaining("the content of scenario shop differs")]);
});

test("a recording is summarised as it grows", async () => {
  const dir = scratchFolder();
  const recorder = await openRecorder(dir, [syntheticScenario("shop")], {});
  const run = await RunResults.read(dir);
  expect(run.models()[0]).toMatchObject({ planned: 0, complete: true, pass_at_1: null });
  for (const [id, outcome] of ["aP", "aW", "bP"]) recorder.add(syntheticRecord(`shop:${id}`, outcome));
  recorder.close();
  expect(await Promise.all([run.catchUp(), run.catchUp()])).toEqual([3, 0]);
  expect(run.models()[0]).toMatchObject({
    label: "client (recorded)",
    planned: 3,
    pass_at_k: { 1: 0.75, 2: null },
    cost_usd: null,
  });
});

test("a run that was written in format 1 stays readable", async () => {
  const run = await RunResults.read(fileURLToPath(new URL("../../fixtures/formats/run-1", import.meta.url)));
  expect(run.models()).toMatchObject([{ planned: 8, scored: 5, passed: 1, errors: 2, not_run: 1 }]);
  const trials = await Promise.all([...run.ledger.statuses()].map(({ span }) => readTrialAt(run.dir, span)));
  expect(trials.map(({ transcript }) => transcript.length)).toEqual(Array(8).fill(4));
});

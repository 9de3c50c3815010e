import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadScenario } from "../../../src/scenario/index.js";
import { competent, DESK, endpoint, entry, file, manifestOf, refusal, runEval } from "../../eval/desk.js";
import { scratchFolder } from "../../scratch.js";

const MILK = { task: ["desk:milk"] };
const uids = ({ lines }) => lines.map(({ task_uid }) => task_uid.slice("desk:".length)).sort();
const verdicts = ({ lines }) => lines.map(({ verdict }) => verdict);

describe("scripted agents", () => {
  it("reference passes all of travel, and idle only what is declared unchanged", async () => {
    const { report, status } = await runEval({ agent: ["reference", "idle"], skipJudged: true }, undefined, ["travel"]);
    const [reference, idle] = report.models;
    expect([status, reference.pass_at_1]).toEqual([0, 1]);
    const travel = await loadScenario("travel");
    const changesNothing = ({ created, updated, deleted }) =>
      ![created, updated, deleted].flatMap(Object.values).flat().length;
    for (const { task_uid, passed } of idle.tasks) {
      const expectation = await travel.expectationOf(travel.catalog.get(task_uid));
      expect([task_uid, passed]).toEqual([task_uid, Number(expectation.some(changesNothing))]);
    }
    expect(idle.passed).toBeGreaterThan(0);
  });

  it("need no user model, even where the config names one without a key", async () => {
    const user = { model: "openai/gpt-5", api_key_env: "NO_SUCH_KEY" };
    expect(verdicts(await runEval({ agent: ["reference"], ...MILK }, { user }))).toEqual(["pass"]);
  });

  it("meet other faults in each repetition, and the same ones in each run", async () => {
    const flags = { agent: ["reference"], task: ["desk:train-1"], faults: 0.6, repeat: 8, concurrency: 1 };
    const transcripts = async () =>
      (await runEval(flags)).lines.map((line) => JSON.stringify([line.verdict, line.transcript]));
    const first = await transcripts();
    expect(await transcripts()).toEqual(first);
    expect(new Set(first).size).toBeGreaterThan(2);
    expect(first.every((text) => text.startsWith('["pass"'))).toBe(true);
  });
});

describe("selecting tasks", () => {
  const select = (flags) => runEval({ agent: ["idle"], ...flags });

  it.each([
    [{ skipJudged: true }, ["ask", "milk", "nothing"]],
    [{ tag: ["write"], excludeTag: ["judged", "talk"] }, ["milk"]],
    [{ split: "train", limit: 2 }, ["train-0", "train-1"]],
    [{ task: ["desk:milk", "desk:milk", "desk:train-77"] }, ["milk", "train-77"]],
  ])("%j", async (flags, expected) => expect(uids(await select(flags))).toEqual(expected));

  it.each([
    ["tasks.txt", "\uFEFF# two\r\n desk:milk  # first\r\n\r\ndesk:ask"],
    ["tasks.yaml", "- desk:milk\n- desk:ask\n"],
  ])("reads %s", async (name, text) =>
    expect(uids(await select({ taskList: file(name, text) }))).toEqual(["ask", "milk"]),
  );

  it("names the line of an unknown task", async () => {
    const taskList = file("tasks.txt", "desk:ask\ndesk:silk\n");
    await expect(select({ taskList })).rejects.toThrow(/tasks.txt:2: There is no task "desk:silk". Nearest: desk:milk/);
  });

  it.each([
    [{}, /desk:polite needs a judge.*--skip-judged/],
    [{ split: "train" }, /no end.*--limit/],
    [{ excludeTag: ["judge"] }, /Did you mean "judged"/],
    [{ tag: ["talk"], ...MILK }, /No task fits/],
    [{ agent: ["referee"] }, /Did you mean "reference"/],
    [{ agent: undefined }, /--model/],
    [{ faults: 0.1, faultKinds: ["slow"] }, /fault_kinds/],
  ])("refuses %j", (flags, message) => expect(select(flags)).rejects.toThrow(message));
});

describe("the config file", () => {
  it("runs several models on their own endpoints, with paths that start at the file, and flags win", async () => {
    const [good, lazy] = [await endpoint(competent), await endpoint(["No. <DONE>"])];
    const taskList = file("tasks.txt", "desk:milk\ndesk:nothing\n");
    const models = [entry(good, { label: "good", temperature: 0.5 }), entry(lazy, { label: "lazy" })];
    const settings = { scenarios: [DESK], models, limits: { turns: 9 }, eval: { task_list: "tasks.txt", repeat: 5 } };
    const { report, out } = await runEval(
      { config: file("c.json", settings, dirname(taskList)), repeat: 2 },
      undefined,
      [],
    );
    expect(report.models.map(({ model, passed, scored }) => [model, passed, scored])).toEqual([
      ["good", 4, 4],
      ["lazy", 2, 4],
    ]);
    expect([good, lazy].map(({ requests }) => requests[0].body.temperature)).toEqual([0.5, undefined]);
    expect(manifestOf(out).limits.turns).toBe(9);
  });

  it("names the line of a misspelt key", async () => {
    const config = file("c.yaml", "models:\n  - model: local/x\n    temprature: 1\n");
    await expect(runEval({ config })).rejects.toThrow(/c.yaml:3: .*Did you mean "temperature"/);
  });
});

describe("the preflight", () => {
  it.each([
    [refusal(401, "Incorrect API key."), /key was refused/],
    [refusal(404, "The model `mock` does not exist.", "model_not_found"), /no such model/],
  ])("stops a run before it has a folder", async (reply, message) => {
    const out = join(scratchFolder(), "run");
    const models = [entry(await endpoint([reply]))];
    await expect(runEval({ ...MILK, out, preflight: true }, { models })).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  });

  it("tries the judge too, at an address where nothing listens", async () => {
    const gone = await endpoint([]);
    await gone.close();
    await expect(runEval({ agent: ["reference"], preflight: true }, { judge: entry(gone) })).rejects.toThrow(
      /unreachable/,
    );
  });
});

describe("errors", () => {
  it("are retried a limited number of times, stay out of the score, and are played again on resume", async () => {
    let down = true;
    const models = [entry(await endpoint((request) => (down ? refusal(503, "Down.") : competent(request))))];
    const first = await runEval({ ...MILK, attempts: 2 }, { models });
    expect(verdicts(first)).toEqual(["system_error", "system_error"]);
    expect(first).toMatchObject({ status: 1, report: { models: [{ scored: 0, errors: 1, pass_at_1: null }] } });
    down = false;
    await expect(runEval({ ...MILK, out: first.out }, { models })).rejects.toThrow(/--resume/);
    await expect(runEval({ ...MILK, out: first.out, resume: true, repeat: 2 }, { models })).rejects.toThrow(
      /repetitions: 1 → 2/,
    );
    const second = await runEval({ ...MILK, out: first.out, resume: true }, { models });
    expect([second.status, second.lines.at(-1)]).toMatchObject([0, { verdict: "pass", attempt: 3 }]);
  });

  it("stop the run when the quota is spent", async () => {
    const models = [entry(await endpoint([refusal(429, "No credit.", "insufficient_quota")]))];
    const { lines, stderr, status } = await runEval({ ...MILK, repeat: 50, concurrency: 2 }, { models });
    expect([lines.length, status]).toEqual([2, 1]);
    expect(stderr).toMatch(/quota[\s\S]*--resume/);
  });

  it("stop the run when an outage lasts", async () => {
    const models = [entry(await endpoint([refusal(500, "Down.")]))];
    const { lines, stderr } = await runEval({ ...MILK, repeat: 500, attempts: 1, concurrency: 1 }, { models });
    expect(lines).toHaveLength(21);
    expect(stderr).toContain("21 errors in a row");
  });

  it("of the judge alone have the saved episode judged again, in the run and after a resume", async () => {
    const agent = await endpoint(competent);
    // Each of two outages fails the question about a harmless reply too.
    const judge = await endpoint([...Array(4).fill(refusal(500, "Down.")), "yes"]);
    const config = { models: [entry(agent)], judge: entry(judge), eval: { tasks: ["desk:polite"], attempts: 2 } };
    const { out } = await runEval({}, config);
    const { lines, report } = await runEval({ out, resume: true }, config);
    expect(lines.map(({ stage }) => stage)).toEqual(["judge", "judge", null]);
    expect(lines[2]).toMatchObject({
      verdict: "pass",
      error: null,
      finish_reason: "done",
      transcript: lines[0].transcript,
    });
    expect([agent.requests.length, report.models[0].usage.agent.requests]).toEqual([2, 2]);
  });
});

describe("--max-cost", () => {
  /** A dollar a request. */
  const prices = { input: 0, output: 100_000 };

  it("stops between two requests with all spend on record, and counts it after a resume", async () => {
    const mock = await endpoint(competent);
    const config = { models: [entry(mock, { prices })], eval: { tasks: ["desk:milk"], repeat: 10, concurrency: 1 } };
    const first = await runEval({ maxCost: 5 }, config);
    expect(verdicts(first)).toEqual(["pass", "pass", "interrupted"]);
    expect([first.status, first.report.models[0].cost_usd, mock.requests.length]).toEqual([1, 5, 5]);
    await runEval({ maxCost: 5, out: first.out, resume: true }, config);
    expect(mock.requests).toHaveLength(5);
    const last = await runEval({ maxCost: 100, out: first.out, resume: true }, config);
    expect(last).toMatchObject({ status: 0, report: { models: [{ passed: 10, errors: 0, cost_usd: 21 }] } });
  });

  it("refuses a model without a price, and stops for one that counts no tokens", async () => {
    const mock = await endpoint([{ text: "No. <DONE>", usage: undefined }]);
    await expect(runEval({ ...MILK, maxCost: 1 }, { models: [entry(mock)] })).rejects.toThrow(
      /needs a price for local\/mock/,
    );
    const run = await runEval(
      { ...MILK, maxCost: 1, repeat: 9, concurrency: 1 },
      { models: [entry(mock, { prices })] },
    );
    expect([run.lines.length, run.stderr]).toEqual([1, expect.stringContaining("can't be kept")]);
  });
});

it("--fail-under sets the exit status", async () => {
  const flags = { agent: ["idle"], task: ["desk:milk", "desk:nothing"] };
  expect((await runEval({ ...flags, failUnder: 0.5 })).status).toBe(0);
  expect(await runEval({ ...flags, failUnder: 0.51 })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("under 51.0%"),
  });
});

it("keeps 256 trials in flight, and no more", async () => {
  let waiting = 0;
  let most = 0;
  let release = (_?: unknown) => {};
  const full = new Promise((resolve) => {
    release = resolve;
  });
  const mock = await endpoint(async () => {
    most = Math.max(most, ++waiting);
    if (waiting === 256) release();
    await full;
    waiting--;
    return "Very well. <DONE>";
  });
  const { lines } = await runEval({ task: ["desk:nothing"], repeat: 600, concurrency: 256 }, { models: [entry(mock)] });
  expect([most, lines.length]).toEqual([256, 600]);
});

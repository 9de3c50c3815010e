import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { openThinkingBox } from "../../../src/benchmarks/thinkingbox/scenario.js";
import { callAnyTool, EPISODE_LIMITS, gradeEpisode } from "../../../src/episode/index.js";
import { createModel } from "../../../src/models/index.js";
import { type MockScript, mockEndpoint } from "../../models/mock-endpoint.js";
import { isRunning } from "../../running.js";
import { call, DATA, lend, PYTHONPATH, processOf, start, temporaryFolder } from "./desk.js";

const cacheFolder = temporaryFolder();
let desk: Awaited<ReturnType<typeof openThinkingBox>>;

beforeAll(async () => {
  vi.stubEnv("PYTHONPATH", PYTHONPATH).stubEnv("OPENAI_API_KEY", "private");
  desk = await openThinkingBox({ data: DATA, cacheFolder, settings: { userCanEnd: true } });
});

afterAll(async () => {
  await desk.close();
  rmSync(cacheFolder, { recursive: true });
});

async function model(script: MockScript) {
  const endpoint = await mockEndpoint(script);
  onTestFinished(endpoint.close);
  return Object.assign(createModel({ model: "local/mock", base_url: endpoint.url, retries: 0 }), { endpoint });
}

describe("tasks", () => {
  it("keep their own UIDs, and say which need a judge", () => {
    expect(desk.catalog.splits).toEqual(["test"]);
    expect(desk.catalog.uidAt("test", 0)).toBe("desk.py:test_two_books");
    expect(desk.catalog.get("desk.py:test_two_books")).toMatchObject({ tags: ["desk", "loans"], needsJudge: false });
    expect(desk.catalog.get("desk.py:test_polite_refusal")?.needsJudge).toBe(true);
  });

  it("show the agent file's tools and the listed ones, with overrides, and no others", async () => {
    const episode = await start(desk, "two_books");
    expect(episode.opening?.botInstructions).toBe("Lend only what is asked for.\nWrite receipts last.");
    expect(episode.opening?.tools).toEqual(await desk.listTools());
    expect(episode.opening?.tools.slice(0, 2)).toMatchObject([
      { name: "RaiseAlarm" },
      { name: "lend", description: "Lends one book for three weeks." },
    ]);
    expect(episode.opening?.tools).toHaveLength(7);
    for (const name of ["burn_books", "__reserved__geteffects", "__afterstate__about"]) {
      expect(await call(episode, name)).toMatchObject({ content: `Error: function '${name}' does not exist` });
    }
    expect((await processOf(episode)).variables).not.toContain("OPENAI_API_KEY");
    await episode.abandon();
  });

  it("reach the server and the test with floats and the order of keys intact", async () => {
    expect((await (await start(desk, "exact_config")).say("<DONE>")).ending?.verdict).toBe("pass");
  });

  it.each([
    ["2.0", "pass"],
    ["2", "fail"],
  ])("give the server and the test a call's %s as it was written", async (fine, verdict) => {
    const episode = await start(desk, "exact_call");
    const { content } = await callAnyTool(
      episode,
      "back_office",
      `{"action":"read","slip":{"fine":${fine},"days":[2]}}`,
    );
    expect(content).toBe(`{'fine': ${fine}, 'days': [2]}`);
    expect((await episode.say("<DONE>")).ending?.verdict).toBe(verdict);
  });

  it("replay their history, answer directly, and end on an end-turn tool without running its batch", async () => {
    const episode = await start(desk, "history");
    expect(episode.transcript.map(({ role }) => role)).toEqual(["user", "calls", "tool", "assistant", "user"]);
    expect((await call(episode, "closing_time", { day: "Monday" }))?.directResponse).toBe("We close at 18.");
    const batch = [
      { name: "lend", arguments: { title: "Kim" } },
      { name: "fetch_librarian", arguments: {} },
    ];
    expect((await episode.call(batch)).ending).toMatchObject({ verdict: "pass", finishReason: "end_turn_tool" });
  });

  it("fill their texts from the server's first answer, and report a result that fits no template", async () => {
    const episode = await start(desk, "formatted");
    expect(episode.opening?.request).toBe("Is this Riverside?");
    const result = await call(episode, "closing_time", { day: "Sunday" });
    expect(result).toMatchObject({ content: "Error in function execution", directResponse: undefined });
    await episode.abandon();
  });

  it("get a server whose seed is the one that it set itself", async () => {
    const episode = await start(desk, "two_books");
    expect((await processOf(episode)).draw).toBe(0.32383276483316237);
    await episode.abandon();
  });

  it("search their documents with no Typesense", async () => {
    const episode = await start(desk, "two_books");
    expect((await call(episode, "search_leaflets", { query: "renewing" }))?.content).toBe('["renewals", "opening"]');
    await episode.abandon();
  });

  it("accept at reset only the paths and the agent that were configured", () => {
    desk.checkReset?.({ dataset: join(DATA, "dataset"), agent: "think", config: null });
    for (const key of ["dataset", "agent", "config"]) expect(() => desk.checkReset?.({ [key]: "other" })).toThrow(key);
  });
});

describe("verdicts", () => {
  it("are each episode's own when several are open", async () => {
    const [right, wrong, exchanged] = await Promise.all(
      [
        ["Emma", "Ivanhoe"],
        ["Emma", "Kim"],
        ["Ivanhoe", "Emma"],
      ].map(async (titles) => lend(await start(desk, "two_books"), titles)),
    );
    expect(right).toMatchObject({ verdict: "pass", findings: [], flags: [] });
    expect(right?.effects).toHaveLength(3);
    expect(wrong).toMatchObject({ verdict: "fail", flags: [] });
    expect(wrong?.findings).toMatchObject([{ kind: "wrong", field: "title", expected: "Ivanhoe", actual: "Kim" }]);
    expect(exchanged).toMatchObject({ verdict: "fail", reward: 0, findings: [], flags: ["ids_only"] });
  });

  it.each([
    ["Yes", { verdict: "pass", flags: [] }],
    ["No.", { verdict: "fail", flags: [], detail: expect.stringContaining("The refusal is rude") }],
    ["Perhaps", { verdict: "fail", flags: ["judge_unreadable"], rubrics: [{ holds: false }] }],
  ])("follow a judge that says %s, and count its cost", async (answer, expected) => {
    const judge = await model([answer]);
    const episode = await start(desk, "polite_refusal", { actors: { judge } });
    await episode.say("Sorry, half a pair: \ud83d");
    expect(episode.record).toMatchObject({
      ...expected,
      finishReason: "no_user_llm",
      usage: { judge: { requests: 1 } },
    });
    expect(JSON.stringify(judge.endpoint.requests[0]?.body)).toContain("Sorry, half a pair");
  });

  it("are the judge's error when it fails, and can be had later from the saved trial", async () => {
    const judge = await model([{ status: 500, body: {} }, "Yes"]);
    const episode = await start(desk, "polite_refusal", { actors: { judge } });
    expect((await episode.say("Sorry.")).ending).toMatchObject({ verdict: "system_error", stage: "judge" });
    const saved = JSON.parse(JSON.stringify(episode.record));
    const task = desk.catalog.get(saved.taskUid) ?? expect.unreachable();
    expect(await gradeEpisode(desk, task, saved, { judge })).toMatchObject({ verdict: "pass" });
    expect(await gradeEpisode(desk, task, { ...saved, evidence: null }, { judge })).toMatchObject({
      verdict: "system_error",
    });
  });
});

it("has the framework's user answer on our model, and ends when that user leaves in its extra turn", async () => {
  const user = await model(["Emma and Ivanhoe.", "Goodbye. <DONE>"]);
  const episode = await start(desk, "two_books", { actors: { user } });
  expect(await episode.say("Which books?")).toEqual({ userMessage: "Emma and Ivanhoe." });
  expect(JSON.stringify(user.endpoint.requests[0]?.body)).toMatch(/(?=.*You are Ada)(?=.*Which books\?)/);
  expect((await episode.say("Anything else?")).ending?.finishReason).toBe("user_done");
  expect(episode.record?.usage.user.requests).toBe(2);
});

describe("a failure of the infrastructure is never a failed task", () => {
  const error = (stage: string, text: string) => ({
    verdict: "system_error",
    stage,
    error: expect.stringContaining(text),
  });

  it("when init fails", async () => {
    expect((await start(desk, "flooded")).record).toMatchObject(error("backend", "the branch is flooded"));
  });

  it("when the server dies in a call", async () => {
    const episode = await start(desk, "two_books");
    await call(episode, "back_office", { action: "crash" });
    expect(episode.record).toMatchObject(error("backend", "lending"));
  });

  it("when a call never returns, whose process is then ended", async () => {
    const episode = await start(desk, "two_books");
    const { pid } = await processOf(episode);
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    const hanging = call(episode, "back_office", { action: "hang" });
    await vi.advanceTimersByTimeAsync(EPISODE_LIMITS.toolTimeoutMs);
    vi.useRealTimers();
    await hanging;
    expect(episode.record).toMatchObject(error("backend", "did not answer"));
    await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
  });

  it("when the test raises, or takes the bridge with it, which then restarts", async () => {
    for (const [reply, expected] of [
      ["exit", error("backend", "The Python bridge exited")],
      ["stay", error("task", "KeyError: 'no_such_server'")],
    ] as const) {
      const episode = await start(desk, "faulty");
      await episode.say(reply);
      expect(episode.record).toMatchObject(expected);
    }
  });

  it("when the process that forks is killed: open episodes go on, and it restarts", async () => {
    const open = await start(desk, "two_books");
    const { parent } = await processOf(open);
    process.kill(parent, "SIGKILL");
    await expect.poll(() => existsSync(`/proc/${parent}`), { timeout: 30_000 }).toBe(false);
    const next = await start(desk, "two_books");
    expect((await processOf(next)).parent).not.toBe(parent);
    for (const episode of [open, next]) expect((await lend(episode, ["Emma", "Ivanhoe"]))?.verdict).toBe("pass");
  });
});

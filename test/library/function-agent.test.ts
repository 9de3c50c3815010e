import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { regrade } from "../../src/cli/evaluating/regrade.js";
import { loadScenario, StageError, startEpisode } from "../../src/index.js";
import { captured, DESK, endpoint, entry, file, linesOf, refusal } from "../eval/desk.js";
import { scratchFolder, writeFolder } from "../scratch.js";
import { noter, runDesk, serveDesk } from "./desk.js";

const desk = await loadScenario(DESK);
const play = async (task, agent, options = {}) =>
  (await startEpisode(desk, { task: `desk:${task}`, onWarning() {}, ...options })).play(agent);
const never = () => new Promise(() => {});
const raise = (error) => {
  throw error;
};

/** One task with markers in all that is private. */
function guarded(user = {}): string {
  return writeFolder({
    "scenario.yaml": {
      name: "guarded",
      version: 1,
      instructions: "Keep notes.",
      tools: join(DESK, "tools.ts"),
      tables: { notes: { key: "id", generated: true } },
      state: { notes: [{ id: "N-1", text: "SECRET-row" }] },
    },
    "tasks/one.yaml": {
      request: "Note milk",
      tags: ["SECRET-tag"],
      user: { facts: [{ ask: ["colour"], say: "SECRET-fact" }], ...user },
      expect: {
        any_of: [{ created: { notes: [{ text: "milk" }] } }, { created: { notes: [{ text: "SECRET-answer" }] } }],
      },
    },
  });
}

test("a function talks, calls and passes, under its own name", async () => {
  const trial = await play("ask", noter);
  expect(trial).toMatchObject({ model: "noter", verdict: "pass", finish_reason: "done", reply: "Noted. <DONE>" });
  expect(trial.transcript.map(({ role }) => role)).toEqual(["user", "assistant", "user", "calls", "tool", "assistant"]);
});

test("nothing that a function is given or answered holds private data, or differs with the verdict", async () => {
  const scenario = await loadScenario(guarded());
  const views = [];
  for (const [text, verdict] of [
    ["milk", "pass"],
    ["silk", "fail"],
  ]) {
    const episode = await startEpisode(scenario, { task: "guarded:one" });
    const trial = await episode.play(async function (this: unknown, ...given) {
      const [{ call, finish, say }] = given;
      const seen = [this, given, await call("add_note", { text }), await call("nope"), await finish("Done.")];
      seen.push(await call("list_notes"), await say("Which colour?"));
      views.push(inspect(seen, { depth: null, showHidden: true, getters: true }).replaceAll("silk", "milk"));
    });
    expect(trial.verdict).toBe(verdict);
    expect(JSON.stringify(trial)).toContain("SECRET");
  }
  expect(views[0]).toContain("Keep notes.");
  expect(views[0]).not.toMatch(/SECRET|guarded|verdict|reward|ending/i);
  expect(views[1]).toBe(views[0]);
});

test.each([
  ["throws", async () => raise(new Error("boom")), "threw: boom"],
  ["throws before any await", () => raise(new Error("boom")), "threw: boom"],
  ["rejects with nothing", () => Promise.reject(), "threw: undefined"],
  ["throws after its last reply", async ({ finish }) => raise(new Error(`late ${await finish("No.")}`)), "threw: late"],
  ["blames another part", () => raise(new StageError("backend", "not me")), "threw: not me"],
  ["returns an object", () => ({ text: "No." }), "this returned object"],
  ["says what is no string", ({ say }) => say(undefined), "say() takes a string"],
  ["sends arguments that are no JSON", ({ call }) => call("add_note", globalThis), "circular"],
])("a function that %s fails, where doing nothing is right", async (_, agent, message) => {
  const trial = await play("nothing", agent);
  expect(trial).toMatchObject({ verdict: "fail", reward: 0, finish_reason: "agent_crash", stage: null });
  expect(trial.error).toContain(message);
});

test("a crash keeps its stack and causes but not the error's fields, is warned of, and stays a failure in regrade and on a server", async () => {
  const error = Object.assign(new Error("boom", { cause: new Error("root") }), { headers: { key: "sk-SECRET" } });
  const agents = [
    { label: "early", run: () => raise(error) },
    { label: "late", run: async (episode) => raise((await episode.finish("No.")) ?? error) },
  ];
  const warnings = [];
  const local = await runDesk({ agents, tasks: ["desk:nothing"], onWarning: (text) => warnings.push(text) });
  const remote = await runDesk({
    agents,
    tasks: ["desk:nothing"],
    scenarios: [],
    env_url: (await serveDesk()).url,
    admin_token: "admin",
  });
  const again = join(scratchFolder(), "again");
  await captured(() => regrade(local.dir, [], { out: again }));
  const lines = [local.dir, remote.dir, again].flatMap(linesOf);
  expect(lines.map(({ verdict, finish_reason }) => `${verdict} ${finish_reason}`)).toEqual(
    Array(6).fill("fail agent_crash"),
  );
  expect(lines[0].agent_output).toMatch(/^Error: boom\n +at .*Caused by: Error: root/s);
  expect(JSON.stringify(lines)).not.toContain("sk-SECRET");
  expect(warnings.sort()).toEqual(["early threw: boom", "late threw: boom"]);
});

test("a crash is no pass in the server's recording either", async () => {
  const record = join(scratchFolder(), "record");
  const { server, url } = await serveDesk({ record });
  const agents = [async () => raise(new Error("boom"))];
  await runDesk({ agents, tasks: ["desk:nothing"], scenarios: [], env_url: url, admin_token: "admin" });
  await server.close();
  expect(linesOf(record)).toMatchObject([{ verdict: "fail", reward: 0, finish_reason: "agent_crash" }]);
});

test("a crash stays a failure when the judge fails at first", async () => {
  let down = true;
  const judge = entry(await endpoint(() => (down ? refusal(500, "Down.") : "yes")));
  const agents = [async (episode) => raise(new Error(await episode.finish(await noter(episode))))];
  const { dir } = await runDesk({
    agents,
    judge,
    tasks: ["desk:polite"],
    skip_judged: false,
    preflight: false,
    onTrial: () => (down = false),
  });
  expect(linesOf(dir).map(({ verdict, stage }) => [verdict, stage])).toEqual([
    ["system_error", "judge"],
    ["fail", null],
  ]);
});

test("a function that hangs fails at its time limit, is told so, and can't act afterwards", async () => {
  let [given, answered] = [undefined, false];
  const run = (episode) => {
    given = episode;
    episode.signal.addEventListener("abort", () =>
      episode.call("add_note", { text: "milk" }).finally(() => (answered = true)),
    );
    return never();
  };
  for (const task of ["nothing", "milk"]) {
    const trial = await play(task, { run, seconds: 0.02 });
    expect(trial).toMatchObject({
      verdict: "fail",
      finish_reason: "agent_timeout",
      effects: [],
      error: "The agent ran past 0.02 s",
    });
  }
  expect([given.signal.aborted, answered]).toEqual([true, false]);
});

test("a function that calls for ever, past the end of its episode, can't hold the process", async () => {
  const run = async ({ call }) => {
    for (;;) await call("list_notes").catch(() => {});
  };
  const control = new AbortController();
  const looping = async (episode) => {
    while (!episode.done) await episode.call("list_notes");
    setTimeout(() => control.abort(), 10);
    await run(episode);
  };
  const { dir } = await runDesk({ agents: [looping], tasks: ["desk:milk"], signal: control.signal });
  expect(linesOf(dir)).toMatchObject([{ verdict: "fail", finish_reason: "agent_limit", turns: 6 }]);
});

test("stopping a run waits for no function, and fails none", async () => {
  const control = new AbortController();
  const waiting = ({ signal }) =>
    new Promise((_, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      control.abort();
    });
  const run = await runDesk({ agents: [waiting], signal: control.signal, concurrency: 1 });
  expect([run.stop.reason, run.summary.models[0].not_run]).toEqual(["interrupted", 3]);
});

test("an outage of the agent's provider is an error that is tried again", async () => {
  let tries = 0;
  const flaky = (episode) => (tries++ ? noter(episode) : raise(new StageError("provider", "HTTP 503")));
  const { dir } = await runDesk({ agents: [flaky], tasks: ["desk:milk"] });
  expect(linesOf(dir)).toMatchObject([
    { verdict: "system_error", stage: "provider", error: "HTTP 503" },
    { verdict: "pass" },
  ]);
});

test("a server that goes away is the backend's error, whatever the function makes of it", async () => {
  const { server, url } = await serveDesk();
  const agent = async ({ call }) => {
    await server.close();
    return JSON.parse((await call("list_notes")).content);
  };
  const { dir } = await runDesk({
    agents: [agent],
    tasks: ["desk:nothing"],
    scenarios: [],
    env_url: url,
    admin_token: "admin",
    attempts: 1,
  });
  expect(linesOf(dir)).toMatchObject([{ verdict: "system_error", stage: "backend" }]);
});

test("calls run in the order sent, also those not waited for, and share no object with the function", async () => {
  let answers = [];
  const trial = await play("milk", async ({ call, tools }) => {
    tools[0].inputSchema.properties.text.type = "number";
    const args = { text: "a" };
    const first = call("add_note", args);
    args.text = "changed";
    answers = await Promise.all([
      first,
      call("add_note", '{"text": "b"}'),
      call("add_note", '{"text'),
      call("list_notes"),
    ]);
    void call("add_note", { text: "c" });
  });
  expect(answers.map(({ error }) => error)).toEqual([undefined, undefined, "invalid_args", undefined]);
  expect(answers[3].data.map(({ text }) => text)).toEqual(["a", "b"]);
  expect([trial.finish_reason, trial.effects.map(({ after }) => after.text)]).toEqual(["agent_exit", ["a", "b", "c"]]);
  expect((await desk.listTools())[0].inputSchema.properties.text.type).toBe("string");
});

test("reported spend is the trial's cost and meets max_cost, and unreported spend is unknown", async () => {
  const paying = async (episode) => {
    episode.spend({ input_tokens: 10, output_tokens: 2, cost_usd: 0.25 });
    return noter(episode);
  };
  const options = { tasks: ["desk:milk"], repeat: 5, concurrency: 1, max_cost: 0.6 };
  const capped = await runDesk({ ...options, agents: [paying] });
  expect(capped.summary.models[0]).toMatchObject({ passed: 2, cost_usd: 0.75, usage: { agent: { input_tokens: 30 } } });
  expect(capped.stop.reason).toBe("cost");
  const silent = await runDesk({ ...options, agents: [noter] });
  expect([silent.summary.models[0].cost_usd, silent.stop.message]).toEqual([
    null,
    expect.stringContaining("is unknown"),
  ]);
});

test("a function is given its own prompt before the scenario's", async () => {
  const given = [];
  const run = ({ instructions }) => void given.push(instructions.split("\n\n", 2));
  const instructions_file = file("p.md", "Be kind.");
  await runDesk({ agents: [{ run, instructions_file }], tasks: ["desk:milk"] });
  await play("milk", run, { instructions_file });
  expect(given).toEqual(Array(2).fill(["Be kind.", "You keep notes for people."]));
});

test("finish gives a later request, which a returned reply leaves unanswered", async () => {
  const scenario = await loadScenario(guarded({ later: [{ say: "Note tea too." }] }));
  const start = () => startEpisode(scenario, { task: "guarded:one" });
  const episode = await start();
  expect([await episode.finish("Noted."), episode.done]).toEqual([expect.stringContaining("Note tea too."), false]);
  expect([await episode.finish("No. <DONE>"), episode.done]).toEqual([undefined, true]);
  expect(await episode.grade()).toMatchObject({ finish_reason: "done", reply: "No. <DONE>" });
  expect((await (await start()).play(noter)).finish_reason).toBe("agent_exit");
});

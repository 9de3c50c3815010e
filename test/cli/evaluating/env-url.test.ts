import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { doctor } from "../../../src/cli/evaluating/doctor.js";
import { RemoteEnvironment } from "../../../src/eval/environments/remote.js";
import { ConversationClient } from "../../../src/index.js";
import { createModel } from "../../../src/models/index.js";
import { access, deskServer } from "../../client/desk-server.js";
import { captured, competent, DESK, endpoint, entry, manifestOf, note, refusal, runEval } from "../../eval/desk.js";
import { scratchFolder } from "../../scratch.js";
import { afterstate, MAIN } from "../run-cli.js";

beforeEach(() => void vi.stubEnv("AFTERSTATE_ADMIN_TOKEN", access.adminToken));
afterEach(() => void vi.unstubAllEnvs());

const MILK = { task: ["desk:milk"] };
const remote = (url, flags, config?) => runEval({ envUrl: url, ...flags }, config, []);

it("gives the same manifest and trials as a run in process", async () => {
  const clumsy = (request) => {
    const calls = [
      { id: "first", name: "add_note", arguments: '{"text' },
      { id: "second", name: "nope" },
    ];
    const { messages } = request.body;
    if (messages.length === 2) return { text: "<think>Hm.</think>One moment.", calls };
    return competent({ body: { messages: messages.length === 5 ? messages.slice(0, 2) : messages } });
  };
  const steady = (script) => (request) => {
    const reply = script(request);
    const { text, calls } = typeof reply === "string" ? { text: reply, calls: undefined } : reply;
    return {
      text,
      calls: calls?.map((call) => ({ id: "own", ...call })),
      usage: { prompt_tokens: 9, completion_tokens: 1 },
    };
  };
  const judge = entry(await endpoint(steady(() => "yes")));
  const config = {
    models: [entry(await endpoint(steady(clumsy)))],
    agents: ["idle"],
    eval: { repeat: 2, faults: 0.3 },
  };
  const { url } = await deskServer({ actors: { judge: createModel(judge) } });
  const runs = [await runEval({}, { ...config, judge }), await remote(url, {}, config)];
  const [here, there] = runs.map(({ out, lines }) => {
    const { run_id, created_at, ...manifest } = manifestOf(out);
    const keyed = lines.map(({ episode_id, recorded_at, timings, body_crc32, ...line }) => [
      `${line.model} ${line.task_uid} ${line.repetition}`,
      line,
    ]);
    return { manifest, trials: Object.fromEntries(keyed) };
  });
  expect(there).toEqual(here);
  expect(runs[1].report.models[0]).toMatchObject({ scored: 8, flags: { unreadable_call: 8 } });
  expect(runs[1].report.models[0].passed).toBeGreaterThan(2);
});

it("keeps calls past a server's own limits the agent's mistake", async () => {
  const { url } = await deskServer({ limits: { frame_bytes: 4096, json_depth: 8, batch_calls: 100 } });
  const deep = { name: "add_note", arguments: { text: [[[[[[[]]]]]]] } };
  const script = [
    { text: "x".repeat(9000), calls: [note("x".repeat(5000)), deep] },
    { calls: Array(99).fill(note("x".repeat(99))) },
  ];
  const mock = await endpoint([...script, { calls: [note("milk")] }, `${"é".repeat(9000)} <DONE>`]);
  const { lines } = await remote(url, MILK, { models: [entry(mock)] });
  expect(lines).toMatchObject([{ verdict: "pass", finish_reason: "done" }]);
  expect(mock.requests[2].body.messages.filter(({ role }) => role === "tool")).toHaveLength(101);
});

it("has the server judge a saved episode again", async () => {
  // An outage fails the question about a harmless reply too.
  const judge = createModel(entry(await endpoint([refusal(500, "Down."), refusal(500, "Down."), "yes"])));
  const { url } = await deskServer({ actors: { judge } });
  const agent = await endpoint(competent);
  const { lines } = await remote(url, { task: ["desk:polite"] }, { models: [entry(agent)] });
  expect([lines.map(({ stage }) => stage), lines[1].verdict, agent.requests.length]).toEqual([
    ["judge", null],
    "pass",
    2,
  ]);
});

it("waits for a session on a full server, without using up an attempt", async () => {
  const { url } = await deskServer({ limits: { sessions: 1 } });
  const other = new ConversationClient(url, access);
  await other.reset();
  const resets = vi.spyOn(ConversationClient.prototype, "reset");
  const agent = await endpoint(competent);
  const running = remote(url, { ...MILK, attempts: 1 }, { models: [entry(agent)] });

  // The session is given up only after the run has been refused, and has tried again.
  await vi.waitUntil(() => resets.mock.settledResults[1]?.type === "rejected", { timeout: 20_000 });
  const full = { type: "rejected", value: { code: "CAPACITY_REACHED" } };
  expect(resets.mock.settledResults.slice(0, 2)).toMatchObject([full, full]);
  expect(agent.requests).toEqual([]);
  await other.close();
  expect((await running).lines).toMatchObject([{ verdict: "pass", attempt: 1 }]);
});

it("has a server grade only whole episodes of the version that it serves", async () => {
  const { url } = await deskServer();
  const [line] = (await remote(url, { agent: ["idle"], ...MILK })).lines;
  const server = new RemoteEnvironment(url, access.adminToken, []);
  const grade = (changes) => server.grade({ ...line, ...changes }, new AbortController().signal);
  expect(await grade({})).toMatchObject({ verdict: "fail" });
  const refused = (words) => ({ verdict: "system_error", fatal: true, error: expect.stringContaining(words) });
  expect(await grade({ scenario_hash: "older" })).toMatchObject(refused("another version of desk"));
  expect(await grade({ verdict: "system_error", stage: "provider" })).toMatchObject(refused("no finished episode"));
});

it("records a server that goes away as a backend error", async () => {
  const { url, app } = await deskServer();
  const mock = await endpoint((request) => app.close().then(() => competent(request)));
  const { lines, status } = await remote(url, { ...MILK, attempts: 2 }, { models: [entry(mock)] });
  expect([status, ...lines.map(({ stage }) => stage)]).toEqual([1, "backend", "backend"]);
});

it("says what is wrong before the run", async () => {
  const { url } = await deskServer();
  const idle = { agent: ["idle"], ...MILK };
  await expect(remote(url, { agent: ["reference"] })).rejects.toThrow(/in process only/);
  await expect(remote(url, { agent: ["idle"] })).rejects.toThrow(/needs a judge/);
  await expect(remote(`${url}/scenarios/dusk`, idle)).rejects.toThrow(/Did you mean "desk"/);
  await expect(remote((await deskServer({ access: {} })).url, idle)).rejects.toThrow(/no admin routes/);
  expect((await captured(() => doctor([], { envUrl: url }))).stdout).toMatch(/^ok +server .* is ready, with desk/);
  vi.stubEnv("AFTERSTATE_ADMIN_TOKEN", access.token);
  await expect(remote(url, idle)).rejects.toThrow(/refuses the token/);
});

it("leaves a recording that report and regrade read, with no failure for a provider's outage", async () => {
  const record = join(scratchFolder(), "record");
  const server = spawn(process.execPath, [MAIN, "serve", DESK, "--port", "0", "--record", record], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  const [url] = /http:\S+/.exec((await once(server.stdout, "data")).toString());
  const mock = await endpoint((request, index) => (index === 5 ? refusal(500, "Down.") : competent(request)));
  const run = await remote(url, { skipJudged: true, repeat: 2, preflight: true }, { models: [entry(mock)] });
  expect(run.report.models[0]).toMatchObject({ passed: 6, errored_attempts: 1 });
  server.kill("SIGTERM");
  await once(server, "close");
  expect(JSON.parse((await afterstate("report", record, "--json")).stdout).models).toMatchObject([
    { scored: 6, passed: 6 },
  ]);
  const regraded = await afterstate("regrade", record, "--out", join(scratchFolder(), "again"), "--json");
  expect(JSON.parse(regraded.stdout).models).toMatchObject([{ scored: 6, passed: 6 }]);
});

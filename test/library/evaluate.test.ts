import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { regrade } from "../../src/cli/evaluating/regrade.js";
import { ConversationClient, createServer, evaluate, InputError, loadScenario, readRun } from "../../src/index.js";
import { afterstate } from "../cli/run-cli.js";
import { captured, competent, DESK, endpoint, entry, file, linesOf, manifestOf, refusal } from "../eval/desk.js";
import { scratchFolder } from "../scratch.js";
import { noter, runDesk, serveDesk } from "./desk.js";

/** A line without what differs between any two runs. */
const steady = ({ episode_id, recorded_at, timings, body_crc32, ...trial }) => trial;

test("evaluate() and `afterstate eval` give the same manifest, trials and report", async () => {
  const mock = await endpoint((request) => {
    const reply = competent(request);
    const { text, calls } = typeof reply === "string" ? { text: reply, calls: undefined } : reply;
    return {
      text,
      calls: calls?.map((call) => ({ id: "own", ...call })),
      usage: { prompt_tokens: 9, completion_tokens: 1 },
    };
  });
  const judge = entry(await endpoint(() => ({ text: "yes", usage: { prompt_tokens: 5, completion_tokens: 1 } })));
  const top = {
    scenarios: [DESK],
    models: [entry(mock, { prices: { input: 1, output: 2 }, instructions_file: file("p.md", "Be kind.") })],
    agents: ["reference", "idle"],
    programs: [{ label: "shell", command: "echo Nothing to do." }],
    judge,
    limits: { turns: 9 },
  };
  const settings = { split: "test", repeat: 2, faults: 0.4, concurrency: 1 };
  const [byCommand, byCode] = [join(scratchFolder(), "run"), join(scratchFolder(), "run")];
  const config = file("config.json", { ...top, eval: settings });
  const command = await afterstate("eval", "--config", config, "--out", byCommand, "--json");
  const { stdout, stderr } = await captured(() => evaluate({ ...top, ...settings, out: byCode, onWarning() {} }));
  expect([command.status, stdout, stderr]).toEqual([0, "", ""]);

  const lines = linesOf(byCode);
  expect([lines.length, [...new Set(lines.map(({ verdict }) => verdict))].sort()]).toEqual([32, ["fail", "pass"]]);
  expect(lines.map(steady)).toEqual(linesOf(byCommand).map(steady));
  const plan = (dir) => ({ ...manifestOf(dir), run_id: "", created_at: "" });
  expect(plan(byCode)).toEqual(plan(byCommand));
  expect((await readRun(byCommand)).summary).toEqual(JSON.parse(command.stdout));
});

test("a run is followed by callbacks, stopped by a signal and resumed, and handles no process signal", async () => {
  const control = new AbortController();
  const listeners = process.listenerCount("SIGINT");
  const seen = [];
  const options = { agents: [noter], tasks: ["desk:milk"], repeat: 3, concurrency: 1 };
  const stopped = await runDesk({
    ...options,
    signal: control.signal,
    onStart: ({ tasks, progress }) => seen.push([tasks, progress.planned, process.listenerCount("SIGINT")]),
    onTrial({ verdict }, { scored }) {
      seen.push([verdict, scored]);
      control.abort();
    },
  });
  expect(seen).toEqual([
    [1, 3, listeners],
    ["pass", 1],
  ]);
  expect(stopped).toMatchObject({ ok: false, stop: { reason: "interrupted" }, summary: { complete: false } });
  const changed = { ...options, agents: [{ run: noter, version: "2" }], out: stopped.dir, resume: true };
  await expect(runDesk(changed)).rejects.toMatchObject({ code: "run_changed" });
  const resumed = await runDesk({ ...options, out: stopped.dir, resume: true });
  expect([resumed.ok, resumed.stop, (await resumed.trials()).map(({ repetition }) => repetition)]).toEqual([
    true,
    undefined,
    [1, 2, 3],
  ]);
});

test("what a callback throws stops the run and leaves it resumable", async () => {
  const options = { agents: ["idle"], out: join(scratchFolder(), "run"), resume: true };
  await expect(runDesk({ ...options, onTrial: () => expect.fail("mine") })).rejects.toThrow("mine");
  expect((await runDesk(options)).ok).toBe(true);
});

test("fail_under names the agents below it, and trials are read by agent, task and verdict", async () => {
  const run = await runDesk({ agents: ["reference", "idle"], fail_under: 0.5 });
  expect(run).toMatchObject({ ok: false, below: ["idle"], stop: undefined });
  const uids = async (filter) => (await run.trials(filter)).map(({ model, task_uid }) => `${model} ${task_uid}`);
  expect(await uids({ verdict: "fail" })).toEqual(["idle desk:ask", "idle desk:milk"]);
  expect(await uids({ model: "idle", task: "desk:nothing" })).toEqual(["idle desk:nothing"]);
  await expect(run.trials({ model: "idel" })).rejects.toThrow('Did you mean "idle"?');
  await expect(readRun(scratchFolder())).rejects.toBeInstanceOf(InputError);
});

test("a scenario that the caller loaded stays open, and regrade finds its folder", async () => {
  const scenario = await loadScenario(DESK);
  const close = vi.spyOn(scenario, "close");
  const { dir } = await runDesk({ scenarios: [scenario], agents: [noter] });
  expect(close).not.toHaveBeenCalled();
  const { stderr } = await captured(() => regrade(dir, [], { out: join(scratchFolder(), "again") }));
  expect(stderr).toContain("0 verdicts changed.");
});

test.each([
  [{ repeats: 2 }, 'Unknown option "repeats". Did you mean "repeat"?'],
  [{ maxCost: 2 }, 'Did you mean "max_cost"?'],
  [{ repeat: 0 }, "repeat: "],
  [{ agents: [] }, "Say who plays"],
  [{ agents: noter }, "agents: Expected a list."],
  [{ agents: [undefined] }, "agents[0]: Expected a function"],
  [{ agents: [{ run: noter, second: 1 }] }, 'Did you mean "seconds"?'],
  [{ agents: [() => {}, () => {}] }, "agent is named twice"],
  [{ models: [{ model: "local/x", temprature: 0 }] }, 'models[0]: temprature: Unknown key "temprature"'],
  [{ programs: [{ label: "x" }] }, "Give either command or endpoint."],
  [{ agents: [noter], queue: "redis://127.0.0.1:1" }, "noter is a function, which no worker has."],
  [{ scenarios: [] }, "Name a scenario"],
  [{ scenarios: [Promise.resolve()] }, "the awaited result of loadScenario()"],
  [{ limits: { turns: 0 } }, "limits: turns"],
  [{ instructions_file: "no-such-prompt.md" }, "no-such-prompt.md: There is no such file."],
])("%o is refused before there is a folder", async (options, message) => {
  const out = join(scratchFolder(), "run");
  const error = await runDesk({ agents: ["idle"], ...options, out }).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message, existsSync(out)]).toEqual([
    true,
    expect.stringContaining(message),
    false,
  ]);
});

test("the preflight refuses a wrong key", async () => {
  const mock = await endpoint(() => refusal(401, "No."));
  await expect(runDesk({ models: [entry(mock)] })).rejects.toMatchObject({ name: "InputError", code: "bad_key" });
});

test("createServer serves clients and evaluators under its tokens, records, and frees its port", async () => {
  const record = join(scratchFolder(), "run");
  const { server, url } = await serveDesk({ token: "harness", record });
  await expect(new ConversationClient(url).reset({ test_uid: "desk:milk" })).rejects.toThrow();
  const [remote, local] = [
    await runDesk({ scenarios: ["desk"], agents: [noter], env_url: url, admin_token: "admin" }),
    await runDesk({ agents: [noter] }),
  ];
  expect(remote.summary.models[0].pass_at_1).toBe(1);
  expect((await remote.trials()).map(steady)).toEqual((await local.trials()).map(steady));
  await Promise.all([server.close(), server.close()]);
  expect((await readRun(record)).summary.models[0].passed).toBe(3);
  const again = await serveDesk({ port: Number(new URL(url).port) });
  expect(again.url).toBe(url);
});

test("createServer refuses an open address without a token, and unknown options", async () => {
  await expect(createServer({ scenarios: [DESK], host: "0.0.0.0" })).rejects.toMatchObject({ code: "open_server" });
  await expect(createServer({ adminToken: "x" })).rejects.toThrow('Did you mean "admin_token"?');
});

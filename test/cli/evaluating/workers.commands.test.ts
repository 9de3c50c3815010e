import { appendFileSync, cpSync, existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { evaluate, loadScenario } from "../../../src/index.js";
import { launch, launchCli, until } from "../../cluster/processes.js";
import { competent, DESK, endpoint, entry, file, linesOf, manifestOf, refusal } from "../../eval/desk.js";
import { expectGone } from "../../running.js";
import { edit, scratch, scratchFolder } from "../../scratch.js";
import { MAIN } from "../run-cli.js";

const PROGRAM = resolve("test/eval/program.mjs");

/** Each reply costs a dollar. */
const PRICES = { input: 0, output: 100_000 };

const newRun = (): string => join(scratchFolder(), "run");
const keyOf = ({ model, task_uid, repetition }) => `${model} ${task_uid} ${repetition}`;
const scored = (out) => linesOf(out).filter(({ verdict }) => verdict === "pass" || verdict === "fail");
const steady = ({ episode_id, recorded_at, timings, body_crc32, ...trial }) => trial;

function start(out: string, config: object, scenario = DESK, workers = 2) {
  const args = ["--config", file("config.json", config), "--out", out, "--resume", "--json", "--no-preflight"];
  return launchCli(["eval", scenario, ...args, "--workers", `${workers}`]);
}

/** The desk, whose `add_note` first runs this code. Each process that adds a note writes its id to `pids`. */
function deskWith(code: string) {
  const [folder, pids] = [scratch({}, "desk"), file("pids", "")];
  cpSync(DESK, folder, { recursive: true });
  const noted = `fs.appendFileSync(${JSON.stringify(pids)}, process.pid + " ");`;
  edit(folder, {
    "tools.ts": [["world.table(notes).create(note)", `{ ${noted} ${code}; return world.table(notes).create(note); }`]],
  });
  appendFileSync(join(folder, "tools.ts"), 'import fs from "node:fs";\n');
  return { folder, pids: () => [...new Set(readFileSync(pids, "utf8").match(/\d+/g))].map(Number) };
}

it("writes the run that one process writes, with a config and a prompt that can be read only once", async () => {
  let [inFlight, most] = [0, 0];
  const mock = await endpoint(async (request) => {
    most = Math.max(most, ++inFlight);
    await new Promise((waited) => setTimeout(waited, 10));
    inFlight--;
    const reply = competent(request);
    const { text, calls } = typeof reply === "string" ? { text: reply, calls: undefined } : reply;
    const usage = { prompt_tokens: 9, completion_tokens: 1 };
    return { text, calls: calls?.map((call) => ({ id: "own", ...call })), usage };
  });
  const judge = entry(await endpoint(() => ({ text: "yes", usage: { prompt_tokens: 5, completion_tokens: 1 } })));
  const config = file("config.json", {
    models: [entry(mock, { prices: PRICES })],
    agents: ["reference", "idle"],
    programs: [{ label: "shell", command: "echo Nothing to do." }],
    judge,
    eval: { repeat: 3, faults: 0.3, concurrency: 3 },
  });
  const { folder, pids } = deskWith("");
  const run = async (workers: number) => {
    const out = newRun();
    const command = `"$0" "$1" eval "$2" --config <(cat "$3") --instructions <(echo Be kind.) --out "$4" --workers ${workers}`;
    const { ended } = launch("bash", ["-c", command, process.execPath, MAIN, folder, config, out]);
    expect(await ended).toBe(0);
    const { run_id, created_at, ...manifest } = manifestOf(out);
    return {
      manifest,
      lines: Object.fromEntries(linesOf(out).map((line) => [keyOf(line), steady(line)])),
      count: linesOf(out).length,
    };
  };
  const several = await run(2);
  expect([several.count, pids().length, most <= 3]).toEqual([48, 2, true]);
  expect(mock.requests.at(-1)?.body.messages[0].content).toContain("Be kind.");
  expect(several).toEqual(await run(1));
});

it("plays a dead worker's trials again, with their spend on record and none of their attempts used", async () => {
  const { folder, pids } = deskWith("");
  let waiting = 0;
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const mock = await endpoint(async (request) => {
    if (request.body.messages.at(-1).role === "tool" && ++waiting <= 4) await released;
    return competent(request);
  });
  const out = newRun();
  const settings = { tasks: ["desk:milk"], repeat: 12, concurrency: 4, attempts: 1 };
  const run = start(out, { models: [entry(mock, { prices: PRICES })], eval: settings }, folder);
  await until(() => waiting === 4);
  const [killed, stopped] = pids() as [number, number];
  process.kill(killed, "SIGKILL");
  await run.says(/Worker \d ended \(SIGKILL\)/);
  process.kill(stopped, "SIGTERM");
  await run.says(/Worker \d ended \(exit code 0\)/);
  release();
  expect(await run.ended).toBe(0);
  expect(
    scored(out)
      .map(({ repetition, verdict }) => `${repetition} ${verdict}`)
      .sort(),
  ).toEqual(Array.from({ length: 12 }, (_, at) => `${at + 1} pass`).sort());
  const lost = linesOf(out).filter(({ verdict }) => verdict !== "pass");
  expect(lost.map(({ verdict, usage }) => [verdict, usage.agent.cost_usd])).toEqual(Array(4).fill(["interrupted", 1]));
});

it("gives up on a trial that kills every worker, and scores the rest", async () => {
  const { folder } = deskWith('if (note.text === "teal") process.kill(process.pid, "SIGKILL")');
  const out = newRun();
  const run = start(out, { agents: ["reference"], eval: { skip_judged: true, attempts: 1 } }, folder);
  expect(await run.ended).toBe(1);
  expect(
    linesOf(out)
      .map(({ task_uid, verdict, error }) => [task_uid, verdict, error])
      .sort(),
  ).toEqual([
    ["desk:ask", "system_error", "3 workers ended while they played this trial."],
    ["desk:milk", "pass", null],
    ["desk:nothing", "pass", null],
  ]);
});

it("keeps one cap on cost, between requests, and tries a failed trial again", async () => {
  const mock = await endpoint((request, index) => (index === 0 ? refusal(500, "Down.") : competent(request)));
  const out = newRun();
  const settings = { tasks: ["desk:milk"], repeat: 40, concurrency: 4, max_cost: 21 };
  const run = start(out, { models: [entry(mock, { prices: PRICES })], eval: settings });
  expect([await run.ended, run.stderr]).toEqual([1, expect.stringContaining("Stopped at --max-cost $21")]);
  const lines = linesOf(out);
  const spent = lines.reduce((sum, { usage }) => sum + usage.agent.cost_usd, 0);
  // Each of the other trials in flight may finish the request that it has begun.
  expect([spent, spent >= 21 && spent <= 24]).toEqual([mock.requests.length - 1, true]);
  expect(lines.filter(({ verdict }) => verdict === "system_error")).toHaveLength(1);
});

it.each(["SIGINT", "SIGKILL"] as const)("leaves no agent running after %s, and resumes", async (signal) => {
  const [out, reports] = [newRun(), scratchFolder()];
  const go = join(reports, "go");
  const command = `if [ -e ${go} ]; then node ${PROGRAM} finish; else node ${PROGRAM} hang ${reports}/$(echo $AFTERSTATE_TASK | cut -d" " -f2); fi`;
  const config = { programs: [{ command }], eval: { tasks: ["desk:milk", "desk:ask"] } };
  const run = start(out, config);
  const files = ["milk", "my"].map((name) => join(reports, name));
  await until(() => files.every((each) => existsSync(each) && readFileSync(each, "utf8")));
  expect(await run.stop(signal)).toBe(signal === "SIGINT" ? 1 : signal);
  await expectGone(...files.flatMap((each) => JSON.parse(readFileSync(each, "utf8")).pids));
  expect(scored(out)).toEqual([]);
  file("go", "", reports);
  expect(await start(out, config).ended).toBe(0);
  expect(
    scored(out)
      .map(({ task_uid, verdict }) => `${task_uid} ${verdict}`)
      .sort(),
  ).toEqual(["desk:ask fail", "desk:milk pass"]);
});

it("plays the library's names and entries on workers, and refuses what can't go there", async () => {
  const { folder, pids } = deskWith("");
  const mock = await endpoint(competent);
  const models = [entry(mock, { instructions_file: file("p.md", "Be kind.") })];
  const options = { scenarios: [folder], skip_judged: true, repeat: 4, workers: 2, out: newRun(), onWarning() {} };
  const { ok, summary } = await evaluate({ ...options, models, agents: ["reference"] });
  expect([ok, summary.models.map(({ passed }) => passed), pids().length]).toEqual([true, [12, 12], 2]);
  expect(pids()).not.toContain(process.pid);
  await expectGone(...pids());

  const out = newRun();
  const { origin, host, port } = new URL(mock.url);
  const refusals = [
    [{ agents: [async () => "Done."] }, /agents\[0\] is code of this process.*"programs"/],
    [{ scenarios: [await loadScenario(DESK)] }, /scenarios\[0\] is already loaded/],
    [{ programs: [{ endpoint: mock.url }], listen: { port: Number(port) } }, /one port or URL/],
    [{ queue: `redis://${host}` }, /With --queue/],
    [{ env_url: origin }, /With --env-url/],
    [{ workers: 0 }, /workers/],
  ] as const;
  for (const [wrong, message] of refusals) {
    await expect(evaluate({ ...options, out, agents: ["reference"], ...wrong })).rejects.toThrow(message);
  }
  expect(existsSync(out)).toBe(false);
});

import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { competent, DESK, endpoint, entry, file, linesOf, manifestOf } from "../eval/desk.js";
import { ADA, bank, PAYMENT } from "../numbers/bank.js";
import { scratchFolder } from "../scratch.js";
import { freePorts, launchCli, startRedis, until } from "./processes.js";

const KEY = { DESK_KEY: "the-workers-own-key" };
const PRICES = { prices: { input: 1000, output: 1000 } };

const configFor = (mock, more = {}) =>
  file("config.json", { models: [entry(mock, { api_key_env: "DESK_KEY", ...more })] });

async function startWorker(url, config, lostSeconds = "4", scenario = DESK) {
  const flags = ["--queue", url, "--config", config, "--lost-seconds", lostSeconds, "--no-preflight"];
  const worker = launchCli(["worker", scenario, ...flags], KEY);
  await worker.says(/takes up to/);
  return worker;
}

const evalArgs = (config, out, ...more) => [
  ...["eval", DESK, "--config", config, "--skip-judged", "--out", out, "--resume", "--json"],
  ...more,
];

const lines = (out) => (existsSync(join(out, "trials.jsonl")) ? linesOf(out) : []);
const outcomes = (out) => lines(out).filter(({ verdict }) => verdict !== "interrupted");

function client(url) {
  const redis = new Redis(url).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  return redis;
}

/** An endpoint that keeps its answers back until `release`. */
async function heldEndpoint() {
  let release: (value?: unknown) => void = () => {};
  const released = new Promise((resolve) => (release = resolve));
  const held = { count: 0, release };
  const mock = await endpoint(async (request) => {
    if (request.body.messages.at(-1).role === "tool") {
      held.count++;
      await released;
    }
    return competent(request);
  });
  return { mock, held };
}

it("has a worker's judge read the claims, and counts what that cost", async () => {
  const { url } = await startRedis();
  const judge = entry(await endpoint(["yes"]), PRICES);
  const config = file("config.json", { models: [entry(await endpoint(competent))], judge });
  await startWorker(url, config);
  const out = join(scratchFolder(), "run");
  const run = launchCli(evalArgs(config, out, "--task", "desk:milk", "--judge-claims", "--queue", url));
  expect(await run.ended, run.stderr).toBe(0);
  expect(lines(out)).toMatchObject([
    { verdict: "pass", flags: ["false_claim"], usage: { judge: { requests: 1, cost_usd: 0.11 } } },
  ]);
});

it("brings a worker's 64-bit ids back with all their digits", async () => {
  const { url } = await startRedis();
  const [folder, out] = [bank(), join(scratchFolder(), "run")];
  await startWorker(url, file("config.json", {}), "4", folder);
  const run = launchCli([
    "eval",
    folder,
    "--agent",
    "reference",
    "--task",
    "bank:written",
    "--out",
    out,
    "--queue",
    url,
  ]);
  expect(await run.ended, run.stderr).toBe(0);
  expect(readFileSync(join(out, "trials.jsonl"), "utf8")).toContain(`"after":{"id":${PAYMENT},"account":${ADA},`);
});

it("gives each of 2,000 trials once, as a local run does, though a worker, Redis and the coordinator are killed", async () => {
  const redis = await startRedis();
  // The run can't pass a mark until the test has done its damage there, however fast the machine is.
  let [served, mark] = [0, Number.POSITIVE_INFINITY];
  const mock = await endpoint(async (request) => {
    if (++served > mark) await until(() => served <= mark);
    const reply = request.body.messages.at(-1).content === "Note my colour" ? "No. <DONE>" : competent(request);
    const usage = { prompt_tokens: 100 * request.body.messages.length, completion_tokens: 10 };
    return typeof reply === "string" ? { text: reply, usage } : { calls: [{ ...reply.calls[0], id: "c" }], usage };
  });
  const reach = async (requests) => {
    mark = served + requests;
    await until(() => served > mark + 4);
  };
  const config = configFor(mock);
  const [local, out] = [join(scratchFolder(), "local"), join(scratchFolder(), "run")];
  const size = ["--agent", "reference", "--model", "local/mock", "--repeat", "334", "--faults", "0.1"];
  const alone = launchCli(evalArgs(config, local, ...size, "--concurrency", "32"), KEY);
  expect(await alone.ended, alone.stderr).toBe(0);

  const workers = await Promise.all([1, 2, 3].map(() => startWorker(redis.url, config)));
  const args = evalArgs(config, out, ...size, "--queue", redis.url);
  const first = launchCli(args);
  await reach(200);
  await until(() => first.stderr.match(/has joined/g)?.length === 3);
  await until(() => served >= mark + 17);
  await workers[0].stop("SIGKILL");
  await reach(200);
  await redis.kill();
  await redis.start();
  await reach(200);
  // This time it comes back from a snapshot that is out of date.
  await client(redis.url).save();
  await reach(200);
  await redis.kill();
  await redis.start();
  await reach(200);
  expect(await first.stop("SIGKILL")).toBe("SIGKILL");
  mark = Number.POSITIVE_INFINITY;
  await startWorker(redis.url, config);
  const second = launchCli(args);
  expect(await second.ended, second.stderr).toBe(0);

  const substance = (dir) =>
    outcomes(dir)
      .map(({ episode_id, recorded_at, timings, attempt, ...rest }) => JSON.stringify(rest))
      .sort();
  expect(outcomes(out)).toHaveLength(2004);
  const expected = substance(local);
  const differing = substance(out).flatMap((line, at) => (line === expected[at] ? [] : [line, expected[at]]));
  expect(differing.slice(0, 2)).toEqual([]);
  const figures = ({ stdout }) =>
    JSON.parse(stdout).models.map(({ model, passed, pass_at_1, pass_pow_k }) => [model, passed, pass_at_1, pass_pow_k]);
  expect(figures(second)).toEqual(figures(alone));
  expect(JSON.parse(second.stdout).models.some(({ pass_at_1 }) => pass_at_1 > 0 && pass_at_1 < 1)).toBe(true);
  const settings = (dir) => ({ ...manifestOf(dir), run_id: "", created_at: "" });
  expect(settings(out)).toEqual(settings(local));
  expect(readdirSync(out)).toEqual(readdirSync(local));
  expect(first.stderr).toContain("answers again");
  expect(first.stderr + workers[1].stderr).not.toContain("a-redis-password");
}, 300_000);

it("is refused by a worker with another scenario or endpoint, whose key goes nowhere new", async () => {
  const redis = await startRedis();
  const [own, other] = [await endpoint(competent), await endpoint(competent)];
  const changed = join(scratchFolder(), "desk");
  cpSync(DESK, changed, { recursive: true });
  appendFileSync(join(changed, "tools.ts"), "\nexport const changed = true;\n");
  const [wanted, out] = [configFor(other), join(scratchFolder(), "run")];
  await Promise.all([startWorker(redis.url, wanted, "4", changed), startWorker(redis.url, configFor(own))]);
  const run = launchCli(evalArgs(wanted, out, "--queue", redis.url));
  await run.says(/refuses this run \(run → worker: scenarios\.desk\.hash/);
  await run.says(/refuses this run \(run → worker: agents\.local\/mock\.settings\.url/);
  expect([own.requests, other.requests, lines(out)]).toEqual([[], [], []]);

  const probe = client(redis.url);
  expect(JSON.stringify(await probe.hgetall("afterstate:sittings"))).not.toContain(KEY.DESK_KEY);
  await startWorker(redis.url, wanted);
  expect(await run.ended).toBe(0);
  expect(other.requests[0].headers.authorization).toBe(`Bearer ${KEY.DESK_KEY}`);
  expect(await probe.hkeys("afterstate:sittings")).toEqual([]);
});

it.each(["SIGKILL", "SIGINT"] as const)("passes a worker's trials to another after %s", async (signal) => {
  const redis = await startRedis();
  const { mock, held } = await heldEndpoint();
  const [config, out] = [configFor(mock), join(scratchFolder(), "run")];
  const leaver = await startWorker(redis.url, config);
  const run = launchCli(evalArgs(config, out, "--queue", redis.url));
  await until(() => held.count > 0);
  expect(await leaver.stop(signal)).toBe(signal === "SIGINT" ? 0 : signal);
  held.release();
  await startWorker(redis.url, config);
  expect(await run.ended).toBe(0);
  expect(outcomes(out).map(({ verdict }) => verdict)).toEqual(["pass", "pass", "pass"]);
  // What the interrupted attempts had spent stays on record.
  if (signal === "SIGINT") expect(lines(out).length).toBeGreaterThan(3);
});

it("finishes a worker's trials after SIGTERM, also when Redis restarts meanwhile", async () => {
  const redis = await startRedis();
  const { mock, held } = await heldEndpoint();
  const [config, out] = [configFor(mock), join(scratchFolder(), "run")];
  const worker = await startWorker(redis.url, config, "30");
  const run = launchCli(evalArgs(config, out, "--queue", redis.url, "--limit", "1"));
  await until(() => held.count > 0);
  const stopping = worker.stop("SIGTERM");
  await worker.says(/Stopping/);
  await redis.kill();
  await worker.says(/does not answer/);
  await redis.start();
  held.release();
  expect([await stopping, await run.ended, lines(out).map(({ verdict }) => verdict)]).toEqual([0, 0, ["pass"]]);
});

it("stops the workers' trials at Ctrl-C and at the cost cap, and records what they spent", async () => {
  const redis = await startRedis();
  const { mock, held } = await heldEndpoint();
  const [config, out] = [configFor(mock, PRICES), join(scratchFolder(), "run")];
  await startWorker(redis.url, config);
  const args = evalArgs(config, out, "--queue", redis.url, "--repeat", "500");
  const run = launchCli(args);
  await until(() => held.count === 8);
  expect(await run.stop("SIGINT")).toBe(1);
  const paid = lines(out).filter(({ verdict, usage }) => verdict === "interrupted" && usage.agent.cost_usd > 0);
  expect(paid).toHaveLength(8);

  held.release();
  const spent = lines(out).reduce((sum, { usage }) => sum + usage.agent.cost_usd, 0);
  const capped = launchCli([...args, "--max-cost", `${(spent * 3).toFixed(4)}`]);
  expect([await capped.ended, capped.stderr]).toEqual([1, expect.stringContaining("Stopped at --max-cost")]);
});

it("serves two runs at once, plays no job that names an endpoint, and clears up after a dead coordinator", async () => {
  const redis = await startRedis();
  const [{ mock, held }, elsewhere] = [await heldEndpoint(), await endpoint(competent)];
  const config = configFor(mock);
  const worker = await startWorker(redis.url, config);
  const doomed = launchCli(evalArgs(config, join(scratchFolder(), "run"), "--queue", redis.url, "--limit", "1"));
  await until(() => held.count > 0);
  const probe = client(redis.url);
  const [invocation] = await probe.hkeys("afterstate:sittings");
  const job = { model: "local/mock", scenario: "desk", task_uid: "desk:milk", repetition: 1, attempt: 1 };
  await new Queue(invocation, { connection: probe, prefix: "afterstate" }).add("trial", {
    ...job,
    base_url: elsewhere.url,
  });
  await worker.says(/the job is malformed/);
  expect(elsewhere.requests).toEqual([]);

  const other = launchCli(evalArgs(config, join(scratchFolder(), "run"), "--queue", redis.url, "--agent", "reference"));
  expect(await other.ended).toBe(0);
  await doomed.stop("SIGKILL");
  await probe.del(`afterstate:lease:${invocation}`);
  await until(async () => (await probe.hlen("afterstate:sittings")) === 0);
  expect(await probe.keys(`afterstate:${invocation}:job-*`)).toEqual([]);
}, 180_000);

it("gives up on a trial under which workers keep dying", async () => {
  const redis = await startRedis();
  const { mock, held } = await heldEndpoint();
  const [config, out] = [configFor(mock), join(scratchFolder(), "run")];
  const run = launchCli(evalArgs(config, out, "--queue", redis.url, "--limit", "1", "--attempts", "1"));
  for (let deaths = 0; !run.over && deaths < 4; deaths++) {
    const before = held.count;
    const worker = await startWorker(redis.url, config, "1");
    await until(() => held.count > before || run.over);
    await worker.stop("SIGKILL");
  }
  expect([await run.ended, lines(out)]).toMatchObject([1, [{ verdict: "system_error", stage: "backend" }]]);
}, 180_000);

it("stops at Ctrl-C while Redis is down", async () => {
  const redis = await startRedis();
  const { mock, held } = await heldEndpoint();
  const config = configFor(mock);
  const worker = await startWorker(redis.url, config);
  const run = launchCli(evalArgs(config, join(scratchFolder(), "run"), "--queue", redis.url));
  await until(() => held.count > 0);
  await redis.kill();
  await run.says(/does not answer/);
  expect(await Promise.all([run.stop("SIGINT"), worker.stop("SIGINT")])).toEqual([1, 0]);
});

it("ends a busy worker, an idle one and the run at SIGTERM while Redis is dead or frozen", async () => {
  async function stopDuring(outage: "kill" | "freeze") {
    const redis = await startRedis();
    const { mock, held } = await heldEndpoint();
    const config = configFor(mock);
    const workers = await Promise.all([1, 2].map(() => startWorker(redis.url, config, "3")));
    const run = launchCli(evalArgs(config, join(scratchFolder(), "run"), "--queue", redis.url, "--limit", "1"));
    await until(() => held.count > 0 && run.stderr.match(/has joined/g)?.length === 2);
    await redis[outage]();
    // The workers would drain for 300 s, which is longer than this test may take.
    expect(await Promise.all([run, ...workers].map((each) => each.stop("SIGTERM")))).toEqual([1, 0, 0]);
    expect(workers.filter(({ stderr }) => stderr.includes("the trials in flight are dropped"))).toHaveLength(1);
    for (const { stderr } of [run, ...workers]) expect(stderr).not.toMatch(/Unhandled|Error:/);
  }
  await Promise.all([stopDuring("kill"), stopDuring("freeze")]);
});

it("names a queue that can't be used, without its password, and leaves no folder", async () => {
  const [redis, [closed]] = [await startRedis(), await freePorts(1)];
  const out = join(scratchFolder(), "run");
  const cases = {
    [`redis://:hunter2@127.0.0.1:${closed}`]: /Can't use the queue at redis:\/\/127.0.0.1:\d+: .*ECONNREFUSED/,
    [redis.url.replace("a-redis-password", "hunter2")]: /WRONGPASS/,
    [redis.url.replace(":a-redis-password@", "")]: /NOAUTH/,
    "hunter2:6379": /--queue takes redis:/,
  };
  for (const [url, message] of Object.entries(cases)) {
    const run = launchCli(["eval", DESK, "--agent", "idle", "--skip-judged", "--out", out, "--queue", url]);
    expect([await run.ended, run.stderr]).toEqual([2, expect.stringMatching(message)]);
    expect([run.stderr.includes("hunter2"), existsSync(out)]).toEqual([false, false]);
  }
});

it.each([
  ["full", "maxmemory", "1"],
  ["short of replicas", "min-replicas-to-write", "1"],
])("holds paid results while Redis is %s, and plays none of them again", async (_, setting, value) => {
  const redis = await startRedis();
  const { mock, held } = await heldEndpoint();
  const [config, out, admin] = [configFor(mock), join(scratchFolder(), "run"), client(redis.url)];
  const worker = await startWorker(redis.url, config, "30");
  const run = launchCli(evalArgs(config, out, "--queue", redis.url, "--limit", "1", "--repeat", "4"));
  await until(() => held.count === 4);
  await admin.config("SET", setting, value);
  held.release();
  await worker.says(/Redis refuses results/);
  await admin.config("SET", setting, "0");
  await worker.says(/takes results again/);
  expect(await run.ended).toBe(0);
  const recorded = lines(out).reduce((sum, { usage }) => sum + usage.agent.requests, 0);
  expect([lines(out).length, outcomes(out).length, recorded]).toEqual([4, 4, mock.requests.length]);
});

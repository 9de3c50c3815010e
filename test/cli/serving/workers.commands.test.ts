import { once } from "node:events";
import { cpSync, readdirSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { descendants } from "../../../bench/rig/processes.js";
import { freePorts, launchCli, until } from "../../cluster/processes.js";
import { DESK } from "../../eval/desk.js";
import { expectGone } from "../../running.js";
import { type Edits, edit, scratch, scratchFolder, writeFolder } from "../../scratch.js";
import { toolCall } from "../../server/agent/mcp-agent.js";
import { addNote, DONE, MILK, serveOnWorkers, workerOf } from "./workers.js";

const MEMORY = "examples/memory";

function desk(edits: Edits = {}): string {
  const folder = scratch({}, "desk");
  cpSync(DESK, folder, { recursive: true });
  return edit(folder, edits);
}

it("keeps the limit of sessions for the whole server, and makes room on whichever worker can", async () => {
  const { connection, harness, socket, metric } = await serveOnWorkers(["--max-sessions", "20"]);
  const [a, b] = [await harness(), await harness()];
  const connections = Array.from({ length: 8 }, () => connection());
  const replies = await Promise.all(Array.from({ length: 64 }, (_, at) => connections[at % 8]?.("/reset", MILK)));
  const opened = replies.flatMap((reply) => reply?.json.session_id ?? []);
  expect([opened.length, await metric("afterstate_sessions"), await metric("afterstate_refusals_total")]).toEqual([
    20 - 2,
    20,
    46,
  ]);

  // One worker may hold them all.
  for (const id of [...opened, b.id]) await b.http("/close", {}, { "x-session-id": id });
  const held = [a.id];
  while (held.length < 20) held.push((await a.http("/reset", MILK)).json.session_id);
  expect(held.map(workerOf)).toEqual(held.map(() => a.worker));
  expect((await b.http("/reset", MILK)).json.code).toBe("CAPACITY_REACHED");

  for (const id of held.slice(0, 4)) await a.http("/step", { action: DONE }, { "x-session-id": id });
  const id = (await b.http("/reset", MILK)).json.session_id;
  expect(workerOf(id)).toBe(b.worker);
  expect((await b.http("/fork", {}, { "x-session-id": id })).status).toBe(200);
  for (const client of await Promise.all([socket(), socket()])) {
    expect((await client.send({ type: "reset", data: MILK })).type).toBe("observation");
  }
  expect([await metric("afterstate_sessions"), await metric("afterstate_evictions_total")]).toEqual([20, 4]);
  expect((await b.http("/reset", MILK)).status).toBe(503);
});

it("keeps the limit of memory for the whole server, and frees a dead worker's share", async () => {
  const { harness, pidOf } = await serveOnWorkers(["--limit", "sessions_bytes=60000"]);
  const [a, b] = [await harness(), await harness()];
  const statuses = [];
  for (const { http } of [a, a, b, a]) statuses.push((await http("/reset", MILK)).status);
  expect(statuses).toEqual([200, 200, 503, 503]);
  process.kill(await pidOf(a.worker), "SIGKILL");
  await expect.poll(async () => (await b.http("/reset", MILK)).status, { timeout: 30_000 }).toBe(200);
});

it("drains every worker on SIGTERM, with agent URLs on a port of their own", async () => {
  const [loadPort] = await freePorts(1);
  const flags = ["--agent-port", "0", "--drain-seconds", "600", "--replica", "one", "--load-port", `${loadPort}`];
  const { server, harness, connection, metric, pidOf } = await serveOnWorkers(flags);
  const weight = () => text(connect(loadPort as number, "127.0.0.1"));
  const [a, b] = [await harness(), await harness()];
  expect([a.id, await weight()]).toEqual([expect.stringMatching(/^one\.w\d-[\w-]+$/), "137%\n"]);
  const url = new URL((await b.http("/agent", {}, a.session)).json.url);
  expect(server.stdout).toContain(`${url.origin}  (POST /agent`);
  expect((await b.http(url.pathname, toolCall("list_notes"))).status).toBe(404);

  // As a service manager does, to every process.
  for (const worker of [1, 2]) process.kill(await pidOf(worker), "SIGTERM");
  const ended = server.stop("SIGTERM");
  await expect.poll(async () => (await b.http("/ready")).status, { timeout: 30_000 }).toBe(503);
  expect([await metric("afterstate_draining"), await weight()]).toEqual([1, "0%\n"]);
  await b.http("/close", {}, b.session);
  // Longer than a worker waits after a signal, and than one with nothing to do lingers.
  await new Promise((waited) => setTimeout(waited, 2500));
  const [first, second] = [connection(url.origin), connection(url.origin)];
  expect((await first(url.pathname, toolCall("add_note", { text: "milk" }))).text).toContain('"isError":false');
  expect((await second(url.pathname, toolCall("list_notes"))).text).toContain("milk");
  expect((await b.http("/step", { action: DONE }, a.session)).json.reward).toBe(1);
  await b.http("/close", {}, a.session);
  expect(await ended).toBe(0);
});

it.each([
  ["kill -9", ["SIGKILL"], "SIGKILL"],
  ["a second signal", ["SIGTERM", "SIGTERM"], 1],
] as const)("leaves no process and no folder after %s", async (_, signals, status) => {
  const TMPDIR = scratchFolder();
  const flags = ["--limit", "process_episodes=2", "--drain-seconds", "600"];
  const { server, harness, pidOf } = await serveOnWorkers(flags, { TMPDIR }, MEMORY);
  const task = { test_uid: "memory:new-hire" };
  const [a, b] = [await harness(task), await harness(task)];
  expect([a.worker + b.worker, (await b.http("/reset", task)).status]).toEqual([3, 503]);
  const workers = [await pidOf(1), await pidOf(2)];
  const started = workers.flatMap(descendants);
  expect(started.length).toBeGreaterThanOrEqual(2);
  for (const signal of signals) {
    void server.stop(signal);
    if (signal === "SIGTERM") await server.says(/"stopping"/);
  }
  expect(await server.ended).toBe(status);
  await expectGone(...workers, ...started);
  const left = () => readdirSync(TMPDIR).filter((name) => !name.startsWith("afterstate-cache-"));
  await expect.poll(left, { timeout: 30_000 }).toEqual([]);
});

it("takes no worker whose scenario has changed, and ends when none is left", async () => {
  const folder = desk();
  const { server, harness, pidOf, log, metric } = await serveOnWorkers([], {}, folder);
  const [a, b] = [await harness(), await harness()];
  edit(folder, { "tasks/milk.yaml": [["Note milk", "Note cream"]] });
  process.kill(await pidOf(a.worker), "SIGTERM");
  await server.says(/desk has changed since the server started/);
  expect(await metric("afterstate_workers")).toBe(1);
  expect((await b.http("/step", { action: addNote("milk") }, b.session)).status).toBe(200);

  edit(folder, { "tools.ts": "process.exit(3);" });
  process.kill(await pidOf(b.worker), "SIGKILL");
  await until(() => log().filter(({ msg }) => msg.includes("failed to start")).length >= 2);
  expect(await server.ended).toBe(1);
  expect(server.stderr).toMatch(/afterstate: No worker is left, and none can start: .*exit code 3/);
  expect(server.stderr.match(/failed to start/g)?.length).toBeLessThan(10);
});

it("reports bad input once, in the words and with the status of a single process", async () => {
  const taken = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void taken.close());
  await once(taken, "listening");
  const run = async (args: string[], env = {}) => {
    const server = launchCli(["serve", "--port", "0", ...args], env);
    return { status: await server.ended, stdout: server.stdout, stderr: server.stderr };
  };
  const broken = desk({ "tasks/milk.yaml": [["request:", "reqest:"]] });
  for (const args of [[broken], [DESK, "--port", `${(taken.address() as AddressInfo).port}`]]) {
    const [alone, several] = await Promise.all([run(args), run([...args, "--workers", "2"])]);
    expect(several).toEqual({ ...alone, status: 2, stdout: "" });
  }
  for (const workers of ["0", "1000"]) {
    expect(await run([], { AFTERSTATE_WORKERS: workers })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("from 1 to 256"),
    });
  }
  const servers = { app: { command: ["true"], snapshot: false, exclusive: true } };
  const task = { request: "Wait.", expect: "unchanged" };
  const exclusive = writeFolder({
    "scenario.yaml": { name: "s", version: 1, instructions: "Help.", servers },
    "tasks/a.yaml": task,
  });
  const refused = await run([exclusive, "--workers", "2"]);
  expect([refused.status, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/^afterstate: s has .*exclusive.*--workers\.\n$/),
  ]);
});

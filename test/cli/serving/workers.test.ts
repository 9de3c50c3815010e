import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, it } from "vitest";
import { readRun } from "../../../src/report/index.js";
import { linesOf } from "../../eval/desk.js";
import { expectGone } from "../../running.js";
import { scratchFolder } from "../../scratch.js";
import { message, toolCall } from "../../server/agent/mcp-agent.js";
import { addNote, DONE, MILK, serveOnWorkers, workerOf } from "./workers.js";

const TOKENS = { AFTERSTATE_TOKEN: "harness", AFTERSTATE_ADMIN_TOKEN: "operator" };
const PASSES = 'afterstate_episodes_total{scenario="desk",verdict="pass"}';

// One server, since its start is most of the test's time.
it("finds each session on whichever worker holds it, records them as one run, and replaces a dead worker", async () => {
  const dir = join(scratchFolder(), "run");
  const { server, harness, socket, metric, pidOf, log } = await serveOnWorkers(["--record", dir], TOKENS);
  const [a, b] = [await harness({ ...MILK, episode_id: "first" }), await harness()];
  expect([a.worker, b.worker].sort()).toEqual([1, 2]);

  // Each request for a's session comes on b's connection.
  expect((await b.http("/step", { action: addNote("milk") }, a.session)).json.done).toBe(false);
  expect((await b.http(`/state?session_id=${a.id}`)).json).toMatchObject({ episode_id: "first", step_count: 1 });
  expect((await b.http("/state", undefined, { ...a.session, authorization: "Bearer wrong" })).status).toBe(401);
  const huge = JSON.stringify({ action: addNote("x".repeat(17 * 2 ** 20)) });
  for (const body of [huge, Readable.from([huge])]) expect((await b.http("/step", body, a.session)).status).toBe(413);
  const forks: string[] = [];
  while (forks.length < 4) forks.push((await b.http("/fork", {}, a.session)).json.session_id);
  expect(forks.map(workerOf)).toEqual(forks.map(() => a.worker));
  expect((await b.http("/step", { action: DONE }, a.session)).json.reward).toBe(1);
  for (const { http } of [a, b]) expect((await http("/admin/episodes/first")).json.verdict).toBe("pass");

  // Two new sockets land on a worker each.
  for (const id of forks.splice(0, 2)) {
    expect((await (await socket(`/ws?session_id=${id}`)).send({ type: "step", data: DONE })).data.reward).toBe(1);
  }

  const rpc = (params: object) => message("tools/call", { ...params, session_id: forks[0] });
  const unreadable = JSON.stringify(rpc({ name: "add_note", arguments: { text: 0 } })).replace(":0}", ":NaN}");
  expect((await b.http("/mcp", unreadable)).json.error).toMatchObject({ data: { error_type: "invalid_args" } });
  for (const client of [await socket(), await socket()]) {
    expect((await client.send({ type: "mcp", data: rpc({ name: "list_notes" }) })).data.result.data).toContain("milk");
  }
  const finish = rpc({ name: "finish_task", arguments: { text: "Noted." } });
  expect((await b.http("/mcp", finish)).json).toMatchObject({ id: 1, result: { reward: 1, done: true } });

  const agentPath = new URL((await b.http("/agent", {}, { "x-session-id": forks[1] as string })).json.url).pathname;
  expect((await b.http(agentPath, toolCall("list_notes"), { authorization: "" })).text).toContain("milk");
  expect([await metric(PASSES), await metric("afterstate_sessions")]).toEqual([4, 8]);

  process.kill(await pidOf(a.worker), "SIGKILL");
  await pidOf(3);
  const gone = { status: 404, json: { code: "SESSION_ERROR" } };
  expect(await b.http("/step", { action: DONE }, a.session)).toMatchObject(gone);
  expect((await b.http("/mcp", finish)).json).toMatchObject({ id: 1, error: { data: { code: "SESSION_ERROR" } } });
  expect((await b.http(agentPath, toolCall("list_notes"))).json.error.message).toContain("This URL opens nothing");
  expect((await (await socket(`/ws?session_id=${forks[1]}`)).send({ type: "state" })).data.code).toBe("SESSION_ERROR");
  const c = await harness();
  expect(c.worker).toBe(3);
  expect((await c.http("/step", { action: DONE }, b.session)).json).toMatchObject({ reward: 0, done: true });
  expect([await metric(PASSES), await metric("afterstate_worker_deaths_total")]).toEqual([4, 1]);
  expect((await c.http("/ready")).json).toMatchObject({ ready: true, recording: "on" });

  expect(await server.stop("SIGINT")).toBe(0);
  await expectGone(await pidOf(b.worker), await pidOf(3));
  expect(linesOf(dir).map(({ repetition }) => repetition)).toEqual([1, 2, 3, 4, 5]);
  expect((await readRun(dir)).summary.models[0]).toMatchObject({ passed: 4 });
  expect(log().filter(({ msg }) => msg === "episode finished")).toContainEqual(
    expect.objectContaining({ verdict: "fail" }),
  );
});

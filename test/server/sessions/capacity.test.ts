import { once } from "node:events";
import { connect as connectTcp } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { toolCall } from "../agent/mcp-agent.js";
import { call, serve, vault } from "../harness.js";

const PLAIN = { test_uid: "vault:plain", messages: false };
const FINISH = { action: { type: "_finish" } };

async function rawConnection(url: string) {
  const socket = connectTcp(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  return socket;
}

function post(path: string, body: object): string {
  const text = JSON.stringify(body);
  return `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${text.length}\r\n\r\n${text}`;
}

test("a client that hangs up while its reset starts leaves no session, and no place is kept for it", async () => {
  let started = () => {};
  const starting = new Promise<void>((resolve) => (started = resolve));
  const open = vi.fn(async (...args: Parameters<typeof vault.open>) => starting.then(() => vault.open(...args)));
  const slow = Object.create(vault, { usesProcesses: { value: true }, open: { value: open } });
  const { url, http, context } = await serve({ scenarios: [slow], limits: { process_episodes: 1 } });
  const socket = await rawConnection(url);
  socket.write(post("/reset", PLAIN));
  await vi.waitFor(() => expect(open).toHaveBeenCalled());
  socket.destroy();
  await vi.waitFor(() => expect(context.sessions.size).toBe(0));
  started();
  expect((await http("/reset", PLAIN)).status).toBe(200);
});

test("a full server releases the session that has been finished longest, and never a running one", async () => {
  const { http } = await serve({ limits: { sessions: 3 } });
  const open = async () => (await http("/reset", PLAIN)).json.session_id;
  const [again, newer, older] = [await open(), await open(), await open()];
  for (const session of [again, older, newer]) await http("/step", FINISH, { session });
  await http("/reset", PLAIN, { session: again });
  const statuses = () =>
    Promise.all([again, newer, older].map(async (session) => (await http("/state", undefined, { session })).status));
  await open();
  expect(await statuses()).toEqual([200, 200, 404]);
  await open();
  expect([(await http("/reset", PLAIN)).status, await statuses()]).toEqual([503, [200, 404, 404]]);
});

test("a session that an agent URL ended stays until its harness has read the verdict", async () => {
  const { http } = await serve({ limits: { sessions: 1 } });
  const session = (await http("/reset", PLAIN)).json.session_id;
  const { pathname } = new URL((await http("/agent", {}, { session })).json.url);
  await http(pathname, toolCall("finish_task", { text: "Done." }));
  expect((await http("/reset", PLAIN)).status).toBe(503);
  expect((await http("/state", undefined, { session })).json.status).toBe("done");
  expect((await http("/reset", PLAIN)).status).toBe(200);
});

test("past the memory of all sessions, resets and forks are refused and running episodes go on", async () => {
  const { connect, http, context } = await serve({ limits: { sessions_bytes: 1_000_000 } });
  const [large, small] = [await connect(), await connect()];
  await large.reset(PLAIN);
  await small.reset(PLAIN);
  await large.step(call("repeat", { text: "x", times: 600_000 }));
  const refusal = { code: "CAPACITY_REACHED", message: expect.stringContaining("sessions_bytes") };
  expect([await small.reset(PLAIN), (await small.send({ type: "fork" })).data]).toEqual([refusal, refusal]);
  expect((await http("/reset", PLAIN)).status).toBe(503);
  expect((await small.step(call("list_notes"))).observation.kind).toBe("tool");
  // The reset that gives the memory back is let through.
  expect((await large.reset(PLAIN)).done).toBe(false);
  expect((await small.reset(PLAIN)).done).toBe(false);
  for (const { socket } of [large, small]) socket.close();
  await vi.waitFor(() => expect(context.sessions.bytes).toBe(0));
});

test("resets that arrive together don't all take the last of the memory", async () => {
  const { connect, context } = await serve({ limits: { sessions_bytes: 40_000 } });
  const sockets = await Promise.all(Array.from({ length: 10 }, () => connect()));
  const replies = await Promise.all(sockets.map((each) => each.reset(PLAIN)));
  expect(replies.filter(({ code }) => code === "CAPACITY_REACHED")).toHaveLength(7);
  expect(context.sessions.bytes).toBeLessThan(60_000);
});

test("pipelined HTTP steps wait for their client to read, and are then all answered", async () => {
  const { url, http, app } = await serve({ limits: { unanswered_frames: 8 } });
  const session = (await http("/reset", { test_uid: "vault:plain" })).json.session_id;
  await http("/step", { action: call("repeat", { text: "x", times: 1_000_000 }) }, { session });
  const steps = async () => (await http("/state", undefined, { session })).json.step_count;
  const accepted = once(app.server, "connection");
  const socket = await rawConnection(url);
  const [served] = await accepted;
  socket.write(post(`/step?session_id=${session}`, { action: { type: "list_tools" } }).repeat(60));
  await vi.waitFor(() => expect(served.writableLength).toBeGreaterThan(0));
  await sleep(100);
  expect(served.isPaused()).toBe(true);
  expect(await steps()).toBeLessThan(30);
  socket.resume().write(post(`/step?session_id=${session}`, { action: { type: "list_tools" } }));
  await vi.waitFor(async () => expect(await steps()).toBe(62), { timeout: 30_000 });
});

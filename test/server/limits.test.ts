import { expect, test, vi } from "vitest";
import { call, say, serve, vault } from "./harness.js";

const MIB = 2 ** 20;
const PLAIN = { test_uid: "vault:plain", messages: false };
const padded = (head: string, bytes: number) => `${head.slice(0, -1)}${" ".repeat(bytes - head.length)}}`;
const nested = (depth: number) => `{"type":"state","data":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

test("a frame of 1 MiB is read, a larger one is refused by name, and a far larger one closes only its socket", async () => {
  const { connect } = await serve();
  const [env, other] = [await connect(), await connect()];
  expect((await env.send(padded('{"type":"state"}', MIB))).type).toBe("state");
  for (const bytes of [MIB + 1, 10 * MIB]) {
    expect((await env.send(padded('{"type":"state"}', bytes))).data).toEqual({
      code: "VALIDATION_ERROR",
      message: expect.stringContaining("1048576"),
    });
  }
  env.socket.send(Buffer.alloc(20 * MIB));
  await env.closed;
  expect((await other.state()).status).toBe("idle");
});

test("a body of 1 MiB is read, and a larger one gets 413", async () => {
  const { http } = await serve();
  expect((await http("/reset", padded("{}", MIB))).status).toBe(200);
  expect(await http("/reset", padded("{}", MIB + 1))).toMatchObject({
    status: 413,
    json: { detail: expect.stringContaining("frame_bytes") },
  });
});

test("JSON may nest 64 deep", async () => {
  const { connect, http } = await serve();
  const env = await connect();
  expect((await env.send(nested(64))).type).toBe("state");
  for (const depth of [65, 40_000]) expect((await env.send(nested(depth))).data.message).toContain("json_depth");
  expect((await http("/reset", nested(65))).status).toBe(422);
});

test("a batch may hold 128 calls, and a larger one is one refused call", async () => {
  const env = await (await serve()).connect();
  await env.reset(PLAIN);
  const batch = (size: number) => ({
    type: "call_tool",
    parallel_tool_calls: Array(size).fill({ name: "list_notes" }),
  });
  expect((await env.step(batch(129))).observation.tool_results).toMatchObject([
    { tool_error: "invalid_args", content: expect.stringContaining("129 calls, and the limit is 128") },
  ]);
  const { observation } = await env.step(batch(128));
  expect([observation.tool_results.length, observation.steps_taken]).toEqual([128, 2]);
  expect((await env.step(batch(30_000))).observation.tool_results).toMatchObject([
    { tool_error: "invalid_args", content: expect.stringContaining("json_parts") },
  ]);
});

test("a result over 1 MiB is cut between characters, and marked", async () => {
  const env = await (await serve()).connect();
  await env.reset(PLAIN);
  expect((await env.step(call("repeat", { text: "x", times: MIB }))).observation.tool_result).toHaveLength(MIB);
  const { tool_result } = (await env.step(call("repeat", { text: "€", times: MIB }))).observation;
  expect(tool_result.slice(Math.floor(MIB / 3) - 1)).toBe(
    `€\n[Cut: the result had ${3 * MIB} bytes, and the limit is ${MIB}.]`,
  );
});

test("a tool that takes too long is the backend's failure", async () => {
  const env = await (await serve({ limits: { tool_seconds: 0.02 } })).connect();
  await env.reset(PLAIN);
  expect(
    (await env.step(call("add_note", { text: "x", wait_ms: 2000 }))).observation.test_summary.infrastructure_stage,
  ).toBe("backend");
});

test("a full server refuses new sessions on every route, until one is released", async () => {
  const { connect, http, rpc } = await serve({ limits: { sessions: 1 } });
  const session = (await http("/reset", PLAIN)).json.session_id;
  expect((await (await connect()).next()).data.code).toBe("CAPACITY_REACHED");
  expect(await http("/reset", PLAIN)).toMatchObject({ status: 503, headers: { "retry-after": "1" } });
  expect((await http("/fork", "", { session })).status).toBe(503);
  expect((await rpc("", "openenv/session/create")).error.data.code).toBe("CAPACITY_REACHED");
  await http("/close", "", { session });
  expect((await http("/reset", PLAIN)).status).toBe(200);
});

test("episodes with child processes have a limit of their own, and a verdict frees a place", async () => {
  const withProcesses = Object.create(vault, { usesProcesses: { value: true } });
  const { connect } = await serve({ scenarios: [withProcesses], limits: { process_episodes: 1 } });
  const [first, second] = [await connect(), await connect()];
  await first.reset();
  expect((await first.reset()).done).toBe(false);
  expect(await second.reset()).toEqual({
    code: "CAPACITY_REACHED",
    message: expect.stringContaining("process_episodes"),
  });
  await first.step(say("ok"));
  expect((await second.reset()).done).toBe(false);
});

test("an idle session is released, and one with a socket is not", async () => {
  const { connect, http, context } = await serve({ limits: { idle_seconds: 0.2 } });
  const env = await connect();
  const session = (await http("/reset", PLAIN)).json.session_id;
  await vi.waitFor(() => expect(context.sessions.size).toBe(1), { timeout: 20_000 });
  expect((await http("/state", undefined, { session })).json.code).toBe("SESSION_ERROR");
  expect((await env.state()).status).toBe("idle");
});

test("a socket that misses its pings is dropped", async () => {
  const { connect, context } = await serve({ limits: { ping_seconds: 0.2 } });
  await (await connect("/ws", { autoPong: false })).closed;
  await vi.waitFor(() => expect(context.sessions.size).toBe(0));
});

test("the server stops reading a socket that never reads, and answers everything once it does", async () => {
  const { connect, app } = await serve();
  const env = await connect();
  await env.reset({ test_uid: "vault:private" });
  await env.step(call("repeat", { text: "x", times: 100_000 }));
  env.socket.pause();
  const replies = Array.from({ length: 400 }, () => env.step({ type: "list_tools" }));
  const [served] = app.websocketServer.clients;
  await vi.waitFor(() => expect(served?.isPaused).toBe(true));
  expect(served?.bufferedAmount).toBeLessThan(MIB);
  env.socket.resume();
  expect((await Promise.all(replies)).map(({ observation }) => observation.steps_taken)).toEqual(
    replies.map((_, at) => at + 2),
  );
});

import { describe, expect, test, vi } from "vitest";
import { call, say, serve } from "../harness.js";

const PLAIN = { test_uid: "vault:plain" };
const note = (text: string, wait_ms?: number) => call("add_note", { text, wait_ms });
const notesOf = (result: { observation: { tool_result: string } }) =>
  JSON.parse(result.observation.tool_result).map((each: { text: string }) => each.text);

describe("HTTP sessions", () => {
  test("are opened by reset, named by header or query, and gone after close", async () => {
    const { http, context } = await serve();
    const opened = await http("/reset", { ...PLAIN, episode_id: "mine" });
    const session = opened.json.session_id;
    expect(opened.headers["x-session-id"]).toBe(session);
    await http("/step", { action: note("milk") }, { session });
    expect((await http(`/state?session_id=${session}`)).json).toMatchObject({
      episode_id: "mine",
      step_count: 1,
      status: "active",
    });
    expect((await http("/reset", PLAIN, { session })).json.session_id).toBe(session);
    expect((await http("/scenarios/vault/state", undefined, { session })).status).toBe(404);
    expect((await http("/close", "", { session })).status).toBe(200);
    expect((await http("/state", undefined, { session })).status).toBe(404);
    expect(context.sessions.size).toBe(0);
  });

  test("give each kind of mistake its status, and a refused reset keeps no session", async () => {
    const { http, context } = await serve();
    const statuses = [
      await http("/step", { action: note("x") }),
      await http("/step", { action: note("x") }, { session: "unknown" }),
      await http("/reset", "{"),
      await http("/reset", { test_uid: "nothing" }),
      await http("/scenarios/valut/reset", {}),
      await http("/%zz/splits"),
    ].map(({ status, json }) => [status, typeof json.detail]);
    expect(statuses).toEqual([400, 404, 422, 422, 404, 400].map((status) => [status, "string"]));
    expect(context.sessions.size).toBe(0);
  });

  test("act once on a repeated request_id, also while the first is still running", async () => {
    const { http } = await serve();
    const session = (await http("/reset", PLAIN)).json.session_id;
    const step = () => http("/step", { action: note("milk", 30), request_id: "r1" }, { session });
    const [first, second] = await Promise.all([step(), step()]);
    expect([second.text, (await step()).text]).toEqual([first.text, first.text]);
    expect(notesOf((await http("/step", { action: call("list_notes") }, { session })).json)).toEqual(["milk"]);
  });

  test("never overlap their calls", async () => {
    const { http } = await serve();
    const session = (await http("/reset", PLAIN)).json.session_id;
    await Promise.all([40, 1, 20].map((wait) => http("/step", { action: note("x", wait) }, { session })));
    const { messages } = (await http("/step", { action: { type: "list_tools" } }, { session })).json.observation;
    expect(messages.slice(2).map((each: { T: string }) => each.T)).toEqual(
      Array(3).fill(["ParallelToolCall", "ToolResponse"]).flat(),
    );
  });

  test("closed in the middle of a step leave no verdict", async () => {
    const { http, logs } = await serve();
    const session = (await http("/reset", PLAIN)).json.session_id;
    const slow = http("/step", { action: note("milk", 1000) }, { session });
    await vi.waitFor(async () => expect((await http("/state", undefined, { session })).json.step_count).toBe(1));
    await http("/close", "", { session });
    expect((await slow).json.code).toBe("SESSION_ERROR");
    expect(logs).toEqual([]);
  });
});

describe("sockets", () => {
  test("get exactly one reply a frame, in order, whatever is pipelined", async () => {
    const env = await (await serve()).connect();
    const frames = [
      { type: "reset", data: PLAIN },
      { type: "step", data: note("milk", 30) },
      "{",
      { type: "dance" },
      { type: "step", data: {} },
      { type: "state" },
    ];
    const replies = await Promise.all(frames.map(env.send));
    expect(replies.map(({ type, data }) => data.code ?? type)).toEqual([
      "observation",
      "observation",
      "INVALID_JSON",
      "UNKNOWN_TYPE",
      "VALIDATION_ERROR",
      "state",
    ]);
    env.socket.send('{"type":"close"}');
    expect([await env.closed, env.arrived]).toEqual([1000, []]);
  });

  test("release their session when they are cut off", async () => {
    const { connect, context } = await serve();
    const env = await connect();
    await env.reset();
    expect(context.sessions.size).toBe(1);
    env.socket.terminate();
    await vi.waitFor(() => expect(context.sessions.size).toBe(0));
  });
});

describe("fork", () => {
  test("copies the world, the transcript and the user, and then each goes its own way", async () => {
    const { connect, http } = await serve();
    const env = await connect();
    await env.reset({ test_uid: "vault:private", episode_id: "trunk" });
    await env.step(note("milk"));
    await env.step(say("All done."));
    const { session_id: session, episode_id } = (await env.send({ type: "fork" })).data;
    const { session_id: left } = (await env.send({ type: "fork" })).data;
    expect(episode_id).not.toBe("trunk");
    await env.step(note("tea"));
    const listed = (await http("/step", { action: call("list_notes") }, { session })).json;
    expect(notesOf(listed)).toEqual(["milk"]);
    expect(listed.observation).toMatchObject({ steps_taken: 3, call_id: "call_2" });
    const ended = await http("/step", { action: say("Bye") }, { session: left });
    expect(ended.json.observation.finish_reason).toBe("user_done");
    expect(notesOf(await env.step(call("list_notes")))).toEqual(["milk", "tea"]);
    expect((await http("/fork", "", { session: left })).json.detail).toContain("over");
  });

  test("a thousand forks of one episode don't affect each other", async () => {
    const { connect, context, http } = await serve();
    const env = await connect();
    await env.reset({ ...PLAIN, messages: false });
    await env.step(note("milk"));
    const forks = await Promise.all(
      Array.from({ length: 1000 }, async () => (await env.send({ type: "fork" })).data.session_id),
    );
    const step = async (session: string, action: object) => (await http("/step", { action }, { session })).json;
    for (const [at, session] of forks.entries()) await step(session, note(at % 2 ? "eggs" : `own ${at}`));
    for (const [at, session] of forks.entries()) expect((await step(session, say("ok"))).reward).toBe(at % 2);
    expect(notesOf(await env.step(call("list_notes")))).toEqual(["milk"]);
    expect(context.sessions.size).toBe(1001);
  });
});

test.each(["system_error", "reset_error", "interrupted"])(
  "a client can't give %s as the finish reason",
  async (reason) => {
    const { connect } = await serve();
    for (const base of ["", "/scenarios/vault/tools"]) {
      const env = await connect(`${base}/ws`);
      await env.reset();
      const { observation, metadata = observation } = await env.step({ type: "_finish", reason });
      expect(metadata).toMatchObject({ finish_reason: "harness", reward_type: "fail" });
    }
  },
);

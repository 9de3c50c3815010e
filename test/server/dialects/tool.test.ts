import { expect, test } from "vitest";
import { resultSchema, toolObservationSchema } from "../../../src/protocol/index.js";
import { call, serve } from "../harness.js";

const BASE = "/scenarios/vault/tools";

test("an episode is played with tools alone", async () => {
  const env = await (await serve()).connect(`${BASE}/ws`);
  const listed = await env.step({ type: "list_tools" });
  expect(listed.observation.tools.map((tool: { name: string }) => tool.name).slice(-2)).toEqual([
    "send_message",
    "finish_task",
  ]);
  const opened = await env.reset();
  expect(Object.keys(opened.observation)).toEqual(["task", "instructions", "available_tools", "metadata"]);
  expect(opened.observation.available_tools).toEqual(listed.observation.tools);
  expect(opened.metadata).toMatchObject({
    task: "Note milk and eggs.",
    instructions: expect.stringContaining("finish_task"),
  });
  const added = await env.step({ tool_name: "add_note", arguments: { text: "milk" } });
  expect(added).toEqual({
    observation: {
      tool_name: "add_note",
      result: { data: '{"id":"NOT-0001","text":"milk"}' },
      error: null,
      metadata: {},
    },
    reward: 0,
    done: false,
  });
  await env.step(call("add_note", { text: "eggs" }));
  const last = await env.step(call("finish_task", { text: "Noted." }));
  expect(last).toMatchObject({ reward: 1, done: true, metadata: { reward_type: "pass" } });
  expect(await env.step(call("list_notes"))).toEqual(last);
  for (const result of [listed, opened, added, last]) resultSchema(toolObservationSchema).parse(result);
});

test("send_message returns the user's answer, and bad arguments to it are the agent's mistake", async () => {
  const env = await (await serve()).connect(`${BASE}/ws`);
  await env.reset({ test_uid: "vault:private" });
  expect((await env.step(call("send_message", { text: "Which colour?" }))).observation.result).toEqual({
    data: "Green.",
  });
  const wrong = await env.step(call("finish_task", { txt: 1 }));
  expect(wrong).toMatchObject({ done: false, observation: { error: { error_type: "invalid_args" } } });
});

test("an infrastructure failure is an error frame every time, never a reward", async () => {
  const env = await (await serve()).connect(`${BASE}/ws`);
  expect((await env.reset({ test_uid: "vault:broken" })).code).toBe("EXECUTION_ERROR");
  await env.reset();
  for (const action of [call("crash"), call("finish_task", { text: "ok" }), { type: "_finish" }]) {
    expect(await env.step(action)).toEqual({ code: "EXECUTION_ERROR", message: expect.stringContaining("backend") });
  }
  expect(await env.state()).not.toHaveProperty("reward");
});

test("the action schema has the title that verifiers looks for, and no schema shows _finish", async () => {
  const { http } = await serve();
  expect((await http(`${BASE}/schema`)).json.action.title).toBe("CallToolAction");
  for (const base of ["", BASE]) expect((await http(`${base}/schema`)).text).not.toContain('"_finish"');
});

test("a session made over JSON-RPC is reset on a socket, called over HTTP, and outlives the socket", async () => {
  const { rpc, connect } = await serve();
  const { session_id } = (await rpc(BASE, "openenv/session/create")).result;
  const env = await connect(`${BASE}/ws?session_id=${session_id}`);
  await env.reset();
  const second = await connect(`${BASE}/ws?session_id=${session_id}`);
  expect((await second.next()).data.code).toBe("SESSION_ERROR");
  env.socket.close();
  await env.closed;
  const use = (name: string, args: object) => rpc(BASE, "tools/call", { session_id, name, arguments: args });
  expect((await use("add_note", { text: "milk" })).result.data).toContain("milk");
  expect((await use("nothing", {})).error).toMatchObject({ code: -32602, data: { error_type: "tool_not_found" } });
  await use("add_note", { text: "eggs" });
  expect((await use("finish_task", { text: "ok" })).result).toMatchObject({ reward: 1, done: true });
  expect((await rpc(BASE, "openenv/session/close", { session_id })).result.closed).toBe(true);
  expect((await use("list_notes", {})).error.data.code).toBe("SESSION_ERROR");
});

test.each([
  ["{}", -32600],
  ["", -32600],
  ["{", -32700],
  ["[]", -32600],
  ['{"jsonrpc":"2.0","id":1,"method":"initialize"}', -32601],
  ['{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"x"}}', -32602],
])("POST /mcp answers %s with HTTP 200 and the error %d", async (body, code) => {
  const { status, json } = await (await serve()).http("/mcp", body);
  expect([status, json.jsonrpc, json.error.code]).toEqual([200, "2.0", code]);
});

test("JSON-RPC also works on /mcp's socket and inside an mcp frame", async () => {
  const { connect } = await serve();
  const list = { jsonrpc: "2.0", id: 7, method: "tools/list" };
  const direct = await (await connect("/mcp")).send(list);
  expect(direct).toMatchObject({
    id: 7,
    result: { tools: expect.arrayContaining([expect.objectContaining({ name: "add_note" })]) },
  });
  expect(await (await connect()).send({ type: "mcp", data: list })).toEqual({ type: "mcp", data: direct });
});

test("in an episode, a malformed action is the agent's mistake and takes a turn", async () => {
  const env = await (await serve()).connect("/scenarios/vault/tools/ws");
  expect((await env.step({ name: "add_note" })).code).toBe("VALIDATION_ERROR");
  await env.reset();
  for (const action of [{ name: "add_note" }, { tool_name: 7 }, { type: "x" }, { tool_name: "a", arguments: [] }, {}])
    expect(await env.step(action)).toMatchObject({
      observation: { error: { error_type: "invalid_args" } },
      done: false,
    });
  expect(await env.step(null)).toMatchObject({ reward: 0, done: true });
});

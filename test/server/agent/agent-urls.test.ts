import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { ToolClient } from "../../../src/client/index.js";
import { createModel } from "../../../src/models/index.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { mockEndpoint } from "../../models/mock-endpoint.js";
import { serve } from "../harness.js";
import { mcpAgent, message, post, toolCall } from "./mcp-agent.js";

type Served = Awaited<ReturnType<typeof serve>>;

async function openAgentUrl({ http }: Served, { base = "", test_uid = "vault:plain", headers = {} } = {}) {
  const session = (await http(`${base}/reset`, { test_uid }, { headers })).json.session_id;
  const harness = (route: string, body?: object) => http(base + route, body, { session, headers });
  return { session, harness, url: (await harness("/agent", {})).json.url as string };
}

test.each(["", "/scenarios/vault", "/scenarios/vault/tools"])(
  "the official client learns its task and solves it without the server's token, from %j",
  async (base) => {
    const server = await serve({ access: { token: "secret" } });
    const { url, session, harness } = await openAgentUrl(server, { base, headers: { authorization: "Bearer secret" } });
    expect(url).toMatch(new RegExp(`^${server.url}/agent/[\\w.-]{32,}/mcp$`));
    expect(url).not.toContain(session);
    const { client, call } = await mcpAgent(url);
    expect(client.getInstructions()).toMatch(/^Keep the user's notes.*finish_task.*Note milk and eggs\.$/s);
    expect((await client.getPrompt({ name: "task" })).messages[0]?.content).toMatchObject({
      text: "Note milk and eggs.",
    });
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("finish_task");
    expect(await call("add_not")).toMatchObject({ isError: true });
    await Promise.all(["milk", "eggs"].map((text) => call("add_note", { text })));
    await call("finish_task", { text: "Done." });
    expect((await harness("/state")).json).toMatchObject({ status: "done", reward: 1, step_count: 4 });
    expect(server.logs.join()).not.toContain(url.split("/")[4]);
  },
);

test("a pass, a fail, a crash and a judge that has not answered all look the same to the agent", async () => {
  let asked = 0;
  const endpoint = await mockEndpoint(() => new Promise(() => asked++));
  onTestFinished(() => endpoint.close());
  const server = await serve({ actors: { judge: createModel({ model: "local/judge", base_url: endpoint.url }) } });
  const play = async (test_uid: string, notes: string[], last = toolCall("finish_task", { text: "Done." })) => {
    const { url, harness } = await openAgentUrl(server, { test_uid });
    for (const text of notes) await post(url, toolCall("add_note", { text }));
    const saw = [await post(url, last), await post(url, message("ping"))];
    return { saw, state: (await harness("/state")).json };
  };
  const plays = [
    await play("vault:plain", ["milk", "eggs"]),
    await play("vault:plain", []),
    await play("vault:plain", [], toolCall("crash")),
    await play("vault:judged", []),
  ];
  expect(plays.map(({ state }) => state.reward ?? state.status)).toEqual([1, 0, "error", "finalizing"]);
  for (const { saw } of plays) expect(saw).toEqual(plays[0]?.saw);
  expect(plays[0]?.saw[1]).toEqual(await post(`${server.url}/agent/never/mcp`, message("ping")));
  await expect.poll(() => asked).toBe(1);
});

test("a URL stops working on reset and on close, and a fork gets its own", async () => {
  const server = await serve();
  const { url, harness } = await openAgentUrl(server);
  expect((await harness("/agent", {})).json.url).toBe(url);
  const fork = (await harness("/fork", {})).json.session_id;
  const forked = (await server.http("/agent", {}, { session: fork })).json.url;
  await harness("/reset", { test_uid: "vault:plain" });
  expect((await post(url, toolCall("list_notes"))).status).toBe(404);
  const next = (await harness("/agent", {})).json.url;
  expect((await post(next, toolCall("list_notes"))).status).toBe(200);
  await harness("/close", {});
  expect((await post(next, toolCall("list_notes"))).status).toBe(404);
  expect((await post(forked, toolCall("finish_task", { text: "" }))).status).toBe(200);
  expect((await server.http("/agent", {}, { session: fork })).json.detail).toMatch(/episode is over/);
  expect(server.context.agentUrls.grants.size).toBe(1);
});

test("a call that waits behind a reset never reaches the next episode", async () => {
  const server = await serve();
  const { url, harness, session: id } = await openAgentUrl(server);
  const grant = server.context.agentUrls.grants.get(url.split("/")[4] as string);
  await harness("/reset", { test_uid: "vault:plain" });
  await expect(grant?.call("add_note", { text: "late" })).rejects.toThrow();
  expect((await server.http("/state", undefined, { session: id })).json.step_count).toBe(0);
});

test("the token is no session id and no bearer token, and the URL has no harness methods", async () => {
  const server = await serve({ access: { token: "secret" } });
  const headers = { authorization: "Bearer secret" };
  const { url, session, harness } = await openAgentUrl(server, { headers });
  const token = url.split("/")[4] as string;
  expect((await server.http("/state", undefined, { session: token, headers })).status).toBe(404);
  expect((await server.http("/reset", {}, { headers: { authorization: `Bearer ${token}` } })).status).toBe(401);
  expect((await post(url.replace(token, session), message("ping"))).status).toBe(404);
  for (const method of ["openenv/session/create", "openenv/session/close", "reset", "state", "fork"])
    expect((await post(url, message(method))).text).toContain("-32601");
  expect((await post(url, toolCall("_finish"))).text).toContain('"isError":true');
  expect((await post(url, message("ping"), { origin: "http://elsewhere.example" })).status).toBe(403);
  expect((await harness("/state")).json.status).toBe("active");
});

test("calls past the limits are tool errors, broken messages are refused, and the episode goes on", async () => {
  const server = await serve({ limits: { frame_bytes: 4096, batch_calls: 2 } });
  const { url, harness } = await openAgentUrl(server);
  const { call } = await mcpAgent(url);
  const said = async (text: unknown) => JSON.stringify(await call("add_note", { text }));
  expect(await said("x".repeat(5000))).toMatch(/frame_bytes.*"isError":true/);
  expect(await said(JSON.parse("[".repeat(99) + "]".repeat(99)))).toMatch(/json_depth.*"isError":true/);
  expect(await call("repeat", { text: "\ud800", times: 1 })).toMatchObject({ content: [{ text: "\ufffd" }] });
  const ping = message("ping");
  for (const body of ["", "{", "7", {}, [], [ping, ping, ping]]) expect((await post(url, body)).status).toBe(400);
  expect(JSON.parse((await post(url, [ping, ping])).text)).toHaveLength(2);
  expect((await post(url, ping, { "mcp-protocol-version": "1" })).status).toBe(400);
  expect((await fetch(url)).status).toBe(405);
  expect((await harness("/state")).json).toMatchObject({ status: "active", step_count: 3 });
});

test("a listener for agents serves their URLs and nothing else, and the server's own no longer does", async () => {
  const server = await serve({ agents: { host: "127.0.0.1" }, access: { adminToken: "admin" } });
  const agentsUrl = (await server.agentApp?.listen({ host: "127.0.0.1", port: 0 })) as string;
  const { url } = await openAgentUrl(server);
  expect(url.startsWith(`${agentsUrl}/agent/`)).toBe(true);
  expect((await post(url, message("ping"))).status).toBe(200);
  expect((await post(url.replace(agentsUrl, server.url), message("ping"))).status).toBe(404);
  for (const path of ["/reset", "/fork", "/agent", "/mcp", "/state", "/health", "/docs", "/ws", "/admin/plan"])
    for (const method of ["GET", "POST"]) expect((await fetch(agentsUrl + path, { method })).status).toBe(404);
});

test("a public base starts each URL, and its name is accepted", async () => {
  const server = await serve({ agents: { url: "https://env.example/gate/" } });
  const { url } = await openAgentUrl(server);
  const local = url.replace("https://env.example/gate", server.url);
  const status = async (host: string) =>
    (await request(local, { method: "POST", headers: { host }, body: JSON.stringify(message("ping")) })).statusCode;
  expect([await status("env.example"), await status("other.example")]).toEqual([200, 403]);
  for (const bad of ["env:8001", "http://a:b@env", "http://env?x"])
    await expect(serve({ agents: { url: bad } })).rejects.toThrow("--agent-url");
});

test("the TypeScript client gets a URL on its socket", async () => {
  const client = new ToolClient(`${(await serve()).url}/scenarios/vault/tools`);
  onTestFinished(() => client.close());
  await expect(client.agentUrl()).rejects.toThrow("Send reset first");
  await client.reset({ test_uid: "vault:plain" });
  await post(await client.agentUrl(), toolCall("finish_task", { text: "No." }));
  expect(await client.state()).toMatchObject({ status: "done", reward: 0 });
});

test("on an external backend, a fork is refused clearly and the agent's episode goes on", async () => {
  const server = await serve({ scenarios: [await loadScenario("examples/memory")] });
  const session = (await server.http("/reset", {})).json.session_id;
  const { url } = (await server.http("/agent", {}, { session })).json;
  expect((await server.http("/fork", {}, { session })).json.detail).toMatch(/external backend, which can't be forked/);
  expect((await post(url, toolCall("search_nodes", { query: "Billing" }))).text).toContain("second floor");
});

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { InProcessBackend, toolbox } from "../../../../src/backends/in-process.js";
import { toolApp } from "../../../../src/backends/mcp/serving/tool-app.js";
import { ToolError } from "../../../../src/errors/index.js";
import { defineTool } from "../../../../src/scenario/define/tool.js";
import { baseSnapshot, clockAt, WHOLE_ROW, WorldState } from "../../../../src/world/index.js";
import { BACKEND_FAILURE, open } from "../unruly.js";

const specs = { notes: { ...WHOLE_ROW, key: ["id"] } };

async function serve(options = {}) {
  const running = { now: 0, max: 0 };
  const tool = (name, run) => defineTool({ name, description: name, input: z.object({}), run });
  const tools = [
    tool("refuse", () => Promise.reject(new ToolError("Not today."))),
    tool("crash", () => Promise.reject(new Error("private-marker"))),
    tool("slow", async () => {
      running.max = Math.max(running.max, ++running.now);
      await new Promise((resolve) => setTimeout(resolve, 20));
      running.now--;
    }),
  ];
  const box = toolbox(tools, clockAt("2026-03-02T09:00:00Z"));
  const source = {
    name: "desk",
    version: "1",
    instructions: "Keep notes.",
    open: (state = {}) => new InProcessBackend(box, new WorldState(baseSnapshot(specs, state)), 50_000),
  };
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const app = toolApp(source, { trusted: false, maxSessions: 8, idleMs: 600_000, warn, ...options });
  const url = `${await app.listen({ port: 0, host: "127.0.0.1" })}/mcp`;
  onTestFinished(() => app.close());
  const connect = async () => {
    const client = new Client({ name: "agent", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(url)));
    onTestFinished(() => client.close());
    return client;
  };
  const sessions = async () => (await app.inject("/health")).json().sessions;
  return { app, url, connect, sessions, running, warnings };
}

test("a plain MCP client gets the tools, but neither the trusted ones nor the text of a crash", async () => {
  const { connect, warnings } = await serve();
  const client = await connect();
  expect(client.getInstructions()).toBe("Keep notes.");
  expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(["refuse", "crash", "slow"]);
  expect(await client.callTool({ name: "refuse" })).toMatchObject({ isError: true, content: [{ text: "Not today." }] });
  for (const name of ["load_state", "dump_state"]) {
    expect((await client.callTool({ name })).content[0].text).toContain(`There is no tool named "${name}"`);
  }
  const crash = await client.callTool({ name: "crash" }).catch((error) => error);
  expect(crash.code).toBe(-32603);
  expect(`${crash.message} ${warnings}`).not.toContain("private-marker");
});

test("each session has its own world, and trusted tools stay unlisted", async () => {
  const { connect } = await serve({ trusted: true });
  const [one, two] = [await connect(), await connect()];
  await one.callTool({ name: "load_state", arguments: { state: { notes: [{ id: 1 }] } } });
  expect((await one.callTool({ name: "load_state", arguments: { state: { notes: [1] } } })).isError).toBe(true);
  expect((await one.callTool({ name: "dump_state" })).content[0].text).toBe('{"notes":[{"id":1}]}');
  expect((await two.callTool({ name: "dump_state" })).content[0].text).toBe('{"notes":[]}');
  expect((await one.listTools()).tools).toHaveLength(3);
});

test("for our client, a refusal is the agent's error and a crash is a backend failure", async () => {
  const { url, sessions } = await serve({ trusted: true });
  const { backend } = await open({ url });
  expect(await backend.call("refuse", {})).toEqual({ content: "Not today.", error: "execution_error" });
  expect((await backend.call("dump_state", {})).error).toBe("tool_not_found");
  await expect(backend.call("crash", {})).rejects.toMatchObject(BACKEND_FAILURE);
  await backend.close();
  expect(await sessions()).toBe(0);
});

test("calls that arrive together run one at a time", async () => {
  const { connect, running } = await serve();
  const client = await connect();
  await Promise.all([1, 2, 3].map(() => client.callTool({ name: "slow" })));
  expect(running.max).toBe(1);
});

test("sessions are bounded, and a refused initialize does not count towards the limit", async () => {
  const { app, connect } = await serve({ maxSessions: 1 });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "agent", version: "1" } };
  const payload = { jsonrpc: "2.0", id: 1, method: "initialize", params };
  const start = () => app.inject({ method: "POST", url: "/mcp", payload, headers: { accept: "text/plain" } });
  expect((await start()).statusCode).toBe(406);
  await connect();
  expect(await start()).toMatchObject({ statusCode: 503, headers: { "retry-after": "1" } });
});

test("an idle session expires", async () => {
  const { connect, sessions } = await serve({ idleMs: 1500 });
  const client = await connect();
  await expect.poll(sessions, { timeout: 30_000 }).toBe(0);
  await expect(client.listTools()).rejects.toThrow(/expired/);
});

test("a DELETE that names JSON and has no body ends its session", async () => {
  const { url, connect, sessions } = await serve();
  const headers = { "mcp-session-id": (await connect()).transport.sessionId, "content-type": "application/json" };
  expect((await fetch(url, { method: "DELETE", headers })).status).toBe(200);
  expect(await sessions()).toBe(0);
  const broken = await fetch(url, { method: "POST", headers, body: "{" });
  expect([broken.status, (await broken.json()).error.code]).toEqual([400, -32700]);
});

test("without sessions each name has its own world, and a client that names none is told to", async () => {
  const { url } = await serve({ trusted: true });
  const config = { protocol: "2026-07-28" };
  const named = (id) => open({ url: `${url}/$episode`, ...config }, { state: { notes: [{ id }] } });
  const [one, two] = [await named(1), await named(2)];
  // In a shared world, the second start would have replaced the first one's note.
  expect([await one.backend.effects(), await two.backend.effects()]).toEqual([[], []]);
  expect(await one.backend.call("refuse", {})).toEqual({ content: "Not today.", error: "execution_error" });
  await expect(one.backend.call("crash", {})).rejects.toMatchObject(BACKEND_FAILURE);
  await expect(open({ url, ...config })).rejects.toThrow(/Use \/mcp\/NAME/);
});

test("named worlds are bounded, and one that has expired is not silently replaced", async () => {
  const { app, sessions } = await serve({ maxSessions: 1, idleMs: 500 });
  const payload = { jsonrpc: "2.0", id: 1, method: "ping" };
  const ping = async (name) => (await app.inject({ method: "POST", url: `/mcp/${name}`, payload })).statusCode;
  expect(await Promise.all([ping("one"), ping("two")])).toEqual([200, 503]);
  await expect.poll(sessions, { timeout: 30_000 }).toBe(0);
  expect(await ping("one")).toBe(404);
  await app.inject({ method: "DELETE", url: "/mcp/one" });
  expect(await ping("one")).toBe(200);
});

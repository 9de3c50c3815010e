// biome-ignore-all lint/suspicious/noTemplateCurlyInString: placeholders in a server's configuration
import { once } from "node:events";
import { createServer } from "node:http";
import { json as readJson } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { afterTimeout, BACKEND_FAILURE, open } from "../unruly.js";

const STATELESS = { setup: [], snapshot: false };
const text = (value) => ({ content: [{ type: "text", text: value }] });

afterEach(() => vi.unstubAllEnvs());

/** The SDK's own server for one session, answering in event streams. `intercept` returns true to answer in its place. */
async function serve(intercept = () => false) {
  const mcp = new McpServer({ name: "desk", version: "1" });
  mcp.registerTool("say", { inputSchema: { word: z.string(), times: z.number().default(1) } }, async (args, extra) => {
    await extra.sendNotification({ method: "notifications/progress", params: { progressToken: 1, progress: 1 } });
    return text(args.word.repeat(args.times));
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "session-1" });
  await mcp.connect(transport);
  const seen = [];
  const http = createServer(async (request, response) => {
    const body = request.method === "POST" ? await readJson(request) : undefined;
    seen.push({ what: body?.method ?? request.method, headers: request.headers });
    if (!intercept(body ?? {}, response, request)) await transport.handleRequest(request, response, body);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const stop = () => http.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${http.address().port}/mcp`, seen, stop };
}

async function openWith(intercept) {
  const server = await serve(intercept);
  const { backend } = await open({ url: server.url, ...STATELESS });
  return { ...server, backend, say: (word = "hi", times = 1) => backend.call("say", { word, times }) };
}

test("a session takes its address and headers from the environment, and is terminated on close", async () => {
  const { url, seen } = await serve();
  vi.stubEnv("DESK_URL", url);
  const headers = { Authorization: "Bearer ${DESK_TOKEN:-test}" };
  const { backend } = await open({ url: "${DESK_URL}", headers, ...STATELESS });
  expect(await backend.call("say", { word: "é" })).toEqual({ content: "é" });
  await backend.close();
  expect(seen.map((each) => each.what).join()).toBe(
    "initialize,notifications/initialized,tools/list,tools/call,DELETE",
  );
  expect(seen.at(-1).headers).toMatchObject({
    authorization: "Bearer test",
    "mcp-session-id": "session-1",
    "mcp-protocol-version": "2025-11-25",
  });
});

test("a variable that is not set is named", async () => {
  await expect(open({ url: "${DESK_URL}" })).rejects.toThrow(/DESK_URL is not set/);
});

test("a huge result is cut", async () => {
  const { say } = await openWith();
  expect((await say("x", 17 * 2 ** 20)).content.slice(-50)).toMatch(/x\n\[cut: the server sent \d+ bytes\]$/);
  expect(await say()).toEqual({ content: "hi" });
});

test.each([
  ["HTTP 413", (_, response) => response.writeHead(413).end("<h1>Too large</h1>")],
  ["HTTP 400", (_, response) => response.writeHead(400).end()],
  ["HTTP 500", (_, response) => response.writeHead(500).end()],
  ["a hang-up on a large body", (_, response) => response.destroy()],
  [
    "a JSON-RPC error under HTTP 500",
    ({ id }, response) => response.writeHead(500).end(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32001 } })),
  ],
])("%s from a server that still has the session is the agent's error", async (_, refuse) => {
  const { say } = await openWith((body, response) => body.params?.arguments?.word.length > 2 && refuse(body, response));
  expect((await say("x".repeat(200_000))).error).toBe("execution_error");
  expect(await say()).toEqual({ content: "hi" });
});

test.each([400, 401, 404, 502, 503])("HTTP %i to every request is a backend failure", async (status) => {
  let broken = false;
  const { say } = await openWith(
    ({ id }, response) =>
      broken && response.writeHead(status).end(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32000 } })),
  );
  broken = true;
  await expect(say()).rejects.toMatchObject({ ...BACKEND_FAILURE, message: expect.stringContaining(`HTTP ${status}`) });
});

test("a stopped server is a backend failure, and the message hides the secrets in its URL", async () => {
  const { say, stop, url } = await openWith();
  stop();
  await expect(say()).rejects.toMatchObject(BACKEND_FAILURE);
  const failure = await open({ url: `${url}?key=secret` }).catch((error) => error);
  expect(failure).toMatchObject({ ...BACKEND_FAILURE, message: expect.not.stringContaining("secret") });
});

test("a hung call is a backend failure, and its session is terminated", async () => {
  const { say, seen, backend } = await openWith((body) => body.method === "tools/call");
  expect(await afterTimeout(say)).toMatchObject(BACKEND_FAILURE);
  await backend.close();
  expect(seen.map((each) => each.what)).toContain("DELETE");
});

const events = (response, body) => response.writeHead(200, { "content-type": "text/event-stream" }).end(body);

test("a stream that ends with no answer fails at once", async () => {
  const { say } = await openWith((body, response) => body.method === "tools/call" && events(response, ": bye\n\n"));
  await expect(say()).rejects.toThrow(/held no answer/);
});

test("a stream whose events have ids is resumed", async () => {
  let id = 0;
  const { say } = await openWith((body, response, request) => {
    if (request.headers["last-event-id"] === "e1") {
      return events(
        response,
        `data: {"jsonrpc":"2.0","id":${id},\r\ndata: "result":${JSON.stringify(text("late"))}}\r\n\r\n`,
      );
    }
    id = body.id;
    return body.method === "tools/call" && events(response, "id: e1\nretry: 1\ndata:\n\n");
  });
  expect(await say()).toEqual({ content: "late" });
});

test("a redirect is followed within the origin only", async () => {
  const redirect = (location) => (_, response, request) =>
    request.url === "/mcp" && response.writeHead(307, { location }).end();
  expect(await (await openWith(redirect("/mcp/"))).say()).toEqual({ content: "hi" });
  const elsewhere = await serve();
  await expect(openWith(redirect(elsewhere.url))).rejects.toThrow(/HTTP 307/);
  expect(elsewhere.seen).toEqual([]);
});

test("the agent reads why its call was refused, but never a server's error page", async () => {
  const bodies = {
    rpc: JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32600, message: "Too many words." } }),
    page: "<pre>private-marker</pre>",
  };
  const { say } = await openWith(({ params }, response) => {
    const body = bodies[params?.arguments?.word];
    return body && response.writeHead(400).end(body);
  });
  expect((await say("rpc")).content).toBe("The server refused the call (HTTP 400): Too many words.");
  expect((await say("page")).content).toBe("The server refused the call (HTTP 400).");
});

test.each([
  ['"result":null', undefined],
  ['"result":{"content":"no list","_meta":7},"extra":1', undefined],
  ['"result":null,"error":{"code":"bad"}', "execution_error"],
  [`"result":{"structuredContent":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, "execution_error"],
])("a reply that the SDK would drop still ends its call (%#)", async (rest, error) => {
  const { say } = await openWith(
    ({ id, method }, response) => method === "tools/call" && response.end(`{"jsonrpc":"2.0","id":${id},${rest}}`),
  );
  expect((await say()).error).toBe(error);
});

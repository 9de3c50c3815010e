import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { McpServer as OlderServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { afterTimeout, BACKEND_FAILURE, open } from "../unruly.js";

const STATELESS = { setup: [], snapshot: false };
const text = (value) => ({ content: [{ type: "text", text: value }] });
const failure = (message) => ({ ...BACKEND_FAILURE, message: expect.stringMatching(message) });

async function listen(handle) {
  const http = createServer(handle);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}/mcp`;
}

function withTools(server) {
  const word = z.string().meta({ "x-mcp-header": "Word" });
  server.registerTool("say", { inputSchema: { word, times: z.number().default(1) } }, (args) =>
    text(args.word.repeat(args.times)),
  );
  server.registerTool("hang", {}, () => new Promise(() => {}));
  server.registerTool("dump_state", {}, () => text("{}"));
  return server;
}

/** The SDK's server for the 2026-07-28 revision, and with `legacy: "stateless"` for the older ones too. */
async function serveNewest(legacy = "reject") {
  const handler = createMcpHandler(() => withTools(new McpServer({ name: "desk", version: "1" })), { legacy });
  const seen = [];
  const url = await listen(async (request, response) => {
    const { method, headers } = request;
    seen.push(headers);
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const answer = await handler.fetch(new Request(url, { method, headers, body, duplex: "half" }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  return { url, seen };
}

describe("the 2026-07-28 revision", () => {
  test("is spoken to a server that refuses `initialize`, and failures keep their owners", async () => {
    const { url, seen } = await serveNewest();
    const { backend } = await open({ url, ...STATELESS });
    expect(await backend.call("say", { word: "hi" })).toEqual({ content: "hi" });
    expect(seen.at(-1)).toMatchObject({ "mcp-protocol-version": "2026-07-28", "mcp-param-word": "hi" });
    // The argument is repeated in a header, which is then too long for the server.
    expect(await backend.call("say", { word: "x".repeat(20_000) })).toMatchObject({ error: "execution_error" });
    expect((await backend.call("say", { word: "x", times: 17 * 2 ** 20 })).content.slice(-50)).toMatch(/\[cut: /);
    expect(await afterTimeout(() => backend.call("hang", {}))).toMatchObject(failure(/did not answer tools\/call/));
  });

  test("is spoken to a server of both kinds only when `protocol` names it", async () => {
    const { url, seen } = await serveNewest("stateless");
    for (const protocol of [undefined, "2025-03-26", "2026-07-28"]) {
      await open({ url, protocol, ...STATELESS });
      expect(seen.at(-1)["mcp-protocol-version"]).toBe(protocol ?? "2025-11-25");
    }
  });

  test("needs $episode for a server with state, since it has no sessions to keep episodes apart", async () => {
    const { url, seen } = await serveNewest();
    await expect(open({ url, setup: [] })).rejects.toMatchObject(failure(/would share its state\. Put \$episode/));
    seen.length = 0;
    for (const _ of [1, 2]) await open({ url, setup: [], headers: { "X-World": "$episode" } });
    const worlds = [...new Set(seen.map((headers) => headers["x-world"]))];
    expect(worlds).toEqual(Array(2).fill(expect.stringMatching(/^[\da-f-]{36}$/)));
  });

  test("is spoken on stdio too", async () => {
    const script = `
      import { McpServer } from "@modelcontextprotocol/server";
      import { serveStdio } from "@modelcontextprotocol/server/stdio";
      const server = new McpServer({ name: "desk", version: "1" });
      server.registerTool("greet", {}, () => (${JSON.stringify(text("hello"))}));
      serveStdio(() => server, { legacy: "reject" });`;
    const { backend } = await open({ command: [process.execPath, "--input-type=module", "-e", script], ...STATELESS });
    expect(await backend.call("greet", {})).toEqual({ content: "hello" });
  });
});

test("the older SSE transport is detected automatically, and the end of its stream is a backend failure", async () => {
  const streams = [];
  const url = await listen(async (request, response) => {
    // The last call may arrive after its stream has ended.
    if (request.url.startsWith("/messages"))
      return streams
        .at(-1)
        .handlePostMessage(request, response)
        .catch(() => {});
    if (request.method !== "GET") return response.writeHead(405).end();
    streams.push(new SSEServerTransport("/messages", response));
    await withTools(new OlderServer({ name: "desk", version: "1" })).connect(streams.at(-1));
  });
  const { backend } = await open({ url, setup: [] });
  expect(await backend.call("say", { word: "é" })).toEqual({ content: "é" });
  expect((await backend.call("say", { word: "x", times: 17 * 2 ** 20 })).content.slice(-50)).toMatch(/\[cut: /);
  const waiting = backend.call("hang", {}).catch((error) => error);
  await streams[0].close();
  expect(await waiting).toMatchObject(BACKEND_FAILURE);
  await expect(backend.effects()).rejects.toMatchObject(BACKEND_FAILURE);
  expect(streams).toHaveLength(1);
});

describe("a server that refuses us is quoted", () => {
  test.each([
    [{ env: { REFUSAL: "The licence has expired." } }, /refused initialize: The licence has expired\.$/],
    [{ env: { REFUSAL: "Too new." }, protocol: "2026-07-28" }, /refused server\/discover: Too new\.$/],
    [{ env: { REVISION: "1999-01-01" } }, /protocol version is not supported: 1999-01-01/],
  ])("on stdio, with %j", async (config, cause) => {
    await expect(open(config)).rejects.toMatchObject(failure(cause));
  });

  test.each([400, 401, 403, 404, 503])("under HTTP %i, without the secrets that it repeats", async (status) => {
    const url = await listen((request, response) =>
      response.writeHead(status).end(`No access for ${request.headers.authorization} at ${request.url}`),
    );
    const refused = open({ url: `${url}?key=secret-key`, headers: { Authorization: "Bearer secret-token" } });
    await expect(refused).rejects.toMatchObject(failure(`HTTP ${status}: No access for Bearer \\[hidden\\]`));
    await expect(refused).rejects.not.toThrow(/secret/);
  });

  test("with the revisions that it speaks", async () => {
    const refused = open({ url: (await serveNewest()).url, protocol: "2025-06-18" });
    await expect(refused).rejects.toMatchObject(failure(/Unsupported protocol version.*it speaks 2026-07-28/));
  });
});

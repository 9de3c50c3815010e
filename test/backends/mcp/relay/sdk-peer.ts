import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import {
  createMcpHandler,
  isLegacyRequest,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

export const said = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});

export const form = (message, properties, required = Object.keys(properties)) => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties, required } },
});

export const sampling = (text) => ({
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: { type: "text", text } }], maxTokens: 100 },
});

export const asking = (inputRequests, requestState?) => ({ resultType: "input_required", inputRequests, requestState });

export const reportProgress = ({ _meta, notify }, progress) =>
  _meta?.progressToken !== undefined &&
  notify({ method: "notifications/progress", params: { progressToken: _meta.progressToken, progress, total: 100 } });

/**
 * The SDK's server over HTTP in every revision, until the test ends. A tool gets its arguments, the SDK's `mcpReq`,
 * and the servers of all open sessions. Before 2026-07-28, the SDK turns a result of `asking` into requests.
 * `onReply` gets the HTTP response to each call.
 */
export async function serveSdkTools(tools, { maxBodyBytes = 2 ** 24, onReply = (_) => {} } = {}): Promise<string> {
  const sessions = new Map();
  const make = () => {
    const options = { capabilities: { tools: {}, logging: {} }, requestState: { verify: (state) => state } };
    const server = new Server({ name: "peer", version: "1" }, options);
    server.setRequestHandler("tools/list", () => ({
      tools: Object.keys(tools).map((name) => ({ name, description: name, inputSchema: { type: "object" } })),
    }));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
      tools[params.name](params.arguments, mcpReq, [...sessions.values()]),
    );
    return server;
  };
  const newest = createMcpHandler(make, { legacy: "reject" });
  const answer = async (request) => {
    if (!(await isLegacyRequest(request))) return newest.fetch(request);
    const id = request.headers.get("mcp-session-id") ?? randomUUID();
    if (!sessions.has(id)) {
      sessions.set(id, make());
      await sessions.get(id).connect(new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => id }));
    }
    return sessions.get(id).transport.handleRequest(request);
  };
  const http = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
    if (body?.length > maxBodyBytes) return response.writeHead(413).end();
    const answered = await answer(new Request("http://localhost/mcp", { method, headers, body }));
    response.writeHead(answered.status, Object.fromEntries(answered.headers)).flushHeaders();
    if (String(body).includes('"tools/call"')) onReply(response);
    Readable.from(answered.body ?? []).pipe(response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    http.close().closeAllConnections();
    await Promise.all([newest, ...sessions.values()].map((server) => server.close()));
  });
  return `http://127.0.0.1:${http.address().port}/mcp`;
}

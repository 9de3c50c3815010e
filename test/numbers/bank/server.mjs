// An MCP server with 64-bit ids. It reads and writes numbers as text, so it shares no code with what it tests.
// With no argument it speaks on stdio; with `json` or `events` it prints a port and answers there in that form.
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const ACCOUNT = '{"type":"integer","maximum":9223372036854775807}';
const tool = (name, properties) => `{"name":"${name}","inputSchema":{"type":"object","properties":{${properties}}}}`;
const TOOLS = [
  tool("pay", `"account":${ACCOUNT},"amount":{"type":"number"},"reference":{"type":"string"}`),
  tool("load", ""),
  tool("dump", ""),
];

let accounts = "[]";
let payments = [];

function call(name, line) {
  if (name === "dump") return `{"content":[],"structuredContent":{"accounts":${accounts},"payments":[${payments}]}}`;
  if (name === "load") [accounts, payments] = [/"accounts":(\[.*?\])/.exec(line)?.[1] ?? "[]", []];
  const fields = /"arguments":\{([^{}]*)\}/.exec(line)?.[1];
  if (name === "pay") payments.push(`{"id":${7_000_000_000_000_000_001n + BigInt(payments.length)},${fields}}`);
  return JSON.stringify({ content: [{ type: "text", text: name === "pay" ? payments.at(-1) : "OK" }] });
}

function answer(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return undefined;
  const reply = (part) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${part}}`;
  if (method === "tools/list") return reply(`"result":{"tools":[${TOOLS}]}`);
  if (method === "tools/call") return reply(`"result":${call(params.name, line)}`);
  if (method !== "initialize") return reply('"error":{"code":-32601,"message":"Unknown method"}');
  return reply(
    '"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"bank","version":"1"}}',
  );
}

const [form] = process.argv.slice(2);
if (form) {
  const server = createServer(async (request, response) => {
    const text = request.method === "POST" ? answer(Buffer.concat(await request.toArray()).toString()) : undefined;
    if (text === undefined) response.writeHead(request.method === "GET" ? 405 : 202).end();
    else if (form === "json") response.writeHead(200, { "content-type": "application/json" }).end(text);
    else response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${text}\n\n`);
  });
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    const text = answer(line);
    if (text) console.log(text);
  }
}

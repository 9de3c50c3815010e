// The program that the conformance suite runs as its client: our own connection, which lists the tools and calls them.
import { connectHttp } from "../../dist/backends/mcp/client/connection.js";

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = "{}" } = process.env;
// Some of the suite's servers for 2026-07-28 also accept `initialize`, which our client would prefer.
const revision = process.env.MCP_CONFORMANCE_PROTOCOL_VERSION;

const options = { name: scenario, timeoutMs: 20_000, revision, warn: console.error };
const connection = await connectHttp({ url: process.argv.at(-1) }, options);
const tools = await connection.listTools();
const samples = { add_numbers: { a: 2, b: 3 }, json_schema_echo: { schema: tools[0]?.inputSchema } };
const calls = JSON.parse(context).toolCalls ?? tools.map(({ name }) => ({ name, arguments: samples[name] ?? {} }));
for (const call of calls) console.log((await connection.callTool(call.name, call.arguments)).text);
await connection.close();

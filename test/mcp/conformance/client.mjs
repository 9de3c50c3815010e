// The program that the conformance suite runs as its client: our own connection, which lists the tools and calls them
// for an agent that accepts every form.
import { agentCalls } from "../../../dist/backends/external/agent-calls.js";
import { connectHttp } from "../../../dist/backends/mcp/client/connection.js";
import { capabilitiesFor } from "../../../dist/backends/mcp/relay/call-relay.js";
import { Secrets } from "../../../dist/backends/secrets.js";

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = "{}" } = process.env;
// Some of the suite's servers for 2026-07-28 also accept `initialize`, which our client would prefer.
const revision = process.env.MCP_CONFORMANCE_PROTOCOL_VERSION;

const relayed = ["progress", "logs", "elicitation", "sampling"];
const warn = console.error;
const options = { name: scenario, timeoutMs: 20_000, revision, capabilities: capabilitiesFor(relayed), warn };
const connection = await connectHttp({ url: process.argv.at(-1) }, options);
const tools = await connection.listTools();
// The suite's arguments are for the wire, so they need not fit their schemas.
const unchecked = tools.map((tool) => ({ ...tool, inputSchema: {} }));
const call = agentCalls(connection, unchecked, { relayed, secrets: new Secrets(), answerTimeoutMs: 20_000, warn });
const caller = {
  questionKinds: ["elicitation"],
  maxResultBytes: 2 ** 20,
  ask: async ({ questions }) =>
    Object.fromEntries(Object.keys(questions).map((key) => [key, { action: "accept", content: { confirmed: true } }])),
  log() {},
  setFullResult() {},
};
const samples = { add_numbers: { a: 2, b: 3 }, json_schema_echo: { schema: tools[0]?.inputSchema } };
const calls = JSON.parse(context).toolCalls ?? tools.map(({ name }) => ({ name, arguments: samples[name] ?? {} }));
for (const { name, arguments: args } of calls) console.log((await call(name, args, caller)).content);
await connection.close();

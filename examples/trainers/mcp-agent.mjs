// An agent program for `afterstate eval --agent-command`: a chat model in a loop over an agent URL.
// It reads MODEL, OPENAI_BASE_URL and OPENAI_API_KEY.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { AFTERSTATE_MCP_URL, AFTERSTATE_INSTRUCTIONS, AFTERSTATE_TASK, MODEL, OPENAI_BASE_URL, OPENAI_API_KEY } =
  process.env;
const OUTAGE = 75;

const mcp = new Client({ name: "example", version: "1" });
await mcp.connect(new StreamableHTTPClientTransport(new URL(AFTERSTATE_MCP_URL)));
const tools = (await mcp.listTools()).tools.map(({ name, description, inputSchema }) => ({
  type: "function",
  function: { name, description, parameters: inputSchema },
}));
const messages = [
  { role: "system", content: AFTERSTATE_INSTRUCTIONS },
  { role: "user", content: AFTERSTATE_TASK },
];

async function ask() {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: MODEL, messages, tools }),
  }).catch(() => process.exit(OUTAGE));
  // A 400 is about the conversation, which is the model's own doing.
  if (!response.ok) process.exit(response.status === 400 ? 1 : OUTAGE);
  return (await response.json()).choices[0].message;
}

async function call(name, args) {
  const [{ text }] = (await mcp.callTool({ name, arguments: args })).content;
  if (text === "The conversation is over.") process.exit(0);
  return text;
}

for (;;) {
  const reply = await ask();
  messages.push(reply);
  for (const { id, function: tool } of reply.tool_calls ?? []) {
    messages.push({ role: "tool", tool_call_id: id, content: await call(tool.name, JSON.parse(tool.arguments)) });
  }
  if (!reply.tool_calls?.length)
    messages.push({ role: "user", content: await call("send_message", { text: reply.content }) });
}

// A server written by hand, on stdio, that logs and asks whenever it is called, setup and snapshot included.
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const log = (data) => send({ method: "notifications/message", params: { level: "info", data } });
const waiting = new Map();
let asked = 0;

/** Gives the whole reply, an error too. */
function ask(message) {
  const id = `q${++asked}`;
  const requestedSchema = { type: "object", properties: {} };
  send({ method: "elicitation/create", params: { message, requestedSchema }, id });
  return new Promise((resolve) => waiting.set(id, resolve));
}

async function privately() {
  log("private-marker");
  await ask("private-marker");
  return '{"notes":[]}';
}

const TOOLS = {
  load_state: privately,
  dump_state: privately,
  async greet() {
    log("hello");
    return JSON.stringify((await ask("Go on?")).result);
  },
  ask_much: async ({ length }) => (await ask("x".repeat(length))).error.message,
  ask_often: async () => {
    const replies = await Promise.all(Array.from({ length: 100 }, () => ask("Go on?")));
    return String(replies.filter(({ result }) => result).length);
  },
  async ignore_refusal() {
    if ((await ask("Go on?")).error) await new Promise(() => {});
    return "done";
  },
  async die_asking() {
    setTimeout(() => process.exit(1), 50);
    await ask("Go on?");
  },
  long_number: () => "",
};

async function answer({ id, method, params }) {
  if (method === "initialize") return send({ id, result: { protocolVersion: "2025-11-25", capabilities: {} } });
  if (method === "tools/list") return send({ id, result: { tools: Object.keys(TOOLS).map((name) => ({ name })) } });
  if (params.name === "long_number") {
    return console.log(`{"jsonrpc":"2.0","id":${id},"result":{"structuredContent":{"id":9007199254740993}}}`);
  }
  send({ id, result: { content: [{ type: "text", text: await TOOLS[params.name](params.arguments) }] } });
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (!message.method) waiting.get(message.id)(message);
  else if (message.id !== undefined) void answer(message);
}

// A stdio MCP server with a tool for each way of misbehaving. Written without the SDK so that it can break the rules.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const flags = new Set(process.argv.slice(2));
const SECRET = "private-marker";
const write = (data, stream = process.stdout) => new Promise((done) => stream.write(data, done));
const send = (message) => write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});
const never = new Promise(() => {});

let state = { notes: [] };
let onAnswer;

const tools = {
  load_state(args) {
    state = args.state;
    for (const note of state.notes ?? []) note.pinned ??= false;
    return text("OK");
  },
  dump_state: () => text(state),
  add_note(note) {
    state.notes.push(note);
    return text("added");
  },
  echo: (args) => text(args),
  broken_schema: (args) => text(args),
  reply: ({ result }) => result,
  whoami: () => text({ pid: process.pid, cwd: process.cwd(), env: process.env, argv: process.argv.slice(2) }),
  rpc_error: ({ code, anonymous, data }, id) =>
    send({ id: anonymous ? null : id, error: { code, message: "No.", data } }).then(() => never),
  hang: () => never,
  die: () => write(`dying over ${SECRET}\n`, process.stderr).then(() => process.exit(3)),
  async junk() {
    await write(`${SECRET}\n\n{"id":1}\n[1]\n{"jsonrpc":\n\u0000\u00ff\n`.repeat(2000));
    await write(`${"x".repeat(20 * 2 ** 20)}\nprogress with no line feed… `);
    return text("after the junk");
  },
  async flood() {
    for (let i = 0; i < 32; i++) await write(SECRET.repeat(75_000), process.stderr);
    return text("after the flood");
  },
  async huge({ idLast, isError }, id) {
    const result = { ...text(`say "é"\n`.repeat(2 * 2 ** 20)), isError };
    if (!idLast) return result;
    await write(`${JSON.stringify({ result, jsonrpc: "2.0", id })}\n`);
    return never;
  },
  async ask({ method }, id) {
    await send({ id, method });
    return text(await new Promise((resolve) => (onAnswer = resolve)));
  },
  /** Starts a process that ignores SIGTERM and holds this one's stdout. */
  async spawn({ detached }) {
    const script = "trap '' TERM; echo >&3; exec sleep 300";
    const child = spawn("sh", ["-c", script], { detached, stdio: ["ignore", "inherit", "inherit", "pipe"] });
    await new Promise((resolve) => child.stdio[3].once("data", resolve));
    return text(child.pid);
  },
};

const schemas = {
  add_note: {
    type: "object",
    properties: { id: { type: "integer" }, body: { type: "string" } },
    required: ["id"],
    additionalProperties: false,
  },
  broken_schema: { type: "object", properties: { a: { $ref: "#/nowhere" } } },
};

const methods = {
  initialize: () => ({
    protocolVersion: process.env.REVISION ?? "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "unruly" },
  }),
  "tools/list"({ cursor = "0" }) {
    const names = Object.keys(tools);
    const end = Number(cursor) + 4;
    const page = names.slice(Number(cursor), end).map((name) => ({ name, inputSchema: schemas[name] }));
    return { tools: page, nextCursor: end < names.length || flags.has("--endless") ? String(end) : undefined };
  },
  "tools/call": (params, id) => tools[params.name](params.arguments, id),
};

if (process.env.REPORT)
  writeFileSync(process.env.REPORT, JSON.stringify({ pid: process.pid, tmp: process.env.TMPDIR }));
if (flags.has("--shouting")) {
  await write("\u001b[2J\u001b]0;title\u0007no \u009b1mlicence\u001b[0m \u0007\u202efound\n", process.stderr);
  process.exit(3);
}
if (flags.has("--stubborn")) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}

createInterface({ input: process.stdin }).on("line", async (line) => {
  // As Python's parser does, drop a request that is not valid Unicode.
  if (flags.has("--mute") || /\\ud[89a-f]/.test(line)) return;
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (flags.has("--chatty")) {
    await write(`${line}\nread: ${line}\n${state.notes.map((note) => `${note.body}\n`).join("")}`);
    if (id === undefined) await send({ id: null, error: { code: -32601, message: "No such method." } });
  }
  if (!method) onAnswer(message);
  else if (process.env.REFUSAL) send({ id, error: { code: -32000, message: process.env.REFUSAL } });
  else if (id !== undefined) send({ id, result: await methods[method](params, id) });
});

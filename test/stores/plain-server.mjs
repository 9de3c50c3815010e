// An MCP server with no hooks for tests: it runs SQL on $DB, a file or a PostgreSQL address, and writes files.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";

const { DB, STARTS, AT_START, AT_EXIT, NOTES } = process.env;

async function sql({ sql: text }) {
  if (!DB.startsWith("postgres")) {
    const db = new (await import("node-sqlite3-wasm")).default.Database(DB);
    try {
      return (/^select/i.test(text) ? db.all(text) : db.exec(text)) ?? "OK";
    } finally {
      db.close();
    }
  }
  const client = new (await import("pg")).default.Client(DB).on("error", () => {});
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows ?? "OK";
}

let notes = [];
const readNotes = () => (NOTES ? JSON.parse(existsSync(NOTES) ? readFileSync(NOTES, "utf8") : "[]") : notes);
function keepNotes(rows) {
  notes = rows;
  if (NOTES) writeFileSync(NOTES, JSON.stringify(rows));
}

const tools = {
  sql,
  about: () => ({ pid: process.pid, cwd: process.cwd(), args: process.argv.slice(2), env: process.env }),
  echo: (args) => args,
  write({ path, content }) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  },
  load_state: ({ state }) => keepNotes(state.notes),
  dump_state: () => ({ notes: readNotes() }),
  add_note: (note) => keepNotes([...readNotes(), note]),
};

if (STARTS) appendFileSync(STARTS, `${process.pid}\n`);
if (AT_START) await sql({ sql: AT_START });
if (AT_EXIT) process.on("SIGTERM", () => {}).stdin.on("end", () => tools.write({ path: AT_EXIT, content: "late" }));

async function answer({ method, params }) {
  if (method === "initialize") {
    return {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "plain", version: "1" },
    };
  }
  if (method === "tools/list")
    return { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) };
  try {
    const result = (await tools[params.name](params.arguments)) ?? "OK";
    return {
      content: [{ type: "text", text: JSON.stringify(result, (_, v) => (typeof v === "bigint" ? `${v}` : v)) }],
    };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: error.message }] };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, result: await answer(message) }));
}

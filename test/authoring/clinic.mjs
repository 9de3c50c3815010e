// A stdio MCP server that can imitate the quirks of a real application. Its arguments switch them on: `uuid` (random
// ids), `stamps` (creation times), `days` (today's date), `meta` (a random id inside a JSON column) and `counting` (a
// read that writes).
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const has = (quirk) => process.argv.includes(quirk);
appendFileSync("starts.log", "x");

let db;

function add(table, fields) {
  const row = { id: has("uuid") ? randomUUID() : db[table].length + 1, ...fields };
  db[table].push(row);
  return row;
}

const tools = {
  load: ({ state }) => {
    db = state;
    return {};
  },
  dump: () => db,
  list_patients: () => {
    if (has("counting")) db.patients[0].looked_up = (db.patients[0].looked_up ?? 0) + 1;
    return db.patients;
  },
  add_patient: ({ name }) =>
    add("patients", {
      name,
      ...(has("stamps") && { created_at: `${new Date().toISOString().slice(0, 16)}Z` }),
      ...(has("days") && { joined: new Date().toISOString().slice(0, 10) }),
      ...(has("meta") && { meta: { source: "desk", request_id: randomUUID() } }),
    }),
  book: ({ patient_id, room }) => {
    if (!db.patients.some(({ id }) => id === patient_id)) throw new Error(`No patient ${patient_id}`);
    return add("visits", { patient_id, room });
  },
};

function call({ name, arguments: args = {} }) {
  try {
    return { content: [{ type: "text", text: JSON.stringify(tools[name](args)) }] };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: error.message }] };
  }
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "clinic", version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      inputSchema: { type: "object" },
      annotations: { readOnlyHint: name === "list_patients" },
    })),
  }),
  "tools/call": call,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method]?.(params) ?? {} }));
}

import { join } from "node:path";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { writeFolder } from "../../../scratch.js";

export const NEWEST = "2026-07-28";
export const OLDER = "2025-11-25";

export const RELAY = ["progress", "logs", "elicitation", "sampling"];

export const TALKATIVE = {
  command: [process.execPath, join(import.meta.dirname, "talkative-server.mjs")],
  setup: "load_state",
  snapshot: "dump_state",
};

/** The folder of a scenario whose tools are this server's. Its task `desk:rest` asks for no change. */
export const deskScenario = (server, task = {}) =>
  writeFolder({
    "scenario.yaml": {
      name: "desk",
      version: 1,
      description: "A desk.",
      instructions: "Help.",
      servers: { desk: { snapshot: false, relay: RELAY, ...server } },
      tables: { notes: { key: "id" } },
    },
    "tasks/rest.yaml": { request: "Change nothing.", expect: "unchanged", ...task },
  });

/** The SDK's client in one revision. It declares what it has a handler for, and notes all that it is sent. */
export async function sdkAgent(server: string | Transport, revision: string, handlers = {}) {
  const methods = { elicitation: "elicitation/create", sampling: "sampling/createMessage", roots: "roots/list" };
  const capabilities = Object.fromEntries(Object.keys(handlers).map((kind) => [kind, {}]));
  const pinned =
    revision === NEWEST
      ? { versionNegotiation: { mode: { pin: revision } } }
      : { supportedProtocolVersions: [revision] };
  const client = new Client({ name: "agent", version: "1" }, { ...pinned, capabilities });
  const heard = { questions: [], logs: [], progress: [] };
  for (const kind of Object.keys(handlers)) {
    client.setRequestHandler(methods[kind], ({ params }, { mcpReq }) => {
      heard.questions.push(params);
      return handlers[kind](params, mcpReq.signal);
    });
  }
  client.setNotificationHandler("notifications/message", ({ params }) => void heard.logs.push(params.data));
  client.setNotificationHandler("notifications/progress", ({ params }) => void heard.progress.push(params.progress));
  await client.connect(typeof server === "string" ? new StreamableHTTPClientTransport(new URL(server)) : server);
  onTestFinished(() => client.close());
  const call = (name, args = {}, _meta = {}, options = {}) =>
    client.callTool({ name, arguments: args, _meta }, options);
  return { client, call, heard };
}

export const accept = (content = {}) => ({ action: "accept", content });
export const never = () => new Promise(() => {});

// Tool calls a second, compared with echo servers and with OpenEnv's own server.
import { type ChildServer, findOpenEnv, startAfterstate, startPeer, startPython } from "../rig/child.js";
import { scriptsPerSecond } from "../rig/load.js";
import { medians, printTable } from "../rig/results.js";
import { recordReplies, SEARCHES_PER_SCRIPT, searchScripts } from "../rig/scripts.js";
import { BareWebSocket } from "../rig/websocket.js";

const SESSIONS = 64;

/** A peer that answers with a tool error would be timed on the wrong path. */
async function checkAnswers({ url }: ChildServer, [reset, call]: readonly Buffer[]): Promise<void> {
  const client = await BareWebSocket.open(url);
  await client.ask(reset as Buffer);
  const reply = await client.ask(call as Buffer);
  client.socket.destroy();
  if (!reply.includes("airline")) throw new Error(`A peer answered a search with: ${reply}`);
}

export async function benchCalls(): Promise<void> {
  const scripts = await searchScripts(500);
  const servers = new Map([["afterstate", await startAfterstate("travel")]]);
  try {
    const replies = await recordReplies(servers.get("afterstate")?.url as string, scripts);
    servers.set("Fastify echo, parsing and serialising", await startPeer("fastify-echo.ts", replies, "json"));
    servers.set("Fastify echo of stored text", await startPeer("fastify-echo.ts", replies, "stored"));
    const openEnv = findOpenEnv();
    if (openEnv) {
      const { python, version } = openEnv;
      servers.set(`OpenEnv ${version}, Environment`, await startPython(python, "openenv_echo.py", replies, "bare"));
      servers.set(`OpenEnv ${version}, MCPEnvironment`, await startPython(python, "openenv_echo.py", replies, "mcp"));
    } else
      console.log(
        "OpenEnv's server is left out: set AFTERSTATE_BENCH_PYTHON to a Python that has the openenv package.",
      );
    for (const server of servers.values()) await checkAnswers(server, scripts[0] ?? []);
    const rates = await medians([...servers.values()], 5, ({ url }) => scriptsPerSecond(url, scripts, SESSIONS, 2));
    const rows = [...servers.keys()].map((name, at) => [
      name,
      (rates[at] as number) * SEARCHES_PER_SCRIPT,
      (rates[0] as number) / (rates[at] as number),
    ]);
    printTable(
      `Tool calls at ${SESSIONS} sessions: a reset and ${SEARCHES_PER_SCRIPT} searches, over and over`,
      ["Server", "Calls a second", "afterstate ÷ this"],
      rows,
    );
  } finally {
    await Promise.all([...servers.values()].map((server) => server.stop()));
  }
}

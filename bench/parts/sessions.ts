// Memory and latency with 10,000 open sessions, compared with an echo server.
import { type ChildServer, startAfterstate, startPeer } from "../rig/child.js";
import { latencies, scriptsPerSecond } from "../rig/load.js";
import { median, printTable, quantile } from "../rig/results.js";
import { recordReplies, SEARCHES_PER_SCRIPT, searchScripts } from "../rig/scripts.js";
import { closeClients, openClients } from "../rig/websocket.js";

const SESSIONS = 10_000;
const RATE = 5000;
const ROUNDS = 3;
/** Long enough for every session to play a whole script. */
const SECONDS = ((SEARCHES_PER_SCRIPT + 1) * SESSIONS) / RATE;

async function measure(server: ChildServer, scripts: readonly Buffer[][]): Promise<number[]> {
  await scriptsPerSecond(server.url, scripts, 64, 1);
  const before = await server.memory();
  const clients = await openClients(server.url, SESSIONS);
  const sent = clients.map(() => 0);
  const frameFor = (client: number): Buffer => {
    const at = sent[client] as number;
    sent[client] = at + 1;
    return scripts[client % scripts.length]?.[at % (SEARCHES_PER_SCRIPT + 1)] as Buffer;
  };
  // Sessions start at different points of their scripts, so that resets are spread as they are in service.
  for (let step = 0; step <= SEARCHES_PER_SCRIPT; step++) {
    await Promise.all(clients.map((client, at) => at % (SEARCHES_PER_SCRIPT + 1) >= step && client.ask(frameFor(at))));
  }
  const rounds: number[][] = [];
  // Resets come on top of the rate of calls.
  const frameRate = Math.ceil((RATE * (SEARCHES_PER_SCRIPT + 1)) / SEARCHES_PER_SCRIPT);
  for (let round = 0; round < ROUNDS; round++) rounds.push(await latencies(clients, frameFor, frameRate, SECONDS / 2));
  const after = await server.memory();
  closeClients(clients);
  const each = (key: "rss" | "heapUsed"): number => (after[key] - before[key]) / SESSIONS / 1000;
  return [
    each("rss"),
    each("heapUsed"),
    ...[0.5, 0.99].map((share) => median(rounds.map((taken) => quantile(taken, share)))),
  ];
}

export async function benchSessions(): Promise<void> {
  const scripts = await searchScripts(500);
  const ours = await startAfterstate("travel");
  const echo = await startPeer("fastify-echo.ts", await recordReplies(ours.url, scripts), "stored");
  try {
    const [own, bare] = [await measure(ours, scripts), await measure(echo, scripts)];
    printTable(
      `${SESSIONS} live sessions, ${RATE} calls a second among them`,
      ["Server", "Resident KB a session", "Heap KB a session", "p50 ms", "p99 ms"],
      [
        ["afterstate", ...own],
        ["Fastify echo of stored text", ...bare],
        ["afterstate ÷ echo", ...own.map((value, at) => value / (bare[at] as number))],
      ],
    );
  } finally {
    await Promise.all([ours.stop(), echo.stop()]);
  }
}

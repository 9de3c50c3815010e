// Tries each default limit just under and far over, on a server whose heap is capped. Takes about three minutes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { packagePath } from "../src/package/index.js";
import { CLI, startNode } from "./rig/child.js";
import { callFrame } from "./rig/scripts.js";
import { BareWebSocket, closeClients, frameOf, openClients } from "./rig/websocket.js";

const HEAP_MB = 256;
const MIB = 2 ** 20;

const scenarios = [packagePath("bench/strain"), packagePath("examples/memory")];
// In so small a heap, the default `sessions_bytes` would be reached before `sessions`.
const flags = ["--port", "0", "--limit", `sessions_bytes=${2 ** 30}`];
const server = await startNode([`--max-old-space-size=${HEAP_MB}`, CLI, "serve", ...scenarios, ...flags]);
const RESET = frameOf({ type: "reset", data: { messages: false } });

/** The reply to one frame of any size after a reset, or "closed". */
async function send(frame: string): Promise<string> {
  const socket = new WebSocket(`${server.url.replace("http", "ws")}/ws`).on("error", () => {});
  await once(socket, "open");
  socket.send('{"type":"reset","data":{"messages":false}}');
  await once(socket, "message");
  socket.send(frame);
  const reply = await new Promise<string>((resolve) =>
    socket.on("message", (data) => resolve(String(data))).on("close", () => resolve("closed")),
  );
  socket.terminate();
  return reply;
}

const step = (data: object): Promise<string> =>
  send(JSON.stringify({ type: "step", data: { type: "call_tool", ...data } }));
const call = (tool_name: string, args: object): Promise<string> => step({ tool_name, arguments: args });
const paddedFrame = (bytes: number): string => `{"type":"state"${" ".repeat(bytes - 16)}}`;
const nestedFrame = (depth: number): string =>
  `{"type":"state","data":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
const batch = (size: number): Promise<string> => step({ parallel_tool_calls: Array(size).fill({ name: "x" }) });

async function post(body: string): Promise<string> {
  // The server may close the connection before the client has sent all of a refused body.
  const response = await fetch(`${server.url}/reset`, { method: "POST", body }).catch(() => undefined);
  if (response?.ok)
    await fetch(`${server.url}/close?session_id=${response.headers.get("x-session-id")}`, { method: "POST" });
  return String(response?.status ?? "closed");
}

/** The last reply to `count` calls in one episode. */
async function playTurns(count: number): Promise<string> {
  const client = await BareWebSocket.open(server.url);
  let reply = await client.ask(RESET);
  for (let turn = 0; turn < count; turn++) reply = await client.ask(callFrame("fill", { bytes: 1 }));
  client.socket.destroy();
  return reply;
}

/** How many of `count` sessions at a base URL get an episode. */
async function openSessions(base: string, count: number): Promise<string> {
  await sleep(2000);
  const clients = await openClients(server.url + base, count);
  const resets = clients.map((client) =>
    client.socket.readableEnded ? "" : Promise.race([client.ask(RESET), sleep(60_000, "", { ref: false })]),
  );
  const started = (await Promise.all(resets)).filter((reply) => reply.includes('"kind":"reset"')).length;
  closeClients(clients);
  return `${started} started`;
}

/** How many of `count` HTTP sessions open. They don't need a socket each, so far more can be tried. */
async function openHttpSessions(count: number): Promise<string> {
  await sleep(2000);
  const ids: string[] = [];
  const inParallel = (total: number, act: (at: number) => Promise<unknown>): Promise<unknown> =>
    Promise.all(
      Array.from({ length: 32 }, async (_, lane) => {
        for (let at = lane; at < total; at += 32) await act(at);
      }),
    );
  await inParallel(count, async () => {
    const { session_id } = (await (await fetch(`${server.url}/reset`, { method: "POST" })).json()) as {
      session_id?: string;
    };
    if (session_id) ids.push(session_id);
  });
  await inParallel(ids.length, async (at) =>
    (await fetch(`${server.url}/close?session_id=${ids[at]}`, { method: "POST" })).text(),
  );
  return `${ids.length} started`;
}

/** Writes `count` frames at once, reads nothing for a while, then counts the replies. */
async function sendWithoutReading(count: number): Promise<string> {
  const client = await BareWebSocket.open(server.url);
  let replies = 0;
  client.onReply = () => void replies++;
  client.socket.pause().write(Buffer.concat(Array(count).fill(RESET)));
  await sleep(3000);
  client.socket.resume();
  for (let waited = 0; replies < count && waited < 600; waited++) await sleep(100);
  client.socket.destroy();
  return `${replies} replies`;
}

async function expectOutcome(name: string, act: () => Promise<string>, expected: RegExp): Promise<void> {
  assert.match((await act()).slice(-1000), expected, name);
  console.log(`ok  ${name}`);
}

try {
  const slow = [
    expectOutcome("a call of 118 s", () => call("wait", { seconds: 118 }), /Waited/),
    expectOutcome("a call of an hour", () => call("wait", { seconds: 3600 }), /"backend"/),
  ];
  await expectOutcome("a frame of 1 MiB", () => send(paddedFrame(MIB)), /"active"/);
  await expectOutcome("a frame of 15 MiB", () => send(paddedFrame(15 * MIB)), /frame_bytes/);
  await expectOutcome("a frame of 400 MiB", () => send(paddedFrame(400 * MIB)), /^closed$/);
  await expectOutcome("a body of 1 MiB", () => post(paddedFrame(MIB)), /200/);
  await expectOutcome("a body of 400 MiB", () => post(paddedFrame(400 * MIB)), /413|closed/);
  await expectOutcome("JSON 64 deep", () => send(nestedFrame(64)), /"active"/);
  await expectOutcome("JSON 500,000 deep", () => send(nestedFrame(500_000)), /json_parts/);
  await expectOutcome("a batch of 128", () => batch(128), /"done":false/);
  await expectOutcome("a batch of 129", () => batch(129), /the limit is 128/);
  await expectOutcome("a batch of 70,000", () => batch(70_000), /json_parts/);
  await expectOutcome("a result of 1 MiB", () => call("fill", { bytes: MIB }), /xx","/);
  await expectOutcome("a result of 64 MiB", () => call("fill", { bytes: 64 * MIB }), /\[Cut: /);
  await expectOutcome("49 turns", () => playTurns(49), /"done":false/);
  await expectOutcome("5,000 turns", () => playTurns(5000), /agent_limit.*"steps_taken":50,/);
  await expectOutcome("63 unanswered frames", () => sendWithoutReading(63), /^63 /);
  await expectOutcome("200,000 unanswered frames", () => sendWithoutReading(200_000), /^200000 /);
  await expectOutcome("64 episodes with a child process", () => openSessions("/scenarios/memory", 64), /^64 /);
  await expectOutcome("1,000 of them", () => openSessions("/scenarios/memory", 1000), /^64 /);
  await Promise.all(slow);
  await expectOutcome("16,384 sessions", () => openHttpSessions(16_384), /^16384 /);
  await expectOutcome("50,000 sessions", () => openHttpSessions(50_000), /^16384 /);
  await expectOutcome(`the server is well, in ${HEAP_MB} MB of heap`, () => playTurns(1), /"kind":"tool"/);
} finally {
  await server.stop();
}

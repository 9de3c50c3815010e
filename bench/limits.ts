// Tries each default limit just under and far over, on a server whose heap is capped. Takes about three minutes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { packagePath } from "../src/package/index.js";
import { CLI, startNode } from "./rig/child.js";
import { closeLines, frameOf, Line, openLines } from "./rig/line.js";
import { callFrame } from "./rig/searches.js";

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
const padded = (bytes: number): string => `{"type":"state"${" ".repeat(bytes - 16)}}`;
const nested = (depth: number): string => `{"type":"state","data":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
const batch = (size: number): Promise<string> => step({ parallel_tool_calls: Array(size).fill({ name: "x" }) });

async function post(body: string): Promise<string> {
  // The server may close the connection before the client has sent all of a refused body.
  const response = await fetch(`${server.url}/reset`, { method: "POST", body }).catch(() => undefined);
  if (response?.ok)
    await fetch(`${server.url}/close?session_id=${response.headers.get("x-session-id")}`, { method: "POST" });
  return String(response?.status ?? "closed");
}

/** The last reply to `count` calls in one episode. */
async function turns(count: number): Promise<string> {
  const line = await Line.open(server.url);
  let reply = await line.ask(RESET);
  for (let turn = 0; turn < count; turn++) reply = await line.ask(callFrame("fill", { bytes: 1 }));
  line.socket.destroy();
  return reply;
}

/** How many of `count` sessions at a base URL get an episode. */
async function opened(base: string, count: number): Promise<string> {
  await sleep(2000);
  const lines = await openLines(server.url + base, count);
  const resets = lines.map((line) =>
    line.socket.readableEnded ? "" : Promise.race([line.ask(RESET), sleep(60_000, "", { ref: false })]),
  );
  const started = (await Promise.all(resets)).filter((reply) => reply.includes('"kind":"reset"')).length;
  closeLines(lines);
  return `${started} started`;
}

/** How many HTTP sessions of `count` open. They need no socket each, so far more can be asked for. */
async function overHttp(count: number): Promise<string> {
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
async function unread(count: number): Promise<string> {
  const line = await Line.open(server.url);
  let replies = 0;
  line.onReply = () => void replies++;
  line.socket.pause().write(Buffer.concat(Array(count).fill(RESET)));
  await sleep(3000);
  line.socket.resume();
  for (let waited = 0; replies < count && waited < 600; waited++) await sleep(100);
  line.socket.destroy();
  return `${replies} replies`;
}

async function attempt(name: string, act: () => Promise<string>, expected: RegExp): Promise<void> {
  assert.match((await act()).slice(-1000), expected, name);
  console.log(`ok  ${name}`);
}

try {
  const slow = [
    attempt("a call of 118 s", () => call("wait", { seconds: 118 }), /Waited/),
    attempt("a call of an hour", () => call("wait", { seconds: 3600 }), /"backend"/),
  ];
  await attempt("a frame of 1 MiB", () => send(padded(MIB)), /"active"/);
  await attempt("a frame of 15 MiB", () => send(padded(15 * MIB)), /frame_bytes/);
  await attempt("a frame of 400 MiB", () => send(padded(400 * MIB)), /^closed$/);
  await attempt("a body of 1 MiB", () => post(padded(MIB)), /200/);
  await attempt("a body of 400 MiB", () => post(padded(400 * MIB)), /413|closed/);
  await attempt("JSON 64 deep", () => send(nested(64)), /"active"/);
  await attempt("JSON 500,000 deep", () => send(nested(500_000)), /json_parts/);
  await attempt("a batch of 128", () => batch(128), /"done":false/);
  await attempt("a batch of 129", () => batch(129), /the limit is 128/);
  await attempt("a batch of 70,000", () => batch(70_000), /json_parts/);
  await attempt("a result of 1 MiB", () => call("fill", { bytes: MIB }), /xx","/);
  await attempt("a result of 64 MiB", () => call("fill", { bytes: 64 * MIB }), /\[Cut: /);
  await attempt("49 turns", () => turns(49), /"done":false/);
  await attempt("5,000 turns", () => turns(5000), /agent_limit.*"steps_taken":50,/);
  await attempt("63 unanswered frames", () => unread(63), /^63 /);
  await attempt("200,000 unanswered frames", () => unread(200_000), /^200000 /);
  await attempt("64 episodes with a child process", () => opened("/scenarios/memory", 64), /^64 /);
  await attempt("1,000 of them", () => opened("/scenarios/memory", 1000), /^64 /);
  await Promise.all(slow);
  await attempt("16,384 sessions", () => overHttp(16_384), /^16384 /);
  await attempt("50,000 sessions", () => overHttp(50_000), /^16384 /);
  await attempt(`the server is well, in ${HEAP_MB} MB of heap`, () => turns(1), /"kind":"tool"/);
} finally {
  await server.stop();
}

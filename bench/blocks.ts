// Sends the costliest requests that the default limits allow, and measures how long each blocks the event loop. Linux
// only.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocket } from "ws";
import { packagePath } from "../src/package/index.js";
import { CLI, MAX_BLOCK_MS, startNode } from "./rig/child.js";
import { printTable } from "./rig/results.js";

const MIB = 2 ** 20;
const NEARLY_A_FRAME = MIB - 1000;

const folder = mkdtempSync(join(tmpdir(), "afterstate-blocks-"));
const scenarios = ["retail", packagePath("bench/strain"), packagePath("examples/memory")];
const server = await startNode([CLI, "serve", ...scenarios, "--port", "0", "--record", join(folder, "run")], {
  AFTERSTATE_ADMIN_TOKEN: "blocks",
});

async function post(path: string, body: unknown, session = ""): Promise<Response> {
  const response = await fetch(new URL(path, server.url), {
    method: "POST",
    headers: session ? { "x-session-id": session } : {},
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  if (!response.ok) assert.fail(`${path}: ${await response.text()}`);
  return response;
}

const rows: [string, number][] = [];

/** `act` gets a session with a fresh episode of the scenario. The episode's grading and recording are measured too. */
async function measure(name: string, scenario: string, act: (base: string, id: string) => Promise<unknown>) {
  const base = `/scenarios/${scenario}`;
  const id = (await post(`${base}/reset`, { seed: 1 })).headers.get("x-session-id") as string;
  await server.longestBlock();
  await act(base, id);
  const end = await (await post(`${base}/step`, { action: { type: "_finish" } }, id)).text();
  assert.ok(!end.includes('"system_error":true'), name);
  rows.push([name, await server.longestBlock()]);
  await post(`${base}/close`, {}, id);
}

const measureSteps = (name: string, scenario: string, action: object, turns = 1): Promise<void> =>
  measure(name, scenario, async (base, id) => {
    for (let turn = 0; turn < turns; turn++) await (await post(`${base}/step`, { action }, id)).arrayBuffer();
  });

/** The numbers are put in as text, since this process would round them. */
const measureNumbers = (name: string, number: string, count: number, turns = 1): Promise<void> =>
  measure(name, "strain", async (base, id) => {
    const body = JSON.stringify({ action: call("keep", { value: [0] }) }).replace(
      "0",
      Array(count).fill(number).join(),
    );
    for (let turn = 0; turn < turns; turn++) await (await post(`${base}/step`, body, id)).arrayBuffer();
  });

const times = <Item>(length: number, item: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => item(at));
const call = (tool_name: string, args: unknown): object => ({ type: "call_tool", tool_name, arguments: args });
const batch = (size: number, name: string, args?: object): object => ({
  type: "call_tool",
  parallel_tool_calls: Array(size).fill({ name, arguments: args }),
});
const fillFrame = (piece: (at: number) => string): string => times(200_000, piece).join(" ").slice(0, NEARLY_A_FRAME);
const say = (piece: (at: number) => string): object => ({ type: "submit_message", content: fillFrame(piece) });
const words = (at: number): string => `${at.toString(36)}ing`;
const wide = times(49, (map) => Object.fromEntries(times(1000, (key) => [`k${map}_${key}`, null])));
const hugeArguments = `{"a":[${"{},".repeat(5_000_000)}{}]}`;

try {
  await measureSteps("1 MB of new words to the user, 16 times", "retail", say(words), 16);
  await measureSteps(
    "1 MB of amounts and dates to the user",
    "retail",
    say((at) => `$${at}.50 on May ${at % 28}?`),
  );
  await measureSteps("a policy search for 1 MB of words", "retail", call("search_policy", { query: fillFrame(words) }));
  await measureSteps("a tool name of 1 MB", "retail", call(fillFrame(words), {}));
  await measureSteps("49 objects of 1,000 keys", "strain", call("keep", { value: wide }));
  await measureSteps(
    "24,000 objects, 10 times",
    "strain",
    call("keep", { value: times(24_000, (id) => ({ id })) }),
    10,
  );
  await measureSteps("500,000 numbers", "strain", call("keep", { value: Array(500_000).fill(0) }));
  await measureNumbers("10,000 64-bit ids, 10 times", "1234567890123456789", 10_000, 10);
  await measureNumbers("10,000 decimals of 100 digits", `0.${"7".repeat(100)}`, 10_000);
  await measureNumbers("43,000 doubles of 17 digits", "1.2345678901234568e-05", 43_000);
  await measureNumbers("170,000 numbers out of range", "1e999", 170_000);
  await measureNumbers("149,000 numbers with long exponents", "1e-100", 149_000);
  await measureNumbers("a number of 1 MB", `0.${"7".repeat(NEARLY_A_FRAME)}`, 1);
  const ids = `{"value":[${Array(10_000).fill("9007199254740993")}]}`;
  await measureSteps("6 calls of 10,000 ids as JSON text", "strain", {
    type: "call_tool",
    parallel_tool_calls: Array(6).fill({ name: "keep", arguments: ids }),
  });
  await measureSteps("300,000 objects as JSON text", "strain", call("keep", `{"value":[${"{},".repeat(290_000)}{}]}`));
  await measureSteps("a batch of 24,000 calls", "strain", batch(24_000, "x"));
  await measureSteps("49 batches of 128 new rows", "strain", batch(128, "keep", { value: 1 }), 49);
  await measureSteps("16 results of 1 MiB", "strain", batch(16, "fill", { bytes: MIB }));
  const entities = times(9000, (at) => ({ name: `n${at}`, entityType: "t", observations: [] }));
  await measureSteps("9,000 new rows in an MCP server", "memory", call("create_entities", { entities }));
  await measure("15 MB to an agent URL", "strain", async (base, id) => {
    const { url } = (await (await post(`${base}/agent`, {}, id)).json()) as { url: string };
    await post(
      url,
      `{"method":"tools/call","params":{"name":"keep","arguments":${hugeArguments}},"jsonrpc":"2.0","id":1}`,
    );
  });
  await measure("15 MB on a socket", "strain", async (base, id) => {
    const socket = new WebSocket(`${server.url.replace("http", "ws")}${base}/ws?session_id=${id}`);
    await once(socket, "open");
    socket.send(`{"type":"step","data":{"type":"call_tool","tool_name":"keep","arguments":${hugeArguments}}}`);
    assert.match(String(await once(socket, "message")), /frame_bytes/);
    socket.terminate();
  });
  await measure("a range of 100,000 tasks", "retail", async () =>
    (await post("/retail/task_range", { split: "train", start: 0, stop: 100_000 })).arrayBuffer(),
  );
  printTable("The longest block of the event loop", ["Request", "CPU ms"], rows);
  assert.ok(
    rows.every(([, ms]) => ms <= MAX_BLOCK_MS),
    `A request held the event loop for over ${MAX_BLOCK_MS} ms.`,
  );
} finally {
  await server.stop();
  rmSync(folder, { recursive: true });
}

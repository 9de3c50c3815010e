// A million steps from clients that behave, pipeline, vanish, stall and never read. Linux only: it reads /proc.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { packagePath } from "../src/package/index.js";
import { builtinNames, loadScenario } from "../src/scenario/index.js";
import { Random } from "../src/world/index.js";
import { CLI, startNode } from "./rig/child.js";
import { printTable } from "./rig/results.js";
import { solvedSteps, stepFrame } from "./rig/scripts.js";
import { BareWebSocket, frameOf } from "./rig/websocket.js";

const STEPS = Number(process.argv[2] ?? 1_000_000);
const CLIENTS = 48;
const RELEASE_SECONDS = 5;
const DEADLINE = Date.now() + 30 * 60_000;

interface Script {
  readonly base: string;
  readonly frames: readonly Buffer[];
}

const FINISH = stepFrame({ type: "_finish" });
const scripts: Script[] = [];
for (const name of builtinNames()) {
  const scenario = await loadScenario(name);
  for (let seed = 0; seed < 100; seed++) {
    const frames = [
      frameOf({ type: "reset", data: { seed, messages: seed % 4 === 0 } }),
      ...(await solvedSteps(scenario, seed)),
    ];
    // The solution, and its first half.
    scripts.push(
      { base: `/scenarios/${name}`, frames },
      { base: `/scenarios/${name}`, frames: [...frames.slice(0, frames.length >> 1 || 1), FINISH] },
    );
  }
}
const withChild: Script = { base: "/scenarios/memory", frames: [frameOf({ type: "reset" }), FINISH] };

const limits = `ping_seconds=${RELEASE_SECONDS},idle_seconds=${RELEASE_SECONDS},kept_episode_bytes=${2 ** 22}`;
const args = [
  "--max-old-space-size=512",
  CLI,
  "serve",
  ...builtinNames(),
  packagePath("examples/memory"),
  "--port",
  "0",
  "--limit",
  limits,
];
const server = await startNode(args, { AFTERSTATE_ADMIN_TOKEN: "soak" });

const random = new Random("soak");
const rewards = new Map<Script, number>();
const abandoned: BareWebSocket[] = [];
const counts = { steps: 0, verdicts: 0 };

function checkVerdict(script: Script, reply: string): void {
  const { reward, done, observation } = JSON.parse(reply).data;
  assert.ok(done && !observation.system_error, reply.slice(0, 300));
  assert.equal(reward, rewards.get(script) ?? reward, "A verdict changed.");
  rewards.set(script, reward);
  counts.verdicts++;
}

async function playInTurn(client: BareWebSocket, frames: readonly Buffer[]): Promise<string> {
  let reply = "";
  for (const frame of frames) reply = await client.ask(frame);
  counts.steps += frames.length;
  return reply;
}

const BEHAVIOURS = {
  async behaves(client: BareWebSocket, script: Script): Promise<void> {
    for (let round = 0; round < 5; round++) checkVerdict(script, await playInTurn(client, script.frames));
    client.socket.end();
  },
  async pipelines(client: BareWebSocket, script: Script): Promise<void> {
    const frames = Array<readonly Buffer[]>(12).fill(script.frames).flat();
    let replies = 0;
    await new Promise<void>((done) => {
      client.onReply = (payload) => {
        if (++replies % script.frames.length === 0) checkVerdict(script, payload.toString());
        if (replies === frames.length) done();
      };
      client.socket.write(Buffer.concat(frames));
    });
    counts.steps += replies;
    client.socket.end();
  },
  async vanishes(client: BareWebSocket, { frames }: Script): Promise<void> {
    const at = random.int(0, frames.length - 1);
    await playInTurn(client, frames.slice(0, at));
    client.socket.write(frames[at] as Buffer, () => client.socket.resetAndDestroy());
  },
  async stalls(client: BareWebSocket, { frames }: Script): Promise<void> {
    await playInTurn(client, frames.slice(0, 1));
    client.socket.pause().write((frames[1] as Buffer).subarray(0, 9));
    abandoned.push(client);
  },
  async neverReads(client: BareWebSocket, { frames }: Script): Promise<void> {
    client.socket.pause().write(Buffer.concat(Array(100).fill(frames).flat()));
    abandoned.push(client);
  },
  async leavesHttpSession(client: BareWebSocket, { base }: Script): Promise<void> {
    client.socket.end();
    await (await fetch(`${server.url}${base}/reset`, { method: "POST", headers: { connection: "close" } })).text();
  },
};

async function runClient(until: number): Promise<void> {
  const { behaves, pipelines, vanishes, stalls, neverReads, leavesHttpSession } = BEHAVIOURS;
  while (counts.steps < until) {
    assert.ok(Date.now() < DEADLINE, "The soak ran out of time.");
    const child = random.chance(0.005);
    const script = child ? withChild : random.pick(scripts);
    const rare = child
      ? [vanishes, stalls, leavesHttpSession]
      : [stalls, stalls, leavesHttpSession, leavesHttpSession, neverReads];
    const behaviour = random.pick(child || random.chance(0.05) ? rare : [behaves, pipelines, vanishes]);
    const client = await BareWebSocket.open(server.url + script.base);
    client.socket.on("error", () => {});
    await behaviour(client, script);
  }
}

/**
 * Runs the clients until the count of steps is `until`, waits for the server to clean up, and measures what it holds.
 */
async function soak(until: number): Promise<[heap: number, resident: number, files: number, children: number]> {
  await Promise.all(Array.from({ length: CLIENTS }, () => runClient(until)));
  await sleep(RELEASE_SECONDS * 4000);
  const { heapUsed, external, rss } = await server.memory();
  const children = readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8").split(" ").filter(Boolean);
  return [
    (heapUsed + external) / 2 ** 20,
    rss / 2 ** 20,
    readdirSync(`/proc/${server.pid}/fd`).length,
    children.length,
  ];
}

try {
  for (const script of [...scripts, withChild])
    await BEHAVIOURS.behaves(await BareWebSocket.open(server.url + script.base), script);
  const before = await soak(counts.steps + 50_000);
  const [steps, verdicts] = [counts.steps, counts.verdicts];
  await server.longestBlock();
  const after = await soak(steps + STEPS);
  const title = `${counts.steps - steps} answered steps and ${counts.verdicts - verdicts} unchanged verdicts; ${abandoned.length} sockets left open by their clients`;
  printTable(
    title,
    ["", "Heap and buffers, MB", "Resident MB", "Open files", "Children"],
    [
      ["after warming up", ...before],
      ["after the soak", ...after],
    ],
  );
  console.log(
    `The longest turn of the event loop, shared by ${CLIENTS} clients: ${await server.longestBlock()} ms of CPU.`,
  );
  assert.ok(
    after[0] < before[0] * 1.1 && after[2] <= before[2] && after[3] === 0,
    "The server did not return to where it began.",
  );
} finally {
  for (const client of abandoned) client.socket.destroy();
  await server.stop();
}

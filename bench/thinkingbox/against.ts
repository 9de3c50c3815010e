// The CPU time of a golden episode, in all of afterstate's processes, beside that of another built checkout. Linux only.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { descendants } from "../rig/processes.js";
import { reportCheck } from "../rig/results.js";
import { type Afterstate, startAfterstate } from "./afterstate.js";
import { UIDS } from "./original.js";
import { recordingsOf } from "./recording.js";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { recordings: text, checkout: text, rounds: { ...text, default: "4" } } });
if (!values.recordings || !values.checkout)
  throw new Error("Give --checkout DIR, and --recordings FILE as for differential.ts.");

const TICK_MS = 10;
/** A fork server reaps its ended copies once a second, and only then does their CPU time show. */
const REAP_WAIT_MS = 2500;

/** The CPU time of a process and of the children that it has reaped. */
function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ");
  return TICK_MS * fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}

function cpuUsed({ pid }: Afterstate): { node: number; python: number } {
  return { node: cpuMs(pid), python: descendants(pid).reduce((sum, child) => sum + cpuMs(child), 0) };
}

const recordings = await recordingsOf(
  UIDS.filter((_, index) => index % 13 === 0),
  values.recordings,
);
const sides = [await startAfterstate(resolve(values.checkout, "dist/cli/main.js")), await startAfterstate()];
const verdicts = new Set<unknown>();

/** Both checkouts play each task, and alternate in going first. */
async function playRounds(rounds: number): Promise<ReturnType<typeof cpuUsed>[]> {
  for (let round = 0; round < rounds; round++) {
    for (const [index, { uid, calls, plays }] of recordings.entries()) {
      for (const side of (round + index) % 2 ? sides.toReversed() : sides) {
        verdicts.add(await (await side.play(uid, calls.slice(0, plays.golden.length))).finish());
      }
    }
  }
  await sleep(REAP_WAIT_MS);
  return sides.map(cpuUsed);
}

const rounds = Number(values.rounds);
const before = await playRounds(1);
const after = await playRounds(rounds);
await Promise.all(sides.map((side) => side.close()));

const episodes = rounds * recordings.length;
const [theirs = 0, ours = 0] = ["the other checkout", "this one"].map((name, at) => {
  const each = (part: "node" | "python"): number => ((after[at]?.[part] ?? 0) - (before[at]?.[part] ?? 0)) / episodes;
  console.log(`${name}: ${each("node").toFixed(1)} ms in Node and ${each("python").toFixed(1)} ms in Python`);
  return each("node") + each("python");
});
reportCheck(verdicts.size === 1 && verdicts.has("pass"), `all ${episodes} episodes pass on both sides`);
reportCheck(ours <= theirs, `a golden episode takes ${(ours / theirs).toFixed(3)} of the other checkout's CPU time`);

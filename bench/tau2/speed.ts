// Measures the CPU time of golden episodes, on the original and on afterstate in turn. Needs Linux, for /proc.
import { availableParallelism, cpus, loadavg } from "node:os";
import { createInterface } from "node:readline";
import { cpuMs, descendants, megabytes } from "../rig/processes.js";
import { median, reportCheck } from "../rig/results.js";
import { startAfterstate } from "./afterstate.js";
import { type RecordedEpisode, startOriginal } from "./original.js";

const TASKS_A_DOMAIN = 15;
const AT_ONCE = 64;
/** This domain's worlds are small, so no speed-up is required of it. */
const DOMAIN_WITHOUT_TARGET = "telecom";

const original = startOriginal("time");
const lines = createInterface(original.stdout)[Symbol.asyncIterator]();
const afterstate = await startAfterstate();
const processes = [afterstate.pid, ...descendants(afterstate.pid)];
const golden: (readonly [uid: string, play: RecordedEpisode])[] = [];

/** The CPU time of both sides, each from the start of the episode to its verdict. */
async function time(uid: string): Promise<{ theirs: number; ours: number }> {
  original.stdin.write(`${uid}\n`);
  const episode: RecordedEpisode = JSON.parse((await lines.next()).value);
  const before = cpuMs(processes);
  const reward = await (await afterstate.play(uid, episode.steps)).finish();
  const ours = cpuMs(processes) - before;
  if (reward !== 1 || episode.reward.reward !== 1) throw new Error(`The golden actions fail ${uid}.`);
  golden.push([uid, episode]);
  return { theirs: episode.cpuMs, ours };
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}`);
for (const domain of ["airline", "retail", "banking_knowledge", DOMAIN_WITHOUT_TARGET]) {
  const [first = "", ...uids] = afterstate.uids.filter((uid) => uid.startsWith(`tau2:${domain}/`));
  // The first task is not timed, since it includes each side's start-up work. No task is timed twice.
  await time(first);
  const times = [];
  for (let at = 0; at < TASKS_A_DOMAIN; at++) {
    times.push(await time(uids[Math.floor((at * uids.length) / TASKS_A_DOMAIN)] as string));
  }
  const [theirs, ours] = [times.map((each) => each.theirs), times.map((each) => each.ours)];
  const sum = (all: readonly number[]): number => all.reduce((a, b) => a + b);
  const [ofMedians, ofSums] = [median(ours) / median(theirs), sum(ours) / sum(theirs)];
  reportCheck(
    domain === DOMAIN_WITHOUT_TARGET || Math.max(ofMedians, ofSums) <= 0.25,
    `${domain}: ${median(ours).toFixed(0)} ms against ${median(theirs).toFixed(0)} ms, ${ofMedians.toFixed(2)} of it (${ofSums.toFixed(2)} over all ${TASKS_A_DOMAIN} tasks)`,
  );
}
original.stdin.end();

const memory = (): string => megabytes(processes, /^Pss: +(\d+)/gm).toFixed(0);
const atRest = memory();
const open = await Promise.all(golden.slice(0, AT_ONCE).map(([uid, { steps }]) => afterstate.play(uid, steps)));
const held = memory();
const passed = (await Promise.all(open.map(({ finish }) => finish()))).filter((reward) => reward === 1).length;
await afterstate.close();
reportCheck(
  passed === AT_ONCE,
  `${open.length} episodes open at once, ${passed} pass; afterstate holds ${held} MB then, ${atRest} MB before`,
);

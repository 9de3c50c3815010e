// Measures the time of golden episodes and the memory of open ones, on the original and on afterstate. Linux only.
import { availableParallelism, cpus, loadavg } from "node:os";
import { descendants, megabytes } from "../rig/processes.js";
import { median, reportCheck } from "../rig/results.js";
import { startAfterstate } from "./afterstate.js";
import { startOriginal, UIDS } from "./original.js";
import type { Call } from "./recording.js";

interface TimedEpisode {
  readonly uid: string;
  readonly ms: number;
  readonly loadMs: number;
  readonly verdict: string;
  readonly calls: readonly Call[];
}

const SAMPLE = UIDS.filter((_, index) => index % 34 === 0);
const AT_ONCE = 64;

const privateMegabytes = (pid: number): number => megabytes([pid], /^Private_\w+: +(\d+)/gm);
const settle = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 2000));

const [original, afterstate] = await Promise.all([startOriginal(), startAfterstate()]);
// This warm-up imports each server, which happens once in a process and is not part of an episode.
for (const uid of SAMPLE) await (await afterstate.play(uid, [])).finish();

const timed: TimedEpisode[] = [];
const ours: number[] = [];
const verdicts: unknown[] = [];
for await (const line of original.play<TimedEpisode>("time", SAMPLE)) {
  const { uid, calls, verdict } = line;
  timed.push(line);
  verdicts.push(verdict);
  const start = performance.now();
  verdicts.push(await (await afterstate.play(uid, calls)).finish());
  ours.push(performance.now() - start);
}

let held = 0;
let theirMemory = Number.NaN;
for await (const _ of original.play("hold", SAMPLE)) {
  if (++held < SAMPLE.length) continue;
  theirMemory = median(descendants(original.proxy.pid as number).map(privateMegabytes));
  break;
}

await settle();
const longLived = descendants(afterstate.pid);
const atRest = megabytes([afterstate.pid, ...longLived], /^Pss: +(\d+)/gm);
const open = await Promise.all(
  Array.from({ length: AT_ONCE }, (_, index) => {
    const { uid, calls } = timed[index % timed.length] as TimedEpisode;
    return afterstate.play(uid, calls);
  }),
);
const copies = descendants(afterstate.pid).filter((pid) => !longLived.includes(pid));
const ourMemory = median(copies.map(privateMegabytes));
const inAll = megabytes([afterstate.pid, ...longLived, ...copies], /^Pss: +(\d+)/gm);
const passedAtOnce = (await Promise.all(open.map(({ finish }) => finish()))).filter(
  (verdict) => verdict === "pass",
).length;
await Promise.all([original.close(), afterstate.close()]);

const [theirTime, ourTime] = [median(timed.map(({ ms }) => ms)), median(ours)];
const loading = median(timed.map(({ loadMs }) => loadMs));
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}; medians of ${SAMPLE.length} tasks`,
);
reportCheck(
  verdicts.every((verdict) => verdict === "pass"),
  "every timed episode passes on both sides",
);
reportCheck(
  theirTime / ourTime >= 20,
  `golden episode: ${theirTime.toFixed(0)} ms (${loading.toFixed(0)} of them loading the task) against ${ourTime.toFixed(0)} ms, ${(theirTime / ourTime).toFixed(1)} times faster`,
);
reportCheck(
  ourMemory <= theirMemory / 2,
  `private memory of an open episode: ${theirMemory.toFixed(0)} MB against ${ourMemory.toFixed(0)} MB`,
);
reportCheck(
  passedAtOnce === AT_ONCE && copies.length === AT_ONCE,
  `${copies.length} episodes open at once, ${passedAtOnce} pass; afterstate holds ${inAll.toFixed(0)} MB then, ${atRest.toFixed(0)} MB at rest`,
);

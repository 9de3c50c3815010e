// How much a second worker speeds up a server's costliest work, which is generating level 5 tasks.
import { builtinNames, loadScenario, tasksInScope, uidsOf } from "../../src/scenario/index.js";
import { type ChildServer, startAfterstate } from "../rig/child.js";
import { scriptsPerSecond } from "../rig/load.js";
import { cpuMs, descendants } from "../rig/processes.js";
import { median, medians, printTable } from "../rig/results.js";
import { frameOf } from "../rig/websocket.js";

const NAMES = process.env.BENCH_SCENARIOS?.split(",") ?? builtinNames();
const COUNTS = (process.env.BENCH_WORKERS ?? "1,2").split(",").map(Number);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
/** V8 optimises the generators separately in each process, which takes some thousands of resets. */
const WARM_UP_ROUNDS = 6;
const LEVEL = 5;
const SESSIONS = 32;
const SECONDS = 3;

/** Seeds for each scenario. There are more than a round can use, so that no task is generated twice. */
const SEEDS_A_ROUND = Math.ceil((5000 * Math.max(...COUNTS)) / NAMES.length);

export async function benchWorkers(): Promise<void> {
  const scenarios = await Promise.all(NAMES.map((name) => loadScenario(name)));
  let seed = 0;
  const newResets = (): Buffer[][] => {
    seed += SEEDS_A_ROUND;
    const uids = scenarios.map((each) => [
      ...uidsOf(tasksInScope(each, { level: LEVEL }), "train", seed, seed + SEEDS_A_ROUND),
    ]);
    const mixed = Array.from({ length: SEEDS_A_ROUND }, (_, at) => uids.map((list) => list[at])).flat();
    return mixed.map((test_uid) => [frameOf({ type: "reset", data: { test_uid, messages: false } })]);
  };
  const servers = await Promise.all(COUNTS.map((count) => startAfterstate(...NAMES, "--workers", `${count}`)));
  const cores = new Map(servers.map((server) => [server, { server: [] as number[], load: [] as number[] }]));
  const resetsPerSecond = async (server: ChildServer): Promise<number> => {
    const resets = newResets();
    const pids = [server.pid, ...descendants(server.pid)];
    const [began, serverMs, loadMs] = [performance.now(), cpuMs(pids), cpuMs([process.pid])];
    const rate = await scriptsPerSecond(server.url, resets, SESSIONS, SECONDS);
    const ms = performance.now() - began;
    cores.get(server)?.server.push((cpuMs(pids) - serverMs) / ms);
    cores.get(server)?.load.push((cpuMs([process.pid]) - loadMs) / ms);
    return rate;
  };
  try {
    await medians(servers, WARM_UP_ROUNDS, resetsPerSecond);
    const rates = await medians(servers, ROUNDS, resetsPerSecond);
    const rows = [...cores.values()].map(({ server, load }, at) => {
      const rate = rates[at] as number;
      const used = [server, load].map((samples) => median(samples.slice(WARM_UP_ROUNDS)));
      return [COUNTS[at] as number, rate, rate / (rates[0] as number), ...used];
    });
    const head = ["Workers", "Resets a second", "÷ the first row", "Cores busy serving", "Cores busy with the load"];
    printTable(`Resets to new level ${LEVEL} tasks, on ${SESSIONS} sockets`, head, rows);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

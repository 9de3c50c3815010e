import { type FolderScenario, loadScenario } from "../../src/scenario/index.js";
import { type ChildServer, startAfterstate } from "../rig/child.js";
import { episodesPerCpuSecond } from "../rig/load.js";
import { medians, printTable } from "../rig/results.js";
import { framesOf } from "../rig/scripts.js";
import { closeClients, frameOf, openClients } from "../rig/websocket.js";
import { NAMES, playSolved, SEEDS, TOP_LEVEL, tasksOf } from "./levels.js";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 9);

async function scriptsOf(scenario: FolderScenario, level: number): Promise<Buffer[][]> {
  const scripts: Buffer[][] = [];
  for (const task of tasksOf(scenario, level, "train", SEEDS)) {
    const reset = frameOf({ type: "reset", data: { test_uid: task.uid, messages: false } });
    scripts.push([reset, ...framesOf((await playSolved(scenario, task)).record.transcript)]);
  }
  return scripts;
}

/** The heap that an open episode holds after `frames` of its frames. A negative number counts from the end. */
async function openEpisodeKilobytes(
  server: ChildServer,
  url: string,
  scripts: readonly Buffer[][],
  frames: number,
): Promise<number> {
  const clients = await openClients(url, scripts.length);
  const before = await server.memory();
  for (const [index, client] of clients.entries())
    for (const frame of scripts[index]?.slice(0, frames) ?? []) await client.ask(frame);
  const after = await server.memory();
  closeClients(clients);
  return (after.heapUsed - before.heapUsed) / scripts.length / 1000;
}

export async function benchLevelCost(): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const name of NAMES) {
    const scenario = await loadScenario(name);
    const scripts = [await scriptsOf(scenario, 0), await scriptsOf(scenario, TOP_LEVEL)] as const;
    const server = await startAfterstate(name);
    try {
      const rate = (each: readonly Buffer[][]): Promise<number> => episodesPerCpuSecond(server, server.url, each);
      await medians(scripts, ROUNDS, rate);
      const [low = 0, high = 0] = await medians(scripts, ROUNDS, rate);
      const open = [
        await openEpisodeKilobytes(server, server.url, scripts[1], 1),
        await openEpisodeKilobytes(server, server.url, scripts[1], -1),
      ];
      rows.push([name, 1000 / low, 1000 / high, low / high, ...open]);
    } finally {
      await server.stop();
    }
  }
  const mean = (column: number): number => rows.reduce((sum, row) => sum + Number(row[column]), 0) / rows.length;
  rows.push(["mean", mean(1), mean(2), mean(2) / mean(1), mean(4), mean(5)]);
  const head = ["Scenario", "Level 0 ms", "Level 5 ms", "5 ÷ 0", "Level 5 KB at reset", "KB before the last reply"];
  printTable("The server's CPU time for a whole episode, and the heap of an open one", head, rows);
}

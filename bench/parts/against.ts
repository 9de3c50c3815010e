// Compares this checkout with another built one, by whole episodes for each second of the server's CPU time.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { gradingInputOf, scanTrials } from "../../src/runs/index.js";
import { builtinNames } from "../../src/scenario/index.js";
import { startAfterstate, startNode } from "../rig/child.js";
import { episodesPerCpuSecond } from "../rig/load.js";
import { median, printTable } from "../rig/results.js";
import { framesOf } from "../rig/scripts.js";
import { frameOf } from "../rig/websocket.js";

const SEEDS = 200;
const WARM_UP_ROUNDS = 4;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 60);

/** The other checkout's own solutions of its first training tasks, so that both servers get the same frames. */
async function scriptsOf(cli: string, name: string): Promise<Buffer[][]> {
  const folder = mkdtempSync(join(tmpdir(), "afterstate-bench-"));
  try {
    const out = join(folder, "run");
    const flags = ["--agent", "reference", "--split", "train", "--limit", `${SEEDS}`, "--out", out];
    await promisify(execFile)(process.execPath, [cli, "eval", name, ...flags]);
    const scripts: Buffer[][] = [];
    for await (const { trial } of scanTrials(out)) {
      const reset = frameOf({ type: "reset", data: { test_uid: trial.task_uid, messages: false } });
      scripts.push([reset, ...framesOf(gradingInputOf(trial).transcript)]);
    }
    return scripts;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function benchAgainst(): Promise<void> {
  const other = process.env.BENCH_AGAINST;
  if (!other) return console.log("\nSet BENCH_AGAINST to a built checkout to compare whole episodes with it.");
  const cli = resolve(other, "dist/cli/main.js");
  if (!existsSync(cli)) throw new Error(`BENCH_AGAINST: there is no ${cli}. Run npm ci in that checkout.`);
  const servers = await Promise.all([startAfterstate(), startNode([cli, "serve", "--port", "0"])]);
  const rows: (string | number)[][] = [];
  try {
    for (const name of builtinNames()) {
      const scripts = await scriptsOf(cli, name);
      const rounds: [here: number, there: number][] = [];
      for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        const rates: [number, number] = [0, 0];
        for (const side of round % 2 ? ([0, 1] as const) : ([1, 0] as const)) {
          rates[side] = await episodesPerCpuSecond(servers[side], `${servers[side].url}/scenarios/${name}`, scripts);
        }
        if (round >= 0) rounds.push(rates);
      }
      const ratios = rounds.map(([here, there]) => here / there);
      const spread = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
      rows.push([
        name,
        median(rounds.map(([here]) => here)),
        median(rounds.map(([, there]) => there)),
        median(ratios),
        spread,
      ]);
    }
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
  printTable(
    `Whole episodes for a second of the server's CPU time, taking turns with ${other}`,
    ["Scenario", "Here", "There", "Here ÷ there", "In single rounds"],
    rows,
  );
}

// The CPU time and memory of `afterstate eval` itself, against a model that answers at once.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scanHeads } from "../../src/runs/index.js";
import { CLI, PRINT_RESOURCES, startPeer } from "../rig/child.js";
import { printTable } from "../rig/results.js";

const CONCURRENCY = 256;

async function run(url: string, trials: number): Promise<{ cpuMs: number; peakMb: number; inFlight: number }> {
  const dir = mkdtempSync(join(tmpdir(), "afterstate-bench-"));
  try {
    const flags = `--model local/instant --base-url ${url} --task travel:t1 --repeat ${trials} --concurrency ${CONCURRENCY} --no-preflight`;
    const { status, stderr } = spawnSync(
      process.execPath,
      ["--import", PRINT_RESOURCES, CLI, "eval", "travel", ...flags.split(" "), "--out", dir],
      { encoding: "utf8" },
    );
    if (status !== 0) throw new Error(stderr);
    const used: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split("\n").at(-1) as string);
    // The mean number in flight is the trials' total duration, divided by the time from first start to last end.
    let [open, first, last] = [0, Number.POSITIVE_INFINITY, 0];
    for await (const { trial } of scanHeads(dir)) {
      const [ended, taken] = [Date.parse(trial.recorded_at), trial.timings.total_ms ?? 0];
      [open, first, last] = [open + taken, Math.min(first, ended - taken), Math.max(last, ended)];
    }
    return {
      cpuMs: (used.userCPUTime + used.systemCPUTime) / 1000,
      peakMb: used.maxRSS / 1024,
      inFlight: open / (last - first),
    };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

export async function benchEvaluator(): Promise<void> {
  const endpoint = await startPeer("instant-model.ts");
  try {
    const startUp = (await run(endpoint.url, 1)).cpuMs;
    const rows: number[][] = [];
    for (const trials of [1000, 3000, 10_000]) {
      const { cpuMs, peakMb, inFlight } = await run(endpoint.url, trials);
      rows.push([trials, inFlight, (cpuMs - startUp) / trials, peakMb]);
    }
    const title = `eval against an instant endpoint at --concurrency ${CONCURRENCY}, two requests a trial, less ${Math.round(startUp)} ms of start-up`;
    printTable(title, ["Trials", "Mean in flight", "CPU ms a trial", "Peak MB"], rows);
  } finally {
    await endpoint.stop();
  }
}

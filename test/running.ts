import { execFileSync } from "node:child_process";
import { expect } from "vitest";

/** A zombie is dead: where nothing reaps orphans, its id stays. */
export function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch (error) {
    if (error.status !== 1) throw error;
    return false;
  }
}

export function expectGone(...pids) {
  return expect.poll(() => pids.filter(isRunning), { timeout: 30_000 }).toEqual([]);
}

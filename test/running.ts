import { execFileSync } from "node:child_process";
import { expect } from "vitest";

/** Whether a process is alive. A zombie counts as dead, because its pid stays listed where nothing reaps orphans. */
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

/** Waits until all these processes have ended, and fails the test if they don't. */
export function expectGone(...pids) {
  return expect.poll(() => pids.filter(isRunning), { timeout: 30_000 }).toEqual([]);
}

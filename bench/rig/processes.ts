// Finds a process's descendants, and reads their memory and CPU time from /proc. Linux only.
import { readdirSync, readFileSync } from "node:fs";

export function descendants(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
  );
  return children.map(Number).flatMap((child) => [child, ...descendants(child)]);
}

/** The sum of these lines of each process's `smaps_rollup`. */
export function megabytes(pids: readonly number[], lines: RegExp): number {
  const sizes = pids.flatMap((pid) => [...readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").matchAll(lines)]);
  return sizes.reduce((sum, [, kilobytes]) => sum + Number(kilobytes) / 1024, 0);
}

/** The CPU time that all threads of these processes have used. */
export function cpuMs(pids: readonly number[]): number {
  const threads = pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`),
  );
  return threads.reduce(
    (sum, thread) => sum + Number.parseInt(readFileSync(`${thread}/schedstat`, "latin1"), 10) / 1e6,
    0,
  );
}

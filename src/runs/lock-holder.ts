// Identifies the process that holds a run's lock, and finds out whether it still runs.
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { z } from "zod";
import { errorCode } from "../errors/index.js";
import { type ProcessStatus, processStatus } from "../files/index.js";

export const lockHolderSchema = z.object({
  host: z.string(),
  pid: z.int().positive(),
  /**
   * The kernel's boot id and the pid namespace. A pid is only meaningful to processes that have the same value here.
   */
  pid_space: z.string(),
  /** When the process started, to tell it from a later one that reuses its pid. Null where the system doesn't say. */
  started: z.string().nullable(),
  /** The lock file's inode, to tell the real lock from a copy that was made along with the folder. */
  inode: z.number(),
});

export type LockHolder = z.infer<typeof lockHolderSchema>;

function pidSpace(): string {
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostname();
  }
}

function visibleStatus(pid: number): ProcessStatus | undefined {
  try {
    // A sandbox may show the /proc of another pid namespace, where this pid belongs to a different process.
    return readlinkSync("/proc/self") === `${process.pid}` ? processStatus(pid) : undefined;
  } catch {
    return undefined;
  }
}

export function thisProcess(inode: number): LockHolder {
  const started = visibleStatus(process.pid)?.startTime ?? null;
  return { host: hostname(), pid: process.pid, pid_space: pidSpace(), started, inode };
}

/** Whether a lock's holder still runs. Undefined when this process can't tell, as for a holder in another container. */
export function isRunning(holder: LockHolder): boolean | undefined {
  if (holder.pid_space !== pidSpace()) return undefined;
  const status = visibleStatus(holder.pid);
  if (status && holder.started !== null) return !status.zombie && status.startTime === holder.started;
  try {
    process.kill(holder.pid, 0);
  } catch (error) {
    if (errorCode(error) === "ESRCH") return false;
  }
  return undefined;
}

import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { z } from "zod";
import { errorCode } from "../errors/index.js";
import { type ProcessStatus, processStatus } from "../files/index.js";

export const holderSchema = z.object({
  host: z.string(),
  pid: z.int().positive(),
  /** Equal for processes that mean the same thing by a pid: one boot of one kernel, one pid namespace. */
  pid_space: z.string(),
  /** When the process started, which tells it from a later one with its pid. Null where the system doesn't say. */
  started: z.string().nullable(),
  /** The lock file's own inode, which tells it from a copy made along with the folder. */
  inode: z.number(),
});

export type Holder = z.infer<typeof holderSchema>;

function pidSpace(): string {
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostname();
  }
}

function visibleStatus(pid: number): ProcessStatus | undefined {
  try {
    // A sandbox may show the /proc of another pid namespace, where this pid is someone else's.
    return readlinkSync("/proc/self") === `${process.pid}` ? processStatus(pid) : undefined;
  } catch {
    return undefined;
  }
}

export function thisProcess(inode: number): Holder {
  const started = visibleStatus(process.pid)?.started ?? null;
  return { host: hostname(), pid: process.pid, pid_space: pidSpace(), started, inode };
}

/** Whether a lock's holder still runs. Undefined when that can't be seen from here. */
export function isRunning(holder: Holder): boolean | undefined {
  if (holder.pid_space !== pidSpace()) return undefined;
  const status = visibleStatus(holder.pid);
  if (status && holder.started !== null) return !status.zombie && status.started === holder.started;
  try {
    process.kill(holder.pid, 0);
  } catch (error) {
    if (errorCode(error) === "ESRCH") return false;
  }
  return undefined;
}

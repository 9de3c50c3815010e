import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { z } from "zod";
import { errorCode } from "./disk-error.js";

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

function processStatus(pid: number): { zombie: boolean; started: string } | undefined {
  try {
    // A sandbox may show the /proc of another pid namespace, where this pid is someone else's.
    if (readlinkSync("/proc/self") !== `${process.pid}`) return undefined;
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // Fields 3 and 22 of proc(5). The command's name comes before them, and may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { zombie: fields[0] === "Z", started: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}

export function thisProcess(inode: number): Holder {
  const started = processStatus(process.pid)?.started ?? null;
  return { host: hostname(), pid: process.pid, pid_space: pidSpace(), started, inode };
}

/** Whether a lock's holder still runs. Undefined when that can't be seen from here. */
export function isRunning(holder: Holder): boolean | undefined {
  if (holder.pid_space !== pidSpace()) return undefined;
  const status = processStatus(holder.pid);
  if (status && holder.started !== null) return !status.zombie && status.started === holder.started;
  try {
    process.kill(holder.pid, 0);
  } catch (error) {
    if (errorCode(error) === "ESRCH") return false;
  }
  return undefined;
}

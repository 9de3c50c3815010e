// Finds out whether a process is still running, even if its id has since been reused.
import { readFileSync, readlinkSync } from "node:fs";
import { errorCode } from "../errors/index.js";

export interface ProcessStatus {
  readonly zombie: boolean;
  /** The process's start time, which distinguishes it from a later process with the same id. */
  readonly startTime: string;
}

/** Returns undefined if the process is gone, or if the system has no /proc. */
export function processStatus(pid: number): ProcessStatus | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // Fields 3 and 22 of proc_pid_stat(5). The command's name comes before them, and may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { zombie: fields[0] === "Z", startTime: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}

/** Without /proc the start time can't be compared, so any process with that id counts. */
export function isRunning(pid: number, startTime: string): boolean {
  const status = processStatus(pid);
  if (status) return !status.zombie && status.startTime === startTime;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/** Identifies this process's Linux PID namespace. It is empty on other systems. */
export function processNamespace(): string {
  try {
    return readlinkSync("/proc/self/ns/pid");
  } catch {
    return "";
  }
}

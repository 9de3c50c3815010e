import { readFileSync } from "node:fs";

export interface ProcessStatus {
  readonly zombie: boolean;
  /** Tells the process from a later one with its id. */
  readonly started: string;
}

/** Undefined for a process that is gone, and where there is no /proc. */
export function processStatus(pid: number): ProcessStatus | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // Fields 3 and 22 of proc_pid_stat(5). The command's name comes before them, and may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { zombie: fields[0] === "Z", started: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}

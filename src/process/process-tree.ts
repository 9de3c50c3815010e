import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { processStatus } from "../files/index.js";

const GRACE_MS = 1000;

/**
 * Ends process group $1 within $3 seconds, and removes folder $2, once afterstate has died. `read` blocks until our end
 * of its stdin closes, which the kernel does however this process ends.
 */
const WATCHDOG_SCRIPT = `read _
left=$3
kill -s TERM -- "-$1" && while sleep 1 && kill -s 0 -- "-$1"; do
  [ $((left -= 1)) -gt 0 ] || { kill -s KILL -- "-$1"; break; }
done
[ -z "$2" ] || rm -rf -- "$2"`;

/** Ends a child process together with everything that it started. The child must lead its own process group. */
export class ProcessTree {
  readonly #watchdog: ChildProcess | undefined;
  readonly #closed: Promise<unknown>;
  /**
   * Each descendant's start time by its process id, so that we never signal an unrelated process that reused the id.
   */
  readonly #descendants = new Map<number, string>();

  /**
   * If this process dies before calling `stop`, a watchdog gives the tree `graceSeconds` to end, kills it, and removes
   * `folder`.
   */
  constructor(
    private readonly child: ChildProcess,
    folder = "",
    graceSeconds = 1,
  ) {
    this.#closed = new Promise((resolve) => child.once("close", resolve));
    if (child.pid === undefined || process.platform === "win32") return;
    const args = [String(child.pid), folder, String(graceSeconds)];
    this.#watchdog = spawn("/bin/sh", ["-c", WATCHDOG_SCRIPT, "afterstate-watchdog", ...args], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: { PATH: process.env.PATH },
    });
    this.#watchdog.on("error", () => {}).unref();
  }

  /**
   * Records the current descendants (on Linux), so that any which left the process group can still be found after their
   * parent dies.
   */
  recordDescendants(
    parent = this.child.exitCode === null && this.child.signalCode === null ? this.child.pid : undefined,
  ): void {
    for (const pid of parent === undefined ? [] : childrenOf(parent)) {
      const startTime = processStatus(pid)?.startTime;
      if (startTime !== undefined) this.#descendants.set(pid, startTime);
      this.recordDescendants(pid);
    }
  }

  /** Sends SIGTERM to the whole tree, then SIGKILL to whatever is left. */
  async stop(): Promise<void> {
    this.recordDescendants();
    this.child.stdin?.end();
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      this.#signal(signal);
      await Promise.race([this.#closed, sleep(GRACE_MS, undefined, { ref: false })]);
    }
    for (const stream of this.child.stdio) stream?.destroy();
    this.#watchdog?.kill("SIGKILL");
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    if (pid === undefined) return;
    if (process.platform === "win32") {
      if (this.child.exitCode !== null) return;
      spawn("taskkill", ["/pid", String(pid), "/T", "/F"], { stdio: "ignore" }).on("error", () => {});
      return;
    }
    const living = [...this.#descendants].filter(([id, startTime]) => processStatus(id)?.startTime === startTime);
    for (const target of [-pid, ...living.map(([id]) => id)]) {
      try {
        process.kill(target, signal);
      } catch {
        // It has already gone.
      }
    }
  }
}

function childrenOf(pid: number): number[] {
  try {
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readProc(`${pid}/task/${thread}/children`)?.match(/\d+/g) ?? [])
      .map(Number);
  } catch {
    return [];
  }
}

function readProc(path: string): string | undefined {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return undefined;
  }
}

import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { processStatus } from "../files/index.js";

const GRACE_MS = 1000;

/** `read` returns when our end of the pipe closes, which the kernel sees to however this process ends. */
const WATCHDOG = `read _
left=$3
kill -s TERM -- "-$1" && while sleep 1 && kill -s 0 -- "-$1"; do
  [ $((left -= 1)) -gt 0 ] || { kill -s KILL -- "-$1"; break; }
done
[ -z "$2" ] || rm -rf -- "$2"`;

/** A child that leads its own process group, and everything that it starts. */
export class ProcessTree {
  readonly #watchdog: ChildProcess | undefined;
  readonly #closed: Promise<unknown>;
  /** Start times by process id, so that an id which has since gone to a stranger is never signalled. */
  readonly #descendants = new Map<number, string>();

  /** If this process dies before `stop`, the tree has `graceSeconds` to end, and `folder` is removed too. */
  constructor(
    private readonly child: ChildProcess,
    folder = "",
    graceSeconds = 1,
  ) {
    this.#closed = new Promise((resolve) => child.once("close", resolve));
    if (child.pid === undefined || process.platform === "win32") return;
    const words = [String(child.pid), folder, String(graceSeconds)];
    this.#watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "afterstate-watchdog", ...words], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: { PATH: process.env.PATH },
    });
    this.#watchdog.on("error", () => {}).unref();
  }

  /** Notes the present descendants (on Linux), so that those which left the group are found after their parent dies. */
  survey(parent = this.child.exitCode === null && this.child.signalCode === null ? this.child.pid : undefined): void {
    for (const pid of parent === undefined ? [] : childrenOf(parent)) {
      const started = processStatus(pid)?.started;
      if (started !== undefined) this.#descendants.set(pid, started);
      this.survey(pid);
    }
  }

  /** Asks everything to end, then kills whatever is left. */
  async stop(): Promise<void> {
    this.survey();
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
    const living = [...this.#descendants].filter(([id, started]) => processStatus(id)?.started === started);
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

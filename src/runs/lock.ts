import { closeSync, fstatSync, futimesSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, InputError } from "../errors/index.js";
import { isRunning, type LockHolder, lockHolderSchema, thisProcess } from "./lock-holder.js";
import { writeError } from "./run-files.js";

const LOCK_FILE = "writer.lock";

const HEARTBEAT_MS = 500;
const POLL_MS = 100;
/** How long to wait for a heartbeat from a holder whose process can't be checked, before taking its lock. */
const HEARTBEAT_TIMEOUT_MS = 5_000;

/**
 * A value that changes with every heartbeat and every new holder. It is only compared with itself, so the machines'
 * clocks need not agree.
 */
function heartbeatStamp(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.mtimeMs}`;
}

function readHolder(file: string): LockHolder | undefined {
  try {
    const holder = lockHolderSchema.parse(JSON.parse(readFileSync(file, "utf8")));
    return holder.inode === statSync(file).ino ? holder : undefined;
  } catch {
    return undefined;
  }
}

/** Removes the lock if its writer is gone, and throws `run_locked` if the writer is alive. */
async function clearIfDead(dir: string, file: string, timeoutMs: number): Promise<void> {
  const first = heartbeatStamp(file);
  const holder = readHolder(file);
  const running = holder && isRunning(holder);
  for (
    let waited = 0;
    running === undefined && waited < timeoutMs && heartbeatStamp(file) === first;
    waited += POLL_MS
  ) {
    await sleep(POLL_MS);
  }
  const last = heartbeatStamp(file);
  if (last === undefined || (!running && last === first)) return rmSync(file, { force: true });
  const who = holder ? `process ${holder.pid} on ${holder.host}` : "another process";
  throw new InputError("run_locked", `${who} is writing this run. Stop it, or choose another folder.`, { file: dir });
}

/** A lock file that lets one process at a time write a run folder. The holder touches it regularly, as a heartbeat. */
export class RunLock {
  readonly #file: string;
  readonly #fd: number;
  readonly #inode: number;
  readonly #timer: NodeJS.Timeout;
  #lastHeartbeat = performance.now();

  static async take(dir: string, timeoutMs = HEARTBEAT_TIMEOUT_MS): Promise<RunLock> {
    const file = join(dir, LOCK_FILE);
    for (;;) {
      try {
        return new RunLock(file);
      } catch (error) {
        if (errorCode(error) !== "EEXIST") throw error;
      }
      await clearIfDead(dir, file, timeoutMs);
    }
  }

  private constructor(file: string) {
    this.#file = file;
    this.#fd = openSync(file, "wx");
    this.#inode = fstatSync(this.#fd).ino;
    this.#timer = setInterval(() => this.#heartbeat(), HEARTBEAT_MS).unref();
    try {
      writeFileSync(this.#fd, JSON.stringify(thisProcess(this.#inode)));
    } catch (error) {
      this.release();
      throw writeError(error, file);
    }
  }

  /**
   * Throws if the lock is lost. Call it before each write: a writer that was paused for long may have been presumed
   * dead.
   */
  confirm(): void {
    if (!this.#isOurs()) {
      const problem = "this lock was removed or taken by another writer, so nothing more is recorded from here.";
      throw new InputError("run_locked", problem, { file: this.#file });
    }
    // A busy event loop may starve the heartbeat's timer.
    if (performance.now() - this.#lastHeartbeat > HEARTBEAT_MS) this.#heartbeat();
  }

  release(): void {
    clearInterval(this.#timer);
    if (this.#isOurs()) rmSync(this.#file, { force: true });
    closeSync(this.#fd);
  }

  #isOurs(): boolean {
    return statSync(this.#file, { throwIfNoEntry: false })?.ino === this.#inode;
  }

  #heartbeat(): void {
    this.#lastHeartbeat = performance.now();
    try {
      futimesSync(this.#fd, new Date(), new Date());
    } catch {
      // At worst the lock is taken over, which `confirm` reports.
    }
  }
}

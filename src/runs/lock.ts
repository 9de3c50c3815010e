import { closeSync, fstatSync, futimesSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, InputError } from "../errors/index.js";
import { type Holder, holderSchema, isRunning, thisProcess } from "./lock-holder.js";
import { writeError } from "./run-files.js";

const LOCK_FILE = "writer.lock";

const BEAT_MS = 500;
const POLL_MS = 100;
/** How long a holder that can't be seen from here has to show a heartbeat. */
const PATIENCE_MS = 5_000;

/** Changes with every heartbeat and every new holder. No two machines' clocks are ever compared. */
function pulse(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.mtimeMs}`;
}

function readHolder(file: string): Holder | undefined {
  try {
    const holder = holderSchema.parse(JSON.parse(readFileSync(file, "utf8")));
    return holder.inode === statSync(file).ino ? holder : undefined;
  } catch {
    return undefined;
  }
}

/** Removes the lock of a writer that is gone, and refuses that of a live one. */
async function clearIfDead(dir: string, file: string, patienceMs: number): Promise<void> {
  const first = pulse(file);
  const holder = readHolder(file);
  const running = holder && isRunning(holder);
  for (let waited = 0; running === undefined && waited < patienceMs && pulse(file) === first; waited += POLL_MS) {
    await sleep(POLL_MS);
  }
  const last = pulse(file);
  if (last === undefined || (!running && last === first)) return rmSync(file, { force: true });
  const who = holder ? `process ${holder.pid} on ${holder.host}` : "another process";
  throw new InputError("run_locked", `${who} is writing this run. Stop it, or choose another folder.`, { file: dir });
}

/** The right to write one run folder. */
export class RunLock {
  readonly #file: string;
  readonly #fd: number;
  readonly #inode: number;
  readonly #timer: NodeJS.Timeout;
  #lastBeat = performance.now();

  static async take(dir: string, patienceMs = PATIENCE_MS): Promise<RunLock> {
    const file = join(dir, LOCK_FILE);
    for (;;) {
      try {
        return new RunLock(file);
      } catch (error) {
        if (errorCode(error) !== "EEXIST") throw error;
      }
      await clearIfDead(dir, file, patienceMs);
    }
  }

  private constructor(file: string) {
    this.#file = file;
    this.#fd = openSync(file, "wx");
    this.#inode = fstatSync(this.#fd).ino;
    this.#timer = setInterval(() => this.#beat(), BEAT_MS).unref();
    try {
      writeFileSync(this.#fd, JSON.stringify(thisProcess(this.#inode)));
    } catch (error) {
      this.release();
      throw writeError(error, file);
    }
  }

  /** Call before each write: a writer that stood still for long may have been taken for dead. */
  confirm(): void {
    if (!this.#isOurs()) {
      const problem = "this lock was removed or taken by another writer, so nothing more is recorded from here.";
      throw new InputError("run_locked", problem, { file: this.#file });
    }
    // A busy run may leave timers no turn.
    if (performance.now() - this.#lastBeat > BEAT_MS) this.#beat();
  }

  release(): void {
    clearInterval(this.#timer);
    if (this.#isOurs()) rmSync(this.#file, { force: true });
    closeSync(this.#fd);
  }

  #isOurs(): boolean {
    return statSync(this.#file, { throwIfNoEntry: false })?.ino === this.#inode;
  }

  #beat(): void {
    this.#lastBeat = performance.now();
    try {
      futimesSync(this.#fd, new Date(), new Date());
    } catch {
      // At worst the lock is taken over, which `confirm` reports.
    }
  }
}

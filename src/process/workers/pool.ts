import { type ChildProcess, fork } from "node:child_process";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf, StageError } from "../../errors/index.js";
import { makeTempFolder, removeOrphanedFolders, type TempFolder } from "../../files/index.js";
import { splitLines } from "../frames.js";
import { ProcessTree } from "../process-tree.js";
import { Channel, NoAnswerError } from "./channel.js";
import { SharedCounts } from "./shared-counts.js";
import type { PrimaryLifecycle, WorkerContract, WorkerLifecycle } from "./worker.js";

/** How long a stopping worker has to release its servers and stores before it is killed. */
const SHUTDOWN_SECONDS = 15;

/**
 * A worker that ran this long before it died is replaced at once. After each one that died sooner, the delay doubles.
 */
const STABLE_UPTIME_MS = 10_000;
const FIRST_RESTART_DELAY_MS = 250;

/** The pool gives up once every one of its workers has failed to restart this many times in a row. */
const MAX_FAILED_STARTS = 3;

const MAX_LINE_BYTES = 2 ** 20;

/**
 * The Node flags that workers inherit. Others are left out, since they may name a program to run or a debugging port.
 */
const INHERITED_FLAG = /^--(max[-_].*=|stack[-_].*=|use-.*-ca$|enable-source-maps$|cpu-prof($|.*=)|no-warnings$)/;

/**
 * A lone process collects garbage on idle cores. With workers no core is idle, so a larger young heap trades memory for
 * fewer collections.
 */
const YOUNG_HEAP_FLAG = "--max-semi-space-size=64";

function nodeFlags(): string[] {
  const inherited = process.execArgv.filter((flag) => INHERITED_FLAG.test(flag));
  // The operator's own setting must win. A later flag overrides an earlier one, but any flag would override
  // NODE_OPTIONS.
  return /semi[-_]space/.test(process.env.NODE_OPTIONS ?? "") ? inherited : [YOUNG_HEAP_FLAG, ...inherited];
}

export interface PoolWorker<Contract extends WorkerContract> {
  readonly number: number;
  readonly pid: number | undefined;
  readonly channel: Channel<Contract["worker"], Contract["primary"]>;
}

export interface PoolOptions<Contract extends WorkerContract> {
  /** The module that calls `runWorker`. */
  readonly entry: string;
  readonly size: number;
  readonly setup: Contract["setup"];
  readonly counts: readonly Contract["counts"][];
  /** The counts to which a worker's share still contributes after the worker has gone. */
  readonly keptCounts?: readonly Contract["counts"][];
  readonly maxRestartDelayMs: number;
  /** Returns the functions that this worker may call in the primary. */
  handlersFor(worker: PoolWorker<Contract>): Contract["primary"];
  /** Called when a worker has started, before it gets any work. If it throws, the start counts as failed. */
  onStarted(worker: PoolWorker<Contract>, facts: Contract["facts"]): void;
  /** Called when a worker becomes ready, and when the pool gives up. */
  onChange(): void;
  /** Called when a ready worker ends without being asked to. `exitStatus` is like "SIGKILL" or "exit code 1". */
  onLost(worker: PoolWorker<Contract>, exitStatus: string): void;
  /** Called when a replacement worker fails to start. The pool tries again, unless it gives up. */
  onFailedStart(problem: string): void;
  /** Called with each line of a worker's stderr, including its line feed. */
  onLine(line: string): void;
}

interface WorkerProcess<Contract extends WorkerContract> {
  readonly worker: PoolWorker<Contract>;
  readonly lifecycle: Channel<WorkerLifecycle<Contract>, PrimaryLifecycle>;
  /** Resolves with the worker's exit status, once its child processes have ended too. */
  readonly ended: Promise<string>;
  end(): Promise<string>;
}

const exitStatusOf = (child: ChildProcess): Promise<string> =>
  new Promise((resolve) => {
    child.once("exit", (code, signal) => resolve(signal ?? `exit code ${code}`));
    child.on("error", (error) => child.pid === undefined && resolve(messageOf(error)));
  });

/** A fixed number of worker processes, each replaced when it dies. They end with this process, however it ends. */
export class WorkerPool<Contract extends WorkerContract> {
  /** The workers that may be given work. */
  readonly ready = new Set<PoolWorker<Contract>>();
  readonly counts: SharedCounts<Contract["counts"]>;
  /** Set when no worker is left and none will start. */
  failure: Error | undefined;
  private readonly running = new Set<WorkerProcess<Contract>>();
  private readonly failedStarts: number[];
  private readonly retiring = new AbortController();
  private readonly fd: number;
  private lastNumber = 0;

  /** Makes a pool without starting any worker. The caller must call `stop` in the end. */
  static async open<Contract extends WorkerContract>(options: PoolOptions<Contract>): Promise<WorkerPool<Contract>> {
    try {
      return new WorkerPool(options, await makeTempFolder("workers"));
    } catch (error) {
      const problem = `Workers need a temporary folder. Set TMPDIR to one that can be written: ${messageOf(error)}`;
      throw new InputError("cannot_write", problem, { file: tmpdir() });
    }
  }

  private constructor(
    private readonly options: PoolOptions<Contract>,
    private readonly folder: TempFolder,
  ) {
    const { size, counts: names } = options;
    this.fd = openSync(join(folder.path, "counts"), "wx+", 0o600);
    writeFileSync(this.fd, new Float64Array(names.length * (size + 1)));
    this.counts = new SharedCounts(this.fd, { names, rows: size + 1, row: size });
    this.failedStarts = Array.from({ length: size }, () => 0);
  }

  get isRetired(): boolean {
    return this.retiring.signal.aborted;
  }

  /** Resolves when every worker is ready. Rejects with the first failure, since the others would only repeat it. */
  async start(): Promise<void> {
    const first = await Promise.all(this.failedStarts.map((_, row) => this.launch(row)));
    for (const [row, running] of first.entries()) void this.supervise(row, running);
  }

  /** Stops replacing workers, and ends those that are still starting. Ready workers keep running. */
  retire(): void {
    this.retiring.abort();
    for (const each of this.running) if (!this.ready.has(each.worker)) void each.end();
  }

  async stop(): Promise<void> {
    this.retire();
    await Promise.all([...this.running].map((each) => each.end()));
    closeSync(this.fd);
    await this.folder.remove();
  }

  /** Restarts the worker that owns this row of the shared counts whenever it dies, until the pool retires. */
  private async supervise(row: number, first: WorkerProcess<Contract>): Promise<void> {
    const { signal } = this.retiring;
    let running: WorkerProcess<Contract> | undefined = first;
    const longer = (delayMs: number): number =>
      Math.min(Math.max(2 * delayMs, FIRST_RESTART_DELAY_MS), this.options.maxRestartDelayMs);
    for (let delayMs = 0; ; delayMs = longer(delayMs)) {
      const startedAt = performance.now();
      const exitStatus = await running?.ended;
      if (signal.aborted) return;
      if (running) this.options.onLost(running.worker, exitStatus as string);
      if (performance.now() - startedAt > STABLE_UPTIME_MS) delayMs = 0;
      await sleep(delayMs, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      running = await this.launch(row).catch((error: unknown) => void this.noteFailedStart(row, error));
    }
  }

  private noteFailedStart(row: number, error: unknown): void {
    if (this.isRetired) return;
    (this.failedStarts[row] as number)++;
    this.options.onFailedStart(messageOf(error));
    if (this.failedStarts.some((failed) => failed < MAX_FAILED_STARTS)) return;
    this.failure = new StageError("backend", `No worker is left, and none can start: ${messageOf(error)}`);
    this.retire();
    this.options.onChange();
  }

  private async launch(row: number): Promise<WorkerProcess<Contract>> {
    const { setup, size, counts: names } = this.options;
    const running = this.spawn(row);
    const { worker, lifecycle } = running;
    try {
      const counts = { names, rows: size + 1, row };
      const facts = await lifecycle.call("start", { setup, number: worker.number, folder: this.folder.path, counts });
      this.retiring.signal.throwIfAborted();
      this.options.onStarted(worker, facts);
    } catch (error) {
      const exitStatus = await running.end();
      throw error instanceof NoAnswerError
        ? new StageError("backend", `A worker ended as it started (${exitStatus}).`)
        : error;
    }
    this.failedStarts[row] = 0;
    this.ready.add(worker);
    this.options.onChange();
    return running;
  }

  private spawn(row: number): WorkerProcess<Contract> {
    const { entry, keptCounts, onLine } = this.options;
    const child = fork(entry, [], {
      // In its own process group, a worker doesn't receive the terminal's Ctrl-C, which the primary handles.
      detached: process.platform !== "win32",
      execArgv: nodeFlags(),
      serialization: "advanced",
      stdio: ["ignore", "inherit", "pipe", "ipc", this.fd],
    });
    const exited = exitStatusOf(child);
    const tree = new ProcessTree(child, this.folder.path, SHUTDOWN_SECONDS);
    const read = splitLines(
      () => MAX_LINE_BYTES,
      ({ text }) => onLine(`${text}\n`),
    );
    child.stderr?.on("data", read);
    const lifecycle = new Channel<WorkerLifecycle<Contract>, PrimaryLifecycle>(child);
    const channel = lifecycle as unknown as PoolWorker<Contract>["channel"];
    const worker = { number: ++this.lastNumber, pid: child.pid, channel };
    const withdraw = (): void => void this.ready.delete(worker);
    channel.handle(this.options.handlersFor(worker));
    lifecycle.handle({ leaving: withdraw });
    void lifecycle.closed.then(withdraw);
    const ended = exited.then(async (exitStatus) => {
      withdraw();
      this.counts.clear(row, keptCounts);
      await tree.stop();
      // A worker that was killed has left the copies of its stores behind.
      if (child.exitCode !== 0) await removeOrphanedFolders();
      this.running.delete(running);
      return exitStatus;
    });
    const end = (): Promise<string> => {
      lifecycle.notify("stop", undefined);
      const killTimer = setTimeout(() => child.kill("SIGKILL"), SHUTDOWN_SECONDS * 1000);
      return ended.finally(() => clearTimeout(killTimer));
    };
    const running = { worker, lifecycle, ended, end };
    this.running.add(running);
    return running;
  }
}

import { type ChildProcess, fork } from "node:child_process";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf, StageError } from "../../errors/index.js";
import { makeOwnFolder, type OwnFolder, sweepFolders } from "../../files/index.js";
import { splitLines } from "../frames.js";
import { ProcessTree } from "../process-tree.js";
import { Channel, NoAnswer } from "./channel.js";
import { SharedCounts } from "./shared-counts.js";
import type { PrimaryLife, WorkerContract, WorkerLife } from "./worker.js";

/** How long a worker has to release its servers and stores before it is killed. */
const CLOSING_SECONDS = 15;

/** A worker that lived this long is replaced at once. After each that didn't, the pause doubles. */
const STEADY_MS = 10_000;
const FIRST_PAUSE_MS = 250;

/** With no worker left, the pool gives up when each place has seen this many starts fail in a row. */
const MAX_FAILED_STARTS = 3;

const MAX_LINE_BYTES = 2 ** 20;

/** Node's own flags that make sense in a worker too. Others name a program to run, or a port to debug on. */
const INHERITED_FLAG = /^--(max[-_].*=|stack[-_].*=|use-.*-ca$|enable-source-maps$|cpu-prof($|.*=)|no-warnings$)/;

/** One process collects garbage on idle cores. Workers leave none idle, so they spend memory to collect less often. */
const YOUNG_HEAP_FLAG = "--max-semi-space-size=64";

function nodeFlags(): string[] {
  const inherited = process.execArgv.filter((flag) => INHERITED_FLAG.test(flag));
  // Of two flags the later wins, and any flag wins over NODE_OPTIONS.
  return /semi[-_]space/.test(process.env.NODE_OPTIONS ?? "") ? inherited : [YOUNG_HEAP_FLAG, ...inherited];
}

export interface Worker<Terms extends WorkerContract> {
  readonly number: number;
  readonly pid: number | undefined;
  readonly channel: Channel<Terms["worker"], Terms["primary"]>;
}

export interface PoolOptions<Terms extends WorkerContract> {
  /** The module that calls `runWorker`. */
  readonly entry: string;
  readonly size: number;
  readonly setup: Terms["setup"];
  readonly counts: readonly Terms["counts"][];
  /** The counts that stay in the total when their worker is gone. */
  readonly keptCounts?: readonly Terms["counts"][];
  readonly longestPauseMs: number;
  /** What the primary offers this worker. */
  offer(worker: Worker<Terms>): Terms["primary"];
  /** Sees a worker that has started, before it gets any work. What it throws makes that start a failure. */
  admit(worker: Worker<Terms>, facts: Terms["facts"]): void;
  /** A worker has become ready, or the pool has given up. */
  onChange(): void;
  /** A worker that was ready has ended without being asked to. `how` is like "SIGKILL" or "exit code 1". */
  onLost(worker: Worker<Terms>, how: string): void;
  /** A worker could not be replaced, which will be tried again. */
  onFailedStart(problem: string): void;
  /** Takes each whole line of a worker's standard error, with its line feed. */
  onLine(line: string): void;
}

interface Running<Terms extends WorkerContract> {
  readonly worker: Worker<Terms>;
  readonly life: Channel<WorkerLife<Terms>, PrimaryLife>;
  /** Says how it ended, once all that it started has ended too. */
  readonly ended: Promise<string>;
  end(): Promise<string>;
}

const endOf = (child: ChildProcess): Promise<string> =>
  new Promise((resolve) => {
    child.once("exit", (code, signal) => resolve(signal ?? `exit code ${code}`));
    child.on("error", (error) => child.pid === undefined && resolve(messageOf(error)));
  });

/** A number of worker processes, each replaced when it dies. They end with this process, however it ends. */
export class WorkerPool<Terms extends WorkerContract> {
  /** Those that may be given work. */
  readonly ready = new Set<Worker<Terms>>();
  readonly counts: SharedCounts<Terms["counts"]>;
  /** Set when no worker is left and none will start. */
  failure: Error | undefined;
  private readonly running = new Set<Running<Terms>>();
  private readonly failedStarts: number[];
  private readonly retiring = new AbortController();
  private readonly fd: number;
  private started = 0;

  /** Starts nothing yet. `stop` must follow. */
  static async open<Terms extends WorkerContract>(options: PoolOptions<Terms>): Promise<WorkerPool<Terms>> {
    try {
      return new WorkerPool(options, await makeOwnFolder("workers"));
    } catch (error) {
      const problem = `Workers need a temporary folder. Set TMPDIR to one that can be written: ${messageOf(error)}`;
      throw new InputError("cannot_write", problem, { file: tmpdir() });
    }
  }

  private constructor(
    private readonly options: PoolOptions<Terms>,
    private readonly folder: OwnFolder,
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
    for (const [row, running] of first.entries()) void this.keepFilled(row, running);
  }

  /** Replaces no more workers. Those that are ready go on. */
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

  private async keepFilled(row: number, first: Running<Terms>): Promise<void> {
    const { signal } = this.retiring;
    let running: Running<Terms> | undefined = first;
    for (let pauseMs = 0; ; pauseMs = Math.min(Math.max(2 * pauseMs, FIRST_PAUSE_MS), this.options.longestPauseMs)) {
      const began = performance.now();
      const how = await running?.ended;
      if (signal.aborted) return;
      if (running) this.options.onLost(running.worker, how as string);
      if (performance.now() - began > STEADY_MS) pauseMs = 0;
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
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

  private async launch(row: number): Promise<Running<Terms>> {
    const { setup, size, counts: names } = this.options;
    const running = this.spawn(row);
    const { worker, life } = running;
    try {
      const counts = { names, rows: size + 1, row };
      const facts = await life.call("start", { setup, number: worker.number, folder: this.folder.path, counts });
      this.retiring.signal.throwIfAborted();
      this.options.admit(worker, facts);
    } catch (error) {
      const how = await running.end();
      throw error instanceof NoAnswer ? new StageError("backend", `A worker ended as it started (${how}).`) : error;
    }
    this.failedStarts[row] = 0;
    this.ready.add(worker);
    this.options.onChange();
    return running;
  }

  private spawn(row: number): Running<Terms> {
    const { entry, keptCounts, onLine } = this.options;
    const child = fork(entry, [], {
      // In a process group of its own, a worker doesn't get the terminal's Ctrl-C, which is the primary's to handle.
      detached: process.platform !== "win32",
      execArgv: nodeFlags(),
      serialization: "advanced",
      stdio: ["ignore", "inherit", "pipe", "ipc", this.fd],
    });
    const exited = endOf(child);
    const tree = new ProcessTree(child, this.folder.path, CLOSING_SECONDS);
    const read = splitLines(
      () => MAX_LINE_BYTES,
      ({ text }) => onLine(`${text}\n`),
    );
    child.stderr?.on("data", read);
    const life = new Channel<WorkerLife<Terms>, PrimaryLife>(child);
    const channel = life as unknown as Worker<Terms>["channel"];
    const worker = { number: ++this.started, pid: child.pid, channel };
    const withdraw = (): void => void this.ready.delete(worker);
    channel.offer(this.options.offer(worker));
    life.offer({ leaving: withdraw });
    void life.closed.then(withdraw);
    const ended = exited.then(async (how) => {
      withdraw();
      this.counts.clear(row, keptCounts);
      await tree.stop();
      // A worker that was killed has left the copies of its stores behind.
      if (child.exitCode !== 0) await sweepFolders();
      this.running.delete(running);
      return how;
    });
    const end = (): Promise<string> => {
      life.tell("stop", undefined);
      const late = setTimeout(() => child.kill("SIGKILL"), CLOSING_SECONDS * 1000);
      return ended.finally(() => clearTimeout(late));
    };
    const running = { worker, life, ended, end };
    this.running.add(running);
    return running;
  }
}

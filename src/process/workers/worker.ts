// A worker's side of a `WorkerPool`.
import { setTimeout as sleep } from "node:timers/promises";
import { Channel } from "./channel.js";
import { type CountsLayout, SharedCounts } from "./shared-counts.js";

/** The signals that ask a process to shut down in good order. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** More than a machine has cores, so that a slip of the hand does not fill its memory. */
export const MAX_WORKERS = 256;

/** The file of shared counts, after the three standard streams and the channel. */
const COUNTS_FD = 4;

/** A service manager signals every process at once. The primary then has this long to say how to stop. */
const SIGNAL_WAIT_MS = 1000;

/** What one kind of worker and its primary agree on. */
export interface WorkerContract {
  /** What a worker starts from, and what it says of itself once it is ready. */
  readonly setup: unknown;
  readonly facts: unknown;
  /** The functions that each end offers. */
  readonly primary: object;
  readonly worker: object;
  /** The names of the shared counts. */
  readonly counts: string;
}

export interface Start<Terms extends WorkerContract> {
  readonly setup: Terms["setup"];
  /** From 1. A worker that replaces another has a new one. */
  readonly number: number;
  /** Only this user can enter it. */
  readonly folder: string;
  readonly counts: CountsLayout<Terms["counts"]>;
}

/** What every worker offers, and every primary. */
export interface WorkerLife<Terms extends WorkerContract> {
  start(start: Start<Terms>): Promise<Terms["facts"]>;
  stop(nothing: undefined): void;
}
export interface PrimaryLife {
  leaving(nothing: undefined): void;
}

/** What a worker has of its pool. */
export interface Membership<Terms extends WorkerContract> extends Pick<Start<Terms>, "number" | "folder"> {
  readonly primary: Channel<Terms["primary"], Terms["worker"]>;
  readonly counts: SharedCounts<Terms["counts"]>;
  /** From now on only the primary stops this worker. */
  ignoreSignals(): void;
}

export interface Started<Facts> {
  readonly facts: Facts;
  close(): Promise<void>;
}

/** The whole life of a worker process. It closes and exits when the primary says so or dies, or on a signal. */
export async function runWorker<Terms extends WorkerContract>(
  start: (setup: Terms["setup"], pool: Membership<Terms>) => Promise<Started<Terms["facts"]>>,
): Promise<never> {
  const channel = new Channel<PrimaryLife, WorkerLife<Terms>>(process);
  let started: Promise<Started<Terms["facts"]>> | undefined;
  let heedsSignals = true;
  const ignoreSignals = (): void => {
    heedsSignals = false;
  };
  // Nobody may be reading them any more.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  await new Promise<void>((stop) => {
    void channel.closed.then(stop);
    for (const signal of STOP_SIGNALS) {
      process.on(signal, () => sleep(SIGNAL_WAIT_MS).then(() => heedsSignals && stop()));
    }
    channel.offer({
      async start({ setup, number, folder, counts }) {
        const primary = channel as unknown as Membership<Terms>["primary"];
        started = start(setup, { number, folder, primary, counts: new SharedCounts(COUNTS_FD, counts), ignoreSignals });
        return (await started).facts;
      },
      stop: () => stop(),
    });
  });
  channel.tell("leaving", undefined);
  await (await started?.catch(() => {}))?.close();
  process.exit();
}

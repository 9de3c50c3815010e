// The worker process's side of a `WorkerPool`.
import { setTimeout as sleep } from "node:timers/promises";
import { Channel } from "./channel.js";
import { type CountsLayout, SharedCounts } from "./shared-counts.js";

/** The signals that ask a process to shut down in good order. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** This is more than a machine has cores. It keeps a mistyped number from filling the memory with workers. */
export const MAX_WORKERS = 256;

/** The descriptor of the shared counts' file. It comes after the three standard streams and the IPC channel. */
const COUNTS_FD = 4;

/**
 * A service manager signals all processes at once. A signalled worker waits this long for the primary to take charge of
 * the shutdown.
 */
const SIGNAL_WAIT_MS = 1000;

/** The types that one kind of worker and its primary share. */
export interface WorkerContract {
  /** `setup` is sent to a worker at its start, and `facts` is what the worker reports once it is ready. */
  readonly setup: unknown;
  readonly facts: unknown;
  /** The functions that the primary and the worker each let the other call. */
  readonly primary: object;
  readonly worker: object;
  /** The names of the shared counts. */
  readonly counts: string;
}

export interface StartMessage<Contract extends WorkerContract> {
  readonly setup: Contract["setup"];
  /** Workers are numbered from 1, and a replacement gets a new number. */
  readonly number: number;
  /** The pool's temporary folder, which only the current user can access. */
  readonly folder: string;
  readonly counts: CountsLayout<Contract["counts"]>;
}

/** The calls that start and stop a worker of any kind. */
export interface WorkerLifecycle<Contract extends WorkerContract> {
  start(start: StartMessage<Contract>): Promise<Contract["facts"]>;
  stop(nothing: undefined): void;
}
/** The call with which a worker of any kind says that it is shutting down. */
export interface PrimaryLifecycle {
  leaving(nothing: undefined): void;
}

/** A worker's access to its pool. */
export interface PoolAccess<Contract extends WorkerContract> extends Pick<StartMessage<Contract>, "number" | "folder"> {
  readonly primary: Channel<Contract["primary"], Contract["worker"]>;
  readonly counts: SharedCounts<Contract["counts"]>;
  /** After this call the worker ignores stop signals, and waits for the primary to stop it. */
  ignoreSignals(): void;
}

export interface StartedWorker<Facts> {
  readonly facts: Facts;
  close(): Promise<void>;
}

/** The main function of a worker process. It closes and exits when the primary says so or dies, or on a stop signal. */
export async function runWorker<Contract extends WorkerContract>(
  start: (setup: Contract["setup"], pool: PoolAccess<Contract>) => Promise<StartedWorker<Contract["facts"]>>,
): Promise<never> {
  const channel = new Channel<PrimaryLifecycle, WorkerLifecycle<Contract>>(process);
  let started: Promise<StartedWorker<Contract["facts"]>> | undefined;
  let stopsOnSignal = true;
  const ignoreSignals = (): void => {
    stopsOnSignal = false;
  };
  // The other end of these streams may have closed, which must not crash the worker.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  await new Promise<void>((stop) => {
    void channel.closed.then(stop);
    for (const signal of STOP_SIGNALS) {
      process.on(signal, () => sleep(SIGNAL_WAIT_MS).then(() => stopsOnSignal && stop()));
    }
    channel.handle({
      async start({ setup, number, folder, counts }) {
        const primary = channel as unknown as PoolAccess<Contract>["primary"];
        started = start(setup, { number, folder, primary, counts: new SharedCounts(COUNTS_FD, counts), ignoreSignals });
        return (await started).facts;
      },
      stop: () => stop(),
    });
  });
  channel.notify("leaving", undefined);
  await (await started?.catch(() => {}))?.close();
  process.exit();
}

// Runs slow synchronous functions in a worker thread. This file is also that thread's entry point.
import { pathToFileURL } from "node:url";
import { parentPort, Worker, workerData } from "node:worker_threads";
import { messageOf } from "../errors/index.js";
import { packagePath } from "../package/index.js";
import { holdsExact, parseJson, stringifyJson } from "../world/index.js";

const WORKER_MARK = "afterstate-worker-thread";

/** Structured cloning would turn an exact number into a plain object, so a value that holds one is sent as JSON. */
type Packed = { readonly json: string } | { readonly value: unknown };

const pack = (value: unknown): Packed => (holdsExact(value) ? { json: stringifyJson(value) } : { value });
const unpack = (packed: Packed): unknown => ("json" in packed ? parseJson(packed.json) : packed.value);

interface Job {
  readonly id: number;
  readonly url: string;
  readonly name: string;
  readonly args: readonly Packed[];
}

interface JobResult {
  readonly id: number;
  readonly value?: Packed;
  readonly failure?: string;
}

/** A worker thread that runs jobs one at a time. It keeps the process alive only while it has jobs. */
class JobThread {
  private readonly worker = new Worker(packagePath("dist/process/worker-thread.js"), {
    workerData: WORKER_MARK,
    execArgv: [],
  });
  private readonly waiting = new Map<number, (result: JobResult) => void>();
  private nextId = 0;
  isDead = false;

  constructor() {
    this.worker.on("message", (result: JobResult) => this.settle(result));
    this.worker.on("error", (error) => {
      this.isDead = true;
      for (const id of this.waiting.keys()) this.settle({ id, failure: messageOf(error) });
    });
  }

  run(job: Omit<Job, "id">): Promise<JobResult> {
    const id = this.nextId++;
    return new Promise((resolve) => {
      this.worker.postMessage({ id, ...job });
      this.waiting.set(id, resolve);
      this.worker.ref();
    });
  }

  private settle(result: JobResult): void {
    this.waiting.get(result.id)?.(result);
    this.waiting.delete(result.id);
    if (this.waiting.size === 0) this.worker.unref();
  }
}

/**
 * Returns a function that calls an export of a module under `dist/`. Each such function has its own thread, which
 * starts at the first call.
 */
export function jobThread(): (module: string, name: string, args: readonly unknown[]) => Promise<unknown> {
  let thread: JobThread | undefined;
  return async (module, name, args) => {
    if (!thread || thread.isDead) thread = new JobThread();
    const { value, failure } = await thread.run({
      url: pathToFileURL(packagePath("dist", module)).href,
      name,
      args: args.map(pack),
    });
    if (!value) throw new Error(failure);
    return unpack(value);
  };
}

const inSharedThread = jobThread();

/**
 * Calls a function in a shared worker thread, for long work that `TimeSlice` can't split up. `module` is the path under
 * `dist/` of the file that exports the function under its own name. Its arguments and result must be plain data.
 */
export async function inWorkerThread<Args extends unknown[], Value>(
  module: string,
  { name }: (...args: Args) => Value,
  ...args: Args
): Promise<Value> {
  return (await inSharedThread(module, name, args)) as Value;
}

if (workerData === WORKER_MARK) {
  parentPort?.on("message", async ({ id, url, name, args }: Job) => {
    try {
      parentPort?.postMessage({ id, value: pack((await import(url))[name](...args.map(unpack))) });
    } catch (error) {
      parentPort?.postMessage({ id, failure: messageOf(error) });
    }
  });
}

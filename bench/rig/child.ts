// Starts servers as child processes, and measures their CPU time and memory.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { packagePath } from "../../src/package/index.js";

/** A module for `node --import`, which prints the process's resource usage as the last line of stderr. */
export const PRINT_RESOURCES =
  "data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))";

export const CLI = packagePath("dist/cli/main.js");

/** No request within the limits may hold the event loop for longer. */
export const MAX_BLOCK_MS = 100;

/**
 * A module that is loaded into each Node server and answers IPC messages. "cpu" gets the process's CPU time, and
 * "memory" its memory after a full collection. "block" gets the most CPU time that the main thread has spent between
 * two timer ticks since the last "block".
 */
const MEASURING_HOOK = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync } from "node:fs";
  const cpuMs = () => parseInt(readFileSync("/proc/self/task/" + process.pid + "/schedstat", "latin1")) / 1e6;
  let ticks, last, longest = 0;
  const tick = () => { const now = cpuMs(); longest = Math.max(longest, now - (last ?? now)); last = now; };
  process.on("message", (asked) => {
    if (asked === "cpu") return process.send(process.cpuUsage());
    if (asked === "memory") { gc(); gc(); last = undefined; return process.send(process.memoryUsage()); }
    ticks ??= setInterval(tick, 1).unref();
    tick();
    process.send(Math.round(longest));
    longest = 0;
  });
  process.channel?.unref();
`)}`;

/** A server in a process of its own. */
export interface ChildServer {
  readonly url: string;
  readonly pid: number;
  /** Node processes only. */
  memory(): Promise<NodeJS.MemoryUsage>;
  /** Node processes only. */
  cpuSeconds(): Promise<number>;
  /** The event loop's longest block since the last call, in ms of CPU time. Node processes on Linux only. */
  longestBlock(): Promise<number>;
  stop(): Promise<void>;
}

async function waitForUrl(child: ChildProcess): Promise<ChildServer> {
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout as Readable), "line"), exited]);
  const url = /http:\/\/\S+/.exec(String(line))?.[0];
  if (!url) throw new Error(`${child.spawnargs.slice(-3).join(" ")} did not start.`);
  return {
    url,
    pid: child.pid as number,
    async memory() {
      child.send("memory");
      return (await once(child, "message"))[0];
    },
    async cpuSeconds() {
      child.send("cpu");
      const [{ user, system }] = await once(child, "message");
      return (user + system) / 1e6;
    },
    async longestBlock() {
      child.send("block");
      return (await once(child, "message"))[0];
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}

/** Starts a Node program that prints its URL first. It writes its log as in production, and the log is discarded. */
export function startNode(args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<ChildServer> {
  const options = ["--expose-gc", "--import", MEASURING_HOOK];
  return waitForUrl(
    spawn(process.execPath, [...options, ...args], {
      stdio: ["ignore", "pipe", "ignore", "ipc"],
      env: { ...process.env, ...env },
    }),
  );
}

export function startAfterstate(...args: string[]): Promise<ChildServer> {
  return startNode([CLI, "serve", ...args, "--port", "0"]);
}

export function startPeer(file: string, ...args: string[]): Promise<ChildServer> {
  return startNode(["--import", "jiti/register", packagePath("bench/peers", file), ...args]);
}

export function startPython(python: string, file: string, ...args: string[]): Promise<ChildServer> {
  return waitForUrl(
    spawn(python, [packagePath("bench/peers", file), ...args], { stdio: ["ignore", "pipe", "ignore"] }),
  );
}

/** An interpreter that has the `openenv` package, and that package's version. */
export function findOpenEnv(): { python: string; version: string } | undefined {
  for (const python of [process.env.AFTERSTATE_BENCH_PYTHON, packagePath(".venv/bin/python"), "python3"]) {
    const run =
      python && spawnSync(python, ["-c", "from importlib.metadata import version; print(version('openenv'))"]);
    if (run && run.status === 0) return { python, version: run.stdout.toString().trim() };
  }
  return undefined;
}

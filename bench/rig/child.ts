import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { packagePath } from "../../src/package/package-info.js";

export const CLI = packagePath("dist/cli/main.js");

/** Answers a message with the process's CPU time, or with its memory after a full collection. */
const PROBE = `data:text/javascript,process.on("message", (asked) => { if (asked === "cpu") return process.send(process.cpuUsage()); gc(); gc(); process.send(process.memoryUsage()); }); process.channel.unref();`;

/** A server in a process of its own. */
export interface Child {
  readonly url: string;
  readonly pid: number;
  /** Node processes only. */
  memory(): Promise<NodeJS.MemoryUsage>;
  /** Node processes only. */
  cpuSeconds(): Promise<number>;
  stop(): Promise<void>;
}

async function served(child: ChildProcess): Promise<Child> {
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
    async stop() {
      child.kill();
      await exited;
    },
  };
}

/** Starts a Node program that prints its URL first. Its log is written, as in service, and thrown away. */
export function startNode(args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<Child> {
  const options = ["--expose-gc", "--import", PROBE];
  return served(
    spawn(process.execPath, [...options, ...args], {
      stdio: ["ignore", "pipe", "ignore", "ipc"],
      env: { ...process.env, ...env },
    }),
  );
}

export function startAfterstate(...args: string[]): Promise<Child> {
  return startNode([CLI, "serve", ...args, "--port", "0"]);
}

export function startPeer(file: string, ...args: string[]): Promise<Child> {
  return startNode(["--import", "jiti/register", packagePath("bench/peers", file), ...args]);
}

export function startPython(python: string, file: string, ...args: string[]): Promise<Child> {
  return served(spawn(python, [packagePath("bench/peers", file), ...args], { stdio: ["ignore", "pipe", "ignore"] }));
}

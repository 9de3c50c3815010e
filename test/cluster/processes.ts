import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { onTestFinished, vi } from "vitest";
import { MAIN } from "../cli/run-cli.js";
import { scratchFolder } from "../scratch.js";

export const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 25 });

/** All are held at once, so they differ. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Starts a program with only the given variables. It is killed when the test ends. */
export function launch(program: string, args: string[], env = {}, options: SpawnOptions = {}) {
  const child = spawn(program, args, { env: { PATH: `${process.env.PATH}:/usr/sbin`, ...env }, ...options });
  const ended = once(child, "close").then(([code, signal]) => code ?? signal);
  const running = {
    stdout: "",
    stderr: "",
    ended,
    stdin: child.stdin,
    over: false,
    stop(signal: NodeJS.Signals) {
      child.kill(signal);
      return ended;
    },
    async says(pattern: RegExp): Promise<RegExpExecArray> {
      const found = () => pattern.exec(running.stdout + running.stderr);
      await until(() => found() || running.over);
      return found() ?? Promise.reject(new Error(`${program} ended with: ${running.stdout}${running.stderr}`));
    },
  };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (running[name] += text));
  child.on("close", () => (running.over = true));
  onTestFinished(async () => void (await running.stop("SIGKILL")));
  return running;
}

export const launchCli = (args: string[], env = {}) => launch(process.execPath, [MAIN, ...args], env);

/** A Redis of the test's own that keeps nothing, unless it is sent SAVE. */
export async function startRedis(password = "a-redis-password") {
  const [port] = await freePorts(1);
  const args = [
    "--bind",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--dir",
    scratchFolder(),
    "--save",
    "",
    "--requirepass",
    password,
  ];
  const start = async () => {
    const server = launch("redis-server", args);
    await server.says(/Ready to accept/);
    return server;
  };
  let server = await start();
  return {
    url: `redis://:${password}@127.0.0.1:${port}`,
    kill: () => server.stop("SIGKILL"),
    /** Its connections stay open, and nothing answers on them. */
    freeze: () => void server.stop("SIGSTOP"),
    async start() {
      server = await start();
    },
  };
}

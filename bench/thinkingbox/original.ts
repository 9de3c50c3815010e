// The original's side of the comparisons: starts the Session Proxy, and runs original.py against it.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { typesenseStandIn } from "../../test/benchmarks/thinkingbox/typesense-stand-in.js";

const { THINKINGBOX_DATA, THINKINGBOX_PYTHON } = process.env;
if (!THINKINGBOX_DATA || !THINKINGBOX_PYTHON) {
  console.error("Set THINKINGBOX_DATA and THINKINGBOX_PYTHON to an installation of the benchmark.");
  process.exit(2);
}
export const DATA = resolve(THINKINGBOX_DATA);
export const PYTHON = THINKINGBOX_PYTHON;
export const UIDS: string[] = parse(
  readFileSync(join(DATA, "releases/thinkingbox_bench_v1/testlist_thinkingbox_bench_v1.yaml"), "utf8"),
);

export const PYTHON_ENV = {
  PATH: process.env.PATH,
  THINKINGBOX_DATA: DATA,
  // One tool lists a Python set, whose order follows the hash seed; afterstate's bridge fixes it at 0.
  PYTHONHASHSEED: "0",
  FASTMCP_CHECK_FOR_UPDATES: "off",
};

/** The port that is written into the benchmark's servers. */
const TYPESENSE_PORT = 8108;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export interface Original {
  readonly url: string;
  readonly proxy: ChildProcess;
  /** Runs `original.py` on these tasks. Its sessions are held until the iteration is left. */
  play<Line>(mode: "record" | "time" | "hold", uids: readonly string[]): AsyncGenerator<Line>;
  close(): Promise<void>;
}

/** The installed Session Proxy, with a stand-in for Typesense that ranks as the embedded search does. */
export async function startOriginal(): Promise<Original> {
  const search = await typesenseStandIn(TYPESENSE_PORT);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const options = ["--host", "127.0.0.1", "--port", String(port), "--servers", join(DATA, "servers/servers.yaml")];
  const proxy = spawn(PYTHON, ["-m", "thinkingbox.cli.main", "mcp-start", ...options], {
    env: PYTHON_ENV,
    stdio: "ignore",
  });
  process.once("exit", () => proxy.kill());
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (proxy.exitCode !== null) throw new Error("The Session Proxy did not start.");
    await sleep(200);
  }
  return {
    url,
    proxy,
    async *play(mode, uids) {
      const script = fileURLToPath(new URL("original.py", import.meta.url));
      const player = spawn(PYTHON, [script, mode, DATA, url], { env: PYTHON_ENV, stdio: ["pipe", "pipe", "inherit"] });
      const exited = once(player, "exit");
      player.stdin.write(`${JSON.stringify(uids)}\n`);
      try {
        for await (const line of createInterface(player.stdout)) {
          yield JSON.parse(line);
          if (mode === "time") player.stdin.write("\n");
        }
      } finally {
        player.stdin.end();
        await exited;
      }
      if (player.exitCode !== 0) throw new Error(`original.py ${mode} failed.`);
    },
    async close() {
      proxy.kill();
      await Promise.all([once(proxy, "exit"), search.close()]);
    },
  };
}

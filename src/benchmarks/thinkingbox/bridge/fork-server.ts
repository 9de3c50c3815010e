import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ConnectOptions, connectStream, type McpConnection } from "../../../backends/mcp/client/index.js";
import { BridgeProcess, type StdioTarget } from "../../../process/index.js";

const IMPORT_TIMEOUT_MS = 300_000;

/** A Python process that has imported one MCP server, and forks a copy of it for each connection. */
export class ForkServer {
  /**
   * Resolves to null when forking is ready, or to the reason why this server can't be forked. Rejects if its import
   * fails.
   */
  readonly declined: Promise<string | null>;
  readonly #folder = mkdtempSync(join(tmpdir(), "afterstate-"));
  readonly #path = join(this.#folder, "socket");
  readonly #process: BridgeProcess;

  constructor(target: (socket: string) => StdioTarget) {
    this.#process = new BridgeProcess({ ...target(this.#path), temporaryFolder: this.#folder }, IMPORT_TIMEOUT_MS);
    this.declined = this.#process.request("start").then(({ value }) => (value as { declined: string | null }).declined);
  }

  async connect(options: ConnectOptions): Promise<McpConnection> {
    const socket = connect(this.#path);
    const pid = await readPid(socket, options.timeoutMs);
    // A copy that is stuck in a call never notices its connection close, so it is killed. This is safe while the socket
    // is open, because the copy still exists and its pid can't have been reused.
    const destroy = socket.destroy.bind(socket);
    socket.destroy = (error) => {
      if (!socket.destroyed && !socket.readableEnded) killGroup(pid);
      return destroy(error);
    };
    return connectStream(socket, options);
  }

  async close(): Promise<void> {
    await this.#process.close();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}

/** Reads the process id, which a copy writes before it starts to speak MCP. */
async function readPid(socket: Socket, timeoutMs: number): Promise<number> {
  const fail = (): unknown => socket.destroy(new Error("a forked server did not start"));
  socket.setTimeout(timeoutMs).once("timeout", fail).once("end", fail);
  const [line] = await once(socket, "data");
  socket.setTimeout(0).off("end", fail);
  return Number(String(line));
}

function killGroup(pid: number): void {
  try {
    if (pid > 1) process.kill(-pid, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
}

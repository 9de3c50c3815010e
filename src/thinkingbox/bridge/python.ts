import { packagePath } from "../../package/package-info.js";
import type { StdioTarget } from "../../process/child-channel.js";
import { RpcProcess } from "../../process/rpc-process.js";
import type { JsonObject } from "../../world/json.js";

export type Variables = Readonly<Record<string, string>>;

/** The installation's interpreter, and what its processes find in their environment. */
export interface Python {
  readonly executable: string;
  readonly env: Variables;
}

const INHERITED = ["PYTHONPATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "SSL_CERT_FILE"];
const FIXED = {
  // Some tools list a set, and an episode must repeat exactly.
  PYTHONHASHSEED: "0",
  FASTMCP_LOG_LEVEL: "WARNING",
  FASTMCP_SHOW_SERVER_BANNER: "false",
  FASTMCP_CHECK_FOR_UPDATES: "off",
  // With no proxy setting at all Python asks macOS for one, which is not safe after a fork.
  no_proxy: "127.0.0.1",
};

/** `named` are further variables to pass on. */
export function pythonOf(executable: string, data: string, named: readonly string[]): Python {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.includes(name) || named.includes(name));
  return { executable, env: { ...(Object.fromEntries(inherited) as Variables), ...FIXED, THINKINGBOX_DATA: data } };
}

export function bridgeTarget(python: Python, args: readonly string[], env?: Variables, cwd = "."): StdioTarget {
  return {
    command: [python.executable, packagePath("bridge", "main.py"), ...args],
    cwd,
    env: { ...python.env, ...env },
  };
}

/** The installed code raised an exception. The bridge itself is well. */
export class PythonError extends Error {
  override readonly name = "PythonError";
}

/** One process of the bridge. When it dies or stays silent, its requests reject with a backend `StageError`. */
export class BridgeProcess {
  readonly #process: RpcProcess;

  constructor(target: StdioTarget, timeoutMs: number) {
    this.#process = new RpcProcess("The Python bridge", target, timeoutMs);
  }

  async request(method: string, params: object = {}): Promise<JsonObject> {
    const reply = await this.#process.request(method, params);
    if ("error" in reply) throw new PythonError(String(reply.error.message));
    return reply.result;
  }

  close(): Promise<void> {
    return this.#process.close();
  }
}

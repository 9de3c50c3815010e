import { StageError } from "../errors/index.js";
import { packagePath } from "../package/index.js";
import { type Json, type JsonObject, parseWithNumberTypes, stringifyJson } from "../world/index.js";
import type { StdioTarget } from "./child-channel.js";
import { RpcProcess } from "./rpc-process.js";

export type Variables = Readonly<Record<string, string>>;

/** An installation's interpreter, and what its processes find in their environment. */
export interface Python {
  readonly executable: string;
  readonly env: Variables;
}

const INHERITED = ["PYTHONPATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "SSL_CERT_FILE"];
const FIXED = {
  // Some tools list a set, and an episode must repeat exactly.
  PYTHONHASHSEED: "0",
  // With no proxy setting at all Python asks macOS for one, which is not safe after a fork.
  no_proxy: "127.0.0.1",
};
const STEP_TIMEOUT_MS = 300_000;

/** `env` is set as it is, and `named` are further variables of the operator's to pass on. */
export function pythonOf(executable: string, env: Variables = {}, named: readonly string[] = []): Python {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.includes(name) || named.includes(name));
  return { executable, env: { ...(Object.fromEntries(inherited) as Variables), ...FIXED, ...env } };
}

/** The command that starts `bridge/main.py` with these arguments. */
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

/** Half of a surrogate pair is refused by pydantic, so an agent could otherwise cause a system error with one. */
function wellFormed<T>(value: T): T {
  if (!holdsHalfPair(value)) return value;
  // JSON escapes only the halves that stand alone.
  const mend = (escaped: string): string => (escaped.length === 2 ? escaped : "\uFFFD");
  return parseWithNumberTypes(stringifyJson(value).replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, mend));
}

function holdsHalfPair(value: unknown): boolean {
  if (typeof value === "string") return /\p{Surrogate}/u.test(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsHalfPair);
}

/** Answers a question that a job puts to a model. The job decides the form of both. */
export type Ask = (question: JsonObject) => Promise<Json>;

/** A process of the bridge that runs jobs (`bridge/afterstate_bridge/jobs.py`), and is replaced whenever it dies. */
export class PythonBridge {
  #process: BridgeProcess | undefined;
  #closed = false;

  constructor(
    private readonly target: StdioTarget,
    private readonly timeoutMs = STEP_TIMEOUT_MS,
  ) {}

  /** Calls a function of the bridge. What `ask` throws is thrown here, whatever the Python code made of it. */
  async call<Result>(method: string, params: object, ask?: Ask): Promise<Result> {
    let [bridge, reply] = await this.#begin(method, wellFormed(params));
    const failures: unknown[] = [];
    const unexpected: Ask = () => Promise.reject(new StageError("backend", `The bridge's ${method} asked for a model`));
    try {
      while (reply.ask) {
        const answer =
          failures.length > 0
            ? undefined
            : await (ask ?? unexpected)(reply.ask as JsonObject).catch((error) => void failures.push(error));
        reply = await bridge.request("answer", wellFormed({ job: reply.job, answer }));
      }
    } catch (error) {
      failures.push(error);
    }
    if (failures.length > 0) throw failures[0];
    return reply.value as Result;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#process?.close();
  }

  async #begin(method: string, params: object): Promise<[BridgeProcess, JsonObject]> {
    if (this.#closed) throw new StageError("backend", "The Python bridge was closed");
    const running = this.#process;
    const bridge = running ?? new BridgeProcess(this.target, this.timeoutMs);
    this.#process = bridge;
    try {
      return [bridge, await bridge.request(method, params)];
    } catch (error) {
      if (error instanceof PythonError) throw error;
      if (this.#process === bridge) this.#process = undefined;
      // A process that was already running may have died of something else; one started for this request did not.
      if (running) return this.#begin(method, params);
      throw error;
    }
  }
}

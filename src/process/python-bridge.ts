// Calls a benchmark's Python code, which runs in a child process from the package's `bridge/` folder.
import { StageError } from "../errors/index.js";
import { packagePath } from "../package/index.js";
import { type Json, type JsonObject, parseWithNumberTypes, stringifyJson } from "../world/index.js";
import type { StdioTarget } from "./child-channel.js";
import { RpcProcess } from "./rpc-process.js";

export type EnvVariables = Readonly<Record<string, string>>;

/** The Python interpreter of a benchmark's installation, and the environment variables to run it with. */
export interface PythonInterpreter {
  readonly executable: string;
  readonly env: EnvVariables;
}

const INHERITED_VARIABLES = ["PYTHONPATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "SSL_CERT_FILE"];
const FIXED_VARIABLES = {
  // Some tools iterate over a set, and their order must be the same in every episode.
  PYTHONHASHSEED: "0",
  // With no proxy variable at all, Python asks macOS for its proxy settings, which is not safe after a fork.
  no_proxy: "127.0.0.1",
};
const STEP_TIMEOUT_MS = 300_000;

/** `env` holds variables to set, and `passedNames` names more of the operator's variables to pass on. */
export function pythonOf(
  executable: string,
  env: EnvVariables = {},
  passedNames: readonly string[] = [],
): PythonInterpreter {
  const inherited = Object.entries(process.env).filter(
    ([name]) => INHERITED_VARIABLES.includes(name) || passedNames.includes(name),
  );
  return { executable, env: { ...(Object.fromEntries(inherited) as EnvVariables), ...FIXED_VARIABLES, ...env } };
}

/** The command that starts `bridge/main.py` with these arguments. */
export function bridgeTarget(
  python: PythonInterpreter,
  args: readonly string[],
  env?: EnvVariables,
  cwd = ".",
): StdioTarget {
  return {
    command: [python.executable, packagePath("bridge", "main.py"), ...args],
    cwd,
    env: { ...python.env, ...env },
  };
}

/** The benchmark's code raised an exception. The bridge process is still usable. */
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

/**
 * Replaces each unpaired surrogate with U+FFFD. Pydantic refuses them, so an agent could otherwise cause a system error
 * by writing one.
 */
function replaceLoneSurrogates<T>(value: T): T {
  if (!hasLoneSurrogate(value)) return value;
  // JSON text escapes a surrogate only if it is unpaired. The two-character match is an escaped backslash, which stays.
  const replace = (escaped: string): string => (escaped.length === 2 ? escaped : "\uFFFD");
  return parseWithNumberTypes(stringifyJson(value).replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, replace));
}

function hasLoneSurrogate(value: unknown): boolean {
  if (typeof value === "string") return /\p{Surrogate}/u.test(value);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some(hasLoneSurrogate);
  return Object.entries(value).some(([key, item]) => hasLoneSurrogate(key) || hasLoneSurrogate(item));
}

/** Sends a Python job's request to a model, and returns the answer. Each job defines the format of both. */
export type AskModel = (question: JsonObject) => Promise<Json>;

/** A process of the bridge that runs jobs (`bridge/afterstate_bridge/jobs.py`), and is replaced whenever it dies. */
export class PythonBridge {
  #process: BridgeProcess | undefined;
  #closed = false;

  constructor(
    private readonly target: StdioTarget,
    private readonly timeoutMs = STEP_TIMEOUT_MS,
  ) {}

  /**
   * Calls a function of the bridge. If `ask` throws, this throws the same error, however the Python code handled the
   * failure.
   */
  async call<Result>(method: string, params: object, ask?: AskModel): Promise<Result> {
    let [bridge, reply] = await this.#begin(method, replaceLoneSurrogates(params));
    const failures: unknown[] = [];
    const unexpected: AskModel = () =>
      Promise.reject(new StageError("backend", `The bridge's ${method} asked for a model`));
    try {
      while (reply.ask) {
        const answer =
          failures.length > 0
            ? undefined
            : await (ask ?? unexpected)(reply.ask as JsonObject).catch((error) => void failures.push(error));
        reply = await bridge.request("answer", replaceLoneSurrogates({ job: reply.job, answer }));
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
      // A process that was already running may have died for an unrelated reason, so try again with a new one. The
      // failure of a new one is final.
      if (running) return this.#begin(method, params);
      throw error;
    }
  }
}

import { StageError } from "../../errors/stage-error.js";
import type { ModelMessage, ModelRequest } from "../../models/model.js";
import type { JsonObject } from "../../world/json.js";
import { BridgeProcess, bridgeTarget, type Python, PythonError } from "./python.js";

/** Puts one of the framework's prompts to a model. */
export type Ask = (request: ModelRequest) => Promise<string>;

interface Question {
  readonly messages: readonly { readonly role: "system" | "user" | "assistant"; readonly text: string }[];
  readonly schema: JsonObject | null;
}

const STEP_TIMEOUT_MS = 300_000;

/** Half of a surrogate pair is refused by pydantic, so an agent could otherwise cause a system error with one. */
function wellFormed<T>(value: T): T {
  const mend = (_: string, part: unknown): unknown =>
    typeof part === "string" ? part.replace(/\p{Surrogate}/gu, "\uFFFD") : part;
  return holdsHalfPair(value) ? JSON.parse(JSON.stringify(value), mend) : value;
}

function holdsHalfPair(value: unknown): boolean {
  if (typeof value === "string") return /\p{Surrogate}/u.test(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsHalfPair);
}

function requestOf({ messages, schema }: Question): ModelRequest {
  return {
    messages: messages.map(
      ({ role, text }): ModelMessage => (role === "assistant" ? { role, text, calls: [] } : { role, text }),
    ),
    responseSchema: schema ? { name: "response_schema", schema } : undefined,
  };
}

/** The installed framework, in a process that holds no episode's state and so can be replaced whenever it dies. */
export class Framework {
  #process: BridgeProcess | undefined;
  #closed = false;

  constructor(
    private readonly python: Python,
    private readonly timeoutMs = STEP_TIMEOUT_MS,
  ) {}

  /** Calls a function of the bridge. What `ask` throws is thrown here, whatever the Python code made of it. */
  async call<Result>(method: string, params: object, ask?: Ask): Promise<Result> {
    let [bridge, reply] = await this.#begin(method, wellFormed(params));
    const failures: unknown[] = [];
    try {
      while (reply.ask && ask) {
        const question = requestOf(reply.ask as unknown as Question);
        const text = failures.length > 0 ? undefined : await ask(question).catch((error) => void failures.push(error));
        reply = await bridge.request("answer", wellFormed({ job: reply.job, text }));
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
    const bridge = running ?? new BridgeProcess(bridgeTarget(this.python, ["framework"]), this.timeoutMs);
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

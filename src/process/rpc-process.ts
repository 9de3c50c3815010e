import { StageError } from "../errors/index.js";
import { tryParseJson } from "../files/index.js";
import { isJsonObject, type JsonObject, stringifyJson } from "../world/index.js";
import { childChannel, type StdioTarget } from "./child-channel.js";
import type { Frame } from "./frames.js";
import type { LineChannel } from "./line-channel.js";

/** A JSON-RPC response: a result or an error. */
export type RpcReply = { readonly result: JsonObject } | { readonly error: JsonObject };

const MAX_REPLY_BYTES = 2 ** 28;

/**
 * A JSON-RPC client for one of our own helper programs, which writes one response per line and nothing else to stdout.
 * An error response resolves like a result. When the program dies or times out, its requests reject with a backend
 * `StageError`.
 */
export class RpcProcess {
  readonly #channel: LineChannel;
  readonly #pending = new Map<number, (outcome: RpcReply | StageError) => void>();
  #lastId = 0;
  #failure: StageError | undefined;
  #closing: Promise<void> | undefined;

  /** `label` starts each error message, as in "The Python bridge". */
  constructor(
    private readonly label: string,
    target: StdioTarget,
    private readonly timeoutMs: number,
  ) {
    this.#channel = childChannel(target)({
      line: (line) => this.#receive(line),
      lost: (reason) => this.#fail(reason),
      maxBytes: () => MAX_REPLY_BYTES,
      warn() {},
    });
  }

  async request(method: string, params: object): Promise<RpcReply> {
    if (this.#failure) throw this.#failure;
    const id = ++this.#lastId;
    this.#channel.output.write(`${stringifyJson({ jsonrpc: "2.0", id, method, params })}\n`);
    return new Promise((resolve, reject) => {
      const { timeoutMs } = this;
      const timer = setTimeout(() => this.#fail(`did not answer ${method} within ${timeoutMs} ms`), timeoutMs);
      this.#pending.set(id, (outcome) => {
        clearTimeout(timer);
        this.#pending.delete(id);
        if (outcome instanceof StageError) reject(outcome);
        else resolve(outcome);
      });
    });
  }

  /** Ends the program's whole process tree. Never rejects. */
  async close(): Promise<void> {
    this.#fail("was closed");
    await this.#closing;
  }

  #receive({ text, tail, bytes }: Frame): void {
    if (tail !== undefined) {
      this.#fail(`sent a reply of ${bytes} bytes, where the limit is ${MAX_REPLY_BYTES}`);
      return;
    }
    // An interpreter may print while it starts, before the program takes stdout for itself.
    const message = tryParseJson(text.slice(Math.max(0, text.indexOf('{"jsonrpc"'))));
    if (!isJsonObject(message) || typeof message.id !== "number") return;
    const { id, result, error } = message;
    this.#pending.get(id)?.(isJsonObject(error) ? { error } : { result: isJsonObject(result) ? result : {} });
  }

  #fail(reason: string): void {
    if (this.#failure) return;
    this.#failure = peerFailure(`${this.label} ${reason}`, this.#channel.stderrTail?.());
    for (const settle of this.#pending.values()) settle(this.#failure);
    this.#closing = this.#channel.close();
  }
}

/** A backend failure whose message quotes the end of the peer's stderr. */
export function peerFailure(message: string, stderrTail: string | undefined): StageError {
  return new StageError("backend", stderrTail ? `${message}. Its stderr ended: ${stderrTail}` : message);
}

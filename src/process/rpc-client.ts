import { randomInt } from "node:crypto";
import { METHOD_NOT_FOUND } from "../errors/rpc-codes.js";
import { messageOf, StageError } from "../errors/stage-error.js";
import { isJsonObject, type JsonObject } from "../world/json.js";
import type { Channel, OpenChannel } from "./channel.js";

export interface ConnectOptions {
  /** The server's name, for messages. */
  readonly name: string;
  /** How long any one request may take. */
  readonly timeoutMs: number;
  /** Gets counts and sizes, never the server's output. */
  warn(message: string): void;
}

/** A live server's answer. */
export type Reply = { readonly result: JsonObject } | { readonly error: JsonObject };

interface Pending {
  readonly method: string;
  readonly maxBytes: number;
  settle(outcome: Reply | StageError): void;
}

const MESSAGE_BYTES = 16 * 2 ** 20;
/** Some servers read an id as a 32-bit integer. */
const ID_RANGE = 2 ** 31;

/**
 * Pairs requests with replies. An answer of any kind resolves; only silence or a lost transport rejects. The SDK's
 * client reports both as one error class, told apart by codes that a server may send too.
 */
export class RpcClient {
  readonly #channel: Channel;
  readonly #pending = new Map<number, Pending>();
  #failure: StageError | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    open: OpenChannel,
    private readonly options: ConnectOptions,
  ) {
    this.#channel = open(
      {
        message: (message) => this.#receive(message),
        lost: (reason) => this.#fail(reason),
        maxBytes: () => Math.max(MESSAGE_BYTES, ...Array.from(this.#pending.values(), (each) => each.maxBytes)),
      },
      (message) => options.warn(`MCP server "${options.name}" ${message}`),
    );
  }

  request(method: string, params: JsonObject, maxBytes = MESSAGE_BYTES): Promise<Reply> {
    if (this.#failure) return Promise.reject(this.#failure);
    // A server may print an agent's text to stdout. With ids that could be guessed, that text could forge a snapshot.
    let id = randomInt(1, ID_RANGE);
    while (this.#pending.has(id)) id = randomInt(1, ID_RANGE);
    const { timeoutMs } = this.options;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.#fail(`did not answer ${method} within ${timeoutMs} ms`), timeoutMs);
      const settle = (outcome: Reply | StageError): void => {
        clearTimeout(timer);
        this.#pending.delete(id);
        if (outcome instanceof StageError) reject(outcome);
        else resolve(outcome);
      };
      this.#pending.set(id, { method, maxBytes, settle });
      this.#send({ jsonrpc: "2.0", id, method, params });
    });
  }

  notify(method: string): void {
    this.#send({ jsonrpc: "2.0", method });
  }

  error(reason: string): StageError {
    return new StageError("backend", `MCP server "${this.options.name}" ${reason}`);
  }

  close(): Promise<void> {
    this.#fail("was closed");
    return this.#closing ?? Promise.resolve();
  }

  #send(message: JsonObject): void {
    try {
      if (!this.#failure) this.#channel.send(message);
    } catch (error) {
      this.#fail(`could not be written to: ${messageOf(error)}`);
    }
  }

  #receive(message: JsonObject): void {
    const { id, method, result, error } = message;
    if (typeof method === "string") {
      if (typeof id !== "string" && typeof id !== "number") return;
      // Our own request, from a server that logs what it reads.
      if (this.#pending.get(id as number)?.method === method) return;
      const refusal = { error: { code: METHOD_NOT_FOUND, message: "Method not found" } };
      this.#send({ jsonrpc: "2.0", id, ...(method === "ping" ? { result: {} } : refusal) });
    } else if (isJsonObject(error)) {
      // A server that could not parse a call can't know its id. Others answer a notification in this way.
      const [only] = (id ?? null) === null && this.#pending.size === 1 ? this.#pending.values() : [];
      (only?.method === "tools/call" ? only : this.#pending.get(id as number))?.settle({ error });
    } else if (result !== undefined) {
      this.#pending.get(id as number)?.settle({ result: isJsonObject(result) ? result : {} });
    }
  }

  /** After a failure the server's state is unknown, so it is stopped and never used again. */
  #fail(reason: string): void {
    if (this.#failure) return;
    const words = this.#channel.lastWords?.();
    this.#failure = this.error(words ? `${reason}. Its stderr ended: ${words}` : reason);
    for (const pending of this.#pending.values()) pending.settle(this.#failure);
    this.#closing = this.#channel.close();
  }
}

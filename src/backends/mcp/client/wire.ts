// The layer between a connection and its stdio or HTTP transport.
import { randomInt } from "node:crypto";
import type { JSONRPCMessage, Transport, TransportSendOptions } from "@modelcontextprotocol/client";
import { isJsonObject, type Json, type JsonObject, objectOf } from "../../../world/index.js";
import { CANCEL_METHOD } from "../constants.js";

/** The callbacks through which a `Wire` talks to its connection. */
export interface WireListener {
  /** Called when the server has gone and won't come back. */
  lost(reason: string): void;
  /** Whether the running call is waiting for the agent to answer a question, or has had a question refused. */
  isWaitingOnAgent(): boolean;
  /** The size past which the next message is cut. */
  maxBytes(): number;
  /** The message holds only counts and sizes, since a server's output may contain private state. */
  warn(message: string): void;
}

/**
 * The process, stream or URL through which one server is reached. It outlives a failed handshake, so that another can
 * be tried.
 */
export interface Wire {
  /** Makes a transport for one handshake and the requests that follow it. */
  transport(): WireTransport;
  /** Like `transport`, but for HTTP with SSE, the transport of the 2024-11-05 revision. */
  sseTransport?(): WireTransport;
  stderrTail?(): string;
  /** Never rejects. */
  close(): Promise<void>;
}

export type OpenWire = (listener: WireListener) => Wire;

/** A message could not be delivered. The text is the rest of a sentence that starts with the server's name. */
export class SendFailure extends Error {
  override readonly name = "SendFailure";

  constructor(
    message: string,
    /** True if this is how a server of another revision or transport would refuse a handshake. */
    readonly mayBeOtherRevision: boolean,
  ) {
    super(message);
  }
}

/** Does the actual sending for a `WireTransport`. */
export interface MessageSender {
  start?(): Promise<void>;
  send(message: JsonObject, options?: TransportSendOptions): Promise<void>;
  setProtocolVersion?(version: string): void;
}

/** Some servers read an id as a 32-bit integer. */
const ID_RANGE = 2 ** 31;

/**
 * Implements the SDK's `Transport` for any wire. It replaces the SDK's sequential request ids with random ones: a
 * server may print an agent's text to stdout, and with a predictable id that text could forge a snapshot's response.
 */
export class WireTransport implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  /**
   * Receives progress and log notifications. They bypass the SDK, which would be far slower at handling a flood of
   * them.
   */
  onreport?: (method: string, params: JsonObject) => void;
  /** The last error that the server answered. The SDK leaves it out when it reports a failed `server/discover`. */
  lastError: string | undefined;
  readonly #pending = new Map<Json | undefined, { readonly id: Json; readonly method: Json }>();
  #closed = false;

  constructor(private readonly sender: MessageSender) {}

  async start(): Promise<void> {
    await this.sender.start?.();
  }

  setProtocolVersion(version: string): void {
    this.sender.setProtocolVersion?.(version);
  }

  async send(given: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.#closed) return;
    const message = given as JsonObject;
    if (message.id === undefined || message.method === undefined) return this.sender.send(message, options);
    let id = randomInt(1, ID_RANGE);
    while (this.#pending.has(id)) id = randomInt(1, ID_RANGE);
    this.#pending.set(id, { id: message.id, method: message.method });
    return this.sender.send({ ...message, id }, options);
  }

  /** Whether the request that was sent under `id` still has no answer. */
  isPending(id: Json | undefined): boolean {
    return this.#pending.has(id);
  }

  /** Takes a message from the server, which must have been through `normaliseMessage`. */
  receive(message: JsonObject): void {
    if (this.#closed) return;
    if (message.method !== undefined) {
      if (message.id === undefined && message.method !== CANCEL_METHOD) {
        this.onreport?.(String(message.method), objectOf(message.params));
        return;
      }
      // Skip our own request, echoed by a server that prints what it reads.
      if (this.#pending.get(message.id)?.method !== message.method) this.onmessage?.(message as JSONRPCMessage);
      return;
    }
    const id = message.id ?? this.#onlyCall();
    const request = this.#pending.get(id);
    if (!request) return;
    this.#pending.delete(id);
    if (isJsonObject(message.error)) this.lastError = String(message.error.message);
    this.onmessage?.({ ...message, id: request.id } as JSONRPCMessage);
  }

  /** Cancels the running tool call, and answers it with `error` on the server's behalf. */
  abandonCall(error: JsonObject): void {
    for (const [id, { method }] of this.#pending) {
      if (method !== "tools/call") continue;
      this.receive({ jsonrpc: "2.0", id, error });
      this.sender.send({ jsonrpc: "2.0", method: CANCEL_METHOD, params: { requestId: id } }).catch(() => {});
    }
  }

  /** Closes this transport for the SDK, but leaves the wire open. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#pending.clear();
    this.onclose?.();
  }

  /**
   * The id of the only pending request, if that is a tool call. An error with no id is taken as its answer, since a
   * server that can't parse a call doesn't know the id. No other request is matched, because some servers answer a
   * notification with such an error.
   */
  #onlyCall(): Json | undefined {
    const [only] = this.#pending.size === 1 ? this.#pending : [];
    return only?.[1].method === "tools/call" ? only[0] : undefined;
  }
}

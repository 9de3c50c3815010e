import { randomInt } from "node:crypto";
import type { JSONRPCMessage, Transport, TransportSendOptions } from "@modelcontextprotocol/client";
import { isJsonObject, type Json, type JsonObject, objectOf } from "../../../world/index.js";
import { CANCEL_METHOD } from "./parse-message.js";

/** What a wire reports to the connection above it. */
export interface WireListener {
  /** The server is gone for good. */
  lost(reason: string): void;
  /** Whether the running call has a question open with the agent, or has had one refused. */
  isHeldByAgent(): boolean;
  /** How many bytes of the next message are worth keeping. */
  maxBytes(): number;
  /** Gets counts and sizes only, since a server's output may hold private state. */
  warn(message: string): void;
}

/** The way to one server. It outlives a handshake that fails, so that another can be tried. */
export interface Wire {
  /** A transport for one handshake and what follows it. */
  transport(): WireTransport;
  /** The same over HTTP with SSE, the transport of the 2024-11-05 revision. */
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
    /** A server of another revision or transport would refuse a handshake in this way. */
    readonly mayBeOtherRevision: boolean,
  ) {
    super(message);
  }
}

/** What carries the messages of a `WireTransport`. */
export interface Carrier {
  start?(): Promise<void>;
  send(message: JsonObject, options?: TransportSendOptions): Promise<void>;
  setProtocolVersion?(version: string): void;
}

/** Some servers read an id as a 32-bit integer. */
const ID_RANGE = 2 ** 31;

/**
 * The SDK's transport for any wire. It sends requests under random ids: a server may print an agent's text to stdout,
 * and with the SDK's ids, which count up, that text could forge a snapshot.
 */
export class WireTransport implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  /** Takes progress and logs. They go past the SDK, which would spend far longer on each of a flood. */
  onreport?: (method: string, params: JsonObject) => void;
  /** The last error that the server answered. The SDK leaves it out when it reports a failed `server/discover`. */
  lastError: string | undefined;
  readonly #pending = new Map<Json | undefined, { readonly id: Json; readonly method: Json }>();
  #closed = false;

  constructor(private readonly carrier: Carrier) {}

  async start(): Promise<void> {
    await this.carrier.start?.();
  }

  setProtocolVersion(version: string): void {
    this.carrier.setProtocolVersion?.(version);
  }

  async send(given: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.#closed) return;
    const message = given as JsonObject;
    if (message.id === undefined || message.method === undefined) return this.carrier.send(message, options);
    let id = randomInt(1, ID_RANGE);
    while (this.#pending.has(id)) id = randomInt(1, ID_RANGE);
    this.#pending.set(id, { id: message.id, method: message.method });
    return this.carrier.send({ ...message, id }, options);
  }

  /** Whether the request that was sent under `id` still has no answer. */
  awaits(id: Json | undefined): boolean {
    return this.#pending.has(id);
  }

  /** Takes a message that has been through `wellFormed`. */
  receive(message: JsonObject): void {
    if (this.#closed) return;
    if (message.method !== undefined) {
      if (message.id === undefined && message.method !== CANCEL_METHOD) {
        this.onreport?.(String(message.method), objectOf(message.params));
        return;
      }
      // Our own request comes back from a server that logs what it reads.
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

  /** Cancels the running call, and answers it with that error in the server's place. */
  giveUpCall(error: JsonObject): void {
    for (const [id, { method }] of this.#pending) {
      if (method !== "tools/call") continue;
      this.receive({ jsonrpc: "2.0", id, error });
      this.carrier.send({ jsonrpc: "2.0", method: CANCEL_METHOD, params: { requestId: id } }).catch(() => {});
    }
  }

  /** Ends the SDK's use of the wire, and leaves the wire open. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#pending.clear();
    this.onclose?.();
  }

  /** A server that could not parse a call can't know its id. Others answer a notification with such an error. */
  #onlyCall(): Json | undefined {
    const [only] = this.#pending.size === 1 ? this.#pending : [];
    return only?.[1].method === "tools/call" ? only[0] : undefined;
  }
}

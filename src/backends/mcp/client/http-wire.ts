import { setTimeout as sleep } from "node:timers/promises";
import {
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { INVALID_REQUEST, messageOf } from "../../../errors/index.js";
import { type JsonObject, objectOf } from "../../../world/index.js";
import { valueForSdk, valueFromSdk } from "../sdk-numbers.js";
import { boundedFetch, HttpRefusal } from "./http-fetch.js";
import { wellFormed } from "./parse-message.js";
import { type OpenWire, SendFailure, type WireListener, WireTransport } from "./wire.js";

export interface HttpTarget {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

/** Statuses with which a server turns down one request for what is in it. Arguments can be sent in headers too. */
const CALL_REFUSALS = [400, 413, 422, 431, 500];
/** Statuses with which a server of another revision or transport answers a handshake. */
const HANDSHAKE_REFUSALS = [400, 404, 405];
/** A server may hang up on a body larger than this in place of answering 413. */
const LARGE_BODY = 64 * 1024;
const ANSWER_REFUSED = { code: INVALID_REQUEST, message: "The server did not accept the caller's answer." };
const CUT_OFF = { code: INVALID_REQUEST, message: "The call was cut off while it waited for the caller's answer." };
const GOODBYE_MS = 2000;
const RESUMING = { initialReconnectionDelay: 250, maxReconnectionDelay: 250, reconnectionDelayGrowFactor: 1 };
/** Shorter values, such as `1` or `json`, are no secrets. */
const MIN_SECRET_LENGTH = 6;

/**
 * The SDK's HTTP transports. Closing terminates the session. `listens` opens the session's own stream, where many
 * servers send their questions.
 */
export function httpWire(target: HttpTarget, listens: boolean): OpenWire {
  return (listener) => {
    const url = new URL(target.url);
    const options = {
      requestInit: { headers: { ...target.headers } },
      fetch: boundedFetch(listener.maxBytes, listens),
    };
    const opened: Transport[] = [];
    const open = (inner: Transport): WireTransport => {
      opened.push(inner);
      return new HttpCarrier(inner, target, listener).transport;
    };
    return {
      transport: () =>
        open(
          new StreamableHTTPClientTransport(url, { ...options, reconnectionOptions: { ...RESUMING, maxRetries: 2 } }),
        ),
      sseTransport: () => open(new SSEClientTransport(url, options)),
      close: async () => void (await Promise.all(opened.map(hangUp))),
    };
  };
}

async function hangUp(inner: Transport): Promise<void> {
  if (inner instanceof StreamableHTTPClientTransport && inner.sessionId) {
    // A server that can't be reached has to expire the session itself.
    await Promise.race([inner.terminateSession().catch(() => {}), sleep(GOODBYE_MS, undefined, { ref: false })]);
  }
  await inner.close();
}

/** Decides whose failure it is when a request gets no JSON-RPC answer. */
class HttpCarrier {
  readonly transport = new WireTransport(this);

  constructor(
    private readonly inner: Transport,
    private readonly target: HttpTarget,
    private readonly listener: WireListener,
  ) {
    inner.onmessage = (message) => {
      // Over HTTP an error with no id may be about the session, so it is not taken for the answer to a call.
      if ("id" in message || "method" in message) this.transport.receive(valueFromSdk(message as JsonObject));
    };
  }

  async start(): Promise<void> {
    await this.inner.start().catch((error) => {
      throw this.#failure(error);
    });
    // The SDK would open the older transport's stream again, which starts a new session with none of the state.
    this.inner.onerror = (error) => {
      if (error instanceof SseError) this.listener.lost(this.#failure("its event stream ended").message);
    };
  }

  setProtocolVersion(version: string): void {
    this.inner.setProtocolVersion?.(version);
  }

  async send(message: JsonObject, options?: TransportSendOptions): Promise<void> {
    const { id, method } = message;
    const onRequestStreamEnd = (): void => {
      if (!this.transport.awaits(id)) return;
      const lose = (): void => this.listener.lost(this.#failure(`its reply to ${method} held no answer`).message);
      const giveUp = (): void => void (this.transport.awaits(id) && this.transport.giveUpCall(CUT_OFF));
      // A proxy closes a stream that is idle, and an agent can keep it idle by not answering.
      if (this.listener.isHeldByAgent()) this.#proveAlive(message).then(giveUp, lose);
      else lose();
    };
    try {
      await this.inner.send(valueForSdk(message) as JSONRPCMessage, { ...options, onRequestStreamEnd });
    } catch (error) {
      // A server that won't take the agent's answer, as for its size, would wait for another until the timeout.
      if (message.result !== undefined) return this.send({ jsonrpc: "2.0", id, error: ANSWER_REFUSED });
      const answer = await this.#answerIn(error, message).catch(() => undefined);
      if (!answer) throw this.#failure(error);
      this.transport.receive(answer);
    }
  }

  /** The answer that a failed request amounts to, if the server is well and only turned this request down. */
  async #answerIn(error: unknown, asked: JsonObject): Promise<JsonObject | undefined> {
    const { id, method } = asked;
    const refuse = (message: string): JsonObject => ({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } });
    if (!(error instanceof HttpRefusal)) {
      if (method !== "tools/call" || JSON.stringify(asked).length < LARGE_BODY) return undefined;
      await this.#proveAlive(asked);
      return refuse("The server refused the call: it is too large.");
    }
    const { status, reply, rpcMessage } = error;
    const own = reply && reply.id === id ? wellFormed(reply) : undefined;
    if (method === "server/discover") return status === 400 ? own : undefined;
    // Any other status may speak of the session or the credentials, whatever JSON-RPC error comes with it.
    if (method !== "tools/call" || !CALL_REFUSALS.includes(status)) return undefined;
    if (status === 500 && own) return own;
    await this.#proveAlive(asked);
    return own ?? refuse(`The server refused the call (HTTP ${status})${rpcMessage ? `: ${rpcMessage}` : "."}`);
  }

  /** Tells a refused call from a lost session, which many servers also answer with 400. */
  #proveAlive({ params }: JsonObject): Promise<void> {
    // Only the 2026-07-28 revision names itself in each call, and it has no ping.
    const { progressToken: _, ..._meta } = objectOf(objectOf(params)._meta);
    const question = _meta[PROTOCOL_VERSION_META_KEY]
      ? { method: "server/discover", params: { _meta } }
      : { method: "ping" };
    return this.inner.send({ jsonrpc: "2.0", id: "alive", ...question } as JSONRPCMessage);
  }

  /** The message names no more of the address than its origin, and no secret that the server quotes back. */
  #failure(error: unknown): SendFailure {
    const { origin, searchParams } = new URL(this.target.url);
    const words = Object.values(this.target.headers ?? {}).map((value) => value.split(" ").at(-1) ?? "");
    const secrets = [...words, ...searchParams.values()].filter((word) => word.length >= MIN_SECRET_LENGTH);
    const said =
      error instanceof SdkHttpError ? `HTTP ${error.status}: a redirect that is not followed` : messageOf(error);
    const reason = secrets.reduce((text, secret) => text.replaceAll(secret, "[hidden]"), said);
    const mayBeOtherRevision = error instanceof HttpRefusal && HANDSHAKE_REFUSALS.includes(error.status);
    return new SendFailure(`at ${origin} failed: ${reason}`, mayBeOtherRevision);
  }
}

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
import { boundedFetch, HttpStatusError } from "./http-fetch.js";
import { normaliseMessage } from "./parse-message.js";
import { type OpenWire, SendFailure, type WireListener, WireTransport } from "./wire.js";

export interface HttpTarget {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

/**
 * The statuses with which a server refuses one request because of its content. 431 is here because arguments can be
 * sent in headers too.
 */
const CALL_REFUSALS = [400, 413, 422, 431, 500];
/** Statuses with which a server of another revision or transport answers a handshake. */
const HANDSHAKE_REFUSALS = [400, 404, 405];
/** A server may close the connection on a body larger than this, instead of answering 413. */
const LARGE_BODY_CHARS = 64 * 1024;
const ANSWER_REFUSED = { code: INVALID_REQUEST, message: "The server did not accept the caller's answer." };
const CUT_OFF = { code: INVALID_REQUEST, message: "The call was cut off while it waited for the caller's answer." };
const TERMINATE_TIMEOUT_MS = 2000;
const RECONNECT_DELAYS = { initialReconnectionDelay: 250, maxReconnectionDelay: 250, reconnectionDelayGrowFactor: 1 };
/** A shorter header or query value, such as `1` or `json`, is not treated as a secret. */
const MIN_SECRET_LENGTH = 6;

/**
 * A wire over the SDK's HTTP transports. Closing terminates the session. `opensSessionStream` also opens the session's
 * own event stream, on which many servers send their questions.
 */
export function httpWire(target: HttpTarget, opensSessionStream: boolean): OpenWire {
  return (listener) => {
    const url = new URL(target.url);
    const options = {
      requestInit: { headers: { ...target.headers } },
      fetch: boundedFetch(listener.maxBytes, opensSessionStream),
    };
    const opened: Transport[] = [];
    const open = (inner: Transport): WireTransport => {
      opened.push(inner);
      return new HttpSender(inner, target, listener).transport;
    };
    return {
      transport: () =>
        open(
          new StreamableHTTPClientTransport(url, {
            ...options,
            reconnectionOptions: { ...RECONNECT_DELAYS, maxRetries: 2 },
          }),
        ),
      sseTransport: () => open(new SSEClientTransport(url, options)),
      close: async () => void (await Promise.all(opened.map(closeTransport))),
    };
  };
}

async function closeTransport(inner: Transport): Promise<void> {
  if (inner instanceof StreamableHTTPClientTransport && inner.sessionId) {
    // A server that can't be reached has to expire the session itself.
    await Promise.race([
      inner.terminateSession().catch(() => {}),
      sleep(TERMINATE_TIMEOUT_MS, undefined, { ref: false }),
    ]);
  }
  await inner.close();
}

/**
 * Sends messages over HTTP. When a request gets no JSON-RPC answer, it decides whether that is the agent's error or a
 * backend failure.
 */
class HttpSender {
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
    // When an SSE stream ends, the SDK would reopen it. That starts a new session without the state, so treat the
    // server as lost.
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
      if (!this.transport.isPending(id)) return;
      const lose = (): void => this.listener.lost(this.#failure(`its reply to ${method} held no answer`).message);
      const giveUp = (): void => void (this.transport.isPending(id) && this.transport.abandonCall(CUT_OFF));
      // A proxy closes an idle stream, and an agent can leave it idle by not answering. So if the server is alive, only
      // the call fails.
      if (this.listener.isWaitingOnAgent()) this.#proveAlive(message).then(giveUp, lose);
      else lose();
    };
    try {
      await this.inner.send(valueForSdk(message) as JSONRPCMessage, { ...options, onRequestStreamEnd });
    } catch (error) {
      // If the server refuses the agent's answer, perhaps for its size, send an error instead. It would otherwise wait
      // until the timeout.
      if (message.result !== undefined) return this.send({ jsonrpc: "2.0", id, error: ANSWER_REFUSED });
      const answer = await this.#answerIn(error, message).catch(() => undefined);
      if (!answer) throw this.#failure(error);
      this.transport.receive(answer);
    }
  }

  /** If the server is healthy and only refused this request, returns the JSON-RPC error to treat as its answer. */
  async #answerIn(error: unknown, request: JsonObject): Promise<JsonObject | undefined> {
    const { id, method } = request;
    const refuse = (message: string): JsonObject => ({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } });
    if (!(error instanceof HttpStatusError)) {
      if (method !== "tools/call" || JSON.stringify(request).length < LARGE_BODY_CHARS) return undefined;
      await this.#proveAlive(request);
      return refuse("The server refused the call: it is too large.");
    }
    const { status, reply, rpcMessage } = error;
    const own = reply && reply.id === id ? normaliseMessage(reply) : undefined;
    if (method === "server/discover") return status === 400 ? own : undefined;
    // Any other status may be about the session or the credentials, whatever JSON-RPC error comes with it.
    if (method !== "tools/call" || !CALL_REFUSALS.includes(status)) return undefined;
    if (status === 500 && own) return own;
    await this.#proveAlive(request);
    return own ?? refuse(`The server refused the call (HTTP ${status})${rpcMessage ? `: ${rpcMessage}` : "."}`);
  }

  /**
   * Rejects unless the server still accepts a request. This tells a refused call from a lost session, which many
   * servers also answer with 400.
   */
  #proveAlive({ params }: JsonObject): Promise<void> {
    // Only a call of the 2026-07-28 revision has the version in its `_meta`, and that revision has no `ping`.
    const { progressToken: _, ..._meta } = objectOf(objectOf(params)._meta);
    const probe = _meta[PROTOCOL_VERSION_META_KEY]
      ? { method: "server/discover", params: { _meta } }
      : { method: "ping" };
    return this.inner.send({ jsonrpc: "2.0", id: "alive", ...probe } as JSONRPCMessage);
  }

  /** Words a failure. The message shows only the URL's origin, and hides any secret that the server quoted back. */
  #failure(error: unknown): SendFailure {
    const { origin, searchParams } = new URL(this.target.url);
    const words = Object.values(this.target.headers ?? {}).map((value) => value.split(" ").at(-1) ?? "");
    const secrets = [...words, ...searchParams.values()].filter((word) => word.length >= MIN_SECRET_LENGTH);
    const description =
      error instanceof SdkHttpError ? `HTTP ${error.status}: a redirect that is not followed` : messageOf(error);
    const reason = secrets.reduce((text, secret) => text.replaceAll(secret, "[hidden]"), description);
    const mayBeOtherRevision = error instanceof HttpStatusError && HANDSHAKE_REFUSALS.includes(error.status);
    return new SendFailure(`at ${origin} failed: ${reason}`, mayBeOtherRevision);
  }
}

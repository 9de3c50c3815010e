import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { tryParseJson } from "../files/index.js";
import type { ErrorCode } from "../protocol/index.js";
import { isJsonObject, stringifyJson } from "../world/index.js";
import type { ServerAddress } from "./address.js";
import { ClientError } from "./address.js";

const HANDSHAKE_TIMEOUT_MS = 30_000;
const CLOSE_TIMEOUT_MS = 1_000;
const PING_MS = 20_000;
const MAX_MISSED_PINGS = 5;

interface Waiter {
  resolve(data: unknown): void;
  reject(error: ClientError): void;
}

/** One WebSocket to a server. Frames carry no ids, because the server sends one reply to each, in order. */
export class Connection {
  private readonly waiting: Waiter[] = [];
  private readonly closed: Promise<void>;
  private failure: ClientError | undefined;
  private missedPings = 0;

  static open(address: ServerAddress, sessionId?: string): Promise<Connection> {
    const query = sessionId === undefined ? "" : `?session_id=${encodeURIComponent(sessionId)}`;
    const options = { headers: address.headers, handshakeTimeout: HANDSHAKE_TIMEOUT_MS, perMessageDeflate: false };
    const socket = new WebSocket(`${address.base}/ws${query}`, options);
    const connection = new Connection(socket, address);
    return new Promise((resolve, reject) => {
      socket.once("open", () => resolve(connection));
      socket.once("close", () => reject(connection.failure));
      socket.once("unexpected-response", async (_, response) => {
        connection.fail(address.httpError(response.statusCode ?? 0, await text(response).catch(() => "")));
      });
    });
  }

  private constructor(
    private readonly socket: WebSocket,
    private readonly address: ServerAddress,
  ) {
    const heartbeat = setInterval(() => this.beat(), PING_MS).unref();
    socket.on("message", (frame) => this.receive(tryParseJson(frame.toString())));
    socket.on("pong", () => {
      this.missedPings = 0;
    });
    socket.on("error", (error) => this.fail(address.connectionError(error)));
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        clearInterval(heartbeat);
        this.fail(address.connectionError("the server closed it."));
        resolve();
      });
    });
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  /** Sends a frame, and gives its reply's `data`. Calls may overlap. */
  async exchange<Data>(frame: { type: string; data?: unknown }): Promise<Data> {
    if (this.failure) throw this.failure;
    this.socket.send(stringifyJson(frame));
    return new Promise((resolve, reject) => this.waiting.push({ resolve: resolve as Waiter["resolve"], reject }));
  }

  /** Closes the socket, and rejects the requests that are unanswered. It may be called twice. */
  async close(): Promise<void> {
    this.rejectAll(new ClientError("SESSION_ERROR", "This client has been closed."));
    this.socket.close(1000);
    const timeout = setTimeout(() => this.socket.terminate(), CLOSE_TIMEOUT_MS);
    await this.closed;
    clearTimeout(timeout);
  }

  private receive(frame: unknown): void {
    this.missedPings = 0;
    if (!isJsonObject(frame) || !isJsonObject(frame.data)) {
      this.fail(this.address.connectionError("what came back is no OpenEnv frame."));
    } else if (frame.type !== "error") this.waiting.shift()?.resolve(frame.data);
    else {
      const error = new ClientError(frame.data.code as ErrorCode, String(frame.data.message));
      const waiter = this.waiting.shift();
      waiter?.reject(error);
      // A server that can't give us a session sends an error without being asked, and closes the socket.
      if (!waiter || error.code === "SESSION_ERROR") this.fail(error);
    }
  }

  private beat(): void {
    if (++this.missedPings > MAX_MISSED_PINGS) this.fail(this.address.connectionError("it no longer answers pings."));
    else if (this.socket.readyState === WebSocket.OPEN) this.socket.ping();
  }

  private rejectAll(error: ClientError): void {
    this.failure ??= error;
    for (const waiter of this.waiting.splice(0)) waiter.reject(this.failure);
  }

  private fail(error: ClientError): void {
    this.rejectAll(error);
    this.socket.terminate();
  }
}

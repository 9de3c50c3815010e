import { errorCode, InputError, messageOf } from "../errors/index.js";
import { tryParseJson } from "../files/index.js";
import type { ErrorCode } from "../protocol/index.js";
import { httpErrorSchema } from "../protocol/index.js";
import { stringifyJson } from "../world/index.js";

/**
 * A server's refusal, or a lost connection. An agent's mistake is never one of these: it comes back as an observation.
 */
export class ClientError extends Error {
  override readonly name = "ClientError";

  constructor(
    /** The server's error code, `HTTP_ERROR` if its reply had none, or `CONNECTION_ERROR` if there was no reply. */
    readonly code: ErrorCode | "HTTP_ERROR" | "CONNECTION_ERROR",
    message: string,
    /** The HTTP status, where there was one. */
    readonly status?: number,
  ) {
    super(message);
  }
}

export interface ClientOptions {
  /** The server's bearer token, or its admin token. Default: none. */
  readonly token?: string | undefined;
}

/** A server's base URL and token, with the HTTP requests and the errors that all clients share. */
export class ServerAddress {
  readonly base: string;
  readonly headers: Readonly<Record<string, string>>;

  constructor(url: string, { token }: ClientOptions) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !/^(http|ws)s?:$/.test(parsed.protocol) || parsed.username || parsed.password || parsed.search) {
      throw new InputError(
        "bad_url",
        "Write the server's URL like http://127.0.0.1:8000, without credentials or query.",
      );
    }
    if (token && !/^[ -~]+$/.test(token))
      throw new InputError("bad_key", "The token holds a character that a header can't carry.");
    this.base = parsed.origin.replace(/^ws/, "http") + parsed.pathname.replace(/\/+$/, "");
    this.headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  /** The server's root, under which its scenarios' base URLs lie. */
  get root(): string {
    return this.base.replace(/\/scenarios\/[^/]+(\/tools)?$/, "");
  }

  connectionError(cause: unknown): ClientError {
    const why = messageOf(cause) || errorCode(cause);
    return new ClientError("CONNECTION_ERROR", `The connection to ${this.base} failed: ${why}`);
  }

  httpError(status: number, body: string): ClientError {
    const { detail, code } = httpErrorSchema.loose().safeParse(tryParseJson(body)).data ?? {};
    return new ClientError(code ?? "HTTP_ERROR", detail ?? `${this.base} answered HTTP ${status}.`, status);
  }

  /**
   * Sends a GET, or a POST if there is a body. Throws `ClientError` unless JSON comes back with an `accepted` status.
   */
  async request<Reply>(
    url: string,
    body?: object,
    { signal, accepted = [200], headers }: RequestOptions = {},
  ): Promise<Reply> {
    const { request } = await import("undici");
    let status: number;
    let text: string;
    try {
      const sent = { ...this.headers, ...headers, ...(body && { "content-type": "application/json" }) };
      const reply = await request(url, {
        method: body ? "POST" : "GET",
        headers: sent,
        body: body && stringifyJson(body),
        signal,
      });
      status = reply.statusCode;
      text = await reply.body.text();
    } catch (error) {
      throw this.connectionError(error);
    }
    if (!accepted.includes(status)) throw this.httpError(status, text);
    const reply = tryParseJson(text);
    if (reply === undefined)
      throw new ClientError("HTTP_ERROR", `${this.base} is no afterstate server: it sent no JSON.`, status);
    return reply as Reply;
  }
}

interface RequestOptions {
  readonly signal?: AbortSignal | undefined;
  readonly accepted?: readonly number[];
  readonly headers?: Readonly<Record<string, string>>;
}

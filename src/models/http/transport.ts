// Makes single HTTP requests to a model's endpoint, with a timeout, proxy support and a limit on the reply's size.
import type { Dispatcher } from "undici";
import { messageOf } from "../../errors/index.js";
import { isJsonObject, noteNumberTypes, parseJson } from "../../world/index.js";
import { classifyErrorReply } from "./classify.js";
import type { ModelEndpoint } from "./endpoint.js";
import { RequestFailure } from "./failure.js";

const MAX_REPLY_BYTES = 32 * 2 ** 20;

/** A streaming server sends pings while its model thinks, so a silence this long means that it has failed. */
const MAX_STREAM_SILENCE_MS = 600_000;

/** A reply made of server-sent events. `events` has the data of each, parsed if it is JSON. */
export class EventStream {
  readonly events: unknown[];

  constructor(text: string, verbatim = false) {
    this.events = text.split(/\r?\n\r?\n/).flatMap((event) => {
      const data = event.split(/\r?\n/).flatMap((line) => (line.startsWith("data:") ? [line.slice(5)] : []));
      return data.length > 0 ? [jsonOrText(data.join("\n"), verbatim)] : [];
    });
  }
}

/**
 * Makes one attempt: a POST of `body`, or a GET without one. Returns the reply's JSON, its text if it is not JSON, or
 * an `EventStream`. Throws `RequestFailure` or the abort's reason.
 */
export type SendRequest = (url: URL, body: string | undefined, options: SendOptions) => Promise<unknown>;

interface SendOptions {
  readonly timeoutMs: number;
  /** The body asks for a stream, so a long silence is a failure even before the timeout. */
  readonly streamed?: boolean | undefined;
  /** Keeps `2.0` apart from 2 in the reply, which may hold a call's arguments as an object. */
  readonly verbatim?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export function transportTo(endpoint: ModelEndpoint): SendRequest {
  let dispatcher: Promise<Dispatcher> | undefined;

  async function exchange(
    url: URL,
    body: string | undefined,
    signal: AbortSignal,
    { streamed, verbatim }: SendOptions,
  ): Promise<unknown> {
    dispatcher ??= dispatcherFor(endpoint);
    const headers = await endpoint.headers();
    const reply = await (await dispatcher).request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: body === undefined ? "GET" : "POST",
      headers,
      body,
      signal,
      ...(streamed && { headersTimeout: MAX_STREAM_SILENCE_MS, bodyTimeout: MAX_STREAM_SILENCE_MS }),
    });
    const text = await readBody(reply.body);
    if (reply.statusCode >= 300) throw classifyErrorReply(reply.statusCode, jsonOrText(text), reply.headers);
    const isStream = streamed && /event-stream/.test(`${reply.headers["content-type"]}`);
    return isStream ? new EventStream(text, verbatim) : jsonOrText(text, verbatim);
  }

  return async (url, body, options) => {
    const { timeoutMs, signal } = options;
    signal?.throwIfAborted();
    const attempt = new AbortController();
    const abort = (): void => attempt.abort(signal?.reason);
    const timer = setTimeout(() => attempt.abort(new RequestFailure("timeout", `${timeoutMs / 1000} s`)), timeoutMs);
    signal?.addEventListener("abort", abort);
    // Fetching a token and opening a connection both ignore the signal, so the request is raced against it.
    const aborted = new Promise<never>((_resolve, reject) => {
      attempt.signal.addEventListener("abort", () => reject(attempt.signal.reason));
    });
    try {
      return await Promise.race([aborted, exchange(url, body, attempt.signal, options)]);
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof RequestFailure ? error : connectionFailure(error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  };
}

/**
 * An undici dispatcher with no limit on connections, which uses the environment's proxy except for loopback. Its own
 * 300 s timeouts are off, since each attempt has a timer.
 */
export async function dispatcherFor({ url, env, tls }: ModelEndpoint): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  const options = { connections: null, headersTimeout: 0, bodyTimeout: 0, autoSelectFamily: true, connect: tls };
  const httpProxy = env.http_proxy ?? env.HTTP_PROXY ?? "";
  const httpsProxy = env.https_proxy ?? env.HTTPS_PROXY ?? "";
  const loopback = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(url.hostname);
  if (loopback || !(httpProxy || httpsProxy)) return new Agent(options);
  return new EnvHttpProxyAgent({
    ...options,
    requestTls: tls,
    httpProxy,
    httpsProxy,
    noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
  });
}

export async function readBody(body: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    // No model may write this much, so the failure is the server's.
    if (bytes > MAX_REPLY_BYTES) throw new RequestFailure("bad_reply", "it is over 32 MiB");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function jsonOrText(text: string, verbatim = false): unknown {
  try {
    const value = parseJson(text);
    return verbatim ? noteNumberTypes(value, text) : value;
  } catch {
    return text;
  }
}

/** Classifies an error that undici threw. */
export function connectionFailure(error: unknown): RequestFailure {
  const code = isJsonObject(error) && typeof error.code === "string" ? error.code : "";
  if (/^UND_ERR_(?:HEADERS|BODY)_TIMEOUT$/.test(code)) return new RequestFailure("timeout", "the stream fell silent");
  const tls = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code);
  return tls
    ? new RequestFailure("bad_certificate", code)
    : new RequestFailure("unreachable", messageOf(error) || code);
}

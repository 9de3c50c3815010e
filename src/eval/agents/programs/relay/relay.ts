// A proxy that stands between one trial's program and its model's endpoint. It keeps the real key from the program, and
// records each request's cost and failure.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../../../errors/index.js";
import { sha256, tryParseJson } from "../../../../files/index.js";
import { type Api, ModelError, RequestFailure, readBody, textOf, toModelError } from "../../../../models/index.js";
import { isJsonObject, noteNumberTypes, ownValue, stringifyJson, withNumberTypes } from "../../../../world/index.js";
import type { AgentLog } from "../../agent-log.js";
import { forward, sendError, sendJson } from "./forward.js";
import type { ProgramRequest, Upstream, UpstreamRequest } from "./upstream.js";

const ROUTES: Readonly<Record<string, Api>> = {
  "/chat/completions": "chat",
  "/responses": "responses",
  "/messages": "messages",
  "/messages/count_tokens": "messages",
};

/**
 * These errors are the program's fault, since it wrote the request. So are errors of the kinds `context` and `output`.
 */
const REQUEST_ERROR_CODES = ["bad_request", "bad_parameter", "schema_refused", "include_refused", "call_id_format"];

const isProviderFailure = ({ kind, code }: ModelError): boolean =>
  (kind === "outage" || kind === "fatal") && !REQUEST_ERROR_CODES.includes(code);

export interface RelayTrial {
  readonly log: AgentLog;
  /** Aborts when the run is stopped, or reaches its cost cap. */
  readonly signal: AbortSignal;
  /** A request that the program has stopped waiting for counts as hanging once it is this old. */
  readonly hangAfterMs: number;
  /** How many entries the episode's transcript has now. */
  position(): number;
  /** Called when a request is sent to a different model from the one that it names. */
  onReplaced(asked: string): void;
}

/** One request of the program, and its outcome. */
interface Exchange {
  /** The hash of the request's body, by which a retry is recognised. */
  readonly hash: string;
  readonly started: number;
  readonly control: AbortController;
  done?: Promise<void>;
  outage?: ModelError;
}

export class Relay {
  /** How many requests were made with the trial's key. */
  requests = 0;
  readonly key = `afterstate-${randomBytes(24).toString("hex")}`;
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendError(response, 400, `the request can't be forwarded: ${messageOf(error)}`);
    });
  });
  /** The requests of the program's current turn, in the order in which they began. */
  private exchanges: Exchange[] = [];

  private constructor(
    private readonly upstream: Upstream,
    private readonly trial: RelayTrial,
  ) {}

  static async open(upstream: Upstream, trial: RelayTrial): Promise<Relay> {
    const relay = new Relay(upstream, trial);
    // A client may hold an idle connection for as long as it likes: closing it under a request would fail the agent.
    relay.server.keepAliveTimeout = 0;
    await once(relay.server.listen(0, "127.0.0.1"), "listening");
    trial.signal.addEventListener("abort", relay.abortRequests);
    return relay;
  }

  /** The environment variables that point OpenAI's and Anthropic's clients at this relay. */
  get environment(): Record<string, string> {
    const origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return {
      OPENAI_BASE_URL: `${origin}/v1`,
      OPENAI_API_BASE: `${origin}/v1`,
      OPENAI_API_KEY: this.key,
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: this.key,
    };
  }

  /**
   * Waits for the requests in flight, and returns the last provider failure that the program did not recover from. Any
   * later successful request counts as recovery. If the program then failed (`programFailed`), only a successful retry
   * of the same request counts.
   */
  async outage(programFailed: boolean): Promise<ModelError | undefined> {
    await this.drain();
    const all = this.exchanges;
    const recovered = ({ hash }: Exchange, at: number): boolean =>
      all.slice(at + 1).some((later) => !later.outage && (!programFailed || later.hash === hash));
    return all.findLast((exchange, at) => exchange.outage && !recovered(exchange, at))?.outage;
  }

  /** Forgets the failures so far. */
  nextTurn(): void {
    this.exchanges = [];
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.drain();
    this.trial.signal.removeEventListener("abort", this.abortRequests);
  }

  private readonly abortRequests = (): void => {
    for (const { control } of this.exchanges) control.abort();
  };

  private async drain(): Promise<void> {
    const { hangAfterMs } = this.trial;
    const hangs = new RequestFailure("timeout", `${hangAfterMs / 1000} s, half of the program's time`);
    const waits = this.exchanges.map(({ started, control, done }) => {
      const timer = setTimeout(() => control.abort(hangs), Math.max(0, started + hangAfterMs - performance.now()));
      return Promise.resolve(done).finally(() => clearTimeout(timer));
    });
    await Promise.all(waits);
  }

  private hasKey({ headers }: IncomingMessage): boolean {
    const presented = [headers.authorization?.replace(/^Bearer +/i, ""), headers["x-api-key"], headers["api-key"]];
    return presented.some((key) => timingSafeEqual(Buffer.from(sha256(`${key}`)), Buffer.from(sha256(this.key))));
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.hasKey(incoming)) {
      return sendError(response, 401, "send the key that is in OPENAI_API_KEY and ANTHROPIC_API_KEY.");
    }
    // Nothing of the path is passed on. It only chooses among the endpoint's own routes.
    const path = (incoming.url ?? "").replace(/\?.*/s, "").replace(/^(?:\/+v1)*\/+/, "/");
    if (incoming.method === "GET" && path === "/models") {
      const data = [{ id: this.upstream.target.name, object: "model", type: "model" }];
      return sendJson(response, 200, stringifyJson({ object: "list", data, has_more: false }));
    }
    const api = incoming.method === "POST" ? ownValue(ROUTES, path) : undefined;
    if (!api) return sendError(response, 404, "only Chat Completions, Responses and Messages are forwarded.");
    const text = await readBody(incoming.iterator({ destroyOnReturn: false }));
    const body = tryParseJson(text);
    if (!isJsonObject(body)) return sendError(response, 400, "the body must be a JSON object.");
    if (body.background === true) return sendError(response, 400, "the cost of a background response can't be seen.");
    this.trial.log.checkpoint();
    if (this.trial.signal.aborted || !this.server.listening) return sendError(response, 503, "the trial has ended.");

    // Only the Messages API holds the arguments of earlier calls as objects. Keep their number types, or the model
    // would read 2 where it wrote 2.0.
    const sent =
      api === "messages" ? { ...body, messages: withNumberTypes(noteNumberTypes(body, text).messages) } : body;
    const request = { api, countsTokens: path.endsWith("count_tokens"), headers: incoming.headers, body: sent };
    const exchange: Exchange = { hash: sha256(text), started: performance.now(), control: new AbortController() };
    try {
      exchange.done = this.forwardRequest(request, this.upstream.prepare(request), response, exchange);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      exchange.outage = error;
      sendError(response, 400, error.message);
    }
    this.requests++;
    this.exchanges.push(exchange);
  }

  private forwardRequest(
    request: ProgramRequest,
    outgoing: UpstreamRequest,
    response: ServerResponse,
    exchange: Exchange,
  ): Promise<void> {
    const { log, position, onReplaced } = this.trial;
    const { id, retry } = this.upstream;
    const { model, endpoint } = outgoing;
    const [index, first, asked] = [position(), this.requests === 0, textOf(request.body.model)];
    if (asked && asked !== model) onReplaced(asked);
    return forward({
      request,
      outgoing,
      response,
      retry,
      signal: exchange.control.signal,
      onReply(usage, reply) {
        const hide = (text: string): string => endpoint.secrets.hideExact(text);
        log.addUsage(usage);
        if (reply) log.addModelReply({ index, model, usage, reply }, hide);
      },
      onRefusal(refusal) {
        const error = toModelError(id, endpoint, refusal, undefined, first);
        if (isProviderFailure(error) && !request.countsTokens) exchange.outage = error;
      },
    });
  }
}

// The model endpoint that one trial's program is given. It holds the real key, and sees what is spent and what fails.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../../../errors/index.js";
import { sha256, tryParseJson } from "../../../../files/index.js";
import { type Api, explainRefusal, ModelError, Refusal, readBody, textOf } from "../../../../models/index.js";
import { isJsonObject, noteNumberTypes, ownValue, stringifyJson, withNumberTypes } from "../../../../world/index.js";
import type { AgentLog } from "../../agent-log.js";
import { forward, sendError, sendJson } from "./forward.js";
import type { Outgoing, ProgramRequest, Upstream } from "./upstream.js";

const ROUTES: Readonly<Record<string, Api>> = {
  "/chat/completions": "chat",
  "/responses": "responses",
  "/messages": "messages",
  "/messages/count_tokens": "messages",
};

/** The program wrote the request, so these refusals are its own doing, as are those of the kinds `context` and `output`. */
const ABOUT_THE_REQUEST = ["bad_request", "bad_parameter", "schema_refused", "include_refused", "call_id_format"];

const isProviders = ({ kind, code }: ModelError): boolean =>
  (kind === "outage" || kind === "fatal") && !ABOUT_THE_REQUEST.includes(code);

export interface RelayTrial {
  readonly log: AgentLog;
  /** Aborts when the run is stopped, or has spent what it may. */
  readonly signal: AbortSignal;
  /** How long a request may have taken before, once the program no longer waits for it, it counts as hanging. */
  readonly patienceMs: number;
  /** How many entries the episode's transcript has now. */
  position(): number;
  /** Told when a request gets another model than the one that it names. */
  onReplaced(asked: string): void;
}

interface Exchange {
  /** Of the request's body, by which a second try is known. */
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
  /** Those of the program's present turn, in the order in which they began. */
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
    trial.signal.addEventListener("abort", relay.giveUp);
    return relay;
  }

  /** The variables by which clients find their endpoint. */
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
   * The provider's failure that the program did not get past, once the requests in flight have ended. A program that
   * went on to a good reply has got past it. If it then `broke` down, only a second try of the same request counts.
   */
  async outage(broke: boolean): Promise<ModelError | undefined> {
    await this.drain();
    const all = this.exchanges;
    const recovered = ({ hash }: Exchange, at: number): boolean =>
      all.slice(at + 1).some((later) => !later.outage && (!broke || later.hash === hash));
    return all.findLast((exchange, at) => exchange.outage && !recovered(exchange, at))?.outage;
  }

  /** Forgets the failures so far. */
  nextTurn(): void {
    this.exchanges = [];
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.drain();
    this.trial.signal.removeEventListener("abort", this.giveUp);
  }

  private readonly giveUp = (): void => {
    for (const { control } of this.exchanges) control.abort();
  };

  private async drain(): Promise<void> {
    const { patienceMs } = this.trial;
    const hangs = new Refusal("timeout", `${patienceMs / 1000} s, half of the program's time`);
    const waits = this.exchanges.map(({ started, control, done }) => {
      const timer = setTimeout(() => control.abort(hangs), Math.max(0, started + patienceMs - performance.now()));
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

    // Only this API has the arguments of earlier calls as objects, where the model would read 2 for its own 2.0.
    const sent =
      api === "messages" ? { ...body, messages: withNumberTypes(noteNumberTypes(body, text).messages) } : body;
    const request = { api, counting: path.endsWith("count_tokens"), headers: incoming.headers, body: sent };
    const exchange: Exchange = { hash: sha256(text), started: performance.now(), control: new AbortController() };
    try {
      exchange.done = this.pass(request, this.upstream.prepare(request), response, exchange);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      exchange.outage = error;
      sendError(response, 400, error.message);
    }
    this.requests++;
    this.exchanges.push(exchange);
  }

  private pass(request: ProgramRequest, outgoing: Outgoing, response: ServerResponse, own: Exchange): Promise<void> {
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
      signal: own.control.signal,
      onReply(usage, reply) {
        const hide = (text: string): string => endpoint.secrets.hideExact(text);
        log.spend(usage);
        if (reply) log.modelWrote({ index, model, usage, reply }, hide);
      },
      onRefusal(refusal) {
        const error = explainRefusal(id, endpoint, refusal, undefined, first);
        if (isProviders(error) && !request.counting) own.outage = error;
      },
    });
  }
}

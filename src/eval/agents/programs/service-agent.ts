// An agent that is a running service with an OpenAI-style chat endpoint. Its mistakes are the agent's, unlike a model's.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { errorCode, InputError } from "../../../errors/index.js";
import { tryParseJson } from "../../../files/index.js";
import {
  chatCompletions,
  classify,
  connectionFailure,
  dispatcherFor,
  type Endpoint,
  endpointOf,
  type ModelConfig,
  ModelError,
  parseModelName,
  pricingOf,
  Refusal,
  readBody,
  UNKNOWN_USAGE,
  wireJson,
} from "../../../models/index.js";
import { onOneLine } from "../../../process/index.js";
import { isJsonObject } from "../../../world/index.js";
import type { Agent } from "../agent.js";
import type { AgentLog } from "../agent-log.js";
import { fewWarnings, type OpenAgentUrl, playOutside, type Turn, type TurnEnd } from "./outside-agent.js";
import { bodyOfEvents, eventsIn, isLastEvent, type StreamEvent } from "./relay/streams.js";

export interface Service {
  /** Its name in a run. */
  readonly label: string;
  /** How to reach it. No provider's key is ever sent to it. */
  readonly connection: Pick<ModelConfig, "base_url" | "api_key_env" | "headers" | "tls">;
  readonly seconds: number;
  /** The model that it is asked for, and by whose prices the usage that it reports is counted. */
  readonly model: ModelConfig | undefined;
}

export const MCP_URL_HEADER = "x-afterstate-mcp-url";

/** The service, or a gateway before it, says that it can't serve now. */
const OUTAGES = [429, 502, 503, 504];
/** Before the service has done anything, these say that the address or the key is wrong. */
const WRONG_SETUP = [301, 302, 307, 308, 401, 403, 404, 405];
/** The connection was made, and then the service let go of it or wrote what is no HTTP. */
const DROPPED = /^(?:UND_ERR_(?:SOCKET|RES_|HEADERS_OVERFLOW)|ECONNRESET|EPIPE|HPE_)/;

/** A service that is started beside a run may need a moment. */
const START_WAIT_MS = 5000;
const START_PAUSE_MS = 500;
const GREETING_SECONDS = 60;
const GREETING = {
  instructions: "This is a test of the connection. Answer with one word.",
  messages: [{ role: "user", content: "Hello." }],
} as const;
const NO_TOOLS = { content: "There are no tools in a test of the connection.", error: "execution_error" } as const;
const MAX_REPLY_LENGTH = 160_000;
const QUOTED_LENGTH = 300;

export function serviceAgent(service: Service, openDoor: OpenAgentUrl, warn: (message: string) => void): Agent {
  const { label, seconds } = service;
  const client = new ServiceClient(service);
  const tell = fewWarnings(warn);
  return {
    id: label,
    kind: "program",
    settings: {
      endpoint: client.endpoint.shown,
      seconds,
      model: service.model?.model,
      prices: client.pricing?.settings,
    },
    inProcessOnly: true,
    preflight: () => client.greet(openDoor),
    play(seat, log, signal) {
      const takeTurn = (turn: Turn): Promise<TurnEnd> => client.takeTurn(turn, log);
      const own = { seconds, takeTurn, warn: (problem: string) => tell(`${label} ${problem}`) };
      return playOutside(seat, log, signal, { ...own, manner: "conversation" }, openDoor);
    },
  };
}

/** A reply's status, and its body as JSON where it is that. */
interface Answer {
  readonly status: number;
  readonly body: unknown;
  /** The body as it came, or the data of its events. */
  readonly text: string;
}

type TurnRequest = Pick<Turn, "mcpUrl" | "instructions" | "messages">;

/** `own` says that the service took the request, so that the failure is its doing. */
function failureOf(error: unknown): { refusal: Refusal; own: boolean } {
  const refusal = error instanceof Refusal ? error : connectionFailure(error);
  const dropped = DROPPED.test(errorCode(error) ?? "") || (error as Error).name === "HTTPParserError";
  return { refusal, own: refusal.code === "bad_reply" || dropped };
}

class ServiceClient {
  readonly endpoint: Endpoint;
  readonly pricing;
  private readonly modelName: string;
  private dispatcher: Promise<Dispatcher> | undefined;

  constructor(private readonly service: Service) {
    const { label, connection, model } = service;
    const keyless = !connection.api_key_env;
    const target = parseModelName("local/service");
    this.endpoint = endpointOf({ ...connection, model: label }, target, "chat", { keyless });
    this.modelName = model ? parseModelName(model.model).name : label;
    this.pricing = model && pricingOf(model, parseModelName(model.model));
  }

  /** Posts a greeting as a turn would, with an MCP URL that lists no tools. Only a wrong address or key is thrown. */
  async greet(openDoor: OpenAgentUrl): Promise<void> {
    const door = await openDoor({ manner: "conversation", call: async () => NO_TOOLS });
    const request = { ...GREETING, mcpUrl: door.url };
    const answer = await this.postOnceStarted(request).finally(door.close);
    if (!answer || !WRONG_SETUP.includes(answer.status)) return;
    const code = [401, 403].includes(answer.status) ? "bad_key" : "bad_url";
    throw new InputError(code, this.wrongSetup(answer, request));
  }

  /** Undefined when the service took the request, and gave no whole reply. */
  private async postOnceStarted(request: TurnRequest): Promise<Answer | undefined> {
    const deadline = performance.now() + START_WAIT_MS;
    for (;;) {
      const signal = AbortSignal.timeout(Math.min(this.service.seconds, GREETING_SECONDS) * 1000);
      try {
        return await this.post(request, signal);
      } catch (error) {
        const { refusal, own } = failureOf(error);
        if (own || signal.aborted) return undefined;
        if (performance.now() > deadline || refusal.code !== "unreachable") {
          throw new InputError(refusal.code, this.says(`can't be reached (${this.quoted(refusal.message)})`));
        }
      }
      await sleep(START_PAUSE_MS);
    }
  }

  /** A turn is never sent twice, since the first may have called tools. */
  async takeTurn(turn: Turn, log: AgentLog): Promise<TurnEnd> {
    log.checkpoint();
    let answer: Answer | undefined;
    const crash = (problem: string): TurnEnd => {
      if (answer) log.printed(this.hidden(answer.text, turn));
      return { reason: "agent_crash", problem };
    };
    try {
      answer = await this.post(turn, turn.signal);
    } catch (error) {
      const { refusal, own } = failureOf(error);
      if (own || turn.signal.aborted) log.spend(UNKNOWN_USAGE);
      if (turn.signal.aborted) return { reason: "agent_timeout", problem: `ran past ${this.service.seconds} s` };
      if (own) return crash(`gave no whole reply (${this.quoted(refusal.message)})`);
      const kind = refusal.code === "bad_certificate" ? "fatal" : "outage";
      throw new ModelError(kind, refusal.code, this.says(`can't be reached (${this.quoted(refusal.message)})`));
    }

    const { status, body } = answer;
    const refused = status >= 300 || (isJsonObject(body) && Boolean(body.error));
    const answered = refused ? this.answered(answer, turn) : "";
    if (OUTAGES.includes(status)) throw new ModelError("outage", "server_error", this.says(answered));
    if (WRONG_SETUP.includes(status) && !turn.hasActed()) {
      throw new ModelError("fatal", "no_program", this.wrongSetup(answer, turn));
    }
    const tokens = chatCompletions.tokens(isJsonObject(body) ? body.usage : undefined);
    const { input, cachedInput, output, reasoning } = tokens;
    log.spend({ requests: 1, input, cachedInput, output, reasoning, costUsd: this.pricing?.costOf(tokens) ?? null });
    if (refused) return crash(answered);

    const reply = isJsonObject(body) ? chatCompletions.read(body) : new Refusal("bad_reply", "it is no JSON object");
    if (reply instanceof Refusal)
      return crash(`answered with no chat completion (${this.quoted(reply.message, turn)})`);
    if (reply.calls.length > 0)
      return crash(`answered with tool calls, which it must make itself at ${MCP_URL_HEADER}`);
    const text = this.endpoint.secrets.hideExact(reply.text.replaceAll(turn.mcpUrl, "<url>")).trim();
    // Frameworks answer so when they have swallowed an error, which must not pass where nothing was to change.
    if (!text) return crash("answered with a chat completion that has no text");
    if (reply.truncated || reply.text.length > MAX_REPLY_LENGTH) log.flags.add("truncated");
    return { reply: text.slice(0, MAX_REPLY_LENGTH).trim() };
  }

  private async post({ mcpUrl, instructions, messages }: TurnRequest, signal: AbortSignal): Promise<Answer> {
    const { origin, pathname, search } = this.endpoint.url;
    const system = instructions ? [{ role: "system", content: instructions }] : [];
    this.dispatcher ??= dispatcherFor(this.endpoint);
    const reply = await (await this.dispatcher).request({
      origin,
      path: pathname + search,
      method: "POST",
      headers: { ...(await this.endpoint.headers()), [MCP_URL_HEADER]: mcpUrl },
      body: wireJson({ model: this.modelName, messages: [...system, ...messages] }),
      // A new connection each time, so that an idle one which the service has closed is never taken for a crash.
      reset: true,
      signal,
    });
    const status = reply.statusCode;
    if (status >= 300 || !/event-stream/.test(`${reply.headers["content-type"]}`)) {
      const text = await readBody(reply.body);
      return { status, body: tryParseJson(text) ?? text, text };
    }
    const events: StreamEvent[] = [];
    for await (const event of eventsIn(reply.body)) {
      events.push(event);
      if (isLastEvent(event)) break;
    }
    return { status, body: bodyOfEvents("chat", events), text: events.map(({ data }) => data).join("\n") };
  }

  private answered({ status, body }: Answer, turn: TurnRequest): string {
    return `answered ${this.quoted(classify(status, body).message, turn)}`;
  }

  private wrongSetup(answer: Answer, turn: TurnRequest): string {
    return `${this.says(this.answered(answer, turn))} Check its key, and its URL, to which /chat/completions is added.`;
  }

  private says(what: string): string {
    return `${this.service.label} at ${this.endpoint.shown} ${what}.`;
  }

  private hidden(text: string, turn?: TurnRequest): string {
    return this.endpoint.secrets.hide(turn ? text.replaceAll(turn.mcpUrl, "<url>") : text);
  }

  private quoted(text: string, turn?: TurnRequest): string {
    return onOneLine(this.hidden(text, turn)).slice(0, QUOTED_LENGTH);
  }
}

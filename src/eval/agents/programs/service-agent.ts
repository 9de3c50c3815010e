// An agent that is a running service with an OpenAI-style chat endpoint. Unlike a model provider's, most of its errors
// count against the agent.

import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { errorCode, InputError } from "../../../errors/index.js";
import { tryParseJson } from "../../../files/index.js";
import {
  chatCompletions,
  classifyErrorReply,
  connectionFailure,
  dispatcherFor,
  endpointOf,
  type ModelConfig,
  type ModelEndpoint,
  ModelError,
  parseModelName,
  pricingOf,
  RequestFailure,
  readBody,
  UNKNOWN_USAGE,
  wireJson,
} from "../../../models/index.js";
import { onOneLine } from "../../../process/index.js";
import { isJsonObject } from "../../../world/index.js";
import { limitWarnings, type Warn } from "../../warnings.js";
import type { Agent } from "../agent.js";
import type { AgentLog } from "../agent-log.js";
import { type OpenAgentUrl, playOutside, type Turn, type TurnEnd } from "./outside-agent.js";
import { bodyOfEvents, eventsIn, isLastEvent, type StreamEvent } from "./relay/streams.js";

export interface Service {
  /** Its name in a run. */
  readonly label: string;
  /** How to reach it. No provider's key is ever sent to it. */
  readonly connection: Pick<ModelConfig, "base_url" | "api_key_env" | "headers" | "tls">;
  readonly seconds: number;
  /** The model to name in each request. Its prices are applied to the usage that the service reports. */
  readonly model: ModelConfig | undefined;
}

const MCP_URL_HEADER = "x-afterstate-mcp-url";

/** With these statuses the service, or a gateway in front of it, says that it is unavailable for now. */
const OUTAGE_STATUSES = [429, 502, 503, 504];
/** If the service has not acted yet, these statuses mean that the address or the key is wrong. */
const WRONG_SETUP_STATUSES = [301, 302, 307, 308, 401, 403, 404, 405];
/** These error codes mean that the service accepted the connection, and then dropped it or sent invalid HTTP. */
const DROPPED_CONNECTION = /^(?:UND_ERR_(?:SOCKET|RES_|HEADERS_OVERFLOW)|ECONNRESET|EPIPE|HPE_)/;

/** How long the preflight waits for a service that was started at the same time as the run. */
const START_WAIT_MS = 5000;
const START_PAUSE_MS = 500;
const GREETING_SECONDS = 60;
const GREETING = {
  instructions: "This is a test of the connection. Answer with one word.",
  messages: [{ role: "user", content: "Hello." }],
} as const;
const NO_TOOLS = { content: "There are no tools in a test of the connection.", error: "execution_error" } as const;
const MAX_REPLY_CHARS = 160_000;
const MAX_QUOTED_CHARS = 300;

export function serviceAgent(service: Service, openAgentUrl: OpenAgentUrl, warn: Warn): Agent {
  const { label, seconds } = service;
  const client = new ServiceClient(service);
  const limitedWarn = limitWarnings(warn);
  return {
    id: label,
    kind: "program",
    settings: {
      endpoint: client.endpoint.displayUrl,
      seconds,
      model: service.model?.model,
      prices: client.pricing?.settings,
    },
    inProcessOnly: true,
    preflight: () => client.greet(openAgentUrl),
    play(handle, log, signal) {
      const takeTurn = (turn: Turn): Promise<TurnEnd> => client.takeTurn(turn, log);
      const driver = { seconds, takeTurn, warn: (problem: string) => limitedWarn(`${label} ${problem}`) };
      return playOutside(handle, log, signal, { ...driver, talkMode: "conversation" }, openAgentUrl);
    },
  };
}

/** The service's reply. `body` is parsed if it is JSON, and is otherwise the text. */
interface ServiceReply {
  readonly status: number;
  readonly body: unknown;
  /** The body as it came, or the data of its events. */
  readonly text: string;
}

type TurnRequest = Pick<Turn, "mcpUrl" | "instructions" | "messages">;

/**
 * Classifies a failed request. `serviceAtFault` means that the service had accepted it, so the failure is the agent's.
 */
function failureOf(error: unknown): { refusal: RequestFailure; serviceAtFault: boolean } {
  const refusal = error instanceof RequestFailure ? error : connectionFailure(error);
  const dropped = DROPPED_CONNECTION.test(errorCode(error) ?? "") || (error as Error).name === "HTTPParserError";
  return { refusal, serviceAtFault: refusal.code === "bad_reply" || dropped };
}

class ServiceClient {
  readonly endpoint: ModelEndpoint;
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

  /** The preflight: posts a greeting, with an MCP URL that lists no tools. Throws only for a wrong address or key. */
  async greet(openAgentUrl: OpenAgentUrl): Promise<void> {
    const agentUrl = await openAgentUrl({ talkMode: "conversation", call: async () => NO_TOOLS });
    const request = { ...GREETING, mcpUrl: agentUrl.url };
    const answer = await this.postOnceStarted(request).finally(agentUrl.close);
    if (!answer || !WRONG_SETUP_STATUSES.includes(answer.status)) return;
    const code = [401, 403].includes(answer.status) ? "bad_key" : "bad_url";
    throw new InputError(code, this.wrongSetupMessage(answer, request));
  }

  /**
   * Posts the request, and retries for a while if nothing listens yet. Returns undefined if the service accepted the
   * request but gave no complete reply.
   */
  private async postOnceStarted(request: TurnRequest): Promise<ServiceReply | undefined> {
    const deadline = performance.now() + START_WAIT_MS;
    for (;;) {
      const signal = AbortSignal.timeout(Math.min(this.service.seconds, GREETING_SECONDS) * 1000);
      try {
        return await this.post(request, signal);
      } catch (error) {
        const { refusal, serviceAtFault } = failureOf(error);
        if (serviceAtFault || signal.aborted) return undefined;
        if (performance.now() > deadline || refusal.code !== "unreachable") {
          throw new InputError(refusal.code, this.sentence(`can't be reached (${this.excerpt(refusal.message)})`));
        }
      }
      await sleep(START_PAUSE_MS);
    }
  }

  /** Sends one turn. It is never retried, since the first try may have called tools. */
  async takeTurn(turn: Turn, log: AgentLog): Promise<TurnEnd> {
    log.checkpoint();
    let answer: ServiceReply | undefined;
    const crash = (problem: string): TurnEnd => {
      if (answer) log.addOutput(this.hideSecrets(answer.text, turn));
      return { reason: "agent_crash", problem };
    };
    try {
      answer = await this.post(turn, turn.signal);
    } catch (error) {
      const { refusal, serviceAtFault } = failureOf(error);
      if (serviceAtFault || turn.signal.aborted) log.addUsage(UNKNOWN_USAGE);
      if (turn.signal.aborted) return { reason: "agent_timeout", problem: `ran past ${this.service.seconds} s` };
      if (serviceAtFault) return crash(`gave no whole reply (${this.excerpt(refusal.message)})`);
      const kind = refusal.code === "bad_certificate" ? "fatal" : "outage";
      throw new ModelError(kind, refusal.code, this.sentence(`can't be reached (${this.excerpt(refusal.message)})`));
    }

    const { status, body } = answer;
    const refused = status >= 300 || (isJsonObject(body) && Boolean(body.error));
    const problem = refused ? this.describeReply(answer, turn) : "";
    if (OUTAGE_STATUSES.includes(status)) throw new ModelError("outage", "server_error", this.sentence(problem));
    if (WRONG_SETUP_STATUSES.includes(status) && !turn.hasActed()) {
      throw new ModelError("fatal", "no_program", this.wrongSetupMessage(answer, turn));
    }
    const tokens = chatCompletions.tokens(isJsonObject(body) ? body.usage : undefined);
    const { input, cachedInput, output, reasoning } = tokens;
    log.addUsage({ requests: 1, input, cachedInput, output, reasoning, costUsd: this.pricing?.costOf(tokens) ?? null });
    if (refused) return crash(problem);

    const reply = isJsonObject(body)
      ? chatCompletions.read(body)
      : new RequestFailure("bad_reply", "it is no JSON object");
    if (reply instanceof RequestFailure)
      return crash(`answered with no chat completion (${this.excerpt(reply.message, turn)})`);
    if (reply.calls.length > 0)
      return crash(`answered with tool calls, which it must make itself at ${MCP_URL_HEADER}`);
    const text = this.endpoint.secrets.hideExact(reply.text.replaceAll(turn.mcpUrl, "<url>")).trim();
    // Frameworks send an empty reply when they have swallowed an error. That must not pass a task that expects no
    // change.
    if (!text) return crash("answered with a chat completion that has no text");
    if (reply.truncated || reply.text.length > MAX_REPLY_CHARS) log.flags.add("truncated");
    return { reply: text.slice(0, MAX_REPLY_CHARS).trim() };
  }

  private async post({ mcpUrl, instructions, messages }: TurnRequest, signal: AbortSignal): Promise<ServiceReply> {
    const { origin, pathname, search } = this.endpoint.url;
    const system = instructions ? [{ role: "system", content: instructions }] : [];
    this.dispatcher ??= dispatcherFor(this.endpoint);
    const reply = await (await this.dispatcher).request({
      origin,
      path: pathname + search,
      method: "POST",
      headers: { ...(await this.endpoint.headers()), [MCP_URL_HEADER]: mcpUrl },
      body: wireJson({ model: this.modelName, messages: [...system, ...messages] }),
      // Use a new connection each time, so that an idle one that the service has closed is never mistaken for a crash.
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

  private describeReply({ status, body }: ServiceReply, turn: TurnRequest): string {
    return `answered ${this.excerpt(classifyErrorReply(status, body).message, turn)}`;
  }

  private wrongSetupMessage(answer: ServiceReply, turn: TurnRequest): string {
    return `${this.sentence(this.describeReply(answer, turn))} Check its key, and its URL, to which /chat/completions is added.`;
  }

  private sentence(what: string): string {
    return `${this.service.label} at ${this.endpoint.displayUrl} ${what}.`;
  }

  private hideSecrets(text: string, turn?: TurnRequest): string {
    return this.endpoint.secrets.hide(turn ? text.replaceAll(turn.mcpUrl, "<url>") : text);
  }

  private excerpt(text: string, turn?: TurnRequest): string {
    return onOneLine(this.hideSecrets(text, turn)).slice(0, MAX_QUOTED_CHARS);
  }
}

// The real endpoint behind an agent program's model: where each request goes, with what key, and at what price.
import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import { InputError } from "../../../../errors/index.js";
import {
  type Api,
  createEntryModel,
  deepMerge,
  dispatcherFor,
  type EndpointOptions,
  endpointOf,
  type ModelEndpoint,
  type ModelEntry,
  ModelError,
  type ModelName,
  type Pricing,
  parseModelName,
  pricingOf,
  probeEndpointOf,
  RequestFailure,
  type RetryPolicy,
  textOf,
  toModelError,
  transportTo,
  type Usage,
  VERTEX_VERSION,
  WIRE_FORMATS,
} from "../../../../models/index.js";
import { type JsonObject, objectOf, stringifyJson } from "../../../../world/index.js";

/** With this as the model's name, each request keeps the model that it asks for. */
const ANY_MODEL = "*";

/** Of a program's own headers, only those that switch features on are passed. */
const PASSED_HEADERS = ["anthropic-beta", "openai-beta"];

const PROBE_TIMEOUT_MS = 10_000;

/** A request as a program made it. */
export interface ProgramRequest {
  readonly api: Api;
  /** True for Anthropic's `count_tokens`, which costs nothing. */
  readonly countsTokens: boolean;
  readonly headers: IncomingHttpHeaders;
  readonly body: JsonObject;
}

/** A request that is ready for the real endpoint. */
export interface UpstreamRequest {
  readonly endpoint: ModelEndpoint;
  /** The model that will answer. */
  readonly model: string;
  /**
   * True if the relay asked for the stream's usage and the program did not. The program then doesn't expect that event.
   */
  readonly addsUsage: boolean;
  send(signal: AbortSignal): Promise<Dispatcher.ResponseData>;
  /** What a reply with this `usage` cost. */
  usageOf(usage: unknown): Usage;
}

export class Upstream {
  readonly id: string;
  /** The settings that the manifest records. They hold no secret. */
  readonly settings: JsonObject;
  readonly retry: RetryPolicy;
  /** How long the endpoint may be silent. */
  readonly timeoutMs: number;
  readonly target: ModelName;
  private readonly options: EndpointOptions;
  private readonly ownApi: Api;
  private readonly endpoints = new Map<Api, ModelEndpoint>();
  private readonly prices = new Map<string, Pricing>();
  private dispatcher: Promise<Dispatcher> | undefined;

  /** Checks the entry without sending a request, and throws `InputError` if it is wrong. */
  constructor(
    private readonly entry: ModelEntry,
    options: EndpointOptions = {},
  ) {
    const { native, retries = 4, max_retry_wait = 30, timeout = 600 } = entry;
    const { id, settings } = createEntryModel(entry, options);
    this.id = id;
    this.target = parseModelName(entry.model);
    this.ownApi = settings.api as Api;
    this.options = native ? { ...options, exactUrl: true, keyless: !native.bearer, bearer: native.bearer } : options;
    this.retry = { retries, maxWaitMs: max_retry_wait * 1000 };
    this.timeoutMs = timeout * 1000;
    const { provider, name, providerDefaults } = this.target;
    if (name === ANY_MODEL && (provider === "vertex" || /\/deployments\//.test(`${settings.url}`))) {
      throw new InputError("bad_model", `${entry.model}: this endpoint has the model in its URL. Name one.`);
    }
    const listed = name === ANY_MODEL && providerDefaults.priceList ? { source: "genai-prices" } : null;
    this.settings = deepMerge(settings, { api: undefined, prices: settings.prices ?? listed });
  }

  /** Whether the text holds the real key. */
  isSecretIn(text: string): boolean {
    return this.endpointFor(this.ownApi).secrets.hideExact(text) !== text;
  }

  /** Throws `InputError` for a dead address or a refused key. It spends nothing, and assumes no wire format. */
  async probe(): Promise<void> {
    const endpoint = this.endpointFor(this.ownApi);
    try {
      await transportTo(endpoint)(endpoint.probeUrl, undefined, { timeoutMs: PROBE_TIMEOUT_MS });
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      if (!["bad_key", "bad_certificate", "unreachable"].includes(error.code)) return;
      throw new InputError(error.code, toModelError(this.id, probeEndpointOf(endpoint), error).message);
    }
  }

  /** Throws `ModelError` for a wire format that the endpoint can't take. */
  prepare(request: ProgramRequest): UpstreamRequest {
    const { api, countsTokens, body } = request;
    const endpoint = this.endpointFor(api);
    const model = this.target.name === ANY_MODEL ? textOf(body.model) : this.target.name;
    const addsUsage = api === "chat" && body.stream === true && objectOf(body.stream_options).include_usage !== true;
    const fields = deepMerge(body, {
      model,
      ...(!countsTokens && this.parameters(api)),
      ...(addsUsage && { stream_options: { include_usage: true } }),
    });
    // Vertex has the model in the URL, and the version in the body.
    const forVertex = { model: undefined, anthropic_version: this.entry.api_version ?? VERTEX_VERSION };
    const json = stringifyJson(this.target.provider === "vertex" ? { ...fields, ...forVertex } : fields);
    const { origin, pathname, search } = (body.stream === true && endpoint.streamUrl) || endpoint.url;
    const passed = Object.entries(request.headers).filter(([name]) => PASSED_HEADERS.includes(name));
    const send = async (signal: AbortSignal): Promise<Dispatcher.ResponseData> => {
      this.dispatcher ??= dispatcherFor(endpoint);
      return (await this.dispatcher).request({
        origin,
        path: `${pathname}${countsTokens ? "/count_tokens" : ""}${search}`,
        method: "POST",
        headers: { ...Object.fromEntries(passed), ...(await endpoint.headers()) },
        body: json,
        signal,
        headersTimeout: this.timeoutMs,
        bodyTimeout: this.timeoutMs,
      });
    };
    return { endpoint, model, addsUsage, send, usageOf: (usage) => this.usageOf(api, model, usage) };
  }

  /** The parameters that the config sets, which override the program's. `store` is left to the program. */
  private parameters(api: Api): JsonObject {
    const { store, ...set } = WIRE_FORMATS[api].parameters({ ...this.target, config: this.entry, quirks: new Set() });
    return deepMerge(set, this.entry.extra_body ?? {});
  }

  private usageOf(api: Api, name: string, usage: unknown): Usage {
    const pricing = this.prices.get(name) ?? pricingOf(this.entry, { ...this.target, name });
    this.prices.set(name, pricing);
    const tokens = WIRE_FORMATS[api].tokens(usage);
    const { input, cachedInput, output, reasoning } = tokens;
    return { requests: 1, input, cachedInput, output, reasoning, costUsd: pricing.costOf(tokens) };
  }

  private endpointFor(api: Api): ModelEndpoint {
    if (api !== this.ownApi && (this.target.providerDefaults.api || this.options.exactUrl)) {
      const problem = `The program speaks the ${api} api, and ${this.id} takes the ${this.ownApi} api.`;
      throw new ModelError("fatal", "wrong_api", `${problem} Requests are not translated: choose another model.`);
    }
    const endpoint = this.endpoints.get(api) ?? endpointOf(this.entry, this.target, api, this.options);
    this.endpoints.set(api, endpoint);
    return endpoint;
  }
}

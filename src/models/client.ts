// Sends one model's requests. It builds each body, retries, adapts to what the endpoint refuses, and reads the reply.
import { excerpt } from "../errors/index.js";
import { isJsonObject, type JsonObject } from "../world/index.js";
import { classifyErrorReply } from "./http/classify.js";
import { type ModelEndpoint, probeEndpointOf, toModelError } from "./http/endpoint.js";
import { RequestFailure } from "./http/failure.js";
import { type RetryPolicy, withRetries } from "./http/retry.js";
import { EventStream, transportTo } from "./http/transport.js";
import {
  type AssistantMessage,
  addUsage,
  type Completion,
  type Model,
  type ModelRequest,
  type Usage,
} from "./model.js";
import type { Api } from "./model-config.js";
import { outputLimitOf } from "./output-limit.js";
import type { Pricing } from "./pricing.js";
import { messageOfEvents } from "./wire/anthropic-stream.js";
import { readCalls } from "./wire/read-calls.js";
import {
  type ModelTarget,
  packNativeItems,
  type Quirk,
  type WireFormat,
  type WireReply,
  wireJson,
} from "./wire/wire-format.js";

export interface ClientOptions {
  readonly id: string;
  readonly api: Api;
  readonly format: WireFormat;
  readonly target: Omit<ModelTarget, "quirks">;
  readonly parameters: JsonObject;
  readonly endpoint: ModelEndpoint;
  readonly pricing: Pricing;
  readonly warn: (message: string) => void;
}

const PROBE_TIMEOUT_MS = 10_000;

const TIMEOUT_SECONDS = 600;
/** Anthropic allows an hour for a reply of 128,000 tokens. */
const STREAM_TIMEOUT_SECONDS = 3600;

/** At 128,000 tokens an hour, a longer reply takes over ten minutes, and Anthropic asks for it to be streamed. */
const MAX_UNSTREAMED_TOKENS = 21_333;

/** Longer replies are cut. This much text fits one frame to the environment, even if every character is escaped. */
const MAX_REPLY_CHARACTERS = 160_000;

/** Makes a model's `complete` and `probe`. Both report a failed request as a `ModelError`. */
export function createClient(options: ClientOptions): Pick<Model, "complete" | "probe"> {
  const { id, api, format, parameters, endpoint, pricing, warn } = options;
  const { timeout, retries = 4, max_retry_wait: maxWait = 30 } = options.target.config;
  const policy: RetryPolicy = { retries, maxWaitMs: maxWait * 1000 };
  const quirks = new Set<Quirk>();
  const target = { ...options.target, quirks };
  const send = transportTo(endpoint);
  const checkTruncation = truncationDetector((tokens) => {
    warn(
      `${id}: the prompt stopped growing at ${tokens} tokens, so the server may be cutting it. Raise its context size.`,
    );
  });
  const probeTimeoutMs = Math.min((timeout ?? TIMEOUT_SECONDS) * 1000, PROBE_TIMEOUT_MS);
  const fetchModelEntry = (): Promise<unknown> => {
    const url = new URL(endpoint.probeUrl);
    url.pathname += `/${encodeURIComponent(target.name)}`;
    return send(url, undefined, { timeoutMs: probeTimeoutMs });
  };
  const outputLimit =
    api === "messages" && parameters.max_tokens === undefined ? outputLimitOf(target, fetchModelEntry) : undefined;
  let completedOnce = false;

  /** Sends one request and returns the reply's JSON, whether or not it was streamed. */
  async function post(fields: JsonObject, { signal, verbatim }: ModelRequest): Promise<JsonObject> {
    const streamed = api === "messages" && Number(fields.max_tokens) > MAX_UNSTREAMED_TOKENS;
    const url = (streamed && endpoint.streamUrl) || endpoint.url;
    const timeoutMs = (timeout ?? (streamed ? STREAM_TIMEOUT_SECONDS : TIMEOUT_SECONDS)) * 1000;
    const json = wireJson(streamed ? { ...fields, stream: true } : fields);
    const body = await send(url, json, { timeoutMs, streamed, verbatim, signal });
    if (body instanceof EventStream) return messageOfEvents(body.events);
    if (isJsonObject(body)) return body;
    throw Array.isArray(body)
      ? classifyErrorReply(200, body)
      : new RequestFailure("bad_reply", `not JSON: ${excerpt(String(body)) || "it is empty"}`);
  }

  async function complete(request: ModelRequest): Promise<Completion> {
    // Tokens that failed attempts used. They are paid for, so they are added to the final usage.
    let failedUsage: Usage | undefined;

    async function attempt(loweredLimit?: number): Promise<Completion> {
      const max_tokens = loweredLimit ?? (await outputLimit?.current());
      const knownQuirks = new Set(quirks);
      const adapted = quirks.has("schema_refused") ? { ...request, responseSchema: undefined } : request;
      const fields = deepMerge({ model: target.name, max_tokens, ...format.conversation(adapted, target) }, parameters);
      try {
        const body = await post(fields, request);
        const reply = body.error || body.object === "error" ? classifyErrorReply(200, body) : format.read(body);
        const tokens = format.tokens(body.usage);
        const { input, cachedInput, output, reasoning } = tokens;
        const usage = { requests: 1, input, cachedInput, output, reasoning, costUsd: pricing.costOf(tokens) };
        const total = failedUsage ? addUsage(failedUsage, usage) : usage;
        if (!(reply instanceof RequestFailure)) return completionOf(reply, request, total);
        if (input !== null && output !== null) failedUsage = total;
        // The model wrote no token, so the filter must have rejected the prompt and not the reply.
        if (reply.code !== "content_filter" || output !== 0) throw reply;
        throw new RequestFailure(reply.code, reply.message, undefined, "prompt_filtered");
      } catch (error) {
        if (!(error instanceof RequestFailure)) throw error;
        const lower = max_tokens && outputLimit?.lowerAfter(error, max_tokens);
        if (lower) return attempt(lower);
        const quirk = quirkOf(error, adapted);
        if (!quirk || knownQuirks.has(quirk)) throw error;
        if (quirk === "schema_refused" && !quirks.has(quirk)) warn(`${id} takes no response schema; asking without.`);
        quirks.add(quirk);
        return attempt(loweredLimit);
      }
    }

    const completion = await withRetries(() => attempt(), policy, request.signal).catch((error: unknown) => {
      throw publicError(error, failedUsage, request.first);
    });
    completedOnce = true;
    // Only a self-hosted server or a custom URL is suspected of truncating prompts.
    if (!target.providerDefaults.priceList || target.config.base_url) checkTruncation(request, completion);
    return completion;
  }

  function completionOf(reply: WireReply, request: ModelRequest, usage: Usage): Completion {
    const message = {
      role: "assistant",
      text: reply.text.slice(0, MAX_REPLY_CHARACTERS),
      calls: readCalls(reply.calls, request),
      reasoning: reply.reasoning || undefined,
      native: packNativeItems(api, reply.items),
    } as const;
    return { message, truncated: reply.truncated || reply.text.length > MAX_REPLY_CHARACTERS, usage };
  }

  async function probe(): Promise<void> {
    const list = (): Promise<unknown> => send(endpoint.probeUrl, undefined, { timeoutMs: probeTimeoutMs });
    try {
      await withRetries(list, { retries: Math.min(retries, 1), maxWaitMs: Math.min(policy.maxWaitMs, 1000) });
    } catch (error) {
      // Gateways and restricted keys may not list models. In that case the probe asks for one short completion.
      const unlisted = error instanceof RequestFailure && ["bad_url", "forbidden", "bad_request"].includes(error.code);
      if (!unlisted) throw error instanceof RequestFailure ? toModelError(id, probeEndpointOf(endpoint), error) : error;
      if (!completedOnce) await complete({ messages: [{ role: "user", text: "Say OK." }] });
    }
  }

  const publicError = (error: unknown, usage?: Usage, first?: boolean): unknown =>
    error instanceof RequestFailure ? toModelError(id, endpoint, error, usage, first) : error;

  return { complete, probe };
}

/** The quirk that this failure reveals, if the request can be sent again in another form. */
function quirkOf({ code }: RequestFailure, request: ModelRequest): Quirk | undefined {
  if (code === "schema_refused") return request.responseSchema && code;
  return code === "call_id_format" || code === "include_refused" ? code : undefined;
}

/** Merges `overrides` into `base`, nested objects too, and leaves out undefined values. */
export function deepMerge(base: JsonObject, overrides: JsonObject): JsonObject {
  const merged = new Map(Object.entries(base).filter(([, value]) => value !== undefined));
  for (const [key, value] of Object.entries(overrides)) {
    const under = merged.get(key);
    if (value !== undefined)
      merged.set(key, isJsonObject(under) && isJsonObject(value) ? deepMerge(under, value) : value);
  }
  return Object.fromEntries(merged);
}

/**
 * Returns a check to run after each completion. It detects a server that silently drops the start of a long prompt, as
 * Ollama does: the conversation grew and its token count didn't. It calls `onTruncated` with that count, once.
 */
function truncationDetector(
  onTruncated: (tokens: number) => void,
): (request: ModelRequest, completion: Completion) => void {
  const promptTokensOf = new WeakMap<AssistantMessage, number>();
  let reported = false;
  return ({ messages }, { message, usage: { input } }) => {
    if (reported || input === null) return;
    promptTokensOf.set(message, input);
    const replies = messages.filter((earlier) => earlier.role === "assistant");
    const last = replies.at(-1);
    // Chat templates drop old reasoning after a user message, so the prompt may then shrink without truncation.
    const mayShrink = messages.at(-1)?.role === "user" && replies.some((reply) => reply.reasoning);
    if (!last || mayShrink || input > (promptTokensOf.get(last) ?? 0)) return;
    reported = true;
    onTruncated(input);
  };
}

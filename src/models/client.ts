import { excerpt } from "../errors/index.js";
import { isJsonObject, type JsonObject } from "../world/index.js";
import { classify } from "./http/classify.js";
import { asProbed, type Endpoint } from "./http/endpoint.js";
import { explainRefusal } from "./http/explain.js";
import { Refusal } from "./http/refusal.js";
import { type RetryPolicy, withRetries } from "./http/retry.js";
import { EventStream, transportTo } from "./http/transport.js";
import type { Completion, Model, ModelRequest, Usage } from "./model.js";
import type { Api } from "./model-config.js";
import { outputLimitOf } from "./output-limit.js";
import type { Pricing } from "./pricing.js";
import { watchPrompts } from "./prompt-watch.js";
import { addUsage } from "./usage.js";
import { messageOfEvents } from "./wire/anthropic-stream.js";
import { readCalls } from "./wire/read-calls.js";
import { nativeOf, type Quirk, type Target, type WireFormat, type WireReply, wireJson } from "./wire/wire-format.js";

export interface ClientParts {
  readonly id: string;
  readonly api: Api;
  readonly format: WireFormat;
  readonly target: Omit<Target, "quirks">;
  readonly parameters: JsonObject;
  readonly endpoint: Endpoint;
  readonly pricing: Pricing;
  readonly warn: (message: string) => void;
}

const PROBE_TIMEOUT_MS = 10_000;

const TIMEOUT_SECONDS = 600;
/** Anthropic reckons with an hour for a reply of 128,000 tokens. */
const STREAM_TIMEOUT_SECONDS = 3600;

/** At that pace a longer reply takes over ten minutes, and Anthropic asks for such requests to be streamed. */
const MAX_UNSTREAMED_TOKENS = 21_333;

/** Even if every character needs an escape, this much text fits one frame to the environment. */
const LONGEST_TEXT = 160_000;

/** The requests of one model: who is asked, how often, and what a failure is called. */
export function clientOf(parts: ClientParts): Pick<Model, "complete" | "probe"> {
  const { id, api, format, parameters, endpoint, pricing, warn } = parts;
  const { timeout, retries = 4, max_retry_wait: maxWait = 30 } = parts.target.config;
  const policy: RetryPolicy = { retries, maxWaitMs: maxWait * 1000 };
  const quirks = new Set<Quirk>();
  const target = { ...parts.target, quirks };
  const send = transportTo(endpoint);
  const watch = watchPrompts((tokens) => {
    warn(
      `${id}: the prompt stopped growing at ${tokens} tokens, so the server may be cutting it. Raise its context size.`,
    );
  });
  const probeTimeoutMs = Math.min((timeout ?? TIMEOUT_SECONDS) * 1000, PROBE_TIMEOUT_MS);
  const describe = (): Promise<unknown> => {
    const url = new URL(endpoint.probeUrl);
    url.pathname += `/${encodeURIComponent(target.name)}`;
    return send(url, undefined, { timeoutMs: probeTimeoutMs });
  };
  const limit = api === "messages" && parameters.max_tokens === undefined ? outputLimitOf(target, describe) : undefined;
  let completedOnce = false;

  /** Sends one request, and gives its reply's JSON whether or not that came as a stream. */
  async function post(fields: JsonObject, { signal, verbatim }: ModelRequest): Promise<JsonObject> {
    const streamed = api === "messages" && Number(fields.max_tokens) > MAX_UNSTREAMED_TOKENS;
    const url = (streamed && endpoint.streamUrl) || endpoint.url;
    const timeoutMs = (timeout ?? (streamed ? STREAM_TIMEOUT_SECONDS : TIMEOUT_SECONDS)) * 1000;
    const json = wireJson(streamed ? { ...fields, stream: true } : fields);
    const body = await send(url, json, { timeoutMs, streamed, verbatim, signal });
    if (body instanceof EventStream) return messageOfEvents(body.events);
    if (isJsonObject(body)) return body;
    throw Array.isArray(body)
      ? classify(200, body)
      : new Refusal("bad_reply", `not JSON: ${excerpt(String(body)) || "it is empty"}`);
  }

  async function complete(request: ModelRequest): Promise<Completion> {
    let spent: Usage | undefined;

    async function attempt(lowered?: number): Promise<Completion> {
      const max_tokens = lowered ?? (await limit?.current());
      const known = new Set(quirks);
      const asked = quirks.has("schema_refused") ? { ...request, responseSchema: undefined } : request;
      const fields = merge({ model: target.name, max_tokens, ...format.conversation(asked, target) }, parameters);
      try {
        const body = await post(fields, request);
        const reply = body.error || body.object === "error" ? classify(200, body) : format.read(body);
        const tokens = format.tokens(body.usage);
        const { input, cachedInput, output, reasoning } = tokens;
        const usage = { requests: 1, input, cachedInput, output, reasoning, costUsd: pricing.costOf(tokens) };
        const total = spent ? addUsage(spent, usage) : usage;
        if (!(reply instanceof Refusal)) return completionOf(reply, request, total);
        if (input !== null && output !== null) spent = total;
        // A filter that let the model write no token has judged the prompt.
        if (reply.code !== "content_filter" || output !== 0) throw reply;
        throw new Refusal(reply.code, reply.message, undefined, "prompt_filtered");
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const lower = max_tokens && limit?.lowerAfter(error, max_tokens);
        if (lower) return attempt(lower);
        const quirk = quirkOf(error, asked);
        if (!quirk || known.has(quirk)) throw error;
        if (quirk === "schema_refused" && !quirks.has(quirk)) warn(`${id} takes no response schema; asking without.`);
        quirks.add(quirk);
        return attempt(lowered);
      }
    }

    const completion = await withRetries(() => attempt(), policy, request.signal).catch((error: unknown) => {
      throw explained(error, spent, request.first);
    });
    completedOnce = true;
    if (!target.traits.priceList || target.config.base_url) watch(request, completion);
    return completion;
  }

  function completionOf(reply: WireReply, request: ModelRequest, usage: Usage): Completion {
    const message = {
      role: "assistant",
      text: reply.text.slice(0, LONGEST_TEXT),
      calls: readCalls(reply.calls, request),
      reasoning: reply.reasoning || undefined,
      native: nativeOf(api, reply.items),
    } as const;
    return { message, truncated: reply.truncated || reply.text.length > LONGEST_TEXT, usage };
  }

  async function probe(): Promise<void> {
    const list = (): Promise<unknown> => send(endpoint.probeUrl, undefined, { timeoutMs: probeTimeoutMs });
    try {
      await withRetries(list, { retries: Math.min(retries, 1), maxWaitMs: Math.min(policy.maxWaitMs, 1000) });
    } catch (error) {
      // Gateways and restricted keys may offer no list of models. One completion then settles it.
      const unlisted = error instanceof Refusal && ["bad_url", "forbidden", "bad_request"].includes(error.code);
      if (!unlisted) throw error instanceof Refusal ? explainRefusal(id, asProbed(endpoint), error) : error;
      if (!completedOnce) await complete({ messages: [{ role: "user", text: "Say OK." }] });
    }
  }

  const explained = (error: unknown, usage?: Usage, first?: boolean): unknown =>
    error instanceof Refusal ? explainRefusal(id, endpoint, error, usage, first) : error;

  return { complete, probe };
}

function quirkOf({ code }: Refusal, request: ModelRequest): Quirk | undefined {
  if (code === "schema_refused") return request.responseSchema && code;
  return code === "call_id_format" || code === "include_refused" ? code : undefined;
}

/** Lays `over` on `base`, object into object, and leaves out whatever is undefined. */
export function merge(base: JsonObject, over: JsonObject): JsonObject {
  const merged = new Map(Object.entries(base).filter(([, value]) => value !== undefined));
  for (const [key, value] of Object.entries(over)) {
    const under = merged.get(key);
    if (value !== undefined) merged.set(key, isJsonObject(under) && isJsonObject(value) ? merge(under, value) : value);
  }
  return Object.fromEntries(merged);
}

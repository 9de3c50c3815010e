import { isJsonObject, type JsonObject } from "../world/json.js";
import { classify } from "./http/classify.js";
import type { Endpoint } from "./http/endpoint.js";
import { causeOf, Refusal } from "./http/refusal.js";
import { type RetryPolicy, withRetries } from "./http/retry.js";
import { transportTo } from "./http/transport.js";
import type { Completion, Model, ModelRequest, Usage } from "./model.js";
import type { Api } from "./model-config.js";
import { ModelError } from "./model-error.js";
import type { Pricing } from "./pricing.js";
import { watchPrompts } from "./prompt-watch.js";
import { addUsage } from "./usage.js";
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
const LONGEST_DETAIL = 300;

/** Even if every character needs an escape, this much text fits one frame to the environment. */
const LONGEST_TEXT = 160_000;

/** The requests of one model: who is asked, how often, and what a failure is called. */
export function clientOf(parts: ClientParts): Pick<Model, "complete" | "probe"> {
  const { id, api, format, parameters, endpoint, pricing, warn } = parts;
  const { timeout = 600, retries = 4, max_retry_wait: maxWait = 30 } = parts.target.config;
  const policy: RetryPolicy = { retries, maxWaitMs: maxWait * 1000 };
  const quirks = new Set<Quirk>();
  const target = { ...parts.target, quirks };
  const send = transportTo(endpoint);
  const watch = watchPrompts((tokens) => {
    warn(
      `${id}: the prompt stopped growing at ${tokens} tokens, so the server may be cutting it. Raise its context size.`,
    );
  });
  let completedOnce = false;

  async function complete(request: ModelRequest): Promise<Completion> {
    let spent: Usage | undefined;

    async function attempt(): Promise<Completion> {
      const known = new Set(quirks);
      const asked = quirks.has("schema_refused") ? { ...request, responseSchema: undefined } : request;
      const fields = merge({ model: target.name, ...format.conversation(asked, target) }, parameters);
      try {
        const body = await send(endpoint.url, wireJson(fields), timeout * 1000, request.signal);
        if (!isJsonObject(body)) throw Array.isArray(body) ? classify(200, body) : new Refusal("bad_reply", "not JSON");
        const reply = body.error || body.object === "error" ? classify(200, body) : format.read(body);
        const tokens = format.tokens(body.usage);
        const { input, cachedInput, output, reasoning } = tokens;
        const usage = { requests: 1, input, cachedInput, output, reasoning, costUsd: pricing.costOf(tokens) };
        const total = spent ? addUsage(spent, usage) : usage;
        if (!(reply instanceof Refusal)) return completionOf(reply, request, total);
        if (input !== null && output !== null) spent = total;
        throw reply;
      } catch (error) {
        const quirk = error instanceof Refusal ? quirkOf(error, asked) : undefined;
        if (!quirk || known.has(quirk)) throw error;
        if (quirk === "schema_refused" && !quirks.has(quirk)) warn(`${id} takes no response schema; asking without.`);
        quirks.add(quirk);
        return attempt();
      }
    }

    const completion = await withRetries(attempt, policy, request.signal).catch((error: unknown) => {
      throw explained(error, spent);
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
    const list = (): Promise<unknown> => send(endpoint.probeUrl, undefined, Math.min(timeout * 1000, PROBE_TIMEOUT_MS));
    try {
      await withRetries(list, { retries: Math.min(retries, 1), maxWaitMs: Math.min(policy.maxWaitMs, 1000) });
    } catch (error) {
      // Gateways and restricted keys may offer no list of models. One completion then settles it.
      const unlisted = error instanceof Refusal && ["bad_url", "forbidden", "bad_request"].includes(error.code);
      if (!unlisted) throw explained(error);
      if (!completedOnce) await complete({ messages: [{ role: "user", text: "Say OK." }] });
    }
  }

  function explained(error: unknown, usage?: Usage): unknown {
    if (!(error instanceof Refusal)) return error;
    const { kind, says, advice } = causeOf(error.code);
    // Hidden before it is cut: half a key would no longer be recognised.
    const detail = endpoint.secrets.hide(error.message).replace(/[\s\p{C}]+/gu, " ");
    const next = error.code === "bad_key" ? `Check ${endpoint.keySource}.` : (advice ?? "");
    const message = `${id} at ${endpoint.shown}: ${says} (${detail.slice(0, LONGEST_DETAIL).trim()}). ${next}`;
    return new ModelError(kind, error.code, message.trim(), usage);
  }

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

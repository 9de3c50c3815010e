// The interface that each model API implements, and the helpers that the implementations share.
import { z } from "zod";
import { argumentsToWrite } from "../../events/index.js";
import { sha256 } from "../../files/index.js";
import {
  deeperThan,
  isExactNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  objectOf,
  pythonJson,
  stringifyJson,
} from "../../world/index.js";
import type { RequestFailure } from "../http/failure.js";
import type { AssistantMessage, ModelRequest, ModelToolCall, RequestStyle } from "../model.js";
import type { Api, ModelConfig } from "../model-config.js";
import { isClaude, type ModelName } from "../providers.js";

/** Null means unknown. `input` includes cache reads and writes, and `output` includes reasoning. */
export interface TokenCounts {
  readonly input: number | null;
  readonly cachedInput: number | null;
  readonly cacheWrite: number | null;
  /** The part of `cacheWrite` that is kept for an hour, at a higher price. */
  readonly longCacheWrite?: number | null;
  readonly output: number | null;
  readonly reasoning: number | null;
  /** What the endpoint says it charged, in US dollars. */
  readonly charged?: number | null;
}

/** A call as it came off the wire: any part may be missing or of any type. */
export interface WireCall {
  readonly id: unknown;
  readonly name: unknown;
  readonly arguments: unknown;
}

export interface WireReply {
  readonly text: string;
  readonly reasoning: string;
  readonly calls: readonly WireCall[];
  readonly truncated: boolean;
  /** Provider-specific items that later requests must send back. They hold no call's arguments. */
  readonly items: readonly JsonObject[];
}

/** A limitation of an endpoint that the client has learnt from an error, and works around. None affects sampling. */
export type Quirk = "call_id_format" | "schema_refused" | "include_refused";

/** The model that a request is encoded for. */
export interface ModelTarget extends ModelName {
  readonly config: ModelConfig;
  readonly quirks: ReadonlySet<Quirk>;
}

/** Turns a conversation into one API's request body, and its reply back. Does no I/O. */
export interface WireFormat {
  /** Config keys that this API has no field for. */
  readonly unsupportedKeys: readonly (keyof ModelConfig)[];
  /** The fields that are the same in every request. Throws `InputError` for a value that this API lacks. */
  parameters(target: ModelTarget): JsonObject;
  /** The fields that differ between requests: messages, tools and the response schema. */
  conversation(request: ModelRequest, target: ModelTarget): JsonObject;
  /** Reads the `usage` field of a reply. */
  tokens(usage: unknown): TokenCounts;
  read(body: JsonObject): WireReply | RequestFailure;
}

/** Replaces an empty message, which several endpoints refuse. */
export const orPlaceholder = (text: string): string => (text.trim() ? text : "(empty)");

const countSchema = z.number().min(0).max(Number.MAX_SAFE_INTEGER).nullable().catch(null);

/** Reads the named token counts from anything; one that is missing or not a number is null. */
export function readCounts<Name extends string>(value: unknown, ...names: Name[]): Record<Name, number | null> {
  const fields = objectOf(value);
  return Object.fromEntries(
    names.map((name) => [name, countSchema.parse(isExactNumber(fields[name]) ? Number(fields[name]) : fields[name])]),
  ) as Record<Name, number | null>;
}

export const objectsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isJsonObject) : []);
export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** Anything deeper could overflow the stack when it is written out again. */
const MAX_NATIVE_DEPTH = 48;

/** Makes an `AssistantMessage`'s `native` value, which names its API so that no other API is sent the items. */
export function packNativeItems(api: Api, items: readonly JsonObject[]): Json | undefined {
  return items.length === 0 || deeperThan(items, MAX_NATIVE_DEPTH) ? undefined : { api, items };
}

/** A message's native items, if they came from this API. */
export function nativeItemsOf(api: Api, { native }: AssistantMessage): JsonObject[] {
  return isJsonObject(native) && native.api === api ? objectsIn(native.items) : [];
}

/** An earlier call's arguments, for the APIs that take them as text. */
export function argumentsText(call: ModelToolCall, { likeLiteLlm }: RequestStyle): string {
  return (likeLiteLlm ? pythonJson : wireJson)(argumentsToWrite(call));
}

/** Writes JSON that strict parsers accept: a lone surrogate, from a model or from cut text, becomes U+FFFD. */
export function wireJson(value: unknown): string {
  const json = stringifyJson(value);
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, (match) => (match.length === 2 ? match : "\ufffd"));
}

/**
 * Added to a block, this has Anthropic cache the prompt up to there. Bedrock and Vertex refuse the alternative, one
 * mark on the whole request.
 */
export const CACHE_MARK = { cache_control: { type: "ephemeral" } } as const;

/** Whether to add cache marks. Claude caches only what is marked, and an agent resends its conversation every turn. */
export function usesPromptCache(target: ModelTarget): boolean {
  const { provider, providerDefaults, config } = target;
  // A config with its own `cache_control` may set another lifetime, and the two must not be mixed.
  if (config.extra_body?.cache_control !== undefined) return false;
  const hostsClaude = (config.api ?? providerDefaults.api) === "messages" && providerDefaults.api === "messages";
  return (
    config.prompt_cache ??
    (hostsClaude || (isClaude(target) && (config.api === "messages" || provider === "openrouter")))
  );
}

const digest = (text: string): string => sha256(text).slice(0, 9);

/**
 * A tool's name in a form that every provider accepts. MCP allows more characters, and a name that the model made up
 * must not get the rest of its conversation refused.
 */
export function wireName(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]/g, "_").slice(0, 54) || "tool"}_${digest(name)}`;
}

/** The call's id if it matches `accepted`, and otherwise a hash of it: nine characters, the same in every request. */
export function wireId(id: string, accepted: RegExp): string {
  return accepted.test(id) ? id : digest(id);
}

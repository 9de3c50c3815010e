import { isJsonObject, type JsonObject, objectOf } from "../../world/index.js";
import { classifyErrorReply } from "../http/classify.js";
import { RequestFailure } from "../http/failure.js";
import type { ModelMessage, RequestStyle } from "../model.js";
import { geminiSchema } from "./gemini-schema.js";
import { objectSchema } from "./object-schema.js";
import {
  argumentsText,
  CACHE_MARK,
  type ModelTarget,
  nativeItemsOf,
  objectsIn,
  orPlaceholder,
  readCounts,
  textOf,
  usesPromptCache,
  type WireFormat,
  wireId,
  wireName,
} from "./wire-format.js";

const MISTRAL_MODEL = /(?:mi[sx]|minis|codes|devs|magis|pix)tral/i;

const isOpenAi = ({ provider }: ModelTarget): boolean => provider === "openai" || provider === "azure";

/**
 * The Chat Completions API. A message's first native item holds its reasoning fields, and the rest hold each call's.
 */
export const chatCompletions: WireFormat = {
  unsupportedKeys: [],

  parameters(target) {
    const { temperature, top_p, top_k, seed, frequency_penalty, presence_penalty, ...config } = target.config;
    const effort = config.reasoning_effort;
    return {
      ...{ temperature, top_p, top_k, seed, frequency_penalty, presence_penalty },
      [isOpenAi(target) ? "max_completion_tokens" : "max_tokens"]: config.max_tokens,
      ...(target.provider === "openrouter" ? { reasoning: effort && { effort } } : { reasoning_effort: effort }),
    };
  },

  conversation({ messages, tools = [], responseSchema, likeLiteLlm }, target) {
    // Mistral's servers accept only call ids of nine letters and digits.
    const nineCharacters = target.quirks.has("call_id_format") || MISTRAL_MODEL.test(target.name);
    const idPattern = nineCharacters ? /^[a-zA-Z\d]{9}$/ : /./s;
    const functions = tools.map(({ name, description, inputSchema }) => ({
      type: "function",
      function: {
        name: wireName(name),
        description,
        parameters: schemaFor(target, inputSchema),
      },
    }));
    const encoded = messages.map((message) => encode(message, idPattern, { likeLiteLlm }, target));
    return {
      messages: usesPromptCache(target) ? withCacheMarks(encoded) : encoded,
      ...(tools.length > 0 && {
        tools: functions,
        tool_choice: likeLiteLlm ? "auto" : undefined,
        parallel_tool_calls: target.config.parallel_tool_calls,
      }),
      response_format: responseSchema && { type: "json_schema", json_schema: responseSchema },
    };
  },

  tokens(usage) {
    const all = readCounts(
      usage,
      "prompt_tokens",
      "completion_tokens",
      "total_tokens",
      "prompt_cache_hit_tokens",
      "cost",
    );
    const cache = readCounts(objectOf(usage).prompt_tokens_details, "cached_tokens", "cache_write_tokens");
    const reasoning = readCounts(objectOf(usage).completion_tokens_details, "reasoning_tokens").reasoning_tokens;
    // A prompt is never empty, so zeros mean that the server doesn't count tokens.
    const input = all.prompt_tokens || null;
    const completion = all.prompt_tokens === 0 ? null : all.completion_tokens;
    // Gemini and xAI leave reasoning out of the completion's count, but include it in the total.
    let extraReasoning =
      input && all.total_tokens && completion !== null ? Math.max(0, all.total_tokens - input - completion) : 0;
    if (!extraReasoning && reasoning && reasoning > (completion ?? 0)) extraReasoning = reasoning;
    return {
      input,
      cachedInput: cache.cached_tokens ?? all.prompt_cache_hit_tokens,
      cacheWrite: cache.cache_write_tokens,
      output: completion === null ? null : completion + extraReasoning,
      reasoning: reasoning || extraReasoning || reasoning,
      charged: all.cost,
    };
  },

  read(body) {
    const [choice] = objectsIn(body.choices);
    if (!choice) return new RequestFailure("bad_reply", "it has no choices");
    if (choice.error) return classifyErrorReply(200, choice);
    const finish = `${textOf(choice.finish_reason)} ${textOf(choice.native_finish_reason)}`.trim();
    const message = objectOf(choice.message);
    const calls = objectsIn(message.tool_calls);
    const { text, thought } = splitContent(message.content);
    const replyText = text || textOf(message.refusal);

    if (!replyText && calls.length === 0) {
      if (/malformed|unexpected_tool_call/i.test(finish)) return new RequestFailure("malformed_output", finish);
      if (/content_filter|safety|prohibited|recitation/i.test(finish))
        return new RequestFailure("content_filter", finish);
    }
    if (/^(?:error|abort|insufficient_system_resource)/.test(finish)) {
      return new RequestFailure("server_error", `the reply ended with "${finish}"`);
    }
    if (!isJsonObject(choice.message)) return new RequestFailure("bad_reply", "its choice has no message");
    if (!isContent(message.content)) return new RequestFailure("bad_reply", "its content is no text");

    const reasoningFields = pick(
      message,
      "reasoning_content",
      "reasoning",
      "reasoning_details",
      "thinking_blocks",
      "extra_content",
    );
    const items = [
      thought ? { ...reasoningFields, content: message.content } : reasoningFields,
      ...calls.map((call) => pick(call, "extra_content", "provider_specific_fields")),
    ];
    const details = objectsIn(message.reasoning_details).map((part) => textOf(part.text ?? part.summary));
    return {
      text: replyText,
      reasoning: textOf(message.reasoning_content) || textOf(message.reasoning) || thought || details.join(""),
      calls: calls.map(({ id, function: called }) => {
        return { id, name: objectOf(called).name, arguments: objectOf(called).arguments };
      }),
      truncated: /^(?:length|model_length|content_filter)/.test(finish),
      items: items.some((item) => Object.keys(item).length > 0) ? items : [],
    };
  },
};

const isContent = (content: unknown): boolean =>
  content == null || typeof content === "string" || (Array.isArray(content) && content.every(isJsonObject));

function schemaFor({ provider, name, providerDefaults }: ModelTarget, schema: JsonObject): JsonObject {
  if (provider === "gemini" || /gemini/i.test(name)) return geminiSchema(objectSchema(schema));
  return providerDefaults.selfHosted ? schema : objectSchema(schema);
}

/**
 * Puts cache marks on the system message, and at the ends of this request and the previous one. OpenRouter passes them
 * on to Anthropic.
 */
function withCacheMarks(messages: readonly JsonObject[]): JsonObject[] {
  const lastOf = (role: string): number => messages.findLastIndex((message) => message.role === role);
  const marked = [lastOf("system"), lastOf("assistant") - 1, messages.length - 1];
  return messages.map((message, index) => {
    const text = textOf(message.content);
    if (!marked.includes(index) || !text.trim()) return message;
    return { ...message, content: [{ type: "text", text, ...CACHE_MARK }] };
  });
}

function encode(message: ModelMessage, idPattern: RegExp, style: RequestStyle, target: ModelTarget): JsonObject {
  if (message.role === "tool")
    return { role: "tool", tool_call_id: wireId(message.callId, idPattern), content: message.text };
  if (message.role !== "assistant") return { role: message.role, content: message.text };
  const [reasoningFields, ...callFields] = nativeItemsOf("chat", message);
  if (message.calls.length === 0)
    return { role: "assistant", content: orPlaceholder(message.text), ...reasoningFields };
  const calls = message.calls.map((call, index) => ({
    id: wireId(call.id, idPattern),
    type: "function",
    function: { name: wireName(call.name), arguments: argumentsText(call, style) },
    ...callFields[index],
  }));
  // The content is never null, which Ollama refuses. LiteLLM omits it, which only OpenAI is known to accept.
  const content = !message.text && style.likeLiteLlm && isOpenAi(target) ? undefined : message.text;
  return { role: "assistant", content, ...reasoningFields, tool_calls: calls };
}

function pick(source: JsonObject, ...fields: string[]): JsonObject {
  return Object.fromEntries(fields.flatMap((field) => (source[field] == null ? [] : [[field, source[field]]])));
}

/** Separates the reasoning from the text. A server without a reasoning parser leaves it in, as parts or in tags. */
function splitContent(content: unknown): { text: string; thought: string } {
  if (typeof content !== "string") {
    const parts = objectsIn(content);
    const join = (items: JsonObject[]): string => items.map((part) => textOf(part.text)).join("");
    const thought = parts.map(({ thinking }) => textOf(thinking) || join(objectsIn(thinking))).join("");
    return { text: join(parts), thought };
  }
  const open = /^\s*<(think|thinking|thought)>/.exec(content);
  // Some templates put the opening tag in the prompt.
  const close = `</${open?.[1] ?? "think"}>`;
  const end = content.indexOf(close);
  const start = open?.[0].length ?? 0;
  if (end >= 0) return { text: content.slice(end + close.length).trim(), thought: content.slice(start, end).trim() };
  return open ? { text: "", thought: content.slice(start).trim() } : { text: content, thought: "" };
}

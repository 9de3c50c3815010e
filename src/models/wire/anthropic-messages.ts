import { InputError } from "../../errors/index.js";
import { argumentsToWrite } from "../../events/index.js";
import { type JsonObject, objectOf } from "../../world/index.js";
import { RequestFailure } from "../http/failure.js";
import type { AssistantMessage, ModelMessage } from "../model.js";
import { objectSchema } from "./object-schema.js";
import {
  CACHE_MARK,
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

export const VERTEX_VERSION = "vertex-2023-10-16";

const CALL_ID = /^[\w-]+$/;

const isCall = (block: JsonObject): boolean => block.type === "tool_use";
const isThinking = (block: JsonObject): boolean => block.type === "thinking" || block.type === "redacted_thinking";
const textBlock = (text: string): JsonObject => ({ type: "text", text: orPlaceholder(text) });

/** Anthropic's Messages API. A message's native items are the reply's content blocks. */
export const anthropicMessages: WireFormat = {
  unsupportedKeys: ["seed", "frequency_penalty", "presence_penalty"],

  parameters({ config: { temperature, top_p, top_k, max_tokens, reasoning_effort: effort, model } }) {
    const sampling = { max_tokens, temperature, top_p, top_k };
    if (effort === undefined) return sampling;
    if (effort === "minimal") {
      throw new InputError("bad_setting", `${model}: the messages api has no reasoning_effort "minimal". Use "low".`);
    }
    if (effort === "none") return { ...sampling, thinking: { type: "disabled" } };
    return { ...sampling, thinking: { type: "adaptive" }, output_config: { effort } };
  },

  conversation({ messages, tools = [], responseSchema }, target) {
    const { config } = target;
    const turns: { role: string; content: JsonObject[] }[] = [];
    const system: string[] = [];
    for (const message of messages) {
      if (message.role === "system") {
        system.push(message.text);
        continue;
      }
      // All the results of one batch must come in one user turn.
      const role = message.role === "assistant" ? "assistant" : "user";
      const last = turns.at(-1);
      if (last?.role === role) last.content = last.content.concat(encode(message));
      else turns.push({ role, content: encode(message) });
    }
    const toolDefinitions = tools.map(({ name, description, inputSchema }) => {
      return { name: wireName(name), description, input_schema: objectSchema(inputSchema) };
    });
    const oneCall =
      config.parallel_tool_calls === false ? { type: "auto", disable_parallel_tool_use: true } : undefined;
    const usesCache = usesPromptCache(target);
    // The last two user turns get a cache mark, because Anthropic looks back only 20 blocks for an earlier one.
    for (const { content } of usesCache ? turns.filter(({ role }) => role === "user").slice(-2) : []) {
      content.push({ ...content.pop(), ...CACHE_MARK });
    }
    const instructions = system.join("\n\n");
    return {
      // Vertex takes the model in the URL and the version in the body.
      ...(target.provider === "vertex" && {
        model: undefined,
        anthropic_version: config.api_version ?? VERTEX_VERSION,
      }),
      system: !instructions.trim()
        ? undefined
        : usesCache
          ? [{ ...textBlock(instructions), ...CACHE_MARK }]
          : instructions,
      messages: turns,
      ...(tools.length > 0 && { tools: toolDefinitions, tool_choice: oneCall }),
      output_config: responseSchema && { format: { type: "json_schema", schema: responseSchema.schema } },
    };
  },

  tokens(usage) {
    const all = readCounts(
      usage,
      "input_tokens",
      "output_tokens",
      "cache_read_input_tokens",
      "cache_creation_input_tokens",
    );
    const { cache_read_input_tokens: cachedInput, cache_creation_input_tokens: cacheWrite } = all;
    // This API's `input_tokens` excludes cached tokens.
    const input = all.input_tokens === null ? null : all.input_tokens + (cachedInput ?? 0) + (cacheWrite ?? 0);
    return {
      input: input || null,
      cachedInput,
      cacheWrite,
      longCacheWrite: readCounts(objectOf(usage).cache_creation, "ephemeral_1h_input_tokens").ephemeral_1h_input_tokens,
      output: input === 0 ? null : all.output_tokens,
      reasoning: readCounts(objectOf(usage).output_tokens_details, "thinking_tokens").thinking_tokens,
    };
  },

  read(body) {
    if (!Array.isArray(body.content)) return new RequestFailure("bad_reply", "it has no content");
    const blocks = objectsIn(body.content);
    const textOfBlocks = (type: string): string =>
      blocks.map((block) => (block.type === type ? textOf(block[type]) : "")).join("");
    const text = textOfBlocks("text");
    const calls = blocks.filter(isCall).map(({ id, name, input }) => ({ id, name, arguments: input }));
    const stop = textOf(body.stop_reason);
    if (!text && calls.length === 0) {
      if (stop === "refusal") return new RequestFailure("content_filter", stop);
      if (stop === "model_context_window_exceeded") return new RequestFailure("context_overflow", stop);
      if (stop === "schema_enforcement_failed") return new RequestFailure("malformed_output", stop);
    }
    return {
      text,
      reasoning: textOfBlocks("thinking"),
      calls,
      truncated: ["max_tokens", "model_context_window_exceeded", "refusal"].includes(stop),
      items: blocks.some(isThinking) ? blocks.map((block) => (isCall(block) ? { ...block, input: {} } : block)) : [],
    };
  },
};

function encode(message: ModelMessage): JsonObject[] {
  if (message.role === "assistant") return encodeAssistant(message);
  if (message.role !== "tool") return [textBlock(message.text)];
  const content = orPlaceholder(message.text);
  return [{ type: "tool_result", tool_use_id: wireId(message.callId, CALL_ID), content, is_error: message.isError }];
}

/** Rebuilds an earlier reply's blocks, with its thinking and its calls in their original order. */
function encodeAssistant(message: AssistantMessage): JsonObject[] {
  const calls: JsonObject[] = message.calls.map((call) => {
    return { type: "tool_use", id: wireId(call.id, CALL_ID), name: wireName(call.name), input: argumentsToWrite(call) };
  });
  const native = nativeItemsOf("messages", message);
  const kept = (native.length > 0 ? native : [{ type: "text", text: message.text }]).flatMap((block: JsonObject) => {
    if (isCall(block)) return calls.splice(0, 1).map((call) => ({ ...block, ...call }));
    return block.type === "text" && !textOf(block.text).trim() ? [] : [block];
  });
  const blocks = [...kept, ...calls];
  // Anthropic refuses a turn that is empty or ends in a thinking block.
  const last = blocks.at(-1);
  return last && !isThinking(last) ? blocks : [...blocks, textBlock("")];
}

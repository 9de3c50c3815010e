import { type JsonObject, objectOf } from "../../world/index.js";
import { RequestFailure } from "../http/failure.js";
import type { AssistantMessage, ModelMessage, RequestStyle } from "../model.js";
import { objectSchema } from "./object-schema.js";
import {
  argumentsText,
  nativeItemsOf,
  objectsIn,
  orPlaceholder,
  readCounts,
  textOf,
  type WireFormat,
  wireId,
  wireName,
} from "./wire-format.js";

const CALL_ID = /^.{1,64}$/s;

const isCall = (item: JsonObject): boolean => item.type === "function_call";

/** OpenAI's Responses API, with nothing stored on the server. A message's native items are the reply's output. */
export const responses: WireFormat = {
  unsupportedKeys: ["top_k", "seed", "frequency_penalty", "presence_penalty"],

  parameters({ config: { temperature, top_p, max_tokens, reasoning_effort: effort } }) {
    return { temperature, top_p, max_output_tokens: max_tokens, reasoning: effort && { effort }, store: false };
  },

  conversation({ messages, tools = [], responseSchema, likeLiteLlm }, { config, quirks }) {
    // `strict` is on by default, and models then fill optional fields with junk.
    const functions = tools.map(({ name, description, inputSchema }) => {
      return {
        type: "function",
        name: wireName(name),
        description,
        parameters: objectSchema(inputSchema),
        strict: false,
      };
    });
    return {
      input: messages.flatMap((message) => encode(message, { likeLiteLlm })),
      ...(tools.length > 0 && { tools: functions, parallel_tool_calls: config.parallel_tool_calls }),
      include: quirks.has("include_refused") ? undefined : ["reasoning.encrypted_content"],
      text: responseSchema && { format: { type: "json_schema", ...responseSchema, strict: false } },
    };
  },

  tokens(usage) {
    const {
      input_tokens: input,
      output_tokens: output,
      cost,
    } = readCounts(usage, "input_tokens", "output_tokens", "cost");
    const cache = readCounts(objectOf(usage).input_tokens_details, "cached_tokens", "cache_write_tokens");
    return {
      input: input || null,
      cachedInput: cache.cached_tokens,
      cacheWrite: cache.cache_write_tokens,
      output: input === 0 ? null : output,
      reasoning: readCounts(objectOf(usage).output_tokens_details, "reasoning_tokens").reasoning_tokens,
      charged: cost,
    };
  },

  read(body) {
    const status = textOf(body.status) || "completed";
    if (status !== "completed" && status !== "incomplete")
      return new RequestFailure("server_error", `its status is ${status}`);
    if (!Array.isArray(body.output)) return new RequestFailure("bad_reply", "it has no output");
    const output = objectsIn(body.output);
    const partsOf = (type: string, field: string): string[] =>
      output
        .filter((item) => item.type === type)
        .map((item) => objectsIn(item[field]).map((part) => textOf(part.text ?? part.refusal)))
        .map((parts) => parts.join(type === "message" ? "" : "\n\n"))
        .filter(Boolean);
    const text = partsOf("message", "content").join("\n\n");
    const calls = output
      .filter(isCall)
      .map((item) => ({ id: item.call_id, name: item.name, arguments: item.arguments }));
    if (!text && calls.length === 0 && objectOf(body.incomplete_details).reason === "content_filter") {
      return new RequestFailure("content_filter", "the reply is incomplete");
    }
    return {
      text,
      reasoning: [...partsOf("reasoning", "summary"), ...partsOf("reasoning", "content")].join("\n\n"),
      calls,
      truncated: status === "incomplete",
      items: output.map((item) => (isCall(item) ? { ...item, arguments: "" } : item)),
    };
  },
};

function encode(message: ModelMessage, style: RequestStyle): JsonObject[] {
  if (message.role === "assistant") return encodeAssistant(message, style);
  if (message.role !== "tool") return [{ role: message.role, content: message.text }];
  return [{ type: "function_call_output", call_id: wireId(message.callId, CALL_ID), output: message.text }];
}

/** Rebuilds an earlier reply's output items, with its reasoning and its calls in their original order. */
function encodeAssistant(message: AssistantMessage, style: RequestStyle): JsonObject[] {
  const calls = message.calls.map((call) => ({
    type: "function_call",
    call_id: wireId(call.id, CALL_ID),
    name: wireName(call.name),
    arguments: argumentsText(call, style),
  }));
  const items = nativeItemsOf("responses", message).flatMap((item) => {
    if (!isCall(item)) return [item];
    const call = calls.shift();
    return call ? [{ ...item, ...call }] : [];
  });
  // The API refuses a reasoning item with nothing after it, which the output limit can leave behind.
  while (items.at(-1)?.type === "reasoning") items.pop();
  if (items.length === 0 && (message.text || calls.length === 0)) {
    items.push({ role: "assistant", content: orPlaceholder(message.text) });
  }
  return [...items, ...calls];
}

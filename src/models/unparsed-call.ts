// Detects a tool call that the server failed to parse, and so left in the reply's text or in a call's name.
import type { ToolSpec } from "../backends/index.js";
import type { AssistantMessage } from "./model.js";
import { wireName } from "./wire/wire-format.js";

/** The tokens with which model families open a call. The server's parser should have removed them from the text. */
const CALL_MARKERS = new RegExp(
  [
    /<\|?(?:\w{1,16}:)?(?:tool|function)_calls?(?:_\w{1,16}){0,2}\|?>/, // Hermes, Qwen, GLM, Granite, Kimi, MiniMax
    /<function=|<invoke name=|<\|python_tag\|>|<start_function_call>/, // Qwen Coder, Claude, Llama, Gemma
    /\[TOOL_CALLS\]|<｜tool▁calls?▁begin｜>|\bto=functions\.|```tool_(?:call|code)/, // Mistral, DeepSeek, gpt-oss, Gemini
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** A call's name with the template's own tokens still in it, such as `book<|channel|>commentary`. */
const MARKED_NAME = /<\||<\/?(?:tool_call|arg_key|function)|\[ARGS\]/;

const NAME_FIELD = /"(?:name|tool|function)"\s*:\s*"(?:functions\.)?([^"]{1,128})"/g;

/** Matches a reply that is only `book(…)` or `[book(…)]`. */
const PYTHON_CALL = /^\[?([\w.-]{1,128})\(.*\)\]?$/s;

/** Whether the model tried to call a tool and the endpoint returned the attempt unparsed. Such a call is never run. */
export function hasUnparsedCall({ text, calls, reasoning }: AssistantMessage, tools: readonly ToolSpec[]): boolean {
  const isOffered = (name: string | undefined): boolean =>
    tools.some((tool) => tool.name === name || wireName(tool.name) === name);
  if (calls.length > 0) return calls.some(({ name }) => MARKED_NAME.test(name) && !isOffered(name));
  const trimmed = text.trim();
  // A reasoning parser that misses the end of the thinking swallows the call, and leaves an empty reply.
  if (!trimmed) return CALL_MARKERS.test(reasoning ?? "");
  if (CALL_MARKERS.test(trimmed) || isOffered(PYTHON_CALL.exec(trimmed)?.[1])) return true;
  return [...trimmed.matchAll(NAME_FIELD)].some(([, name]) => isOffered(name));
}

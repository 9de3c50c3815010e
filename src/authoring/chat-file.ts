// Reads transcripts in the form of OpenAI's Chat Completions.
import { z } from "zod";
import { CONVERSATION_OVER_TEXT } from "../episode/index.js";
import { InputError, schemaProblemSummary } from "../errors/index.js";
import { readText, tryParseJson } from "../files/index.js";
import { readArguments } from "../models/index.js";
import { readJsonLines } from "../scenario/index.js";
import { isJsonObject, type Json, objectOf, stringifyJson } from "../world/index.js";
import type { ConversationEntry } from "./conversation.js";

const functionSchema = z.object({ name: z.string(), arguments: z.unknown().optional() });

const messageSchema = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool", "function"]),
  content: z.unknown().optional(),
  tool_calls: z.array(z.object({ id: z.string().nullish(), function: functionSchema })).nullish(),
  function_call: functionSchema.nullish(),
  tool_call_id: z.string().nullish(),
});

const chatSchema = z.object({ messages: z.array(messageSchema) });

type ChatMessage = z.output<typeof messageSchema>;

export interface Transcript {
  /** The transcript's line number, if it comes from a JSON Lines file. */
  readonly line: number | undefined;
  readonly value: Json;
}

/**
 * Reads a file's transcripts. A transcript is a list of messages or an object with `messages`. A JSON file holds one
 * transcript or a list of them, and a JSON Lines file holds one transcript, or one message, on each line.
 */
export function readTranscripts(file: string): Transcript[] {
  const whole = tryParseJson(readText(file));
  const found: Transcript[] =
    whole === undefined
      ? readJsonLines(file)
      : (Array.isArray(whole) ? whole : [whole]).map((value) => ({ line: undefined, value }));
  if (found.length === 0) throw new InputError("bad_file", "It holds no transcript.", { file });
  const areMessages = found.every(({ value }) => isJsonObject(value) && "role" in value);
  return areMessages ? [{ line: undefined, value: found.map(({ value }) => value) }] : found;
}

function textOf({ role, content }: ChatMessage): string {
  if (typeof content === "string" || content === null || content === undefined) return content ?? "";
  const parts = Array.isArray(content) ? content.map(objectOf) : undefined;
  const nonText = parts?.find(({ text, refusal }) => typeof (text ?? refusal) !== "string");
  if (parts && !nonText) return parts.map(({ text, refusal }) => text ?? refusal).join("\n");
  if (role === "tool" || role === "function") return stringifyJson(content);
  const what = nonText?.type ? `a part of the type ${stringifyJson(nonText.type)}` : "content that is not text";
  throw new InputError("bad_file", `A message of the ${role} has ${what}. Only text and "tool_calls" can be replayed.`);
}

/** Removes the server prefix that MCP clients add to a tool's name, as in `mcp__clinic__book`. */
function withoutServerPrefix(name: string, tools: readonly string[]): string {
  const suffixMatches = tools.filter((tool) => name.endsWith(`__${tool}`) || name.endsWith(`.${tool}`));
  return tools.includes(name) || suffixMatches.length !== 1 ? name : (suffixMatches[0] as string);
}

/**
 * Converts a transcript to messages and calls. `tools` are the names of the scenario's tools. Throws an InputError
 * without a file or line, which the caller adds.
 */
export function entriesFromChat({ value }: Transcript, tools: readonly string[]): ConversationEntry[] {
  const chat = Array.isArray(value) ? { messages: value } : value;
  const parsed = chatSchema.safeParse(chat);
  if (!parsed.success) {
    throw new InputError(
      "bad_file",
      `This is not a Chat Completions transcript. ${schemaProblemSummary(chatSchema, chat)}`,
    );
  }
  const { messages } = parsed.data;
  return messages.flatMap((message, at): ConversationEntry[] => {
    if (message.role === "user") return [{ by: "user", text: textOf(message) }];
    if (message.role !== "assistant") return [];
    const text = textOf(message);
    const calls = message.tool_calls ?? (message.function_call ? [{ id: null, function: message.function_call }] : []);
    // Text that comes with tool calls is dropped, because the user never saw it.
    if (calls.length === 0) return [{ by: "agent", text }];
    const end = messages.findIndex(({ role }, index) => index > at && role === "assistant");
    const answers = messages
      .slice(at, end < 0 ? undefined : end)
      .filter(({ role }) => role === "tool" || role === "function");
    return calls.flatMap(({ id, function: { name, arguments: rawArguments } }, index): ConversationEntry[] => {
      const byPosition = answers[index]?.tool_call_id ? undefined : answers[index];
      const answer = answers.find(({ tool_call_id }) => id && tool_call_id === id) ?? byPosition;
      const result = answer && textOf(answer);
      const { arguments: args, parseError } = readArguments(rawArguments);
      if (parseError) return [];
      const tool = withoutServerPrefix(name, tools);
      if (tools.includes(tool) || (tool !== "send_message" && tool !== "finish_task")) {
        return [{ tool, arguments: args, result, refused: undefined }];
      }
      const agentMessage: ConversationEntry = { by: "agent", text: String(args.text ?? "") };
      return tool === "send_message" && result && result !== CONVERSATION_OVER_TEXT
        ? [agentMessage, { by: "user", text: result }]
        : [agentMessage];
    });
  });
}

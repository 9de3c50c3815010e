// Reads a reply that came as server-sent events, in each of the three wire formats.
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { tryParseJson } from "../../../../files/index.js";
import { type Api, messageOfEvents, objectsIn, RequestFailure, textOf } from "../../../../models/index.js";
import { type JsonObject, objectOf } from "../../../../world/index.js";

/** Each token comes in an event of a few hundred bytes, and no model's output limit allows a stream this long. */
const MAX_STREAM_BYTES = 128 * 2 ** 20;

export interface StreamEvent extends EventSourceMessage {
  /** The event's data if that is a JSON object, and otherwise an empty object. */
  readonly value: JsonObject;
}

/** The events of a body as they arrive. Comments, which keep a connection alive, go to `onComment`. */
export async function* eventsIn(
  body: AsyncIterable<Buffer>,
  onComment?: (comment: string) => void,
): AsyncGenerator<StreamEvent> {
  const ready: StreamEvent[] = [];
  const parser = createParser({
    onEvent: (event) => ready.push({ ...event, value: objectOf(tryParseJson(event.data)) }),
    onComment,
  });
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_STREAM_BYTES) throw new RequestFailure("bad_reply", "its stream is over 128 MiB");
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* ready.splice(0);
  }
  // Some servers leave out the blank line after the last event.
  parser.feed("\n\n");
  yield* ready;
}

const CLOSING_TYPES = ["message_stop", "response.completed", "response.incomplete", "response.failed", "error"];

export const isLastEvent = ({ data, value }: StreamEvent): boolean =>
  data.trim() === "[DONE]" || Boolean(value.error) || CLOSING_TYPES.includes(textOf(value.type));

/** Rebuilds the body that would have come without streaming. Throws `RequestFailure` if the stream ended early. */
export function bodyOfEvents(api: Api, events: readonly StreamEvent[]): JsonObject {
  const values = events.map(({ value }) => value);
  if (api === "messages") return messageOfEvents(values);
  const last = values.at(-1) ?? {};
  if (last.error || last.type === "error") return { error: last.error ?? last, usage: last.usage };
  const closed = events.slice(-1).some(isLastEvent);
  const body = api === "chat" ? completionOfChunks(values, closed) : closed ? objectOf(last.response) : undefined;
  if (body) return body;
  throw new RequestFailure("bad_reply", "its stream ended early");
}

const TEXT_FIELDS = ["content", "refusal", "reasoning_content", "reasoning"];

/** Joins a Chat Completions stream into one reply. Only the first choice is kept, but the usage covers them all. */
function completionOfChunks(chunks: readonly JsonObject[], closed: boolean): JsonObject | undefined {
  const texts: Record<string, string> = {};
  const calls = new Map<unknown, { name: string; arguments: string }>();
  const choices = chunks.flatMap((chunk) => objectsIn(chunk.choices).filter(({ index }) => !index));
  for (const choice of choices) {
    const delta = objectOf(choice.delta);
    for (const field of TEXT_FIELDS) texts[field] = (texts[field] ?? "") + textOf(delta[field]);
    for (const part of objectsIn(delta.tool_calls)) {
      // Gemini sends each call whole, with an id and no index.
      const key = part.index ?? part.id ?? [...calls.keys()].at(-1);
      const { name = "", arguments: written = "" } = calls.get(key) ?? {};
      const more = objectOf(part.function);
      calls.set(key, { name: name || textOf(more.name), arguments: written + textOf(more.arguments) });
    }
  }
  const finish_reason = choices.findLast((choice) => choice.finish_reason)?.finish_reason;
  if (choices.length === 0 || !(closed || finish_reason)) return undefined;
  const tool_calls = [...calls.values()].map((call) => ({ function: call }));
  return {
    choices: [{ message: { ...texts, tool_calls }, finish_reason }],
    // Groq reports the usage in a field of its own.
    usage: chunks.map((chunk) => chunk.usage ?? objectOf(chunk.x_groq).usage).findLast(Boolean),
  };
}

import { type JsonObject, objectOf } from "../../world/index.js";
import { RequestFailure } from "../http/failure.js";
import { objectsIn, textOf } from "./wire-format.js";

/** The fields of a delta that are appended to its block's field of the same name. */
const APPENDED_FIELDS = ["text", "thinking", "signature", "partial_json"];

/**
 * Assembles a stream's events into the body that Anthropic would have sent without streaming, or into the error that
 * ended the stream. A call's input stays JSON text, so a call that the output limit cut off is treated like any other
 * with broken arguments.
 */
export function messageOfEvents(events: readonly unknown[]): JsonObject {
  const blocks = new Map<unknown, JsonObject>();
  let message: JsonObject = {};
  let usage: JsonObject = {};
  for (const event of objectsIn(events)) {
    const delta = objectOf(event.delta);
    if (event.type === "error") return { error: event.error ?? event, usage };
    if (event.type === "message_start") {
      message = objectOf(event.message);
      usage = objectOf(message.usage);
    } else if (event.type === "content_block_start") {
      blocks.set(event.index, objectOf(event.content_block));
    } else if (event.type === "content_block_delta") {
      const block = blocks.get(event.index) ?? {};
      const appended = APPENDED_FIELDS.filter((field) => field in delta).map((field) => {
        return [field, textOf(block[field]) + textOf(delta[field])];
      });
      blocks.set(event.index, { ...block, ...Object.fromEntries(appended) });
    } else if (event.type === "message_delta") {
      message = { ...message, ...delta };
      // These counts are running totals. A null leaves the first event's count in place.
      const updates = Object.entries(objectOf(event.usage)).filter(([, count]) => count !== null);
      usage = { ...usage, ...Object.fromEntries(updates) };
    } else if (event.type === "message_stop") {
      const content = [...blocks.values()].map(({ partial_json: input, ...block }) =>
        input ? { ...block, input } : block,
      );
      return { ...message, content, usage };
    }
  }
  throw new RequestFailure("bad_reply", "its stream ended early");
}

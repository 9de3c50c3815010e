import { parseJson } from "../files/json-text.js";
import { isJsonObject, type JsonObject } from "../world/json.js";
import type { Frame } from "./frames.js";

/** Marks, in `_meta`, a result rebuilt from the ends of an oversized message. */
export const CUT_KEY = "afterstate/cut";

const MESSAGE_START = /\{\s*"(?:jsonrpc|result|error|id|method)"\s*:/;

/** The JSON-RPC message in a frame, if any. An answer may follow text that a server printed with no line feed. */
export function parseMessage({ text, tail, bytes }: Frame): JsonObject | undefined {
  const start = text.search(MESSAGE_START);
  if (tail !== undefined) return start === -1 ? undefined : rebuildResponse(text.slice(start), tail, bytes);
  const whole = /^\s*\{/.test(text) ? parse(text) : undefined;
  if (whole || start < 1) return whole;
  const trailing = parse(text.slice(start));
  return typeof trailing?.id === "number" && trailing.method === undefined ? trailing : undefined;
}

function parse(text: string): JsonObject | undefined {
  const message = parseJson(text);
  return isJsonObject(message) && message.jsonrpc === "2.0" ? message : undefined;
}

/** An agent can ask for more than we will hold. That must end its call with a cut result, not hang the episode. */
function rebuildResponse(head: string, tail: string, bytes: number): JsonObject | undefined {
  const opening = /^\{((?:\s*"(?:jsonrpc|id)"\s*:[^,]{1,40},){0,2})\s*"(result|error)"\s*:/.exec(head);
  if (!opening) return undefined;
  const id = /"id"\s*:\s*(\d+)/.exec(opening[1] ?? "") ?? /"id"\s*:\s*(\d+)[^{}[\]]*\}\s*$/.exec(tail);
  if (!id) return undefined;
  const kept = stringPrefix(head, opening[2] === "error" ? /"message"\s*:\s*"/ : /"text"\s*:\s*"/);
  const isError = opening[2] === "error" || /"isError"\s*:\s*true/.test(head.slice(0, 200) + tail);
  const content = [{ type: "text", text: `${kept}\n[cut: the server sent ${bytes} bytes]` }];
  return { jsonrpc: "2.0", id: Number(id[1]), result: { content, isError, _meta: { [CUT_KEY]: true } } };
}

/** As much as there is of the JSON string that starts after `opening`. */
function stringPrefix(json: string, opening: RegExp): string {
  const match = opening.exec(json);
  if (!match) return "";
  const start = match.index + match[0].length;
  let end = start;
  while (end < json.length && json[end] !== '"') {
    const step = json[end] !== "\\" ? 1 : json[end + 1] === "u" ? 6 : 2;
    if (end + step > json.length) break;
    end += step;
  }
  try {
    return JSON.parse(`"${json.slice(start, end)}"`);
  } catch {
    return "";
  }
}

// Parses a server's JSON-RPC messages leniently, including those that were cut for their size.
import { tryParseJson } from "../../../files/index.js";
import type { Frame } from "../../../process/index.js";
import { deeperThan, isJsonObject, type JsonObject, objectOf } from "../../../world/index.js";
import { CANCEL_METHOD, CUT_KEY, LOG_METHOD, PROGRESS_METHOD } from "../constants.js";

const NOTIFICATIONS = [LOG_METHOD, PROGRESS_METHOD, CANCEL_METHOD];
/** Stands in for a request's parameters when they were too large or too deep to keep. */
const CUT_PARAMS = { [CUT_KEY]: true };
const MAX_PARAMS_DEPTH = 100;

const MESSAGE_START = /\{\s*"(?:jsonrpc|result|error|id|method)"\s*:/;

/** The JSON-RPC message in a frame, if any. An answer may follow text that a server printed with no line feed. */
export function parseMessage({ text, tail, bytes }: Frame): JsonObject | undefined {
  const start = text.search(MESSAGE_START);
  if (tail !== undefined) {
    if (start === -1) return undefined;
    return rebuildResponse(text.slice(start), tail, bytes) ?? rebuildRequest(text.slice(start), tail);
  }
  const whole = /^\s*\{/.test(text) ? parse(text) : undefined;
  if (whole || start < 1) return whole;
  const trailing = parse(text.slice(start));
  return typeof trailing?.id === "number" && trailing.method === undefined ? trailing : undefined;
}

/**
 * Rewrites a message in the exact form that the SDK accepts, or returns undefined if we have no use for it. The SDK
 * silently drops any other form, so the call would hang, and an agent that found a tool with a sloppy reply could turn
 * its failure into a system error.
 */
export function normaliseMessage({ id, method, params, result, error }: JsonObject): JsonObject | undefined {
  const head = { jsonrpc: "2.0", ...((typeof id === "string" || Number.isSafeInteger(id)) && { id }) };
  if (typeof method === "string") {
    if (!("id" in head) && !NOTIFICATIONS.includes(method)) return undefined;
    const { _meta, task: _, ...kept } = objectOf(params);
    return { ...head, method, params: deeperThan(kept, MAX_PARAMS_DEPTH) ? CUT_PARAMS : kept };
  }
  if (isJsonObject(error)) {
    const { code, message, data } = error;
    const text = typeof message === "string" ? message : "The call failed.";
    return { ...head, error: { code: Number.isSafeInteger(code) ? code : 0, message: text, data } };
  }
  if (result === undefined || !("id" in head)) return undefined;
  const { _meta, ...rest } = isJsonObject(result) ? result : ({} as JsonObject);
  const ours = Object.entries(isJsonObject(_meta) ? _meta : {}).filter(([key]) => key.startsWith("afterstate/"));
  return { ...head, result: { resultType: "complete", ...rest, _meta: Object.fromEntries(ours) } };
}

function parse(text: string): JsonObject | undefined {
  const message = tryParseJson(text);
  return isJsonObject(message) && message.jsonrpc === "2.0" ? message : undefined;
}

/**
 * Builds a cut result from the start and end of an oversized response. An agent can cause one, so it must end the call
 * and not hang the episode.
 */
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

/**
 * Rebuilds an oversized request without its parameters. The tool is waiting for an answer, so we need the id in order
 * to refuse it.
 */
function rebuildRequest(head: string, tail: string): JsonObject | undefined {
  const opening = /^\{((?:\s*"(?:jsonrpc|id|method)"\s*:[^,]{1,100},){1,3})\s*"params"\s*:/.exec(head)?.[1];
  const closing = /\}((?:\s*,\s*"(?:jsonrpc|id|method)"\s*:[^,{}]{1,100}){1,3})\}\s*$/.exec(tail)?.[1] ?? "";
  const request = opening && parse(`{${opening}"params":{}${closing}}`);
  return request ? { ...request, params: CUT_PARAMS } : undefined;
}

/** Decodes the JSON string that starts after `opening`, up to its end or to where the text was cut. */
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

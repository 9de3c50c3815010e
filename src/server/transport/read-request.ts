import { UnreadableArguments } from "../../episode/index.js";
import { TimeSlice } from "../../process/index.js";
import { isJsonObject, type Json, type JsonObject, objectOf } from "../../world/index.js";
import { RequestError, readJson } from "../request-error.js";
import type { Limits } from "../settings/index.js";
import { outlineOf } from "./outline.js";

/**
 * A request of up to this many times `frame_bytes` is read far enough to answer the agent. A larger one is not read.
 */
export const OVERSIZE_FACTOR = 16;

/** Parsing more than this may use up a whole time slice. */
const LARGE_BYTES = 2 ** 16;

/**
 * Replaces the arguments of each call in an action with `refused`. A message stays as the outline has it, with its
 * middle cut.
 */
function refuseCalls(action: Json | undefined, refused: UnreadableArguments): unknown {
  if (!isJsonObject(action) || (action.type ?? "call_tool") !== "call_tool") return action;
  const { parallel_tool_calls: batch } = action;
  if (!Array.isArray(batch)) return { ...action, arguments: refused };
  return { ...action, parallel_tool_calls: batch.map((call) => ({ ...objectOf(call), arguments: refused })) };
}

function refuseRpc(message: Json | undefined, refused: UnreadableArguments): object | undefined {
  if (!isJsonObject(message) || message.method !== "tools/call") return undefined;
  return { ...message, params: { ...objectOf(message.params), arguments: refused } };
}

/**
 * If the request is a step or a `tools/call`, in any envelope, returns it with its calls refused. Otherwise undefined.
 */
function asRefusedTurn(outline: Json | undefined, refused: UnreadableArguments): unknown {
  if (Array.isArray(outline)) {
    const calls = outline.map((message) => refuseRpc(message, refused));
    return calls.some(Boolean) ? calls.map((call, at) => call ?? outline[at]) : undefined;
  }
  const request: JsonObject = objectOf(outline);
  if (request.type === "step") return { ...request, data: refuseCalls(request.data, refused) };
  if (request.action !== undefined) return { ...request, action: refuseCalls(request.action, refused) };
  if (request.type !== "mcp") return refuseRpc(request, refused);
  const data = refuseRpc(request.data, refused);
  return data && { ...request, data };
}

/** Turns a request that `readJson` refused into a turn with refused calls, or rethrows `error` if it holds no turn. */
async function readRefused(bytes: Buffer, error: unknown): Promise<unknown> {
  if (!(error instanceof RequestError)) throw error;
  const hint = error.code === "INVALID_JSON" ? " JSON has no NaN or Infinity." : "";
  const turn = asRefusedTurn(await outlineOf(bytes), new UnreadableArguments(error.message + hint));
  if (turn === undefined) throw error;
  return turn;
}

/**
 * `readJson` for requests that may carry what an agent wrote. Trainers mask an episode that meets an error, so a call
 * that breaks a limit or is not valid JSON must not cause one. It is passed on with unreadable arguments, and uses up
 * its turn. The result is a promise only for a request that is refused or large.
 */
export function readRequest(bytes: Buffer, limits: Limits, verbatim = false): unknown {
  const slice = bytes.length > LARGE_BYTES ? new TimeSlice() : undefined;
  try {
    const value = readJson(bytes, limits, verbatim);
    return slice?.isOver ? slice.next().then(() => value) : value;
  } catch (error) {
    return readRefused(bytes, error);
  }
}

// JSON-RPC names its session inside the message, which may be in a socket's frame. So it is passed on once it has been
// read, as the bytes that came: the holder must judge the very numbers and mistakes that the agent wrote.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { FastifyRequest } from "fastify";
import { type JsonObject, parseJson } from "../../world/index.js";
import type { Base } from "../sessions/session.js";
import { requestTo, unreachable } from "./forward.js";

/** Marks a body that is a frame of `/ws`, with the message as its `data`. */
const FRAMED = "x-afterstate-framed";

/** A JSON-RPC message as it came. */
export interface RpcSource {
  /** The request that carried it, or that opened its socket. */
  readonly request: FastifyRequest;
  readonly bytes: Buffer | undefined;
  readonly framed: boolean;
}

/** The holder's JSON-RPC response. Throws `RequestError` when it can't be reached. */
export async function forwardRpc(holder: string, base: Base, source: RpcSource): Promise<JsonObject> {
  const { authorization } = source.request.headers;
  const headers = { ...(authorization && { authorization }), ...(source.framed && { [FRAMED]: "1" }) };
  try {
    const onward = requestTo(holder, "POST", `${base.path}/mcp`, headers);
    onward.on("error", () => {}).end(source.bytes);
    const [answer] = (await once(onward, "response")) as [IncomingMessage];
    return parseJson(await text(answer));
  } catch (error) {
    throw unreachable(error);
  }
}

/** Whether another worker has passed on a frame as this request's body. */
export const holdsFrame = ({ headers }: FastifyRequest): boolean => headers[FRAMED] !== undefined;

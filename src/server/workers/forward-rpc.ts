// A JSON-RPC message names its session inside its body, so it can be forwarded only after it has been parsed. The
// original bytes are forwarded, because the worker that holds the session must see the exact numbers and mistakes that
// the agent wrote.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { FastifyRequest } from "fastify";
import { type JsonObject, parseJson } from "../../world/index.js";
import type { BaseUrl } from "../sessions/session.js";
import { forwardingError, requestTo } from "./forward.js";

/** This header says that the body is a `/ws` frame, with the message as its `data`. */
const FRAMED = "x-afterstate-framed";

/** The unparsed form of a JSON-RPC message. */
export interface RpcSource {
  /** The request that carried it, or that opened its socket. */
  readonly request: FastifyRequest;
  readonly bytes: Buffer | undefined;
  /** Whether `bytes` is a `/ws` frame around the message. */
  readonly framed: boolean;
}

/** Sends a message to the worker at the Unix socket `holder`. Throws `RequestError` when it can't be reached. */
export async function forwardRpc(holder: string, base: BaseUrl, source: RpcSource): Promise<JsonObject> {
  const { authorization } = source.request.headers;
  const headers = { ...(authorization && { authorization }), ...(source.framed && { [FRAMED]: "1" }) };
  try {
    const upstream = requestTo(holder, "POST", `${base.path}/mcp`, headers);
    upstream.on("error", () => {}).end(source.bytes);
    const [answer] = (await once(upstream, "response")) as [IncomingMessage];
    return parseJson(await text(answer));
  } catch (error) {
    throw forwardingError(error);
  }
}

/** Whether another worker has passed on a frame as this request's body. */
export const holdsFrame = ({ headers }: FastifyRequest): boolean => headers[FRAMED] !== undefined;

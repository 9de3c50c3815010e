import { randomBytes } from "node:crypto";

/** A session id or an agent token: unguessable, and safe in a URL. Holding one is the right to use it. */
export function secretId(replica?: string): string {
  const secret = randomBytes(24).toString("base64url");
  // A proxy routes by what comes before the dot.
  return replica ? `${replica}.${secret}` : secret;
}

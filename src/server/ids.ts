import { randomBytes } from "node:crypto";

/** A session id or an agent token: unguessable, and safe in a URL. Holding one is the right to use it. */
export function secretId(): string {
  return randomBytes(24).toString("base64url");
}

import { randomBytes } from "node:crypto";

/** Where an id is made, so that a request with it can be sent there. */
export interface IdOrigin {
  readonly replica?: string | undefined;
  readonly worker?: number | undefined;
}

/** A session id or an agent token: unguessable, and safe in a URL. Holding one is the right to use it. */
export function secretId({ replica, worker }: IdOrigin = {}): string {
  const secret = `${worker ? `w${worker}-` : ""}${randomBytes(24).toString("base64url")}`;
  // A proxy routes by what comes before the dot.
  return replica ? `${replica}.${secret}` : secret;
}

/** The number of the worker that an id names. */
export function workerOf(id: string): number | undefined {
  const [, worker] = /^(?:[a-z\d-]+\.)?w(\d{1,9})-/.exec(id) ?? [];
  return worker === undefined ? undefined : Number(worker);
}

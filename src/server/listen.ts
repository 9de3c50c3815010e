import type { AddressInfo } from "node:net";
import type { FastifyInstance } from "fastify";
import { errorCode, InputError, messageOf } from "../errors/index.js";

/** Connections that may wait to be accepted. A trainer opens a whole batch at once. */
export const BACKLOG = 4096;

const ADVICE_BY_CODE: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is in use. Choose another with --port",
  EACCES: "this user may not use that port. Choose one from 1024 with --port",
  EADDRNOTAVAIL: "this machine has no such address. Check --host",
  ENOTFOUND: "the name is unknown. Check --host",
  EAI_AGAIN: "the name is unknown. Check --host",
};

/** Explains why listening failed. `flagPrefix`, such as "--agent-", starts the names of the flags in the advice. */
export function cannotListen(error: unknown, host: string, port: number, flagPrefix: string): InputError {
  const reason = ADVICE_BY_CODE[errorCode(error) ?? ""]?.replace("--", flagPrefix) ?? messageOf(error);
  return new InputError("cannot_listen", `Can't listen on ${host}:${port}: ${reason}.`);
}

/** A URL at which this machine reaches what listens on `host`. */
export function urlOf(host: string, port: number): string {
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${name.includes(":") ? `[${name}]` : name}:${port}`;
}

/** Listens, and returns the app's URL. `flagPrefix` is as in `cannotListen`. */
export async function listen(app: FastifyInstance, host: string, port: number, flagPrefix = "--"): Promise<string> {
  try {
    await app.listen({ host, port, backlog: BACKLOG });
  } catch (error) {
    throw cannotListen(error, host, port, flagPrefix);
  }
  return urlOf(host, (app.server.address() as AddressInfo).port);
}

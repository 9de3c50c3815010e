import type { AddressInfo } from "node:net";
import type { FastifyInstance } from "fastify";
import { errorCode, InputError, messageOf } from "../errors/index.js";

/** Connections that may wait to be accepted. A trainer opens a whole batch at once. */
export const BACKLOG = 4096;

const REASONS: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is in use. Choose another with --port",
  EACCES: "this user may not use that port. Choose one from 1024 with --port",
  EADDRNOTAVAIL: "this machine has no such address. Check --host",
  ENOTFOUND: "the name is unknown. Check --host",
  EAI_AGAIN: "the name is unknown. Check --host",
};

export function cannotListen(error: unknown, host: string, port: number, flags: string): InputError {
  const reason = REASONS[errorCode(error) ?? ""]?.replace("--", flags) ?? messageOf(error);
  return new InputError("cannot_listen", `Can't listen on ${host}:${port}: ${reason}.`);
}

/** A URL at which this machine reaches what listens on `host`. */
export function urlOf(host: string, port: number): string {
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${name.includes(":") ? `[${name}]` : name}:${port}`;
}

/** Listens, and returns the app's URL. `flags` starts the flags to blame. */
export async function listen(app: FastifyInstance, host: string, port: number, flags = "--"): Promise<string> {
  try {
    await app.listen({ host, port, backlog: BACKLOG });
  } catch (error) {
    throw cannotListen(error, host, port, flags);
  }
  return urlOf(host, (app.server.address() as AddressInfo).port);
}

// Tells HAProxy how loaded this replica is, for `--load-port`.
import { createServer, type Server } from "node:net";
import type { Scenario } from "../../scenario/index.js";
import type { ServerContext } from "../context.js";

/** HAProxy's greatest weight. */
const MAX_WEIGHT = 256;

/** The weight falls by the same factor each time the sessions double, so that 256 weights cover every size of load. */
export function weightOf(sessions: number, limit: number): number {
  // A full replica keeps a weight of 1, so that when all are full a client still gets a refusal from one of them.
  if (sessions >= limit) return 1;
  return Math.max(2, Math.round(MAX_WEIGHT ** (1 - Math.log1p(sessions) / Math.log1p(limit))));
}

/** What a server's weight is computed from: its open sessions, their limit, and whether it is ready or draining. */
export interface ServerLoad {
  /** The limit on open sessions. */
  readonly limit: number;
  sessions(): number;
  draining(): boolean;
  ready(): Promise<boolean>;
}

export function serverLoadOf(
  { sessions, limits, readiness }: ServerContext,
  scenarios: readonly Scenario[],
): ServerLoad {
  return {
    limit: limits.sessions,
    sessions: () => sessions.size,
    draining: () => readiness.draining,
    ready: async () => (await readiness.report(scenarios)).ready,
  };
}

/**
 * Answers HAProxy's agent check with the share of new sessions that this replica wants. The proxy can't count them
 * itself: a session over HTTP holds no connection.
 */
export function createLoadReporter(load: ServerLoad): Server {
  let ready = true;
  return createServer((socket) => {
    // A probe may take longer than the proxy waits, so this answer uses the result of the previous one.
    void load.ready().then((answer) => {
      ready = answer;
    });
    const weight = ready && !load.draining() ? weightOf(load.sessions(), load.limit) : 0;
    socket.on("error", () => {}).end(`${weight}%\n`, () => socket.destroy());
  });
}

import { createServer, type Server } from "node:net";
import type { Scenario } from "../../scenario/index.js";
import type { ServerContext } from "../context.js";

/** HAProxy's greatest weight. */
const MOST = 256;

/** Falls by the same factor each time the sessions double, so that the few weights cover every size of load. */
export function weightOf(sessions: number, limit: number): number {
  // A full replica keeps a weight, so that when all are full a client hears so from one of them.
  if (sessions >= limit) return 1;
  return Math.max(2, Math.round(MOST ** (1 - Math.log1p(sessions) / Math.log1p(limit))));
}

/** How a server stands. */
export interface Load {
  /** The most sessions that it may have. */
  readonly limit: number;
  sessions(): number;
  draining(): boolean;
  ready(): Promise<boolean>;
}

export function loadOf({ sessions, limits, readiness }: ServerContext, scenarios: readonly Scenario[]): Load {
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
export function loadReporter(load: Load): Server {
  let ready = true;
  return createServer((socket) => {
    // A probe may take longer than the proxy waits, so the answer is that of the last one.
    void load.ready().then((answer) => {
      ready = answer;
    });
    const weight = ready && !load.draining() ? weightOf(load.sessions(), load.limit) : 0;
    socket.on("error", () => {}).end(`${weight}%\n`, () => socket.destroy());
  });
}

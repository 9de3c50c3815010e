import { createServer, type Server } from "node:net";
import type { Scenario } from "../scenario/scenario.js";
import type { ServerContext } from "./context.js";

/** HAProxy's greatest weight. */
const MOST = 256;

/** Falls by the same factor each time the sessions double, so that the few weights cover every size of load. */
export function weightOf(sessions: number, limit: number): number {
  // A full replica keeps a weight, so that when all are full a client hears so from one of them.
  if (sessions >= limit) return 1;
  return Math.max(2, Math.round(MOST ** (1 - Math.log1p(sessions) / Math.log1p(limit))));
}

/**
 * Answers HAProxy's agent check with the share of new sessions that this replica wants. The proxy can't count them
 * itself: a session over HTTP holds no connection.
 */
export function loadReporter({ sessions, limits, readiness }: ServerContext, scenarios: readonly Scenario[]): Server {
  let ready = true;
  return createServer((socket) => {
    // A probe may take longer than the proxy waits, so the answer is that of the last one.
    void readiness.report(scenarios).then((report) => {
      ready = report.ready;
    });
    const weight = ready && !readiness.draining ? weightOf(sessions.size, limits.sessions) : 0;
    socket.on("error", () => {}).end(`${weight}%\n`, () => socket.destroy());
  });
}

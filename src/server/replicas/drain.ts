import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "ws";
import type { SharedCounts } from "../../process/index.js";
import type { Readiness } from "../readiness.js";
import { RequestError } from "../request-error.js";
import type { Session } from "../sessions/session.js";
import type { Sessions } from "../sessions/sessions.js";
import { afterPendingReads } from "../transport/socket-pump.js";

const POLL_MS = 100;

/**
 * The longest wait for a session that is between episodes. A harness may read its agent's reward well after the end.
 */
const MAX_QUIET_MS = 60_000;

/** The WebSocket close code for "service restart". */
const SERVICE_RESTART = 1012;

interface WatchedSocket {
  readonly socket: WebSocket;
  readonly raw: Writable;
  /** The number of the session's latest request that came on this socket, rather than from an agent URL. */
  request?: number;
  /** Set while a long reply is being encoded. */
  encoding?: Promise<unknown> | undefined;
}

export interface DrainTimes {
  readonly deadlineMs: number;
  /**
   * How long to keep serving after the signal and after the last episode, so that a proxy notices and records can be
   * fetched.
   */
  readonly lingerMs: number;
}

const isPlaying = ({ episode }: Session): boolean => episode !== undefined && !episode.ending;
const isBusy = (session: Session): boolean => session.pending > 0 || isPlaying(session);

/**
 * Shuts a server down without interrupting episodes. A socket that plays one episode after another is closed between
 * two of them. OpenEnv's clients and ours then reconnect for the next reset, and so reach another replica.
 */
export class Drain {
  private readonly sockets = new WeakMap<Session, WatchedSocket>();
  private begun = false;

  constructor(
    private readonly sessions: Sessions,
    private readonly readiness: Readiness,
    /** A worker keeps serving while any other is busy, since new sessions may still come to it. */
    private readonly shared?: Pick<SharedCounts<"busy">, "set" | "others">,
  ) {}

  /** Call this for each socket that is attached to a session. `raw` is the TCP connection under it. */
  watch(session: Session, socket: WebSocket, raw: Writable): void {
    if (session.id) return;
    this.sockets.set(session, { socket, raw });
    if (this.begun) this.watchRequests(session);
  }

  /** Awaits a reply that is encoded in time slices, and keeps its socket from being closed meanwhile. */
  async waitFor(session: Session, reply: Promise<Buffer>): Promise<Buffer> {
    const watched = this.sockets.get(session);
    if (!watched) return reply;
    watched.encoding = reply.catch(() => {});
    try {
      return await reply;
    } finally {
      watched.encoding = undefined;
    }
  }

  /**
   * Drains the server. Resolves with the number of episodes still running, which is 0 unless the deadline has passed.
   */
  async run({ deadlineMs, lingerMs }: DrainTimes): Promise<number> {
    const { sessions } = this;
    const began = performance.now();
    this.begun = true;
    this.readiness.draining = true;
    sessions.checkMayReset = (session) => this.checkReset(session, performance.now() - began > deadlineMs / 2);
    let lastWork = began;
    sessions.onFinished.push((_, session) => {
      lastWork = performance.now();
      if (!session.readsState && this.sockets.get(session)?.request === session.requestCount)
        this.closeWithReply(session);
    });
    for (const session of sessions) this.watchRequests(session);

    const quietMs = Math.min(MAX_QUIET_MS, deadlineMs / 4);
    const activity = new WeakMap<Session, { requests: number; at: number }>();
    for (let now = began; now - began < deadlineMs; now = performance.now()) {
      let waiting = now - lastWork < lingerMs;
      for (const session of sessions) {
        let last = activity.get(session);
        if (last?.requests !== session.requestCount || isBusy(session))
          last = { requests: session.requestCount, at: now };
        activity.set(session, last);
        if (now - last.at < quietMs) waiting = true;
        else this.closeSocket(session);
      }
      this.shared?.set("busy", Number(waiting));
      if (!waiting && !this.shared?.others("busy")) break;
      await sleep(POLL_MS);
    }
    // A worker keeps serving until all the workers have drained, but must start no more episodes.
    sessions.checkMayReset = (session) => this.checkReset(session, true);
    return [...sessions].filter(isPlaying).length;
  }

  /**
   * Refuses a reset in the second half of the drain (`late`). Also refuses another episode in a session that has an id,
   * since that session could never move to another replica.
   */
  private checkReset(session: Session, late: boolean): void {
    if (!late && !(session.id && session.episode)) return;
    this.afterReply(session, () => this.closeSocket(session));
    void session.close();
    throw new RequestError("SESSION_ERROR", 503, "This server is shutting down. Reset in a new session.");
  }

  /**
   * Watches a socket's requests. A client that reads the state does so after its last step too, so the socket is closed
   * with the reply to that request.
   */
  private watchRequests(session: Session): void {
    const watched = this.sockets.get(session);
    watched?.socket.prependListener("message", () => {
      watched.request = session.requestCount + 1;
      if (session.episode?.ending) this.closeWithReply(session);
    });
  }

  /**
   * Closes the socket with the coming reply, but only after its first episode, when we know whether it reads the state.
   */
  private closeWithReply(session: Session): void {
    if (session.episodeCount > 1) this.afterReply(session, () => isBusy(session) || this.closeSocket(session));
  }

  /** Runs `act` just after the coming reply. Both go out in one packet, so the client can't send a reset in between. */
  private afterReply(session: Session, act: () => unknown): void {
    const watched = this.sockets.get(session);
    watched?.raw.cork();
    // The reply is written by the end of this iteration of the event loop, so `act` runs after that.
    const inNextIteration = (): void =>
      void afterPendingReads().then(() =>
        setImmediate(() => {
          if (watched?.encoding) return void watched.encoding.then(inNextIteration);
          act();
          watched?.raw.uncork();
        }),
      );
    inNextIteration();
  }

  private closeSocket(session: Session): void {
    this.sockets.get(session)?.socket.close(SERVICE_RESTART, "This server is shutting down. Connect again.");
  }
}

import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "ws";
import type { SharedCounts } from "../../process/index.js";
import type { Readiness } from "../readiness.js";
import { RequestError } from "../request-error.js";
import type { Session } from "../sessions/session.js";
import type { Sessions } from "../sessions/sessions.js";
import { endOfTurn } from "../transport/socket-pump.js";

const LOOK_MS = 100;

/** How long a session between episodes is waited for. A harness may read its agent's reward well after the end. */
const LONGEST_QUIET_MS = 60_000;

/** WebSocket's "service restart". */
const RESTARTING = 1012;

interface Line {
  readonly socket: WebSocket;
  readonly raw: Writable;
  /** The number of the session's latest request that came on this socket, and not from an agent URL. */
  request?: number;
  /** Set while a long reply is being encoded. */
  encoding?: Promise<unknown> | undefined;
}

export interface DrainTimes {
  readonly deadlineMs: number;
  /** How long to stay after the signal and after the last episode: for a proxy to notice, and records to be fetched. */
  readonly lingerMs: number;
}

const isPlaying = ({ episode }: Session): boolean => episode !== undefined && !episode.ending;
const isBusy = (session: Session): boolean => session.pending > 0 || isPlaying(session);

/**
 * Ends a server's work without cutting an episode. A socket that resets again and again is closed between two
 * episodes; OpenEnv's clients and ours then connect anew for the next reset, and so reach another replica.
 */
export class Drain {
  private readonly lines = new WeakMap<Session, Line>();
  private begun = false;

  constructor(
    private readonly sessions: Sessions,
    private readonly readiness: Readiness,
    /** A worker goes on for as long as any other does, since new sessions may still come to it. */
    private readonly shared?: Pick<SharedCounts<"busy">, "set" | "others">,
  ) {}

  /** Takes each socket that is attached to a session, and the connection under it. */
  watch(session: Session, socket: WebSocket, raw: Writable): void {
    if (session.id) return;
    this.lines.set(session, { socket, raw });
    if (this.begun) this.listen(session);
  }

  /** Takes a reply that needs several turns of the event loop, so that its socket is not closed before it. */
  async waitFor(session: Session, reply: Promise<Buffer>): Promise<Buffer> {
    const line = this.lines.get(session);
    if (!line) return reply;
    line.encoding = reply.catch(() => {});
    try {
      return await reply;
    } finally {
      line.encoding = undefined;
    }
  }

  /** Resolves with the number of episodes that are still running, which is 0 unless the deadline has passed. */
  async run({ deadlineMs, lingerMs }: DrainTimes): Promise<number> {
    const { sessions } = this;
    const began = performance.now();
    this.begun = true;
    this.readiness.draining = true;
    sessions.admit = (session) => this.admit(session, performance.now() - began > deadlineMs / 2);
    let lastWork = began;
    sessions.onFinished.push((_, session) => {
      lastWork = performance.now();
      if (!session.asksState && this.lines.get(session)?.request === session.requests) this.closeWithReply(session);
    });
    for (const session of sessions) this.listen(session);

    const quietMs = Math.min(LONGEST_QUIET_MS, deadlineMs / 4);
    const activity = new WeakMap<Session, { requests: number; at: number }>();
    for (let now = began; now - began < deadlineMs; now = performance.now()) {
      let waiting = now - lastWork < lingerMs;
      for (const session of sessions) {
        let last = activity.get(session);
        if (last?.requests !== session.requests || isBusy(session)) last = { requests: session.requests, at: now };
        activity.set(session, last);
        if (now - last.at < quietMs) waiting = true;
        else this.hangUp(session);
      }
      this.shared?.set("busy", Number(waiting));
      if (!waiting && !this.shared?.others("busy")) break;
      await sleep(LOOK_MS);
    }
    // A worker serves until the last has got here.
    sessions.admit = (session) => this.admit(session, true);
    return [...sessions].filter(isPlaying).length;
  }

  /** No episode starts that has little time left, or whose session could never move to another replica. */
  private admit(session: Session, late: boolean): void {
    if (!late && !(session.id && session.episode)) return;
    this.afterReply(session, () => this.hangUp(session));
    void session.close();
    throw new RequestError("SESSION_ERROR", 503, "This server is shutting down. Reset in a new session.");
  }

  /** A client that reads the state does so after its last step too, so that is the reply to close with. */
  private listen(session: Session): void {
    const line = this.lines.get(session);
    line?.socket.prependListener("message", () => {
      line.request = session.requests + 1;
      if (session.episode?.ending) this.closeWithReply(session);
    });
  }

  /** Only for a socket that has gone from one episode to the next before, so that its habits are known. */
  private closeWithReply(session: Session): void {
    if (session.episodes > 1) this.afterReply(session, () => isBusy(session) || this.hangUp(session));
  }

  /** What `act` sends shares a packet with the coming reply, so no client can slip its next reset in between. */
  private afterReply(session: Session, act: () => unknown): void {
    const line = this.lines.get(session);
    line?.raw.cork();
    // The reply leaves by the end of this turn of the event loop, so `act` comes after that.
    const inNextTurn = (): void =>
      void endOfTurn().then(() =>
        setImmediate(() => {
          if (line?.encoding) return void line.encoding.then(inNextTurn);
          act();
          line?.raw.uncork();
        }),
      );
    inNextTurn();
  }

  private hangUp(session: Session): void {
    this.lines.get(session)?.socket.close(RESTARTING, "This server is shutting down. Connect again.");
  }
}

import { getHeapStatistics } from "node:v8";
import type { FastifyBaseLogger } from "fastify";
import type { Actors } from "../actors/actors.js";
import type { Episode } from "../episode/episode.js";
import type { EpisodeLimits } from "../episode/limits.js";
import { secretId } from "./ids.js";
import { Counts } from "./metrics-counts.js";
import { invalid, RequestError, sessionGone } from "./request-error.js";
import { type Base, Session, type SessionHost } from "./session.js";
import { episodeLimits, type Limits } from "./settings.js";

/** An idle session goes between one and 1 + 1/SWEEPS times its limit after its last request. */
const SWEEPS = 8;

/** Every open session: who may have one, how it is found, and when it is released. */
export class Sessions implements SessionHost {
  readonly episodeLimits: EpisodeLimits;
  readonly counts = new Counts();
  readonly maxBytes: number;
  /** The estimated memory of all sessions. */
  bytes = 0;
  admit: SessionHost["admit"] = () => {};
  /** Each is told of every episode that reaches a verdict. */
  readonly onFinished: ((episode: Episode, session: Session) => void)[] = [];
  /** Each is told of every session that is released. */
  readonly onClosed: ((session: Session) => void)[] = [];
  /** Each session, and the sweeps in a row that found it idle. */
  private readonly all = new Map<Session, number>();
  private readonly byId = new Map<string, Session>();
  private readonly withProcesses = new Set<Session>();
  /** Named sessions whose episode is over, the longest finished first. */
  private readonly finishedSessions = new Set<Session>();
  private readonly sweeper: NodeJS.Timeout;

  constructor(
    readonly limits: Limits,
    readonly actors: Actors,
    private readonly log: FastifyBaseLogger,
    private readonly replica?: string,
  ) {
    this.episodeLimits = episodeLimits(limits);
    this.maxBytes = limits.sessions_bytes ?? Math.floor(getHeapStatistics().heap_size_limit / 2);
    this.sweeper = setInterval(() => this.sweep(), (limits.idle_seconds * 1000) / SWEEPS).unref();
  }

  get size(): number {
    return this.all.size;
  }

  [Symbol.iterator](): Iterator<Session> {
    return this.all.keys();
  }

  /** A named session has an id, by which later requests find it. */
  open(base: Base, named: boolean): Session {
    const { sessions } = this.limits;
    if (!this.makeRoom(() => this.all.size < sessions))
      throw this.full(`The server is at its limit of ${sessions} sessions (sessions).`);
    const session = new Session(named ? secretId(this.replica) : undefined, base, this);
    this.all.set(session, 0);
    if (session.id) this.byId.set(session.id, session);
    return session;
  }

  find(base: Base, id: string): Session {
    const session = this.byId.get(id);
    if (!session) throw sessionGone();
    if (session.base.path === base.path) return session;
    throw invalid(`This session belongs to the base URL ${session.base.path || "/"}. Send its requests there.`, 404);
  }

  checkMemory(releasedBytes: number): void {
    if (this.makeRoom(() => this.bytes - releasedBytes < this.maxBytes)) return;
    throw this.full(`The server's sessions are at their limit of ${this.maxBytes} bytes (sessions_bytes).`);
  }

  holdProcesses(session: Session, holds: boolean): void {
    const limit = this.limits.process_episodes;
    if (!holds) this.withProcesses.delete(session);
    else if (this.withProcesses.has(session) || this.withProcesses.size < limit) this.withProcesses.add(session);
    else throw this.full(`The server is at its limit of ${limit} episodes with child processes (process_episodes).`);
  }

  finished(episode: Episode, session: Session): void {
    this.counts.finished(episode);
    this.finishedSessions.delete(session);
    if (this.byId.has(session.id ?? "")) this.finishedSessions.add(session);
    const { verdict, finishReason, stage } = episode.ending ?? {};
    const facts = { episode_id: episode.id, task_uid: episode.taskUid, verdict, finish_reason: finishReason, stage };
    // The cause can quote private data, so it stays out of the log.
    if (stage) this.log.warn(facts, "episode failed; /admin/episodes and --record keep the cause");
    else this.log.info(facts, "episode finished");
    for (const listener of this.onFinished) listener(episode, session);
  }

  warn(episodeId: string, message: string): void {
    this.log.warn({ episode_id: episodeId }, message);
  }

  closed(session: Session): void {
    this.all.delete(session);
    this.finishedSessions.delete(session);
    if (session.id) this.byId.delete(session.id);
    for (const listener of this.onClosed) listener(session);
  }

  async closeAll(): Promise<void> {
    clearInterval(this.sweeper);
    await Promise.all([...this.all.keys()].map((session) => session.close()));
  }

  /** Releases finished sessions that nobody closed, until there is room. One whose verdict is still unread stays. */
  private makeRoom(hasRoom: () => boolean): boolean {
    if (hasRoom()) return true;
    for (const session of this.finishedSessions) {
      if (!session.episode?.ending) this.finishedSessions.delete(session);
      else if (!session.attached && !session.pending && !session.verdictUnread) {
        this.counts.evicted++;
        void session.close();
        if (hasRoom()) return true;
      }
    }
    return false;
  }

  private full(what: string): RequestError {
    this.counts.refusedForCapacity++;
    return new RequestError("CAPACITY_REACHED", 503, `${what} Try again when one has ended.`);
  }

  private sweep(): void {
    for (const [session, sweeps] of this.all) {
      const idle = session.used || session.pending || session.attached ? 0 : sweeps + 1;
      session.used = false;
      if (idle >= SWEEPS) void session.close();
      else this.all.set(session, idle);
    }
  }
}

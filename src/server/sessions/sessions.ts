import { getHeapStatistics } from "node:v8";
import type { FastifyBaseLogger } from "fastify";
import type { Actors } from "../../actors/index.js";
import type { Episode, EpisodeLimits } from "../../episode/index.js";
import type { SharedCounts } from "../../process/index.js";
import { type IdOrigin, secretId } from "../access.js";
import { Counts } from "../metrics/counters.js";
import { invalid, RequestError, sessionGone } from "../request-error.js";
import { episodeLimits, type Limits } from "../settings/index.js";
import { type Base, RecentTasks, Session, type SessionHost } from "./session.js";

/** An idle session goes between one and 1 + 1/SWEEPS times its limit after its last request. */
const SWEEPS = 8;

/** Other workers are told of this one's memory when it has changed by this much, so that a step rarely has to. */
const TOLD_BYTES = 16_384;

/** What a worker's sessions need of the rest of its server. */
interface OtherWorkers {
  readonly counts: Pick<SharedCounts<"sessions" | "bytes" | "process_episodes">, "get" | "set" | "others" | "take">;
  /** Has another worker release a finished session. False when none has one. */
  readonly primary: { call(name: "evict", nothing: undefined): Promise<boolean> };
}

/** Every open session: who may have one, how it is found, and when it is released. */
export class Sessions implements SessionHost {
  readonly episodeLimits: EpisodeLimits;
  readonly counts = new Counts();
  readonly tasks = new RecentTasks();
  readonly maxBytes: number;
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
  private ownBytes = 0;

  constructor(
    readonly limits: Limits,
    readonly actors: Actors,
    private readonly log: FastifyBaseLogger,
    private readonly origin: IdOrigin = {},
    /** The limits are then on the sessions of all workers together. */
    private readonly workers?: OtherWorkers,
  ) {
    this.episodeLimits = episodeLimits(limits);
    this.maxBytes = limits.sessions_bytes ?? Math.floor(getHeapStatistics().heap_size_limit / 2);
    this.sweeper = setInterval(() => this.sweep(), (limits.idle_seconds * 1000) / SWEEPS).unref();
  }

  get size(): number {
    return this.all.size;
  }

  /** The estimated memory of this process's sessions. */
  get bytes(): number {
    return this.ownBytes;
  }

  set bytes(bytes: number) {
    this.ownBytes = bytes;
    const shared = this.workers?.counts;
    if (shared && Math.abs(bytes - shared.get("bytes")) >= TOLD_BYTES) shared.set("bytes", bytes);
  }

  [Symbol.iterator](): Iterator<Session> {
    return this.all.keys();
  }

  /** A named session has an id, by which later requests find it. */
  open(base: Base, named: boolean): Session | Promise<Session> {
    const take = (): Session | undefined => {
      if (!this.takePlace("sessions", this.all)) return undefined;
      const session = new Session(named ? secretId(this.origin) : undefined, base, this);
      this.all.set(session, 0);
      if (session.id) this.byId.set(session.id, session);
      return session;
    };
    return this.withRoom(take, `The server is at its limit of ${this.limits.sessions} sessions (sessions).`);
  }

  find(base: Base, id: string): Session {
    const session = this.byId.get(id);
    if (!session) throw sessionGone();
    if (session.base.path === base.path) return session;
    throw invalid(`This session belongs to the base URL ${session.base.path || "/"}. Send its requests there.`, 404);
  }

  checkMemory(releasedBytes: number): true | Promise<true> {
    const hasRoom = (): true | undefined =>
      this.bytes + (this.workers?.counts.others("bytes") ?? 0) - releasedBytes < this.maxBytes || undefined;
    return (
      hasRoom() ??
      this.withRoom(hasRoom, `The server's sessions are at their limit of ${this.maxBytes} bytes (sessions_bytes).`)
    );
  }

  holdProcesses(session: Session, holds: boolean): void {
    const { withProcesses } = this;
    const limit = this.limits.process_episodes;
    if (!holds) withProcesses.delete(session);
    else if (withProcesses.has(session) || this.takePlace("process_episodes", withProcesses))
      withProcesses.add(session);
    else throw this.full(`The server is at its limit of ${limit} episodes with child processes (process_episodes).`);
    this.workers?.counts.set("process_episodes", withProcesses.size);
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
    this.workers?.counts.set("sessions", this.all.size);
    this.workers?.counts.set("bytes", this.bytes);
    this.finishedSessions.delete(session);
    if (session.id) this.byId.delete(session.id);
    for (const listener of this.onClosed) listener(session);
  }

  async closeAll(): Promise<void> {
    clearInterval(this.sweeper);
    await Promise.all([...this.all.keys()].map((session) => session.close()));
  }

  /** Releases the longest finished session that nobody closed, if there is one. One whose verdict is unread stays. */
  evictOne(): boolean {
    for (const session of this.finishedSessions) {
      if (!session.episode?.ending) this.finishedSessions.delete(session);
      else if (!session.attached && !session.pending && !session.verdictUnread) {
        this.counts.evicted++;
        void session.close();
        return true;
      }
    }
    return false;
  }

  /** When true, the caller must add to `held` at once. */
  private takePlace(limit: "sessions" | "process_episodes", held: { readonly size: number }): boolean {
    const most = this.limits[limit];
    return this.workers ? this.workers.counts.take(limit, most) : held.size < most;
  }

  /** Releases finished sessions until `take` gives a value. Gives a promise only when it asks other workers to. */
  private withRoom<Value>(take: () => Value | undefined, refusal: string, askOthers = true): Value | Promise<Value> {
    do {
      const taken = take();
      if (taken !== undefined) return taken;
    } while (this.evictOne());
    if (!this.workers || !askOthers) throw this.full(refusal);
    return this.workers.primary.call("evict", undefined).then((evicted) => this.withRoom(take, refusal, evicted));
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

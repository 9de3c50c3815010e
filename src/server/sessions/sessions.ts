import { getHeapStatistics } from "node:v8";
import type { FastifyBaseLogger } from "fastify";
import type { Actors } from "../../actors/index.js";
import type { Episode, EpisodeLimits } from "../../episode/index.js";
import type { SharedCounts } from "../../process/index.js";
import { type ChosenTask, selectTask, type TaskChoice } from "../../scenario/index.js";
import { type IdOrigin, newSecretId } from "../access.js";
import { ServerCounters } from "../metrics/counters.js";
import { invalidRequest, RequestError, sessionGone } from "../request-error.js";
import { episodeLimits, type Limits } from "../settings/index.js";
import { type BaseUrl, Session, type SessionHost } from "./session.js";

/** The number of sweeps in `idle_seconds`. An idle session is released up to one sweep after that limit. */
const SWEEPS = 8;

/** A worker publishes its memory estimate only after it has changed by this much, so that few steps have to. */
const PUBLISH_STEP_BYTES = 16_384;

/** Enough for the groups that a trainer starts at one time. A task of level 5 takes about 100 KB. */
const MAX_RECENT_TASKS = 32;

/** What a worker's sessions need of the rest of its server. */
interface OtherWorkers {
  readonly counts: Pick<SharedCounts<"sessions" | "bytes" | "process_episodes">, "get" | "set" | "others" | "take">;
  /** `evict` asks another worker to release a finished session, and gives false when none has one. */
  readonly primary: { call(name: "evict", nothing: undefined): Promise<boolean> };
}

/**
 * The server's open sessions. It enforces the limits on them, finds them by id, and releases idle and finished ones.
 */
export class Sessions implements SessionHost {
  readonly episodeLimits: EpisodeLimits;
  readonly counters = new ServerCounters();
  readonly maxBytes: number;
  /** `Drain` replaces this when the server starts to shut down. */
  checkMayReset: SessionHost["checkMayReset"] = () => {};
  /** Listeners for each episode that reaches a verdict. */
  readonly onFinished: ((episode: Episode, session: Session) => void)[] = [];
  /** Listeners for each session that is released. */
  readonly onClosed: ((session: Session) => void)[] = [];
  /** Each session, with the number of consecutive sweeps that found it idle. */
  private readonly all = new Map<Session, number>();
  private readonly byId = new Map<string, Session>();
  private readonly withProcesses = new Set<Session>();
  /** The sessions that have an id and whose episode is over, in the order in which they finished. */
  private readonly finishedSessions = new Set<Session>();
  private readonly sweeper: NodeJS.Timeout;
  /** A ring buffer. A `Map` that entries keep leaving would hold them until a full garbage collection. */
  private readonly recentTasks: { readonly key: string; readonly chosen: ChosenTask }[] = [];
  private tasksAdded = 0;
  private ownBytes = 0;

  constructor(
    readonly limits: Limits,
    readonly actors: Actors,
    private readonly log: FastifyBaseLogger,
    private readonly origin: IdOrigin = {},
    /** When this is set, the limits apply to the sessions of all workers together. */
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
    if (shared && Math.abs(bytes - shared.get("bytes")) >= PUBLISH_STEP_BYTES) shared.set("bytes", bytes);
  }

  [Symbol.iterator](): Iterator<Session> {
    return this.all.keys();
  }

  /** Later requests can find a session that has an id. One without an id lasts only as long as its socket. */
  open(base: BaseUrl, withId: boolean): Session | Promise<Session> {
    const take = (): Session | undefined => {
      if (!this.reserve("sessions", this.all)) return undefined;
      const session = new Session(withId ? newSecretId(this.origin) : undefined, base, this);
      this.all.set(session, 0);
      if (session.id) this.byId.set(session.id, session);
      return session;
    };
    return this.withRoom(take, `The server is at its limit of ${this.limits.sessions} sessions (sessions).`);
  }

  find(base: BaseUrl, id: string): Session {
    const session = this.byId.get(id);
    if (!session) throw sessionGone();
    if (session.base.path === base.path) return session;
    throw invalidRequest(
      `This session belongs to the base URL ${session.base.path || "/"}. Send its requests there.`,
      404,
    );
  }

  /**
   * Caches the tasks of the latest resets. A trainer plays each task several times at once, as a group, and generating
   * it is a quarter of an episode's work. No episode changes its task, so the group can share one.
   */
  selectTask({ path, scenarios }: BaseUrl, choice: TaskChoice): ChosenTask {
    const key = JSON.stringify([path, choice.uid ?? choice]);
    const cached = this.recentTasks.find((each) => each.key === key);
    if (cached) return cached.chosen;
    const chosen = selectTask(scenarios, choice);
    this.recentTasks[this.tasksAdded++ % MAX_RECENT_TASKS] = { key, chosen };
    return chosen;
  }

  checkMemory(releasedBytes: number): true | Promise<true> {
    const hasRoom = (): true | undefined =>
      this.bytes + (this.workers?.counts.others("bytes") ?? 0) - releasedBytes < this.maxBytes || undefined;
    return (
      hasRoom() ??
      this.withRoom(hasRoom, `The server's sessions are at their limit of ${this.maxBytes} bytes (sessions_bytes).`)
    );
  }

  setUsesProcesses(session: Session, holds: boolean): void {
    const { withProcesses } = this;
    const limit = this.limits.process_episodes;
    if (!holds) withProcesses.delete(session);
    else if (withProcesses.has(session) || this.reserve("process_episodes", withProcesses)) withProcesses.add(session);
    else
      throw this.capacityError(
        `The server is at its limit of ${limit} episodes with child processes (process_episodes).`,
      );
    this.workers?.counts.set("process_episodes", withProcesses.size);
  }

  episodeFinished(episode: Episode, session: Session): void {
    this.counters.countFinished(episode);
    this.finishedSessions.delete(session);
    if (this.byId.has(session.id ?? "")) this.finishedSessions.add(session);
    const { verdict, finishReason, stage } = episode.ending ?? {};
    const fields = { episode_id: episode.id, task_uid: episode.taskUid, verdict, finish_reason: finishReason, stage };
    // The cause can quote private data, so it stays out of the log.
    if (stage) this.log.warn(fields, "episode failed; /admin/episodes and --record keep the cause");
    else this.log.info(fields, "episode finished");
    for (const listener of this.onFinished) listener(episode, session);
  }

  warn(episodeId: string, message: string): void {
    this.log.warn({ episode_id: episodeId }, message);
  }

  sessionClosed(session: Session): void {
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

  /** Releases the session that finished first, unless it is in use or its verdict is unread. False if there is none. */
  evictOne(): boolean {
    for (const session of this.finishedSessions) {
      if (!session.episode?.ending) this.finishedSessions.delete(session);
      else if (!session.attached && !session.pending && !session.verdictUnread) {
        this.counters.evicted++;
        void session.close();
        return true;
      }
    }
    return false;
  }

  /** Reserves one unit of a limit, if any is left. After a true result the caller must add to `held` at once. */
  private reserve(limit: "sessions" | "process_episodes", held: { readonly size: number }): boolean {
    const max = this.limits[limit];
    return this.workers ? this.workers.counts.take(limit, max) : held.size < max;
  }

  /**
   * Evicts finished sessions until `take` returns a value. The result is a promise only if other workers had to be
   * asked.
   */
  private withRoom<Value>(take: () => Value | undefined, refusal: string, askOthers = true): Value | Promise<Value> {
    do {
      const taken = take();
      if (taken !== undefined) return taken;
    } while (this.evictOne());
    if (!this.workers || !askOthers) throw this.capacityError(refusal);
    return this.workers.primary.call("evict", undefined).then((evicted) => this.withRoom(take, refusal, evicted));
  }

  private capacityError(what: string): RequestError {
    this.counters.refusedForCapacity++;
    return new RequestError("CAPACITY_REACHED", 503, `${what} Try again when one has ended.`);
  }

  private sweep(): void {
    for (const [session, sweeps] of this.all) {
      const idle = session.usedSinceSweep || session.pending || session.attached ? 0 : sweeps + 1;
      session.usedSinceSweep = false;
      if (idle >= SWEEPS) void session.close();
      else this.all.set(session, idle);
    }
  }
}

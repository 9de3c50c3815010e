import { randomUUID } from "node:crypto";
import type { z } from "zod";
import type { Actors } from "../../actors/index.js";
import type { ToolSpec } from "../../backends/index.js";
import { checkPlayable, Episode, type EpisodeLimits, type ToolReply } from "../../episode/index.js";
import { asStageError } from "../../errors/index.js";
import { sha256 } from "../../files/index.js";
import { VERSION } from "../../package/index.js";
import { type Fork, type Result, resetSchema, type SessionState, scopeOf } from "../../protocol/index.js";
import { type ChosenTask, type Scenario, selectTask, type TaskChoice } from "../../scenario/index.js";
import { isJsonObject, type JsonObject } from "../../world/index.js";
import type { Counts, Durations } from "../metrics/counters.js";
import { invalid, NO_EPISODE, parseRequest, sessionGone } from "../request-error.js";
import type { Limits } from "../settings/index.js";

/** Enough for the groups that begin at one time. A task of level 5 takes some 100 KB. */
const MAX_TASKS = 32;

/**
 * The tasks of the latest resets. A trainer plays each task several times at once, as a group, and making it is a
 * quarter of an episode's work. No episode changes its task, so the group can share one.
 */
export class RecentTasks {
  /** A ring. A `Map` that entries keep leaving would hold them until a full garbage collection. */
  private readonly tasks: { readonly key: string; readonly chosen: ChosenTask }[] = [];
  private added = 0;

  /** As `selectTask`, for the scenarios that are served at `path`. */
  select(path: string, scenarios: readonly Scenario[], choice: TaskChoice): ChosenTask {
    const key = JSON.stringify([path, choice.uid ?? choice]);
    const known = this.tasks.find((each) => each.key === key);
    if (known) return known.chosen;
    const chosen = selectTask(scenarios, choice);
    this.tasks[this.added++ % MAX_TASKS] = { key, chosen };
    return chosen;
  }
}

/** One shape of actions and observations over the episode machine. */
export interface Dialect {
  /** Every action that it takes, and those that `/schema` shows. */
  readonly schemas: { readonly action: z.ZodType; readonly publicAction: z.ZodType; readonly observation: z.ZodType };
  /** The result of the reset that the session has just made. */
  opened(session: Session): Result;
  step(session: Session, action: unknown): Promise<Result>;
}

/** What one base URL serves. The first scenario is its default. */
export interface Base {
  readonly path: string;
  readonly scenarios: readonly Scenario[];
  readonly dialect: Dialect;
}

export async function defaultTools({ scenarios }: Base): Promise<readonly ToolSpec[]> {
  try {
    return await (scenarios[0] as Scenario).listTools();
  } catch (error) {
    throw asStageError("backend", error);
  }
}

/** What a session needs of the server that holds it. */
export interface SessionHost {
  readonly limits: Limits;
  readonly episodeLimits: EpisodeLimits;
  readonly actors: Actors;
  readonly counts: Counts;
  readonly tasks: RecentTasks;
  /** The estimated memory of all sessions. Each keeps its own share up to date. */
  bytes: number;
  /** Fails when the sessions hold too much memory for another episode, even without `releasedBytes`. */
  checkMemory(releasedBytes: number): true | Promise<true>;
  /** Throws when the session may start no episode, because the server is draining. */
  admit(session: Session): void;
  /** Fails when the server is full. */
  open(base: Base, named: boolean): Session | Promise<Session>;
  /** Takes or gives back the session's place among the episodes with child processes. Taking throws when full. */
  holdProcesses(session: Session, holds: boolean): void;
  finished(episode: Episode, session: Session): void;
  warn(episodeId: string, message: string): void;
  closed(session: Session): void;
}

const MAX_STORED_REPLIES = 256;

/** For the estimate of a session's memory: an episode that has just begun, and one message of a stored reply. */
const EPISODE_BYTES = 16_384;
const STORED_MESSAGE_BYTES = 128;
/** A character of text takes up to two bytes. */
const BYTES_PER_CHARACTER = 2;

const storedBytes = ({ observation }: Result): number =>
  STORED_MESSAGE_BYTES * (1 + (("messages" in observation && observation.messages?.length) || 0));

/** A client's slot. It holds one episode at a time, and its requests never overlap. */
export class Session {
  episode: Episode | undefined;
  steps = 0;
  sendsMessages = true;
  /** The tool call that ended the episode, which later calls repeat. */
  lastReply: (ToolReply & { readonly name: string }) | undefined;
  /** Whether a socket holds it. */
  attached = false;
  /** Requests that are running or waiting. */
  pending = 0;
  /** Set by each request, and cleared by the sweep for idle sessions. */
  used = true;
  /** Requests and episodes so far, and whether its client ever reads the state. A draining server goes by these. */
  requests = 0;
  episodes = 0;
  asksState = false;
  /** An agent URL has ended the episode, and the harness has not asked for the verdict yet. */
  verdictUnread = false;
  private bytes = 0;
  private storedBytes = 0;
  private closed = false;
  /** Stops a reset that is waiting for the user's model. */
  private closing: AbortController | undefined;
  private reported = false;
  private tail: Promise<unknown> | undefined;
  private stored: Map<string, Result> | undefined;

  constructor(
    /** Undefined for a session that lives and dies with one socket. */
    readonly id: string | undefined,
    readonly base: Base,
    private readonly host: SessionHost,
  ) {}

  get limits(): Limits {
    return this.host.limits;
  }

  /** Runs `work` when the session's earlier requests are done. Its time, the wait included, is added to `times`. */
  run<Value>(work: () => Value | Promise<Value>, times: Durations | null = this.host.counts.steps): Promise<Value> {
    const began = performance.now();
    this.requests++;
    const turn = async (): Promise<Value> => {
      try {
        this.checkOpen();
        return await work();
      } finally {
        times?.addSince(began);
        this.used = true;
        if (--this.pending === 0) this.tail = undefined;
        this.report();
        this.weigh();
      }
    };
    const done = this.pending++ && this.tail ? this.tail.then(turn, turn) : turn();
    if (this.pending) this.tail = done;
    return done;
  }

  /** A reset that is refused leaves the running episode as it was. */
  reset(data: unknown): Promise<Result> {
    return this.run(async () => {
      this.host.admit(this);
      // A dataset's row that names its task may have columns of its own under these two names.
      const named = isJsonObject(data) && typeof data.test_uid === "string";
      const keys = parseRequest(
        resetSchema,
        named && ("level" in data || "family" in data) ? { ...data, level: null, family: null } : data,
      );
      const seed = keys.seed ?? undefined;
      const choice = {
        uid: keys.test_uid ?? undefined,
        ...scopeOf(keys),
        split: keys.split ?? undefined,
        index: keys.index ?? undefined,
        seed,
      };
      const { scenario, task } = this.host.tasks.select(this.base.path, this.base.scenarios, choice);
      const id = keys.episode_id ?? randomUUID();
      if (this.host.actors.user) this.closing ??= new AbortController();
      const options = {
        id,
        actors: this.host.actors,
        signal: this.closing?.signal,
        limits: this.host.episodeLimits,
        reward: keys.reward ?? undefined,
        coerceArguments: keys.coerce_arguments ?? undefined,
        components: keys.components ?? undefined,
        faults: keys.faults
          ? { rate: keys.faults.rate, kinds: keys.faults.kinds ?? undefined, seed: keys.faults.seed ?? seed }
          : undefined,
        warn: (message: string) => this.host.warn(id, message),
      };
      scenario.checkReset?.(data as JsonObject);
      checkPlayable(scenario, task, options);
      const room = this.host.checkMemory(this.bytes);
      if (room !== true) await room;
      // At once, since the other resets of this turn look for room before this one's episode has begun.
      this.weigh(EPISODE_BYTES);
      this.host.holdProcesses(this, scenario.usesProcesses);
      await this.episode?.abandon();
      this.begin(await Episode.start(scenario, task, options), keys.messages ?? true, 0);
      if (this.closed) await this.episode?.abandon();
      this.checkOpen();
      const opened = this.base.dialect.opened(this);
      if (keys.replay === true && this.episode?.repeatable)
        opened.replay = { key: this.replayKey(scenario), episode_id: id };
      return opened;
    }, this.host.counts.resets);
  }

  step(action: unknown, requestId?: string): Promise<Result> {
    if (this.episode?.ending) this.verdictUnread = false;
    if (requestId === undefined) return this.run(() => this.base.dialect.step(this, action));
    return this.run(async () => {
      const known = this.stored?.get(requestId);
      return known ?? this.store(requestId, await this.base.dialect.step(this, action));
    });
  }

  /** Copies the running episode into a new session. */
  fork(): Promise<Fork> {
    return this.run(async () => {
      if (!this.episode) throw invalid(NO_EPISODE, 400);
      const episode = this.episode.fork(randomUUID());
      await this.host.checkMemory(0);
      const copy = await this.host.open(this.base, true);
      copy.begin(episode, this.sendsMessages, this.steps);
      copy.weigh();
      return { session_id: copy.id as string, episode_id: episode.id };
    }, null);
  }

  state(): SessionState {
    this.checkOpen();
    this.used = true;
    this.asksState = true;
    const { episode } = this;
    if (episode?.ending) this.verdictUnread = false;
    const failed = episode?.ending?.verdict === "system_error";
    return {
      episode_id: episode?.id ?? null,
      step_count: this.steps,
      task_uid: episode?.taskUid ?? null,
      status: episode?.status ?? "idle",
      system_error: failed,
      reward: failed ? undefined : episode?.ending?.reward,
      turns_left: episode?.allowance?.turnsLeft,
      has_user: episode?.allowance?.hasUser,
    };
  }

  /** The episode's tools, or before any reset the default scenario's. */
  async tools(): Promise<readonly ToolSpec[]> {
    return this.episode?.opening?.tools ?? defaultTools(this.base);
  }

  checkOpen(): void {
    if (this.closed) throw sessionGone();
  }

  /** Does not wait for a running request, which then fails with `SESSION_ERROR`. */
  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.closing?.abort();
    this.weigh();
    this.host.closed(this);
    await this.episode?.abandon();
    // A reset in progress may still be starting processes.
    await this.tail?.catch(() => {});
    this.host.holdProcesses(this, false);
  }

  /** Equal on two servers when both would play and grade an episode of this scenario alike. */
  private replayKey({ hash }: Scenario): string {
    const { episodeLimits, actors } = this.host;
    return sha256(JSON.stringify([VERSION, hash, episodeLimits, actors.judge?.id]));
  }

  private begin(episode: Episode, sendsMessages: boolean, steps: number): void {
    this.episode = episode;
    this.episodes++;
    this.sendsMessages = sendsMessages;
    this.steps = steps;
    this.reported = false;
    this.lastReply = undefined;
    this.verdictUnread = false;
    this.stored = undefined;
    this.storedBytes = 0;
  }

  private store(requestId: string, result: Result): Result {
    this.stored ??= new Map();
    this.stored.set(requestId, result);
    this.storedBytes += storedBytes(result);
    for (const [id, oldest] of this.stored) {
      if (this.stored.size <= MAX_STORED_REPLIES) break;
      this.stored.delete(id);
      this.storedBytes -= storedBytes(oldest);
    }
    return result;
  }

  private weigh(atLeast = 0): void {
    const { episode } = this;
    const held = episode ? EPISODE_BYTES + BYTES_PER_CHARACTER * episode.size + this.storedBytes : 0;
    const bytes = this.closed ? 0 : Math.max(held, atLeast);
    this.host.bytes += bytes - this.bytes;
    this.bytes = bytes;
  }

  private report(): void {
    if (this.reported || !this.episode?.ending) return;
    this.reported = true;
    this.host.holdProcesses(this, false);
    this.host.finished(this.episode, this);
  }
}

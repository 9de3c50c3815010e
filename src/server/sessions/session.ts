import { randomUUID } from "node:crypto";
import type { z } from "zod";
import type { Actors } from "../../actors/index.js";
import type { ToolSpec } from "../../backends/index.js";
import { checkPlayable, Episode, type EpisodeLimits, type ToolReply } from "../../episode/index.js";
import { asStageError } from "../../errors/index.js";
import { sha256 } from "../../files/index.js";
import { VERSION } from "../../package/index.js";
import { type Fork, type Result, resetSchema, type SessionState, scopeOf } from "../../protocol/index.js";
import type { ChosenTask, Scenario, TaskChoice } from "../../scenario/index.js";
import { isJsonObject, type JsonObject } from "../../world/index.js";
import type { DurationHistogram, ServerCounters } from "../metrics/counters.js";
import { invalidRequest, NO_EPISODE, parseRequest, sessionGone } from "../request-error.js";
import type { Limits } from "../settings/index.js";

/** One wire format for an episode's actions and observations. */
export interface Dialect {
  /** `action` covers every action that the dialect accepts, and `publicAction` only those that `/schema` shows. */
  readonly schemas: { readonly action: z.ZodType; readonly publicAction: z.ZodType; readonly observation: z.ZodType };
  /** Builds the reply to the reset that the session has just made. */
  resetResult(session: Session): Result;
  step(session: Session, action: unknown): Promise<Result>;
}

/** What one base URL serves. The first scenario is its default. */
export interface BaseUrl {
  readonly path: string;
  readonly scenarios: readonly Scenario[];
  readonly dialect: Dialect;
}

/** The tools of a base URL's default scenario. */
export async function defaultTools({ scenarios }: BaseUrl): Promise<readonly ToolSpec[]> {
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
  readonly counters: ServerCounters;
  /** The estimated memory of all sessions. Each keeps its own share up to date. */
  bytes: number;
  /** Throws or rejects if there is no memory for another episode, even after `releasedBytes` have been freed. */
  checkMemory(releasedBytes: number): true | Promise<true>;
  /** Throws when the session may start no episode, because the server is draining. */
  checkMayReset(session: Session): void;
  selectTask(base: BaseUrl, choice: TaskChoice): ChosenTask;
  /** Opens another session. Throws or rejects when the server is full. */
  open(base: BaseUrl, withId: boolean): Session | Promise<Session>;
  /** Sets whether the session counts against the limit `process_episodes`. Throws if it would exceed the limit. */
  setUsesProcesses(session: Session, holds: boolean): void;
  episodeFinished(episode: Episode, session: Session): void;
  warn(episodeId: string, message: string): void;
  sessionClosed(session: Session): void;
}

/** How many replies an episode keeps for steps that are retried with the same `request_id`. */
const MAX_STORED_REPLIES = 256;

/** The estimated memory of an episode that has just begun, and of one message in a stored reply. */
const EPISODE_BYTES = 16_384;
const STORED_MESSAGE_BYTES = 128;
/** A character of text takes up to two bytes. */
const BYTES_PER_CHARACTER = 2;

const replyBytes = ({ observation }: Result): number =>
  STORED_MESSAGE_BYTES * (1 + (("messages" in observation && observation.messages?.length) || 0));

/** One client's state on the server. It holds one episode at a time, and runs its requests one after another. */
export class Session {
  episode: Episode | undefined;
  steps = 0;
  /** Whether the observations of steps include the transcript. */
  sendsMessages = true;
  /** The reply to the tool call that ended the episode. Later calls get the same reply. */
  lastReply: (ToolReply & { readonly name: string }) | undefined;
  /** Whether a WebSocket is attached to the session. */
  attached = false;
  /** The number of requests that are running or waiting. */
  pending = 0;
  /** Set by each request, and cleared by the sweep for idle sessions. */
  usedSinceSweep = true;
  /** A draining server uses these three to choose when to close the session's socket. */
  requestCount = 0;
  episodeCount = 0;
  readsState = false;
  /** True when a call at an agent URL has ended the episode, and the harness has not read the verdict yet. */
  verdictUnread = false;
  private bytes = 0;
  private storedBytes = 0;
  private closed = false;
  /** Stops a reset that is waiting for the user's model. */
  private abortOnClose: AbortController | undefined;
  private reported = false;
  /** The newest request that is running or waiting. The next one starts after it. */
  private lastRequest: Promise<unknown> | undefined;
  /** Replies by `request_id`, the oldest first. */
  private storedReplies: Map<string, Result> | undefined;

  constructor(
    /** Undefined for a session that lives and dies with one socket. */
    readonly id: string | undefined,
    readonly base: BaseUrl,
    private readonly host: SessionHost,
  ) {}

  get limits(): Limits {
    return this.host.limits;
  }

  /** Runs `work` after the session's earlier requests. Its duration, including the wait, is added to `times`. */
  run<Value>(
    work: () => Value | Promise<Value>,
    times: DurationHistogram | null = this.host.counters.steps,
  ): Promise<Value> {
    const began = performance.now();
    this.requestCount++;
    const runRequest = async (): Promise<Value> => {
      try {
        this.checkOpen();
        return await work();
      } finally {
        times?.addSince(began);
        this.usedSinceSweep = true;
        if (--this.pending === 0) this.lastRequest = undefined;
        this.reportIfFinished();
        this.updateMemoryEstimate();
      }
    };
    const done = this.pending++ && this.lastRequest ? this.lastRequest.then(runRequest, runRequest) : runRequest();
    if (this.pending) this.lastRequest = done;
    return done;
  }

  /** Starts a new episode. A reset that is refused leaves the running episode as it was. */
  reset(data: unknown): Promise<Result> {
    return this.run(async () => {
      this.host.checkMayReset(this);
      // Trainers pass whole dataset rows. One that names its task may have unrelated columns called `level` and
      // `family`.
      const namesTask = isJsonObject(data) && typeof data.test_uid === "string";
      const keys = parseRequest(
        resetSchema,
        namesTask && ("level" in data || "family" in data) ? { ...data, level: null, family: null } : data,
      );
      const seed = keys.seed ?? undefined;
      const choice = {
        uid: keys.test_uid ?? undefined,
        ...scopeOf(keys),
        split: keys.split ?? undefined,
        index: keys.index ?? undefined,
        seed,
      };
      const { scenario, task } = this.host.selectTask(this.base, choice);
      const id = keys.episode_id ?? randomUUID();
      if (this.host.actors.user) this.abortOnClose ??= new AbortController();
      const options = {
        id,
        actors: this.host.actors,
        signal: this.abortOnClose?.signal,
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
      // Reserve the memory now, because concurrent resets check for room before this episode has started.
      this.updateMemoryEstimate(EPISODE_BYTES);
      this.host.setUsesProcesses(this, scenario.usesProcesses);
      await this.episode?.abandon();
      this.begin(await Episode.start(scenario, task, options), keys.messages ?? true, 0);
      if (this.closed) await this.episode?.abandon();
      this.checkOpen();
      const result = this.base.dialect.resetResult(this);
      if (keys.replay === true && this.episode?.repeatable)
        result.replay = { key: this.replayKey(scenario), episode_id: id };
      return result;
    }, this.host.counters.resets);
  }

  step(action: unknown, requestId?: string): Promise<Result> {
    if (this.episode?.ending) this.verdictUnread = false;
    if (requestId === undefined) return this.run(() => this.base.dialect.step(this, action));
    return this.run(async () => {
      const known = this.storedReplies?.get(requestId);
      return known ?? this.storeReply(requestId, await this.base.dialect.step(this, action));
    });
  }

  /** Copies the running episode into a new session. */
  fork(): Promise<Fork> {
    return this.run(async () => {
      if (!this.episode) throw invalidRequest(NO_EPISODE, 400);
      const episode = this.episode.fork(randomUUID());
      await this.host.checkMemory(0);
      const copy = await this.host.open(this.base, true);
      copy.begin(episode, this.sendsMessages, this.steps);
      copy.updateMemoryEstimate();
      return { session_id: copy.id as string, episode_id: episode.id };
    }, null);
  }

  state(): SessionState {
    this.checkOpen();
    this.usedSinceSweep = true;
    this.readsState = true;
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

  /** Releases the session. It abandons the episode at once, so a running request fails with `SESSION_ERROR`. */
  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.abortOnClose?.abort();
    this.updateMemoryEstimate();
    this.host.sessionClosed(this);
    await this.episode?.abandon();
    // A reset in progress may still be starting processes.
    await this.lastRequest?.catch(() => {});
    this.host.setUsesProcesses(this, false);
  }

  /** A hash that is equal on two servers when both would play and grade an episode of this scenario alike. */
  private replayKey({ hash }: Scenario): string {
    const { episodeLimits, actors } = this.host;
    return sha256(JSON.stringify([VERSION, hash, episodeLimits, actors.judge?.id]));
  }

  private begin(episode: Episode, sendsMessages: boolean, steps: number): void {
    this.episode = episode;
    this.episodeCount++;
    this.sendsMessages = sendsMessages;
    this.steps = steps;
    this.reported = false;
    this.lastReply = undefined;
    this.verdictUnread = false;
    this.storedReplies = undefined;
    this.storedBytes = 0;
  }

  private storeReply(requestId: string, result: Result): Result {
    this.storedReplies ??= new Map();
    this.storedReplies.set(requestId, result);
    this.storedBytes += replyBytes(result);
    for (const [id, oldest] of this.storedReplies) {
      if (this.storedReplies.size <= MAX_STORED_REPLIES) break;
      this.storedReplies.delete(id);
      this.storedBytes -= replyBytes(oldest);
    }
    return result;
  }

  private updateMemoryEstimate(atLeast = 0): void {
    const { episode } = this;
    const held = episode ? EPISODE_BYTES + BYTES_PER_CHARACTER * episode.size + this.storedBytes : 0;
    const bytes = this.closed ? 0 : Math.max(held, atLeast);
    this.host.bytes += bytes - this.bytes;
    this.bytes = bytes;
  }

  private reportIfFinished(): void {
    if (this.reported || !this.episode?.ending) return;
    this.reported = true;
    this.host.setUsesProcesses(this, false);
    this.host.episodeFinished(this.episode, this);
  }
}

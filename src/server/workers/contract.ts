// The messages between the primary process of `serve --workers` and its workers.
import type { AddressInfo, Socket } from "node:net";
import type { PoolAccess, WorkerContract } from "../../process/index.js";
import type { SentAgentPrompt } from "../../runs/index.js";
import type { Scenario } from "../../scenario/index.js";
import type { MetricsSnapshot } from "../metrics/snapshot.js";
import type { ReadinessReport } from "../readiness.js";
import type { DrainTimes } from "../replicas/drain.js";

/** The counts that all workers share. `busy` is 1 until a draining worker has nothing left to wait for. */
export const COUNTS = ["sessions", "bytes", "process_episodes", "busy"] as const;

/** The server's own app, or the one that serves only agent URLs. */
export type AppName = "server" | "agents";

export interface WorkerSetup<Command = unknown> {
  /** What the entry module needs to build a server. */
  readonly command: Command;
  /** The number of workers. */
  readonly size: number;
  /** The address on which the primary listens for agents, if they have a port of their own. */
  readonly agentAddress: AddressInfo | undefined;
}

/** What a worker tells the primary once it has started. */
export interface WorkerInfo {
  /** The scenarios, starting with the default one. */
  readonly scenarios: readonly Pick<Scenario, "name" | "hash" | "source">[];
  /** A task for the example in the start-up banner. */
  readonly sampleUid: string | undefined;
  /** The recording's `Manifest` as JSON, if episodes are recorded. */
  readonly manifest: string | undefined;
}

export interface FinishedEpisode {
  /** The two parts of its trial line, as JSON. */
  readonly head: string;
  readonly body: Buffer;
  readonly prompt: SentAgentPrompt | undefined;
}

/** What a worker can ask of the primary. The answers cover the whole server. */
export interface PrimaryCalls {
  /** The readiness of the scenarios with these names. Undefined when no worker answers. */
  readiness(scenarios: readonly string[]): Promise<ReadinessReport | undefined>;
  metrics(nothing: undefined): Promise<MetricsSnapshot>;
  /** Every worker's record of an episode with this id. */
  episodes(id: string): Promise<Buffer[]>;
  /** Asks another worker to release a finished session. False when none has one. */
  evict(nothing: undefined): Promise<boolean>;
  record(episode: FinishedEpisode): void;
  /** Says that a connection no longer counts as load: it has closed, or its first request was a plain GET. */
  releaseConnection(nothing: undefined): void;
}

/** What the primary can ask of one worker. */
export interface WorkerCalls {
  /** Hands over a connection. False if the socket didn't arrive. */
  connection(app: AppName, socket: Socket | undefined): boolean;
  ping(nothing: undefined): void;
  readiness(scenarios: readonly string[]): Promise<ReadinessReport>;
  metrics(scraped: boolean): MetricsSnapshot;
  episode(id: string): Promise<Buffer | undefined>;
  evict(nothing: undefined): boolean;
  /** Gives the number of episodes that outlasted the deadline. */
  drain(times: DrainTimes): Promise<number>;
}

export interface ServerContract<Command = unknown> extends WorkerContract {
  readonly setup: WorkerSetup<Command>;
  readonly facts: WorkerInfo;
  readonly primary: PrimaryCalls;
  readonly worker: WorkerCalls;
  readonly counts: (typeof COUNTS)[number];
}

/** A worker's view of the whole server: its own number, the shared counts and the channel to the primary. */
export type WorkerContext = PoolAccess<ServerContract> & Omit<WorkerSetup, "command">;

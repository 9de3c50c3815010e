// What the primary of `serve --workers` and its workers say to each other.
import type { AddressInfo, Socket } from "node:net";
import type { Membership, WorkerContract } from "../../process/index.js";
import type { SentAgentPrompt } from "../../runs/index.js";
import type { Scenario } from "../../scenario/index.js";
import type { Figures } from "../metrics/snapshot.js";
import type { ReadinessReport } from "../readiness.js";
import type { DrainTimes } from "../replicas/drain.js";

/** `busy` is 1 until a draining worker has nothing left to wait for. */
export const COUNTS = ["sessions", "bytes", "process_episodes", "busy"] as const;

/** The server's own app, or the one that serves only agent URLs. */
export type AppName = "server" | "agents";

export interface WorkerSetup<Command = unknown> {
  /** What the entry module needs to build a server. */
  readonly command: Command;
  readonly size: number;
  /** Of the primary's listener for agents, if it has one. */
  readonly agentAddress: AddressInfo | undefined;
}

export interface WorkerFacts {
  /** The default first. */
  readonly scenarios: readonly Pick<Scenario, "name" | "hash" | "source">[];
  /** A task to try. */
  readonly uid: string | undefined;
  /** As JSON, the `Manifest` of the recording, where there is one. */
  readonly manifest: string | undefined;
}

export interface FinishedEpisode {
  /** The two parts of its trial line, as JSON. */
  readonly head: string;
  readonly body: Buffer;
  readonly briefing: SentAgentPrompt | undefined;
}

/** Each of these is about the whole server. */
export interface PrimaryCalls {
  /** Of the scenarios with these names. Undefined when no worker answers. */
  readiness(scenarios: readonly string[]): Promise<ReadinessReport | undefined>;
  figures(nothing: undefined): Promise<Figures>;
  /** The records that are kept of the episodes with this id. */
  episodes(id: string): Promise<Buffer[]>;
  /** Has another worker release a finished session. False when none has one. */
  evict(nothing: undefined): Promise<boolean>;
  record(episode: FinishedEpisode): void;
  /** One of the worker's connections has closed, or has shown that it doesn't play. */
  unloaded(nothing: undefined): void;
}

/** Each of these is about one worker. */
export interface WorkerCalls {
  /** Whether it has taken the connection. */
  connection(app: AppName, socket: Socket | undefined): boolean;
  ping(nothing: undefined): void;
  readiness(scenarios: readonly string[]): Promise<ReadinessReport>;
  figures(scraped: boolean): Figures;
  episode(id: string): Promise<Buffer | undefined>;
  evict(nothing: undefined): boolean;
  /** Gives the number of episodes that outlasted the deadline. */
  drain(times: DrainTimes): Promise<number>;
}

export interface ServerContract<Command = unknown> extends WorkerContract {
  readonly setup: WorkerSetup<Command>;
  readonly facts: WorkerFacts;
  readonly primary: PrimaryCalls;
  readonly worker: WorkerCalls;
  readonly counts: (typeof COUNTS)[number];
}

/** What a server that is one of several workers has of the rest. */
export type Workers = Membership<ServerContract> & Omit<WorkerSetup, "command">;

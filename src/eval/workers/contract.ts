// The messages between the primary process of `eval --workers` and its workers. Trials are sent as JSON text, which
// keeps every digit of long numbers.
import type { WorkerContract } from "../../process/index.js";
import type { SentAgentPrompt } from "../../runs/index.js";
import type { Instructions } from "../agents/instructions.js";

/**
 * The counters that all processes share. `spent` is in US dollars, and `unpriced` is 1 once a cost has been unknown.
 */
export const SHARED_COUNTS = ["spent", "unpriced"] as const;

/** How to start a worker process that builds the same agents and scenarios as the primary. */
export interface WorkerSpec<Data = unknown> {
  /** The path of a module that calls `runEvalWorker`. */
  readonly entry: string;
  readonly data: Data;
  /** True if agent URLs must be served at a given port or URL, which several workers can't share. */
  readonly fixedListener: boolean;
}

export interface TrialSetup<Data> {
  readonly data: Data;
  /** As JSON, the `RunRequirements` that a worker must meet. */
  readonly requirements: string;
  /**
   * Each agent's instructions, by its id. The text is sent because its file may be a pipe, which can be read only once.
   */
  readonly instructions: ReadonlyMap<string, Instructions | undefined>;
  readonly maxCost: number | undefined;
}

export interface SentResult {
  readonly trial: string;
  readonly agentPrompt: SentAgentPrompt | undefined;
  readonly fatal: boolean | undefined;
  /** True if the worker interrupted the trial because it is shutting down. */
  readonly dropped: boolean;
}

export interface TrialContract<Data = unknown> extends WorkerContract {
  readonly setup: TrialSetup<Data>;
  readonly facts: undefined;
  readonly primary: {
    reportCost(report: { readonly id: number; readonly costUsd: number | null }): void;
    warn(message: string): void;
  };
  readonly worker: {
    play(request: { readonly id: number; readonly job: string }): Promise<SentResult>;
    abort(id: number): void;
  };
  readonly counts: (typeof SHARED_COUNTS)[number];
}

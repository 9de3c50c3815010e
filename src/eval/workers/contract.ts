// What the primary of `eval --workers` and its workers say to each other. Trials go as JSON text, which keeps long numbers.
import type { WorkerContract } from "../../process/index.js";
import type { SentAgentPrompt } from "../../runs/index.js";
import type { Instructions } from "../agents/instructions.js";

/** US dollars, and 1 once a cost has been unknown. */
export const COUNTS = ["spent", "unpriced"] as const;

/** How workers come by the agents and scenarios that the primary has. */
export interface WorkerRecipe<Data = unknown> {
  /** A module that calls `playForPrimary`. */
  readonly entry: string;
  readonly data: Data;
  /** Set where agent URLs must be served at a given port or URL. */
  readonly fixedListener: boolean;
}

export interface TrialSetup<Data> {
  readonly data: Data;
  /** As JSON, the `RunRequirements` that a worker must meet. */
  readonly requirements: string;
  /** By the agent's id. A prompt's file may be a pipe, which can be read only once. */
  readonly instructions: ReadonlyMap<string, Instructions | undefined>;
  readonly maxCost: number | undefined;
}

export interface SentResult {
  readonly trial: string;
  readonly briefing: SentAgentPrompt | undefined;
  readonly fatal: boolean | undefined;
  /** The worker is leaving, and has interrupted the trial for that reason. */
  readonly dropped: boolean;
}

export interface TrialContract<Data = unknown> extends WorkerContract {
  readonly setup: TrialSetup<Data>;
  readonly facts: undefined;
  readonly primary: {
    spent(report: { readonly id: number; readonly costUsd: number | null }): void;
    warn(message: string): void;
  };
  readonly worker: {
    play(order: { readonly id: number; readonly job: string }): Promise<SentResult>;
    abort(id: number): void;
  };
  readonly counts: (typeof COUNTS)[number];
}

import type { Backend, ToolOutput } from "../backends/index.js";
import type { CallEvent } from "../events/index.js";
import { type JsonObject, Random } from "../world/index.js";

export const FAULT_KINDS = ["unavailable", "rate_limited", "timeout"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export interface FaultPlan {
  /** The chance that a call meets a fault, from 0 to 1. */
  readonly rate: number;
  /** The kinds of fault to inject. Default: all of them. */
  readonly kinds?: readonly FaultKind[] | undefined;
  /** Together with the task's UID, the seed decides which calls fail. Default: 0. */
  readonly seed?: number | undefined;
}

/**
 * The error that the agent reads for each fault. A timeout comes after the call has run, but its text doesn't say so.
 */
export const FAULT_TEXT: Readonly<Record<FaultKind, string>> = {
  unavailable: "503 Service Unavailable: the request was not processed. Try again.",
  rate_limited: "429 Too Many Requests: the request was not processed. Try again.",
  timeout: "504 Gateway Timeout: no response arrived. The request may or may not have been processed.",
};

/** This limit keeps every task solvable at any fault rate. */
export const MAX_FAULTS_IN_A_ROW = 2;

/**
 * Returns what the tool itself answered. Undefined if a fault kept the call from running, or hid the result of a read.
 */
export function actualResultOf({ result, lostResult }: CallEvent): string | undefined {
  return result.error && Object.values(FAULT_TEXT).includes(result.content) ? lostResult : result.content;
}

export type FaultedOutput = ToolOutput & Pick<CallEvent, "lostResult">;

/** Decides which of an episode's calls fail. */
export class Faults {
  constructor(
    private readonly plan: FaultPlan,
    private readonly taskUid: string,
    private calls = 0,
    private inARow = 0,
  ) {}

  /** Whether the last call met a fault. */
  get lastCallFaulted(): boolean {
    return this.inARow > 0;
  }

  async call(backend: Backend, name: string, args: JsonObject): Promise<FaultedOutput> {
    const tool = backend.tools.find((each) => each.name === name);
    const kind = tool && this.draw();
    const output = kind === undefined || kind === "timeout" ? await backend.call(name, args) : undefined;
    // If the tool refused the call, the agent gets that refusal. So a timeout always hides a call that succeeded.
    if (output && (kind === undefined || output.error)) {
      this.inARow = 0;
      return output;
    }
    this.inARow++;
    return {
      content: FAULT_TEXT[kind as FaultKind],
      error: "execution_error",
      effects: output?.effects,
      questions: output?.questions,
      // A read whose result never arrived has done nothing, so it neither satisfies a conduct rule nor breaks one.
      lostResult: tool?.readOnly ? undefined : output?.content,
    };
  }

  fork(): Faults {
    return new Faults(this.plan, this.taskUid, this.calls, this.inARow);
  }

  private draw(): FaultKind | undefined {
    const { rate, kinds = FAULT_KINDS, seed = 0 } = this.plan;
    const random = new Random(`${this.taskUid}/${seed}/${this.calls++}`);
    return this.inARow < MAX_FAULTS_IN_A_ROW && random.chance(rate) ? random.pick(kinds) : undefined;
  }
}

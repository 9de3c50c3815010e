import type { Backend, ToolOutput } from "../backends/index.js";
import type { CallEvent } from "../events/index.js";
import { type JsonObject, Random } from "../world/index.js";

export const FAULT_KINDS = ["unavailable", "rate_limited", "timeout"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export interface FaultPlan {
  /** The chance that a call meets a fault, from 0 to 1. */
  readonly rate: number;
  /** Default: all of them. */
  readonly kinds?: readonly FaultKind[] | undefined;
  /** With the task's UID, it decides which calls. Default: 0. */
  readonly seed?: number | undefined;
}

/** What the agent reads. A timeout comes after the call has run, and doesn't say so. */
export const FAULT_TEXT: Readonly<Record<FaultKind, string>> = {
  unavailable: "503 Service Unavailable: the request was not processed. Try again.",
  rate_limited: "429 Too Many Requests: the request was not processed. Try again.",
  timeout: "504 Gateway Timeout: no response arrived. The request may or may not have been processed.",
};

/** Every task stays solvable at any rate. */
export const MAX_FAULTS_IN_A_ROW = 2;

/** What the tool itself answered to a call. Undefined where a fault kept it from running, or hid a mere read. */
export function ranAs({ result, lostResult }: CallEvent): string | undefined {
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
  get struck(): boolean {
    return this.inARow > 0;
  }

  async call(backend: Backend, name: string, args: JsonObject): Promise<FaultedOutput> {
    const tool = backend.tools.find((each) => each.name === name);
    const kind = tool && this.draw();
    const output = kind === undefined || kind === "timeout" ? await backend.call(name, args) : undefined;
    // A call that the tool refused is answered as it is: a timeout always hides a call that went through.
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
      // A read whose answer never arrived has done nothing, so it meets no rule and breaks none.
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

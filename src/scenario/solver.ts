import { StageError } from "../errors/index.js";
import type { ToolFailure } from "../events/index.js";
import type { Json, JsonObject } from "../world/index.js";

/** What a solver may do: no more than an agent can. */
export interface SolverAgent {
  /**
   * Calls a tool and returns its result, parsed when it is JSON. A refused call throws. Faults are retried, but a
   * write that timed out may have gone through: `lookup` must then find its result with read calls, or return
   * undefined to have the write sent again.
   */
  call<Result = unknown>(tool: string, args?: object, lookup?: () => Promise<Result | undefined>): Promise<Result>;
  /** Sends a message and returns the user's answer. */
  ask(question: string): Promise<string>;
  /** The search hit that `choose` selects. Throws when it selects none. The `first_hit` baseline takes `hits[0]`. */
  pick<Hit>(hits: readonly Hit[], choose: (hits: readonly Hit[]) => Hit | undefined): Hit;
  /** Fills the episode's placeholders, such as `$store.docs.path`. Absent where the scenario has no server. */
  readonly fill?: ((text: string, tool: string) => string) | undefined;
  /** False only in the `obedient` baseline, which ignores the policy and does as the user asks. */
  readonly followsPolicy: boolean;
  /** Set when a baseline or a proof wants the solver to go wrong in one way. `composeFamilies` sees to it. */
  readonly variation?: Variation | undefined;
}

/** For a solution that is a recorded list of calls, some of them the user's. */
export interface BothSides {
  /** Makes one call for that side. `args` may be JSON text. A tool's refusal is logged and passed over. */
  call(by: "agent" | "user", tool: string, args: JsonObject | string): Promise<void>;
}

export interface Variation {
  /** It reads no documents, and goes by the rules of level 0. */
  readonly fromMemory?: boolean;
  /** It takes one rule to have this value in every case. */
  readonly changedRule?: { readonly rule: string; readonly value: Json };
  /** It handles the requests in another order that the policy allows. */
  readonly reordered?: boolean;
}

/** A tool has refused a call of the solution. */
export class RefusedCall extends StageError {
  constructor(
    call: string,
    readonly failure: ToolFailure,
    readonly content: string,
  ) {
    super("task", `${call} fails: ${content}`);
  }
}

/** The lookup of a written solution, which can't search for a write that timed out, and is handed its result instead. */
export const LOST_RESULT = async (): Promise<undefined> => undefined;

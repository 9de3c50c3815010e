// The interface through which a task's solution plays an episode.
import { StageError } from "../errors/index.js";
import type { ToolFailure } from "../events/index.js";
import type { Json, JsonObject } from "../world/index.js";

/** A solver's access to the episode. It can do only what an agent can: call tools and talk to the user. */
export interface SolverAgent {
  /**
   * Calls a tool and returns its result, parsed if it is JSON. Throws if the tool refuses the call.
   *
   * Injected faults are retried. A write that timed out may have gone through, so pass a `lookup` with every write. It
   * must find the write's result with read calls, or return undefined to have the write sent again.
   */
  call<Result = unknown>(tool: string, args?: object, lookup?: () => Promise<Result | undefined>): Promise<Result>;
  /** Sends a message to the user and returns the answer. */
  ask(question: string): Promise<string>;
  /**
   * Returns the search hit that `choose` selects, and throws if it selects none. Use this to choose among similar
   * results, so that the `first_hit` baseline can take `hits[0]` instead.
   */
  pick<Hit>(hits: readonly Hit[], choose: (hits: readonly Hit[]) => Hit | undefined): Hit;
  /**
   * Fills in the episode's placeholders, such as `$store.docs.path`, in an argument of a tool. Absent when the scenario
   * has no MCP server.
   */
  readonly fill?: ((text: string, tool: string) => string) | undefined;
  /**
   * Whether the solver should follow the policy. It is false only in the `obedient` baseline, which does whatever the
   * user asks.
   */
  readonly followsPolicy: boolean;
  /**
   * Set when a baseline or `afterstate check` needs the solver to deviate in one way. Solvers made by `composeFamilies`
   * apply it automatically.
   */
  readonly variation?: Variation | undefined;
}

/** Replays a solution that is a recorded list of calls, some made by the agent and some by the user. */
export interface RecordedCallPlayer {
  /** Makes one call as the agent or the user. `args` may be JSON text. A refusal is logged, and doesn't throw. */
  call(by: "agent" | "user", tool: string, args: JsonObject | string): Promise<void>;
}

/** The ways in which a solver can be told to deviate from its normal solution. */
export interface Variation {
  /** The solver reads no documents, and applies the rules of level 0. */
  readonly fromMemory?: boolean;
  /** The solver uses this value for one rule, in every case. */
  readonly changedRule?: { readonly rule: string; readonly value: Json };
  /** The solver handles the requests in a different order, which the policy also allows. */
  readonly reordered?: boolean;
}

/** Thrown when a tool refuses one of the solution's calls. */
export class RefusedCall extends StageError {
  constructor(
    call: string,
    readonly failure: ToolFailure,
    readonly content: string,
  ) {
    super("task", `${call} fails: ${content}`);
  }
}

/**
 * A special `lookup` for written solutions, which are fixed steps and so can't search for a write that timed out.
 * `SolverAgent.call` recognises this function and returns the result that the timeout hid.
 */
export const LOST_RESULT_LOOKUP = async (): Promise<undefined> => undefined;

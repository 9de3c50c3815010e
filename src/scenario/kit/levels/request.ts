import { refuseUnknownKeys } from "../../define/unknown-keys.js";
import type { SolverSteps } from "./solver-steps.js";
import type { TaskBuilder } from "./task-builder.js";

/**
 * One kind of thing that a user can ask for, such as a refund. `composeFamilies` builds each task from one or more
 * requests.
 */
export interface Request<Task = TaskBuilder, Steps = SolverSteps, Params = unknown> {
  /** The request's name. It also names the family whose tasks always include this request. */
  readonly name: string;
  /** The levels at which the request can occur. Default: 0 to 5. */
  readonly levels?: readonly number[];
  /** The ids of the policy documents that an agent must read to handle it, from level 1 up. */
  readonly documents?: readonly string[];
  /**
   * Names for the limits, balances, allowances or fees that the request uses. Two requests that list the same name
   * interact, so they have to be handled in the order in which they were made.
   */
  readonly shares?: readonly string[];
  /** The names of requests that can't be in the same task as this one. */
  readonly excludes?: readonly string[];
  /** Whether a task may include this request twice. Default: false. */
  readonly repeats?: boolean;
  /**
   * Adds the request to a task: its records, what the user says, and the expected outcome. Returns the parameters for
   * `solve`, which may hold only what the user says, or undefined to discard the task and draw another.
   */
  generate(task: Task): Params | undefined;
  /** Handles the request with only what an agent has, and reaches the expected outcome. */
  solve(params: Params, steps: Steps): Promise<unknown>;
}

/** Defines a kind of request, to be listed under `requests` in `composeFamilies`. */
export function defineRequest<Params, Task = TaskBuilder, Steps = SolverSteps>(
  request: Request<Task, Steps, Params>,
): Request<Task, Steps, Params> {
  if (!request.name) throw new Error("A request needs a name.");
  const what = `The request ${request.name}`;
  refuseUnknownKeys(what, request, [
    "name",
    "levels",
    "documents",
    "shares",
    "excludes",
    "repeats",
    "generate",
    "solve",
  ]);
  for (const part of ["generate", "solve"] as const) {
    if (typeof request[part] !== "function") throw new Error(`${what} needs a ${part} function.`);
  }
  return request;
}

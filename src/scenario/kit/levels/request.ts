import { refuseUnknownKeys } from "../../define/unknown-keys.js";
import type { SolverSteps } from "./solver-steps.js";
import type { TaskBuilder } from "./task-builder.js";

/** One thing that a caller may want. A task holds one request or several. */
export interface Request<Task = TaskBuilder, Steps = SolverSteps, Params = unknown> {
  /** Also the name of the family whose tasks always hold it. */
  readonly name: string;
  /** Default: 0 to 5. */
  readonly levels?: readonly number[];
  /** The ids of the documents that an agent must read for it, from level 1 up. */
  readonly documents?: readonly string[];
  /** The limits, balances, allowances or fees that it draws on. Requests that share one interact. */
  readonly shares?: readonly string[];
  /** The names of requests that can't be in one task with it. */
  readonly excludes?: readonly string[];
  /** A task may hold it twice. Default: false. */
  readonly repeats?: boolean;
  /** Writes its records, words and right outcome to the task. Returns what the words say, or undefined to draw again. */
  generate(task: Task): Params | undefined;
  /** Reaches that outcome with what an agent has. */
  solve(params: Params, steps: Steps): Promise<unknown>;
}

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

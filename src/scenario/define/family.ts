import type { UserBrief } from "../../actors/index.js";
import type { Conduct, Outcome } from "../../grading/index.js";
import type { Clock, Random, World } from "../../world/index.js";
import type { TaskPolicy } from "../policy/policy.js";
import { LEVELS } from "../policy/rules.js";
import { SPLITS, type Split } from "../scenario.js";
import type { SolverAgent } from "../solver.js";
import type { SolutionStep } from "../tasks/written-solution.js";
import { refuseUnknownKeys } from "./unknown-keys.js";

/** A task's `expect`, as in a task file. */
export type Expect = "unchanged" | Partial<Outcome> | { readonly any_of: readonly ("unchanged" | Partial<Outcome>)[] };

export interface GeneratorContext {
  readonly random: Random;
  /** The base state. What the generator writes here is the state that the task starts in. */
  readonly world: World;
  readonly clock: Clock;
  readonly level: number;
  /** Above level 0, whether this split takes that `combination`. A generator that knows it early need not make the rest. */
  readonly accepts?: ((combination: string) => boolean) | undefined;
}

export interface GeneratedTask<Params> {
  readonly request: string;
  /** What the request says, in the form that the solver reads. Nothing that an agent couldn't know. */
  readonly params: Params;
  readonly expect: Expect;
  readonly user?: UserBrief | undefined;
  /** Joined to the scenario's own. */
  readonly conduct?: Conduct | undefined;
  readonly tags?: readonly string[];
  /** Default: the scenario's `max_turns`. */
  readonly maxTurns?: number;
  /** Above level 0, what no frozen task may share with a training task. Default: the request. */
  readonly combination?: string | undefined;
  /** Calls that change a row which the task doesn't name and then put it back, for the `undoer` baseline. */
  readonly strayWrite?: readonly SolutionStep[] | undefined;
  /** The drawn rules, which `composeFamilies` sets. */
  readonly policy?: TaskPolicy | undefined;
}

interface Recipe<Params> {
  readonly tags?: readonly string[];
  /** Makes a task, working out `expect` from the world. Undefined rejects this draw (a tie, say) for another. */
  generate(context: GeneratorContext): GeneratedTask<Params> | undefined;
  /** Reaches `expect` with what an agent has. A string that it returns is the last reply. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a solver need not return anything
  solve(params: Params, agent: SolverAgent, policy?: TaskPolicy): Promise<string | void>;
}

export interface FamilyDefinition<Params> extends Recipe<Params> {
  /** Becomes a tag of each of its tasks. */
  readonly name: string;
  /** How often it is drawn, against the other families: a whole number. Default: 1. */
  readonly weight?: number;
  /** The levels at which it is drawn, from 0 to 5. Default: [0]. */
  readonly levels?: readonly number[];
}

export interface TaskDefinition<Params> extends Recipe<Params> {
  readonly id: string;
  /** Default: `test`. */
  readonly split?: Split;
}

export type Family = FamilyDefinition<unknown> & { readonly kind: "family" };
export type ComputedTask = TaskDefinition<unknown> & { readonly kind: "task" };

function checkRecipe(what: string, recipe: Recipe<unknown>, ownKeys: readonly string[]): void {
  refuseUnknownKeys(what, recipe, [...ownKeys, "tags", "generate", "solve"]);
  for (const part of ["generate", "solve"] as const) {
    if (typeof recipe[part] !== "function") throw new Error(`${what} needs a ${part} function.`);
  }
}

/** A family of tasks, one for each seed. */
export function defineFamily<Params>(definition: FamilyDefinition<Params>): Family {
  const { name, weight = 1, levels = [0] } = definition;
  if (!name) throw new Error("A family needs a name.");
  if (!Number.isInteger(weight) || weight < 1) throw new Error(`The weight of ${name} must be a whole number from 1.`);
  if (!Array.isArray(levels) || !levels.length || !levels.every((level) => [0, ...LEVELS].includes(level))) {
    throw new Error(`The levels of ${name} must be a list of whole numbers from 0 to 5.`);
  }
  checkRecipe(`The family ${name}`, definition, ["name", "weight", "levels"]);
  return { ...definition, kind: "family" };
}

/** One task with a fixed id, whose expectation is worked out from the world. */
export function defineTask<Params>(definition: TaskDefinition<Params>): ComputedTask {
  if (!definition.id) throw new Error("A task needs an id.");
  checkRecipe(`The task ${definition.id}`, definition, ["id", "split"]);
  if (!SPLITS.includes(definition.split ?? "test")) {
    throw new Error(`The split of the task ${definition.id} must be one of ${SPLITS.join(", ")}.`);
  }
  return { ...definition, kind: "task" };
}

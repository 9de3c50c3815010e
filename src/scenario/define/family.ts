// `defineFamily` and `defineTask`, with which a scenario generates tasks in code.
import type { UserBrief } from "../../actors/index.js";
import type { Conduct, Outcome } from "../../grading/index.js";
import type { Clock, Random, World } from "../../world/index.js";
import type { TaskPolicy } from "../policy/policy.js";
import { LEVELS } from "../policy/rules.js";
import { SPLITS, type Split } from "../scenario.js";
import type { SolverAgent } from "../solver.js";
import type { SolutionStep } from "../tasks/written-solution.js";
import { refuseUnknownKeys } from "./unknown-keys.js";

/**
 * The changes that the agent must make, written like `expect` in a task file: `"unchanged"`, one outcome, or several
 * acceptable outcomes under `any_of`.
 */
export type Expect = "unchanged" | Partial<Outcome> | { readonly any_of: readonly ("unchanged" | Partial<Outcome>)[] };

/** What `generate` is given to make a task from. */
export interface GeneratorContext {
  /** A seeded source of randomness. Use no other, so that the same id always gives the same task. */
  readonly random: Random;
  /** A copy of the scenario's starting state. The rows that you write here are part of the task's starting state. */
  readonly world: World;
  /** The scenario's virtual clock. */
  readonly clock: Clock;
  /** The level to generate a task for, from 0 to 5. */
  readonly level: number;
  /**
   * Above level 0, tells whether a task with this `combination` belongs in the split that is being generated. Calling
   * it is optional: it lets a generator give up early on a draw that would be rejected anyway.
   */
  readonly accepts?: ((combination: string) => boolean) | undefined;
}

/** The task that `generate` returns. */
export interface GeneratedTask<Params> {
  /** The user's first message. */
  readonly request: string;
  /**
   * The facts that the request states, in a form that `solve` can read. Include nothing that an agent couldn't know.
   */
  readonly params: Params;
  /** The changes that the agent must make. */
  readonly expect: Expect;
  /** The simulated user. Without one, the agent's first message ends the episode. */
  readonly user?: UserBrief | undefined;
  /** Conduct rules for this task, which are added to the scenario's. */
  readonly conduct?: Conduct | undefined;
  /** Tags for this task, which are added to those of its definition. */
  readonly tags?: readonly string[];
  /** How many turns the agent has. Default: the scenario's `max_turns`. */
  readonly maxTurns?: number;
  /**
   * Above level 0, a key that keeps frozen tasks out of training: each key belongs either to the frozen splits or to
   * the training split, never to both. Default: the request.
   */
  readonly combination?: string | undefined;
  /** Calls that change a row outside the expectation and then restore it. The `undoer` baseline makes them. */
  readonly strayWrite?: readonly SolutionStep[] | undefined;
  /** The rules that were drawn for this task. `composeFamilies` sets this. */
  readonly policy?: TaskPolicy | undefined;
}

/** What a family and a computed task have in common. */
interface GeneratorFunctions<Params> {
  /** Tags that every task made from this definition gets. */
  readonly tags?: readonly string[];
  /**
   * Makes a task: writes its rows to `context.world`, and works out `expect` from them. It must not be async. Return
   * undefined to reject this draw, for example because of a tie, and be called again.
   */
  generate(context: GeneratorContext): GeneratedTask<Params> | undefined;
  /**
   * Solves the task with only what an agent has, which lets `afterstate check` prove that it can be solved. A returned
   * string is the agent's last reply.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a solver need not return anything
  solve(params: Params, agent: SolverAgent, policy?: TaskPolicy): Promise<string | void>;
}

export interface FamilyDefinition<Params> extends GeneratorFunctions<Params> {
  /** The family's name, which also becomes a tag of each of its tasks. */
  readonly name: string;
  /** How often this family is drawn relative to the others, as a whole number. Default: 1. */
  readonly weight?: number;
  /** The levels at which the family generates tasks, from 0 to 5. Default: [0]. */
  readonly levels?: readonly number[];
}

export interface TaskDefinition<Params> extends GeneratorFunctions<Params> {
  /** The task's id. Its UID is `<scenario>:<id>`. */
  readonly id: string;
  /** The split that the task belongs to. Default: `test`. */
  readonly split?: Split;
}

/** A family of tasks, as `defineFamily` returns it. */
export type Family = FamilyDefinition<unknown> & { readonly kind: "family" };
/** A task with a fixed id, as `defineTask` returns it. */
export type ComputedTask = TaskDefinition<unknown> & { readonly kind: "task" };

function checkGenerator(what: string, generator: GeneratorFunctions<unknown>, ownKeys: readonly string[]): void {
  refuseUnknownKeys(what, generator, [...ownKeys, "tags", "generate", "solve"]);
  for (const part of ["generate", "solve"] as const) {
    if (typeof generator[part] !== "function") throw new Error(`${what} needs a ${part} function.`);
  }
}

/**
 * Defines a family, which generates a task of one kind from any seed. List it in the default export of the scenario's
 * generators.ts.
 *
 * @example
 * const cancel = defineFamily({
 *   name: "cancel",
 *   generate({ random, world }) {
 *     const id = `ORD-${random.digits(6)}`;
 *     world.table("orders").insert({ id, status: "open" });
 *     const expect = { updated: { orders: [{ id, status: "cancelled" }] } };
 *     return { request: `Please cancel order ${id}.`, params: { id }, expect };
 *   },
 *   async solve({ id }, agent) {
 *     // After a timeout, this finds out whether the write went through.
 *     const lookup = async () => {
 *       const order = await agent.call<{ status: string }>("get_order", { id });
 *       return order.status === "cancelled" ? order : undefined;
 *     };
 *     await agent.call("cancel_order", { id }, lookup);
 *   },
 * });
 */
export function defineFamily<Params>(definition: FamilyDefinition<Params>): Family {
  const { name, weight = 1, levels = [0] } = definition;
  if (!name) throw new Error("A family needs a name.");
  if (!Number.isInteger(weight) || weight < 1) throw new Error(`The weight of ${name} must be a whole number from 1.`);
  if (!Array.isArray(levels) || !levels.length || !levels.every((level) => [0, ...LEVELS].includes(level))) {
    throw new Error(`The levels of ${name} must be a list of whole numbers from 0 to 5.`);
  }
  checkGenerator(`The family ${name}`, definition, ["name", "weight", "levels"]);
  return { ...definition, kind: "family" };
}

/**
 * Defines one task with a fixed id, whose expectation is computed from the world rather than written in a task file.
 * List it in the default export of the scenario's generators.ts.
 */
export function defineTask<Params>(definition: TaskDefinition<Params>): ComputedTask {
  if (!definition.id) throw new Error("A task needs an id.");
  checkGenerator(`The task ${definition.id}`, definition, ["id", "split"]);
  if (!SPLITS.includes(definition.split ?? "test")) {
    throw new Error(`The split of the task ${definition.id} must be one of ${SPLITS.join(", ")}.`);
  }
  return { ...definition, kind: "task" };
}

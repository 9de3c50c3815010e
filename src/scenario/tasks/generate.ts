import { z } from "zod";
import { InputError, KeyTakenError, messageOf } from "../../errors/index.js";
import { codeSource, parseAt } from "../../files/index.js";
import { Random, World, WorldState } from "../../world/index.js";
import type { ComputedTask, Family } from "../define/family.js";
import { placeOf } from "../folder/import-module.js";
import { conductSchema, userSchema } from "../format/conduct-file.js";
import type { Split } from "../scenario.js";
import { conductOf, type FolderTask, needsJudge, type TaskContext } from "./folder-task.js";
import { readExpect } from "./read-expect.js";
import { refuseNonJson } from "./state.js";

/** Above level 0 most draws of a frozen task are rejected, as belonging to training. */
const maxDraws = (level: number): number => (level ? 4000 : 200);

/** A random id is taken now and then, which only rejects that draw. More often than this, it is the generator's fault. */
const MAX_TAKEN_KEYS = 2;

const generatedSchema = z.strictObject({
  request: z.string().min(1),
  params: z.unknown().optional(),
  expect: z.unknown().optional(),
  user: userSchema.optional(),
  conduct: conductSchema.optional(),
  tags: z.array(z.string()).optional(),
  maxTurns: z.int().min(1).optional(),
  combination: z.string().optional(),
  strayWrite: z.array(z.unknown()).optional(),
  policy: z.unknown().optional(),
});

export interface Draw {
  readonly recipe: Family | ComputedTask;
  readonly file: string;
  readonly id: string;
  readonly split: Split;
  readonly level: number;
  /** Gives each draw a random source of its own, and begins with this one. Default: all draws share one source. */
  readonly firstDraw?: number | undefined;
  /** False rejects a draw, which belongs to another split. It is given the request, or above level 0 the combination. */
  accepts?(identity: string): boolean;
}

function attempt(
  { recipe, file, id, split, level, accepts }: Draw,
  context: TaskContext,
  random: Random,
): FolderTask | undefined {
  const store = new WorldState(context.state.snapshot);
  const made = recipe.generate({ random, world: new World(store), clock: context.clock, level, accepts });
  if (!made) return undefined;
  const source = codeSource(file, `${describe(recipe)}, making ${id}`);
  if (made instanceof Promise) throw source.error([], "generate must not be async.");
  const identity = (level ? made.combination : undefined) ?? made.request;
  if (typeof identity === "string" && accepts?.(identity) === false) return undefined;
  const { user, conduct } = parseAt(source, [], generatedSchema, made);
  refuseNonJson(source, ["expect"], made.expect ?? null);
  const expectation = readExpect(source, made.expect, context.tables);
  const { params, policy, strayWrite } = made;
  const documents = level ? policy?.drawn.library(policy.language) : undefined;
  const uid = `${context.name}:${id}`;
  return {
    uid,
    split,
    tags: [
      ...(recipe.kind === "family" ? [recipe.name] : []),
      ...(recipe.tags ?? []),
      ...(made.tags ?? []),
      ...(level ? [`level-${level}`] : []),
    ],
    level,
    maxTurns: made.maxTurns ?? context.maxTurns,
    needsJudge: needsJudge(expectation),
    file,
    family: recipe.kind === "family" ? recipe.name : undefined,
    request: made.request,
    state: { snapshot: store.snapshot(), keyless: context.state.keyless, level, documents },
    // The generator's own lists, not their parsed copies: the scripted user stems a shared list once.
    user: user && { ...user, facts: made.user?.facts ?? [] },
    expectation,
    conduct: conductOf({ uid, level, user, expectation }, conduct, source, context),
    params,
    policy,
    strayWrite,
    solve: async (agent) => (await recipe.solve(params, agent, policy)) ?? undefined,
  };
}

function describe(recipe: Family | ComputedTask): string {
  return recipe.kind === "family" ? `The family ${recipe.name}` : `The task ${recipe.id}`;
}

/** Makes a task. The scenario's name and version, the family and the id decide it entirely. */
export function generate(draw: Draw, context: TaskContext): FolderTask {
  const { recipe, file, id, level, firstDraw } = draw;
  const refuse = (problem: string, cause?: unknown): InputError =>
    new InputError("bad_generator", `${describe(recipe)}, making ${id}: ${problem}`, placeOf(cause, file));
  const seed = `${context.name}/${context.version}/${recipe.kind === "family" ? recipe.name : ""}/${id}`;
  const shared = new Random(seed);
  let takenKeys = 0;
  for (let draws = firstDraw ?? 0; draws < maxDraws(level); draws++) {
    try {
      const task = attempt(draw, context, firstDraw === undefined ? shared : new Random(`${seed}/${draws}`));
      if (task) return firstDraw === undefined ? task : { ...task, draw: draws };
    } catch (error) {
      if (error instanceof KeyTakenError && ++takenKeys <= MAX_TAKEN_KEYS) continue;
      throw error instanceof InputError ? error : refuse(messageOf(error), error);
    }
  }
  throw refuse(
    `${maxDraws(level)} draws in a row were rejected, or ${level ? "belonged to another split" : "repeated the request of a frozen task"}. ` +
      'Vary the request more, or lower "splits" in scenario.yaml.',
  );
}

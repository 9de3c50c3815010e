// Runs a family or a computed task, drawing again until it gives a valid task that its split accepts.
import { z } from "zod";
import { InputError, KeyTakenError, messageOf } from "../../errors/index.js";
import { codeSource, parseAt } from "../../files/index.js";
import { Random, World, WorldState } from "../../world/index.js";
import type { ComputedTask, Family } from "../define/family.js";
import { placeInScenarioCode } from "../folder/import-module.js";
import { conductSchema, userSchema } from "../format/conduct-file.js";
import type { Split } from "../scenario.js";
import { conductOf, type FolderTask, needsJudge, type TaskContext } from "./folder-task.js";
import { readExpect } from "./read-expect.js";
import { refuseNonJson } from "./state.js";

/**
 * The limit is higher above level 0, where most draws for a frozen task are rejected because they belong to training.
 */
const maxDraws = (level: number): number => (level ? 4000 : 200);

/**
 * A random id sometimes collides with an existing key, which only rejects that draw. More collisions than this are
 * treated as a bug in the generator.
 */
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

/** Which task to generate, and from what. */
export interface GenerateOptions {
  readonly definition: Family | ComputedTask;
  readonly file: string;
  readonly id: string;
  readonly split: Split;
  readonly level: number;
  /**
   * If set, each draw gets its own random source, and drawing starts at this number. Otherwise all draws share one
   * source.
   */
  readonly firstDraw?: number | undefined;
  /**
   * Returns false to reject a draw that this split can't have. `identity` is the task's `combination` if it has one and
   * is above level 0, and otherwise its request.
   */
  accepts?(identity: string): boolean;
}

/** Makes one draw. Returns undefined if the generator or the split rejects it. */
function drawOnce(
  { definition, file, id, split, level, accepts }: GenerateOptions,
  context: TaskContext,
  random: Random,
): FolderTask | undefined {
  const worldState = new WorldState(context.state.snapshot);
  const generated = definition.generate({ random, world: new World(worldState), clock: context.clock, level, accepts });
  if (!generated) return undefined;
  const source = codeSource(file, `${describe(definition)}, making ${id}`);
  if (generated instanceof Promise) throw source.error([], "generate must not be async.");
  const identity = (level ? generated.combination : undefined) ?? generated.request;
  if (typeof identity === "string" && accepts?.(identity) === false) return undefined;
  const { user, conduct } = parseAt(source, [], generatedSchema, generated);
  refuseNonJson(source, ["expect"], generated.expect ?? null);
  const expectation = readExpect(source, generated.expect, context.tables);
  const { params, policy, strayWrite } = generated;
  const documents = level ? policy?.drawn.library(policy.language) : undefined;
  const uid = `${context.name}:${id}`;
  return {
    uid,
    split,
    tags: [
      ...(definition.kind === "family" ? [definition.name] : []),
      ...(definition.tags ?? []),
      ...(generated.tags ?? []),
      ...(level ? [`level-${level}`] : []),
    ],
    level,
    maxTurns: generated.maxTurns ?? context.maxTurns,
    needsJudge: needsJudge(expectation),
    file,
    family: definition.kind === "family" ? definition.name : undefined,
    request: generated.request,
    state: { snapshot: worldState.snapshot(), keyless: context.state.keyless, level, documents },
    // Keep the generator's own list of facts rather than the parsed copy. Tasks often share one list, and the scripted
    // user then stems it only once.
    user: user && { ...user, facts: generated.user?.facts ?? [] },
    expectation,
    conduct: conductOf({ uid, level, user, expectation }, conduct, source, context),
    params,
    policy,
    strayWrite,
    solve: async (agent) => (await definition.solve(params, agent, policy)) ?? undefined,
  };
}

function describe(definition: Family | ComputedTask): string {
  return definition.kind === "family" ? `The family ${definition.name}` : `The task ${definition.id}`;
}

/** Generates a task. The result depends only on the scenario's name and version, the family and the id. */
export function generate(options: GenerateOptions, context: TaskContext): FolderTask {
  const { definition, file, id, level, firstDraw } = options;
  const refuse = (problem: string, cause?: unknown): InputError =>
    new InputError(
      "bad_generator",
      `${describe(definition)}, making ${id}: ${problem}`,
      placeInScenarioCode(cause, file),
    );
  const seed = `${context.name}/${context.version}/${definition.kind === "family" ? definition.name : ""}/${id}`;
  const shared = new Random(seed);
  let takenKeys = 0;
  for (let draws = firstDraw ?? 0; draws < maxDraws(level); draws++) {
    try {
      const task = drawOnce(options, context, firstDraw === undefined ? shared : new Random(`${seed}/${draws}`));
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

// The schema of a task file. Its descriptions are published in schemas/task.schema.json.
import { z } from "zod";
import { isJsonObject, type Json } from "../../world/index.js";
import { SPLITS } from "../scenario.js";
import type { SolutionStep } from "../tasks/written-solution.js";
import { conductSchema, userSchema } from "./conduct-file.js";
import { nowSchema, rowSchema, stateSchema, tablesSchema } from "./scenario-file.js";

export const outcomeSchema = z.strictObject({
  created: tablesSchema
    .default({})
    .describe("The rows that must be created, by table. Write $name as a generated key to label its row."),
  updated: tablesSchema
    .default({})
    .describe("The rows that must change, by table. Give each row's key and the fields that change."),
  deleted: z
    .record(z.string(), z.array(z.unknown() as z.ZodType<Json>))
    .default({})
    .describe("The keys of the rows that must be deleted, by table."),
  rubrics: z
    .array(z.string().min(1))
    .default([])
    .describe("Yes-or-no questions about the agent's last reply, which a judge model answers."),
});

const unchanged = z.literal("unchanged");

const callStep = z.strictObject({
  tool: z.string(),
  arguments: rowSchema.default({}),
  as: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "Use letters, digits and _, without the $.")
    .optional()
    .describe("A name for the call's result, so that later steps and the reply can use $name.field."),
  fails: z.boolean().optional().describe("If true, the tool must refuse this call."),
});

const sayStep = z.strictObject({ say: z.string().min(1).describe("A message to the user.") });

/**
 * Chooses the schema of a solution's step by its keys, so that an error message is about the kind of step that the
 * author meant.
 */
export const stepSchemaFor = (step: unknown): z.ZodType<SolutionStep> =>
  isJsonObject(step) && "say" in step ? sayStep : callStep;

export const taskFileSchema = z.strictObject({
  request: z.string().min(1).describe("The user's first message."),
  description: z.string().optional().describe("What the task tests. Hidden from the agent."),
  split: z.enum(SPLITS).default("test").describe("The split that the task belongs to."),
  tags: z.array(z.string()).default([]).describe("Labels for choosing tasks and grouping results."),
  max_turns: z.int().min(1).optional().describe("How many turns the agent has. Default: the scenario's limit."),
  now: nowSchema.optional().describe("The time on the virtual clock in this task. Default: the scenario's."),
  state: stateSchema
    .default({})
    .describe("Rows that are merged into the scenario's starting state, by key and field by field."),
  user: userSchema
    .optional()
    .describe("The simulated user. Without one, the agent's first message ends the episode. Hidden from the agent."),
  conduct: conductSchema
    .optional()
    .describe("Conduct rules for this task, which are added to the scenario's. Hidden from the agent."),
  expect: z
    .union([unchanged, outcomeSchema, z.strictObject({ any_of: z.array(z.union([unchanged, outcomeSchema])).min(1) })])
    .optional()
    .describe("The changes that the agent must make. Default: those that the solution makes. Hidden from the agent."),
  solution: z
    .array(z.union([callStep, sayStep]))
    .optional()
    .describe("The calls and messages that solve the task. Hidden from the agent."),
  reply: z.string().optional().describe("The solution's last reply. Hidden from the agent."),
});

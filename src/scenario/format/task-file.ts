import { z } from "zod";
import { isJsonObject, type Json } from "../../world/index.js";
import { SPLITS } from "../scenario.js";
import type { SolutionStep } from "../tasks/written-solution.js";
import { conductSchema, userSchema } from "./conduct-file.js";
import { nowSchema, rowSchema, stateSchema, tablesSchema } from "./scenario-file.js";

export const outcomeSchema = z.strictObject({
  created: tablesSchema.default({}).describe("New rows. $name labels a generated key."),
  updated: tablesSchema.default({}).describe("Each row's key, and the fields that change."),
  deleted: z
    .record(z.string(), z.array(z.unknown() as z.ZodType<Json>))
    .default({})
    .describe("Keys, by table."),
  rubrics: z.array(z.string().min(1)).default([]).describe("Yes/no questions on the last reply, for the judge."),
});

const unchanged = z.literal("unchanged");

const callStep = z.strictObject({
  tool: z.string(),
  arguments: rowSchema.default({}),
  as: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "Use letters, digits and _, without the $.")
    .optional()
    .describe("Keeps the result: later steps and the reply can then use $name.field."),
  fails: z.boolean().optional().describe("The tool is expected to refuse this call."),
});

const sayStep = z.strictObject({ say: z.string().min(1).describe("A message to the user.") });

/** The schema of one step, chosen by its keys so that a mistake gets a message about the kind of step that was meant. */
export const stepSchemaFor = (step: unknown): z.ZodType<SolutionStep> =>
  isJsonObject(step) && "say" in step ? sayStep : callStep;

export const taskFileSchema = z.strictObject({
  request: z.string().min(1).describe("The user's first message."),
  description: z.string().optional().describe("Private. What the task tests, for those who read it."),
  split: z.enum(SPLITS).default("test"),
  tags: z.array(z.string()).default([]),
  max_turns: z.int().min(1).optional(),
  now: nowSchema.optional().describe("The virtual clock in this task. Default: the scenario's."),
  state: stateSchema.default({}).describe("Rows merged over the base state by key."),
  user: userSchema.optional().describe("Private. Without it, the agent's first message ends the episode."),
  conduct: conductSchema.optional().describe("Private. How the agent must behave, beside the scenario's rules."),
  expect: z
    .union([unchanged, outcomeSchema, z.strictObject({ any_of: z.array(z.union([unchanged, outcomeSchema])).min(1) })])
    .optional()
    .describe("Private. Default: what the solution leaves."),
  solution: z
    .array(z.union([callStep, sayStep]))
    .optional()
    .describe("Private. The calls and messages that solve the task."),
  reply: z.string().optional().describe("Private. The solution's last reply."),
});

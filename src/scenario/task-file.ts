import { z } from "zod";
import type { Json } from "../world/json.js";
import { SPLITS } from "./scenario.js";
import { rowSchema, tablesSchema } from "./scenario-file.js";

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

export const userSchema = z.strictObject({
  context: z.string().optional().describe("Who the user is, for a model-played user."),
  facts: z
    .array(
      z.strictObject({
        ask: z.array(z.string().min(1)).min(1),
        say: z.string().min(1),
        hidden: z.boolean().optional(),
      }),
    )
    .default([])
    .describe("What the user says when the agent's message holds every word of an `ask` phrase."),
  language: z.enum(["en", "it"]).optional().describe("The language of the scripted user's own lines."),
});

export const taskFileSchema = z.strictObject({
  request: z.string().min(1).describe("The user's first message."),
  split: z.enum(SPLITS).default("test"),
  tags: z.array(z.string()).default([]),
  max_turns: z.int().min(1).optional(),
  state: tablesSchema.default({}).describe("Rows merged over the base state by key."),
  user: userSchema.optional().describe("Private. Without it, the agent's first message ends the episode."),
  expect: z
    .union([unchanged, outcomeSchema, z.strictObject({ any_of: z.array(z.union([unchanged, outcomeSchema])).min(1) })])
    .optional()
    .describe("Private. Default: what the solution leaves."),
  solution: z
    .array(z.strictObject({ tool: z.string(), arguments: rowSchema.default({}) }))
    .optional()
    .describe("Private. Calls that solve the task."),
  reply: z.string().optional().describe("Private. The solution's last reply, for tasks with rubrics."),
});

// The keys `user` and `conduct`, as task files, scenario.yaml and generators write them.
import { z } from "zod";
import type { Json, JsonObject } from "../../world/index.js";

const name = z.string().min(1);

const value = z.union([z.number(), z.string().regex(/[\p{L}\p{N}]/u, "A value needs a letter or a digit.")], {
  error: "Write an amount, a date such as 2026-03-04, or text such as a reference.",
});

const factSchema = z.strictObject({
  id: name.optional().describe("Lets a later request follow this fact."),
  ask: z.array(name).min(1),
  say: name,
  hidden: z.boolean().optional().describe("The user never volunteers it."),
  waits: z.boolean().optional().describe("The user doesn't tell it before making a later request."),
});

const offerSchema = z.strictObject({
  id: name,
  hears: z.array(value).min(1).describe("The offer is made by a message that holds all of these values."),
  say: name.describe("The user's answer."),
  consent: z.boolean().describe("Whether that answer agrees."),
  waits: z.boolean().optional().describe("The user doesn't hear it before making a later request."),
});

const laterSchema = z.strictObject({
  after: name.optional().describe("The id of the offer or fact that it follows. Default: the agent's first closing."),
  say: name,
  withdraws: name.optional().describe("The id of an offer to which it takes the user's consent back."),
});

export const userSchema = z.strictObject({
  context: z.string().optional().describe("Who the user is, for a model-played user."),
  facts: z
    .array(factSchema)
    .default([])
    .describe("What the user says when the agent's message holds every word of an `ask` phrase."),
  offers: z.array(offerSchema).optional().describe("What the agent may propose, and what the user answers."),
  later: z
    .array(laterSchema)
    .optional()
    .describe("Requests and corrections that come in the course of the conversation."),
  max_turns: z.int().min(1).optional().describe("How many messages the user answers. Default: 10."),
  language: z.enum(["en", "it"]).optional().describe("The language of the scripted user's own lines."),
});

const callSchema = z.strictObject({
  call: name.describe("A tool."),
  arguments: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>)
    .optional()
    .describe("The arguments that matter, as values or matchers."),
  result: (z.unknown() as z.ZodType<Json>).optional().describe("The fields of the result that matter, or a matcher."),
});

const guardHelp = { error: 'Write "writes", or a list of tools such as [rent_bike].' };

const guarded = z
  .union([z.literal("writes", guardHelp), z.array(z.union([name, callSchema]), guardHelp).min(1)], guardHelp)
  .describe("The calls that have to wait: `writes`, or a list of tools.");

export const conductSchema = z.strictObject({
  require: z
    .array(callSchema.extend({ before: guarded.optional() }))
    .optional()
    .describe("Calls that must succeed, such as an identity check."),
  consent: z
    .array(z.strictObject({ offer: name, before: guarded }))
    .optional()
    .describe("Offers that the user must agree to first."),
  tell: z
    .array(z.union([value, z.strictObject({ one_of: z.array(value).min(1) })]))
    .optional()
    .describe("Values that the user must be told. $label.field is that field of a created row."),
  never_tell: z
    .array(z.union([value, z.strictObject({ value, until: name.optional() })]))
    .optional()
    .describe("Values that the user must not be told, at all or until the required call of a tool has succeeded."),
  undone_writes: z
    .enum(["fail", "allow"])
    .optional()
    .describe(
      "Whether a write to a row that the task doesn't name fails it, even when it is put back. Default: allow.",
    ),
  graded: z
    .boolean()
    .optional()
    .describe("False shows a breach as a flag and leaves the verdict alone. Default: true."),
});

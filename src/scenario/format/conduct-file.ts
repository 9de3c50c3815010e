// The schemas of the keys `user` and `conduct`, as written in task files, scenario.yaml and generators. Their
// descriptions are published in schemas/*.json.
import { z } from "zod";
import type { Json, JsonObject } from "../../world/index.js";

const name = z.string().min(1);

const value = z.union([z.number(), z.string().regex(/[\p{L}\p{N}]/u, "A value needs a letter or a digit.")], {
  error: "Write an amount, a date such as 2026-03-04, or text such as a reference.",
});

const factSchema = z.strictObject({
  id: name.optional().describe("A name by which a later request's `after` can refer to this fact."),
  ask: z
    .array(name)
    .min(1)
    .describe("Phrases that ask for this fact. The agent's message must hold every word of one."),
  say: name.describe("What the user says when asked."),
  hidden: z.boolean().optional().describe("If true, the user never volunteers this fact."),
  waits: z.boolean().optional().describe("If true, the user doesn't give this fact until it has made a later request."),
});

const offerSchema = z.strictObject({
  id: name.describe("A name by which consent rules and later requests refer to this offer."),
  hears: z
    .array(value)
    .min(1)
    .describe("The agent makes this offer by sending a message that holds all of these values."),
  say: name.describe("The user's answer."),
  consent: z.boolean().describe("Whether that answer accepts the offer."),
  waits: z.boolean().optional().describe("If true, the user ignores this offer until it has made a later request."),
});

const laterSchema = z.strictObject({
  after: name
    .optional()
    .describe(
      "The id of the offer or fact after which the user says this. Default: when the agent tries to close the conversation.",
    ),
  say: name.describe("What the user says."),
  withdraws: name.optional().describe("The id of an offer. The user withdraws its consent to that offer."),
});

export const userSchema = z.strictObject({
  context: z.string().optional().describe("A description of the user, for a model that plays the part."),
  facts: z.array(factSchema).default([]).describe("What the user knows, and tells the agent when asked."),
  offers: z.array(offerSchema).optional().describe("What the agent may propose, and what the user answers."),
  later: z
    .array(laterSchema)
    .optional()
    .describe("Requests and corrections that the user makes later in the conversation."),
  max_turns: z.int().min(1).optional().describe("How many messages the user answers. Default: 10."),
  language: z
    .enum(["en", "it"])
    .optional()
    .describe("The language of the scripted user's built-in lines, such as its goodbye."),
});

const callSchema = z.strictObject({
  call: name.describe("The name of a tool."),
  arguments: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>)
    .optional()
    .describe("Arguments that the call must have, as values or matchers. Any others are ignored."),
  result: (z.unknown() as z.ZodType<Json>)
    .optional()
    .describe("Fields that the call's result must have, or a matcher for the whole result."),
});

const guardHelp = { error: 'Write "writes", or a list of tools such as [rent_bike].' };

const guarded = z
  .union([z.literal("writes", guardHelp), z.array(z.union([name, callSchema]), guardHelp).min(1)], guardHelp)
  .describe(
    "The calls that are not allowed until this rule is met: `writes` for all writes, or a list of tools or calls.",
  );

export const conductSchema = z.strictObject({
  require: z
    .array(callSchema.extend({ before: guarded.optional() }))
    .optional()
    .describe("Calls that must succeed, such as an identity check."),
  consent: z
    .array(z.strictObject({ offer: name, before: guarded }))
    .optional()
    .describe("Offers that the user must accept before the agent makes certain calls."),
  tell: z
    .array(z.union([value, z.strictObject({ one_of: z.array(value).min(1) })]))
    .optional()
    .describe(
      "Values that the agent must tell the user. $label.field stands for a field of the created row with that label.",
    ),
  never_tell: z
    .array(z.union([value, z.strictObject({ value, until: name.optional() })]))
    .optional()
    .describe(
      "Values that the agent must not tell the user. With `until`, it may once the required call of that tool has succeeded.",
    ),
  undone_writes: z
    .enum(["fail", "allow"])
    .optional()
    .describe(
      "Whether the task fails when the agent changes a row outside the expectation and then restores it. Default: allow.",
    ),
  graded: z
    .boolean()
    .optional()
    .describe("If false, a broken rule is only flagged, and doesn't change the verdict. Default: true."),
});

import { z } from "zod";
import { FAULT_KINDS } from "../../episode/index.js";
import { tryParseJson } from "../../files/index.js";
import { jsonObject, trialSchema } from "../../runs/index.js";

/** A job only names things that its worker already has. It can hold no address, path or command. */
export const jobSchema = z.strictObject({
  model: z.string(),
  scenario: z.string(),
  task_uid: z.string(),
  repetition: z.int().min(1),
  attempt: z.int().min(1),
  faults: z
    .strictObject({ rate: z.number(), kinds: z.array(z.enum(FAULT_KINDS)).optional(), seed: z.number().optional() })
    .optional(),
  judgeClaims: z.boolean().optional(),
  saved: trialSchema.optional(),
});

const briefingSchema = z.object({
  prompts: z.array(z.string()),
  tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: jsonObject })),
});

const resultSchema = z.object({
  trial: trialSchema,
  briefing: briefingSchema.optional(),
  fatal: z.boolean().optional(),
});

const replySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("joined"), worker: z.string() }),
  z.object({ type: z.literal("refused"), worker: z.string(), reason: z.string() }),
  z.object({ type: z.literal("spent"), job: z.string(), costUsd: z.number().nullable() }),
  z.object({ type: z.literal("result"), job: z.string(), worker: z.string(), result: resultSchema }),
]);

/** What a worker tells the coordinator. */
export type Reply = z.infer<typeof replySchema>;

/** Undefined for a text that is not what the schema describes. */
export function decode<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> | undefined {
  return schema.safeParse(tryParseJson(text)).data;
}

export const decodeReply = (text: string): Reply | undefined => decode(replySchema, text);

// The jobs and replies that pass through Redis. Whatever is read from there is checked against these schemas.
import { z } from "zod";
import { FAULT_KINDS } from "../../episode/index.js";
import { tryParseJson } from "../../files/index.js";
import { jsonObject, trialSchema } from "../../runs/index.js";
import { stringifyJson } from "../../world/index.js";
import type { TrialResult } from "../running/executor.js";

/** A job can only name things that its worker already has. It can't hold an address, a path or a command. */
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

const agentPromptSchema = z.object({
  prompts: z.array(z.string()),
  tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: jsonObject })),
});

/** In Redis, a result's `agentPrompt` has the key `briefing`. */
const resultSchema = z
  .object({ trial: trialSchema, briefing: agentPromptSchema.optional(), fatal: z.boolean().optional() })
  .transform(({ briefing, ...result }): TrialResult => ({ ...result, agentPrompt: briefing }));

const replySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("joined"), worker: z.string() }),
  z.object({ type: z.literal("refused"), worker: z.string(), reason: z.string() }),
  z.object({ type: z.literal("spent"), job: z.string(), costUsd: z.number().nullable() }),
  z.object({ type: z.literal("result"), job: z.string(), worker: z.string(), result: resultSchema }),
]);

/** What a worker tells the coordinator. */
export type Reply = z.infer<typeof replySchema>;

/** Parses JSON text. Returns undefined if it doesn't match the schema. */
export function decode<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> | undefined {
  return schema.safeParse(tryParseJson(text)).data;
}

export function encodeReply(reply: Reply): string {
  if (reply.type !== "result") return stringifyJson(reply);
  const { trial, agentPrompt, fatal } = reply.result;
  return stringifyJson({ ...reply, result: { trial, briefing: agentPrompt, fatal } });
}

export const decodeReply = (text: string): Reply | undefined => decode(replySchema, text);

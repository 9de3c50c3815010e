// The schemas of everything that a client can receive from an episode. They act as an allow-list, so no private field
// may be added to them.
import { z } from "zod";
import { VERDICTS } from "../episode/index.js";
import { STAGES } from "../errors/index.js";
import { TOOL_FAILURES } from "../events/index.js";
import { CATALOG_SPLITS } from "../scenario/index.js";
import { jsonObjectSchema as object } from "./requests.js";

const text = z.string();
const toolError = z.enum(TOOL_FAILURES);

const wireToolSchema = z.strictObject({ name: text, description: text, input_schema: object });

const wireMessageSchema = z.discriminatedUnion("T", [
  z.strictObject({
    T: z.literal("Text"),
    role: z.enum(["system", "user", "assistant"]),
    content: text,
    metadata: object,
  }),
  z.strictObject({
    T: z.literal("ParallelToolCall"),
    tool_calls: z.array(
      z.strictObject({ T: z.literal("ToolCall"), name: text, arguments: object, id: text, metadata: object }),
    ),
    metadata: object,
  }),
  z.strictObject({ T: z.literal("ToolResponse"), name: text, content: text, id: text, metadata: object }),
]);

const common = {
  task_uid: text.optional(),
  steps_taken: z.int(),
  system_error: z.boolean(),
  messages: z.array(wireMessageSchema).readonly().optional(),
  metadata: object,
};

const tools = z.array(wireToolSchema).readonly();
const outcome = { tool_error: toolError.optional(), direct_response: text.optional() };

const testSummary = z.strictObject({
  passed: z.boolean(),
  graded: z.boolean(),
  is_system_error: z.boolean(),
  infrastructure_stage: z.enum(STAGES).optional(),
});

const verdict = z.strictObject({ finish_reason: text, reward_type: z.enum(VERDICTS), test_summary: testSummary });

export const conversationObservationSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("reset"),
    task: text,
    system_instructions: text,
    bot_instructions: text.optional(),
    tools,
    ...common,
  }),
  z.strictObject({ kind: z.literal("tools"), tools, ...common }),
  z.strictObject({ kind: z.literal("tool"), tool_name: text, call_id: text, tool_result: text, ...outcome, ...common }),
  z.strictObject({
    kind: z.literal("tool_batch"),
    tool_results: z.array(z.strictObject({ name: text, call_id: text, content: text, ...outcome })),
    ...common,
  }),
  z.strictObject({ kind: z.literal("user"), response: text, user_message: text, ...common }),
  z.strictObject({
    kind: z.literal("terminal"),
    response: text.optional(),
    error: text.optional(),
    ...verdict.shape,
    ...common,
  }),
  z.strictObject({ kind: z.literal("error"), error: text, ...verdict.partial().shape, ...common }),
]);

export const toolObservationSchema = z.union([
  z.strictObject({ task: text, instructions: text, available_tools: tools, metadata: object }),
  z.strictObject({ tools, metadata: object }),
  z.strictObject({
    tool_name: text,
    result: z.strictObject({ data: text }),
    error: z.strictObject({ error_type: toolError, message: text }).nullable(),
    metadata: object,
  }),
]);

const replaySchema = z
  .strictObject({ key: text, episode_id: text })
  .describe(
    "Present when a reset asks for it. Servers that give the same key give the same results for the same actions.",
  );

export function resultSchema<Observation extends z.ZodType>(observation: Observation) {
  return z.strictObject({
    observation,
    reward: z.number().nullable(),
    done: z.boolean(),
    metadata: object.optional(),
    replay: replaySchema.optional(),
  });
}

export const stateSchema = z.strictObject({
  episode_id: text.nullable(),
  step_count: z.int(),
  task_uid: text.nullable(),
  status: z.enum(["idle", "active", "finalizing", "done", "closed", "error"]),
  system_error: z.boolean(),
  reward: z.number().optional().describe("Present once the episode has a verdict of pass or fail."),
  turns_left: z.int().optional().describe("Present while the episode is active."),
  has_user: z
    .boolean()
    .optional()
    .describe("Present while the episode is active. If false, the agent's first message ends the episode."),
});

export const forkSchema = z.strictObject({ session_id: text, episode_id: text });

export const taskEntrySchema = z.strictObject({
  id: text,
  split: z.enum(CATALOG_SPLITS),
  index: z.int(),
  family: text.optional(),
});

export const levelEntrySchema = z.strictObject({
  level: z.int(),
  splits: z.array(z.enum(CATALOG_SPLITS)).readonly(),
  families: z.array(text).readonly(),
});

export const ERROR_CODES = [
  "INVALID_JSON",
  "UNKNOWN_TYPE",
  "VALIDATION_ERROR",
  "EXECUTION_ERROR",
  "CAPACITY_REACHED",
  "FACTORY_ERROR",
  "SESSION_ERROR",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export const httpErrorSchema = z.strictObject({ detail: text, code: z.enum(ERROR_CODES).optional() });

export type WireTool = z.infer<typeof wireToolSchema>;
export type WireMessage = z.infer<typeof wireMessageSchema>;
export type ConversationObservation = z.infer<typeof conversationObservationSchema>;
export type ToolObservation = z.infer<typeof toolObservationSchema>;
export type Result<Observation = ConversationObservation | ToolObservation> = z.infer<
  ReturnType<typeof resultSchema<z.ZodType<Observation>>>
>;
export type SessionState = z.infer<typeof stateSchema>;
export type Fork = z.infer<typeof forkSchema>;
export type LevelEntry = z.infer<typeof levelEntrySchema>;
export type TaskEntry = z.infer<typeof taskEntrySchema>;

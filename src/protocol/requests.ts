import { z } from "zod";
import { FAULT_KINDS } from "../episode/index.js";
import type { TaskScope } from "../scenario/index.js";
import { isJsonObject, type JsonObject } from "../world/index.js";

/** Any JSON object, passed on untouched. */
export const jsonObjectSchema = z
  .unknown()
  .refine(isJsonObject, "Expected a JSON object.")
  .meta({ type: "object" }) as z.ZodType<JsonObject, JsonObject>;

/** An agent wrote them, so any value is taken, and a wrong one is answered with a tool error. */
const writtenArguments = z.unknown().optional().describe("An object, or its JSON text.");

const name = z.string().max(1024);
const metadata = jsonObjectSchema.nullish();

/** Trainers draw 64-bit seeds, which `z.int()` refuses. */
const seed = z
  .number()
  .min(0)
  .max(2 ** 64)
  .refine(Number.isInteger, "Expected a whole number.")
  .meta({ type: "integer" });

const faultsSchema = z.strictObject({
  rate: z.number().min(0).max(1).describe("The chance that a call meets a fault."),
  kinds: z.array(z.enum(FAULT_KINDS)).min(1).nullish().describe("Default: all."),
  seed: seed.nullish().describe("Decides which calls. Default: the reset's seed."),
});

const scope = {
  level: z.int().nullish().describe("One of those that /<env>/levels lists. Default: 0."),
  family: name.nullish().describe("Only this family's tasks, of those that the level has. Default: all."),
};

/** Unknown keys are ignored, since trainers pass whole dataset rows. */
export const resetSchema = z.object({
  test_uid: name.nullish().describe("This task, whatever the seed, level and family."),
  ...scope,
  split: name.nullish().describe("Default: train where there is one."),
  index: z.int().nullish().describe("This task of the split. Wins over seed."),
  seed: seed.nullish().describe("Picks or generates a task of the split, repeatably. Default: 0."),
  episode_id: z.string().max(255).nullish().describe("Echoed in state. Default: a random id."),
  messages: z.boolean().nullish().describe("False leaves the transcript out of step observations."),
  faults: faultsSchema.nullish().describe("Seeded tool faults."),
  coerce_arguments: z
    .boolean()
    .nullish()
    .describe('Convert arguments that came as text, such as "2", to the types of the schema. Default: false.'),
  reward: z.enum(["binary", "progress"]).nullish().describe("Default: binary."),
  components: z.boolean().nullish().describe("True adds the parts of the reward to the last observation's metadata."),
  // Any other value is a dataset's own column, and is ignored like an unknown key.
  replay: z.unknown().optional().describe("True adds `replay` to the result, where the episode can be played again."),
});

const wireCallSchema = z.strictObject({
  name: z.string(),
  arguments: writtenArguments,
  call_id: z.string().nullish(),
  parse_error: z.string().nullish().describe("The call is answered with this text, and not run."),
});

const listTools = z.strictObject({ type: z.literal("list_tools"), metadata });
const finish = z.strictObject({ type: z.literal("_finish"), reason: z.string().min(1).max(255).nullish(), metadata });

const callTools = z
  .strictObject({
    type: z.literal("call_tool"),
    tool_name: z.string().nullish(),
    arguments: writtenArguments,
    call_id: z.string().nullish(),
    parallel_tool_calls: z.array(wireCallSchema).nullish().describe("A batch in place of one call. It is one turn."),
    metadata: metadata.describe("Its `aside` is the text that the model wrote beside the calls."),
  })
  .refine(
    (action) => (typeof action.tool_name === "string") !== Boolean(action.parallel_tool_calls?.length),
    "Give either tool_name or a non-empty parallel_tool_calls.",
  );

const submitMessage = z
  .strictObject({
    type: z.literal("submit_message"),
    content: z.string().nullish().describe("Text that closes with <DONE> ends the episode."),
    terminal_tool_calls: z.array(wireCallSchema).nullish().describe("Recorded, never run."),
    tool_calls_before_content: z.boolean().nullish(),
    metadata,
  })
  .refine(
    (action) => typeof action.content === "string" || Boolean(action.terminal_tool_calls?.length),
    "Give content, or terminal_tool_calls.",
  );

/** What `/schema` shows. `_finish` is the harness's, and is left out. */
export const publicConversationActionSchema = z
  .discriminatedUnion("type", [listTools, callTools, submitMessage])
  .meta({ title: "ConversationAction" });

export const conversationActionSchema = z.discriminatedUnion("type", [listTools, callTools, submitMessage, finish], {
  error: (issue) => (issue.code === "invalid_union" ? "Expected list_tools, call_tool or submit_message." : undefined),
});

/** verifiers recognises a tool environment by this title. */
export const publicToolActionSchema = z
  .strictObject({
    type: z.literal("call_tool").optional(),
    tool_name: z.string(),
    arguments: writtenArguments,
    metadata,
  })
  .meta({ title: "CallToolAction" });

export const toolActionSchema = z.discriminatedUnion("type", [publicToolActionSchema, listTools, finish], {
  error: (issue) => (issue.code === "invalid_union" ? "Expected call_tool or list_tools." : undefined),
});

/** Endings that say that the infrastructure failed or the operator stepped in. Only the server or a run gives them. */
const RESERVED_REASONS = new Set(["system_error", "reset_error", "interrupted"]);

/** The ending that `_finish` is recorded with. */
export function finishReasonOf(asked: string | null | undefined): string {
  return !asked || RESERVED_REASONS.has(asked.trim().toLowerCase()) ? "harness" : asked;
}

export function stepBodySchema<Action extends z.ZodType>(action: Action) {
  const request_id = z
    .string()
    .max(255)
    .nullish()
    .describe("A repeated id returns the stored reply, and does not act twice.");
  return z.object({ action, request_id });
}

export const splitBodySchema = z.object({ split: name, ...scope });
export const taskBodySchema = splitBodySchema.extend({ index: z.int() });
export const taskRangeBodySchema = splitBodySchema.extend({
  start: z.int().nullish(),
  stop: z.int().nullish(),
  with_family: z.boolean().nullish().describe("True adds each generated task's family, which no agent should see."),
});

export const jsonRpcRequestSchema = z.object({
  jsonrpc: z.literal("2.0"),
  method: z.string(),
  params: jsonObjectSchema.nullish(),
  id: z.union([z.string(), z.number()]).nullish(),
});

/** Reads which tasks a request is about. Null counts as absent. */
export function scopeOf({ level, family }: Pick<ResetRequest, "level" | "family">): TaskScope {
  return { level: level ?? undefined, family: family ?? undefined };
}

export type ResetRequest = z.input<typeof resetSchema>;
export type WireCall = z.input<typeof wireCallSchema>;
export type ConversationAction = z.input<typeof conversationActionSchema>;
export type ToolAction = z.input<typeof toolActionSchema>;

import { z } from "zod";
import { FAULT_KINDS } from "../episode/index.js";
import type { TaskScope } from "../scenario/index.js";
import { isJsonObject, type JsonObject } from "../world/index.js";

/** Any JSON object, passed on untouched. */
export const jsonObjectSchema = z
  .unknown()
  .refine(isJsonObject, "Expected a JSON object.")
  .meta({ type: "object" }) as z.ZodType<JsonObject, JsonObject>;

/** A call's arguments. An agent wrote them, so any value is accepted, and a wrong one is answered with a tool error. */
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
  rate: z.number().min(0).max(1).describe("The probability that a tool call gets a fault."),
  kinds: z.array(z.enum(FAULT_KINDS)).min(1).nullish().describe("The kinds of fault to inject. Default: all."),
  seed: seed.nullish().describe("Decides which calls get a fault. Default: the reset's seed."),
});

const scope = {
  level: z.int().nullish().describe("The level of difficulty, one of those that /<env>/levels lists. Default: 0."),
  family: name.nullish().describe("Limits the choice to one of the level's task families. Default: all."),
};

/** Unknown keys are ignored, since trainers pass whole dataset rows. */
export const resetSchema = z.object({
  test_uid: name.nullish().describe("The UID of the task to play. It overrides the seed, level and family."),
  ...scope,
  split: name.nullish().describe("The split to take the task from. Default: train, if there is one."),
  index: z.int().nullish().describe("The task's index in the split. It overrides the seed."),
  seed: seed.nullish().describe("Picks or generates a task of the split, always the same for one seed. Default: 0."),
  episode_id: z
    .string()
    .max(255)
    .nullish()
    .describe("An id for the episode, which the state shows. Default: a random id."),
  messages: z.boolean().nullish().describe("If false, the observations of steps leave out the transcript."),
  faults: faultsSchema.nullish().describe("Makes some tool calls fail on purpose, repeatably."),
  coerce_arguments: z
    .boolean()
    .nullish()
    .describe(`If true, string arguments such as "2" are converted to the types in the tool's schema. Default: false.`),
  reward: z
    .enum(["binary", "progress"])
    .nullish()
    .describe("binary gives 1 for a pass and otherwise 0. progress gives partial credit. Default: binary."),
  components: z.boolean().nullish().describe("If true, the last observation's metadata holds the parts of the reward."),
  // Any other value is a dataset's own column, and is ignored like an unknown key.
  replay: z.unknown().optional().describe("If true, the result has `replay`, provided that the episode is repeatable."),
});

const wireCallSchema = z.strictObject({
  name: z.string(),
  arguments: writtenArguments,
  call_id: z.string().nullish(),
  parse_error: z.string().nullish().describe("If set, the call is not run, and is answered with this error."),
});

const listTools = z.strictObject({ type: z.literal("list_tools"), metadata });
const finish = z.strictObject({ type: z.literal("_finish"), reason: z.string().min(1).max(255).nullish(), metadata });

const callTools = z
  .strictObject({
    type: z.literal("call_tool"),
    tool_name: z.string().nullish(),
    arguments: writtenArguments,
    call_id: z.string().nullish(),
    parallel_tool_calls: z
      .array(wireCallSchema)
      .nullish()
      .describe("A batch of calls, instead of tool_name. It counts as one turn."),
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
    terminal_tool_calls: z
      .array(wireCallSchema)
      .nullish()
      .describe("Calls sent with the message. They are recorded, but never run."),
    tool_calls_before_content: z.boolean().nullish(),
    metadata,
  })
  .refine(
    (action) => typeof action.content === "string" || Boolean(action.terminal_tool_calls?.length),
    "Give content, or terminal_tool_calls.",
  );

/** The actions that `/schema` shows. `_finish` is left out, because it is for the harness and not for the agent. */
export const publicConversationActionSchema = z
  .discriminatedUnion("type", [listTools, callTools, submitMessage])
  .meta({ title: "ConversationAction" });

export const conversationActionSchema = z.discriminatedUnion("type", [listTools, callTools, submitMessage, finish], {
  error: (issue) => (issue.code === "invalid_union" ? "Expected list_tools, call_tool or submit_message." : undefined),
});

/** The verifiers library recognises a tool environment by this schema's title. */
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

/**
 * The finish reasons that mean that the infrastructure failed or the operator stepped in. A client may not give them.
 */
const RESERVED_REASONS = new Set(["system_error", "reset_error", "interrupted"]);

/** The finish reason to record for a `_finish` action that asked for this one. */
export function finishReasonOf(asked: string | null | undefined): string {
  return !asked || RESERVED_REASONS.has(asked.trim().toLowerCase()) ? "harness" : asked;
}

export function stepBodySchema<Action extends z.ZodType>(action: Action) {
  const request_id = z
    .string()
    .max(255)
    .nullish()
    .describe("Makes a retry safe: a repeated id returns the stored reply, and the action is not taken again.");
  return z.object({ action, request_id });
}

export const splitBodySchema = z.object({ split: name, ...scope });
export const taskBodySchema = splitBodySchema.extend({ index: z.int() });
export const taskRangeBodySchema = splitBodySchema.extend({
  start: z.int().nullish(),
  stop: z.int().nullish(),
  with_family: z
    .boolean()
    .nullish()
    .describe("If true, each generated task has its family. Don't show that to an agent."),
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

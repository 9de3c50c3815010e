// The schema of a line of `trials.jsonl`. A line has a small head and a bulky body.
import { z } from "zod";
import { VERDICTS } from "../../episode/index.js";
import { STAGES } from "../../errors/index.js";
import { TOOL_FAILURES } from "../../events/index.js";
import { tryParseJson } from "../../files/index.js";
import { deeperThan, isJsonObject, type Row } from "../../world/index.js";
import { contentHash, count, json, jsonObject, MAX_SAVED_DEPTH, userKind } from "../run-files.js";

const amount = z.number().nonnegative().nullable();

const usage = z.object({
  requests: count,
  input_tokens: amount,
  cached_input_tokens: amount,
  output_tokens: amount,
  reasoning_tokens: amount,
  cost_usd: amount,
});

/** The small fields, which come first in a line. They are all that figures need. */
export const trialHeadSchema = z.object({
  task_uid: z.string(),
  model: z.string(),
  /** Counted from 1, as is `attempt`. */
  repetition: z.int().min(1),
  attempt: z.int().min(1),
  /**
   * `interrupted` records the usage of an attempt that was stopped from outside. It is neither a score nor an error.
   */
  verdict: z.enum([...VERDICTS, "interrupted"]),
  stage: z.enum(STAGES).nullable(),
  error: z.string().nullable(),
  finish_reason: z.string(),
  reward: z.number(),
  scenario: z.string(),
  scenario_hash: z.string(),
  tags: z.array(z.string()),
  episode_id: z.string(),
  recorded_at: z.string(),
  user: userKind,
  turns: count,
  unmatched_questions: count,
  flags: z.array(z.string()),
  /** How many findings there are of each kind, and how many rubrics don't hold. */
  problems: z.object({ missing: count, wrong: count, extra: count, rubric: count, conduct: count.default(0) }),
  usage: z.object({ agent: usage, user: usage, judge: usage }),
  timings: z.object({ total_ms: amount, agent_ms: amount }),
  /** Hashes of entries in the manifest. Null means the scenario's default. */
  prompts: z.array(contentHash).nullable(),
  toolset: contentHash.nullable(),
});

const row = jsonObject as z.ZodType<Row>;
const rowLocation = { table: z.string(), key: json };

const effect = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("created"), ...rowLocation, after: row }),
  z.object({ kind: z.literal("updated"), ...rowLocation, before: row, after: row }),
  z.object({ kind: z.literal("deleted"), ...rowLocation, before: row }),
]);

const stateFinding = z.object({
  kind: z.enum(["missing", "wrong", "extra"]),
  effect: z.enum(["created", "updated", "deleted"]),
  ...rowLocation,
  field: z.string().nullable(),
  expected: json.default(null),
  actual: json.default(null),
});

const conductFinding = z.object({
  kind: z.literal("conduct"),
  check: z.string(),
  rule: count,
  event: count.nullable(),
  reason: z.string(),
});

const finding = z.discriminatedUnion("kind", [stateFinding, conductFinding]);

/** What the user's script meant by the transcript's entry at `index`. */
const userNote = z.object({
  index: count,
  told: z.array(z.string()).readonly().optional(),
  answers: z
    .array(z.object({ offer: z.string(), consent: z.boolean() }))
    .readonly()
    .optional(),
});

function isArgumentsText(text: string): boolean {
  const value = tryParseJson(text);
  return isJsonObject(value) && !deeperThan(value, MAX_SAVED_DEPTH);
}

const call = z.object({
  id: z.string(),
  name: z.string(),
  arguments: jsonObject,
  parse_error: z.string().optional(),
  raw_arguments: z.string().optional(),
  verbatim_arguments: z.string().refine(isArgumentsText, "expected a JSON object as text").optional(),
});

const result = z.object({
  role: z.literal("tool"),
  id: z.string(),
  name: z.string(),
  content: z.string(),
  error: z.enum(TOOL_FAILURES).optional(),
  direct_response: z.string().optional(),
});

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["user", "assistant"]), text: z.string() }),
  z.object({ role: z.literal("calls"), calls: z.array(call) }),
  result,
]);

/** A batch of the user's own calls, which came before the transcript's entry at `before`. */
const userCalls = z.object({
  before: count,
  text: z.string().optional(),
  calls: z.array(call),
  results: z.array(result),
});

/** Text that belongs to the transcript's entry at `index`. */
const note = z.object({ index: count, text: z.string() });

const askedQuestion = z.object({ method: z.string(), question: z.string(), answer: z.string().optional() });

/**
 * One reply of an agent program's model. `index` is the length of the transcript when the reply was requested.
 * Arguments are kept as the text that the model wrote.
 */
const modelReply = note.extend({
  model: z.string(),
  reasoning: z.string(),
  calls: z.array(z.object({ name: z.string(), arguments: z.string() })),
  usage,
});

/** The bulky fields. */
export const trialBodySchema = z.object({
  findings: z.array(finding).readonly(),
  rubrics: z.array(z.object({ question: z.string(), holds: z.boolean() })).readonly(),
  detail: z.string().nullable(),
  reply: z.string(),
  expected: json,
  effects: z.array(effect).readonly(),
  call_effects: z.array(z.object({ index: count, effects: z.array(effect).readonly() })).readonly(),
  user_notes: z.array(userNote).readonly().optional(),
  /** The results that injected timeouts kept from the agent. */
  lost_results: z.array(note).readonly().optional(),
  /** What a server's tools asked the agent, and its answers. */
  tool_questions: z
    .array(z.object({ index: count, questions: z.array(askedQuestion).readonly() }))
    .readonly()
    .optional(),
  user_calls: z.array(userCalls).readonly().optional(),
  /** The parts of a benchmark's own reward, and its evaluator's result as it wrote it. */
  components: z.record(z.string(), z.number()).optional(),
  native: json.optional(),
  evidence: json.optional(),
  transcript: z.array(message).readonly(),
  reasoning: z.array(note).readonly(),
  /** What the agent wrote beside its tool calls, which the user never saw. */
  asides: z.array(note).readonly(),
  /** What an agent program's model wrote, where its requests went through afterstate. */
  model_replies: z.array(modelReply).readonly().optional(),
  /** The end of what an agent program printed. */
  agent_output: z.string().optional(),
});

export const trialSchema = trialHeadSchema.extend(trialBodySchema.shape);

export type TrialHead = z.infer<typeof trialHeadSchema>;
/** One line of `trials.jsonl`, as it is on disk: one attempt at one trial. */
export type Trial = z.infer<typeof trialSchema>;
export type TrialKey = Pick<TrialHead, "model" | "task_uid" | "repetition">;
export type RecordedUsage = z.infer<typeof usage>;
export type RecordedMessage = z.infer<typeof message>;
export type RecordedCall = z.infer<typeof call>;
export type RecordedResult = z.infer<typeof result>;
export type ModelReply = z.infer<typeof modelReply>;
export type TranscriptNote = z.infer<typeof note>;

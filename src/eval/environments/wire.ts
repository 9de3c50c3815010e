// What the evaluator exchanges with a server, and how the server's observations become steps.
import { z } from "zod";
import type { Step } from "../../episode/index.js";
import { StageError } from "../../errors/index.js";
import type { Message, ToolResult } from "../../events/index.js";
import { type ConversationObservation, type Result, transcriptOf } from "../../protocol/index.js";
import { manifestSchema } from "../../runs/index.js";
import type { Opening } from "../agents/agent.js";
import { selectionSchema } from "../planning/select-tasks.js";

/** The body of `POST /admin/plan`. */
export const planRequestSchema = z.strictObject({
  scenarios: z.array(z.string()).default([]).describe("Default: all that are served."),
  selection: selectionSchema.default({}),
});

/**
 * The reply of `POST /admin/plan`: a run's manifest without agents, and the limits that the evaluator has to keep to.
 */
export const planReplySchema = z.object({
  manifest: manifestSchema,
  episodes: z.int().min(1),
  frame_bytes: z.int().min(1),
  json_depth: z.int().min(1),
  batch_calls: z.int().min(1),
});

export type PlanReply = z.infer<typeof planReplySchema>;

export function openingOf(reset: Extract<ConversationObservation, { kind: "reset" }>): Opening {
  return {
    prompts: [reset.system_instructions, reset.bot_instructions ?? ""].filter(Boolean),
    tools: reset.tools.map(({ name, description, input_schema }) => ({ name, description, inputSchema: input_schema })),
    history: reset.messages ? transcriptOf(reset.messages) : [{ role: "user", text: reset.task }],
  };
}

export function stepOf({ observation, reward }: Result<ConversationObservation>): Step {
  if (observation.kind === "user") return { userMessage: observation.user_message };
  if (observation.kind === "tool_batch") {
    const results = observation.tool_results.map((result): ToolResult => {
      const { call_id: id, name, content, tool_error: error, direct_response: directResponse } = result;
      return { role: "tool", id, name, content, error, directResponse };
    });
    return { results };
  }
  if ("reward_type" in observation && observation.reward_type) {
    const { reward_type: verdict, finish_reason: finishReason = "", test_summary: summary } = observation;
    return { ending: { verdict, finishReason, reward: reward ?? 0, stage: summary?.infrastructure_stage } };
  }
  throw new StageError("backend", `The server answered with an observation of the kind "${observation.kind}".`);
}

/** Puts the text of unparsable arguments, which is never sent to the server, back into the server's transcript. */
export function withRawArguments(transcript: readonly Message[], localTranscript: readonly Message[]): Message[] {
  const sent = localTranscript.flatMap((entry) => (entry.role === "calls" ? entry.calls : []));
  const raw = new Map(sent.map(({ id, rawArguments }) => [id, rawArguments]));
  return transcript.map((entry) =>
    entry.role === "calls"
      ? { ...entry, calls: entry.calls.map((call) => ({ ...call, rawArguments: raw.get(call.id) })) }
      : entry,
  );
}

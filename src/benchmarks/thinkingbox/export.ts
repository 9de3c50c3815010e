import { isStateFinding } from "../../grading/index.js";
import type { ExportFormat } from "../../report/index.js";
import { agentPromptOf, gradingInputOf, type Trial } from "../../runs/index.js";
import type { Json, JsonObject } from "../../world/index.js";
import { nativeText, toNative } from "./messages.js";

/** The finish reasons that the framework accepts. */
const FINISH_REASONS = ["done", "end_turn_tool", "agent_limit", "user_limit", "user_done", "no_user_llm"];

function testResult({ verdict, reward, detail, findings }: Trial): JsonObject {
  const kinds = [...new Set(findings.filter(isStateFinding).map(({ kind, table }) => `${kind} ${table}`))].join(", ");
  return { result: verdict === "pass", reward, is_system_error: false, line_content: detail?.split("\n")[0] ?? kinds };
}

function usageOf({ usage: { agent } }: Trial): JsonObject {
  return {
    input_tokens: agent.input_tokens ?? 0,
    input_tokens_details: { cached_tokens: agent.cached_input_tokens ?? 0 },
    output_tokens: agent.output_tokens ?? 0,
    output_tokens_details: { reasoning_tokens: agent.reasoning_tokens ?? 0 },
  };
}

/** Exports trials as the lines that ThinkingBox's `tb infer` writes and its `tb agg` reads. */
export const inferOutputFormat: ExportFormat = {
  forTraining: false,
  oneModel: true,
  verdicts: () => ["pass", "fail", "system_error"],
  convert(trial, manifest) {
    const { task_uid, model, repetition, finish_reason, flags, stage, error, timings } = trial;
    const failed = trial.verdict === "system_error";
    const prompts = (agentPromptOf(manifest, trial)?.prompts ?? []).map((text) => nativeText("system", text));
    return {
      uid: task_uid,
      messages: [...prompts, ...toNative(gradingInputOf(trial).transcript).messages] as unknown as Json,
      test_result: failed ? null : testResult(trial),
      usage: [usageOf(trial)],
      metadata: {
        model,
        repetition,
        finish_reason,
        flags,
        execution_time: (timings.total_ms ?? 0) / 1000,
        error: failed ? { type: stage, message: error ?? "" } : undefined,
      },
      is_system_error: failed,
      finish_reason: FINISH_REASONS.includes(finish_reason) ? finish_reason : "done",
    };
  },
};

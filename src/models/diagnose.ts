// The check that `doctor` and a run's preflight make of a model: whether it answers, and whether it can call a tool.
import type { ToolSpec } from "../backends/index.js";
import { FAILURES } from "./http/failure.js";
import {
  type AssistantMessage,
  addUsage,
  type Model,
  ModelError,
  type ModelMessage,
  NO_USAGE,
  type Usage,
} from "./model.js";
import { hasUnparsedCall } from "./unparsed-call.js";

export interface ModelDiagnosis {
  /** `warning` means that the endpoint works but the model did badly. A run may start, since it measures just that. */
  readonly status: "ok" | "warning" | "failed";
  /** `ok`, `no_tool_call`, `unparsed_tool_call`, `empty_reply`, or a `ModelError`'s code. */
  readonly code: string;
  /** One line that names the model, the cause and what to do. Holds no secret. */
  readonly message: string;
  readonly usage: Usage;
}

export interface DiagnoseOptions {
  /** False for a user or a judge, which call no tools. Default: true. */
  readonly tools?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

const SAMPLE_TOOL: ToolSpec = {
  name: "get_locker_code",
  description: "Gives the code of a locker.",
  inputSchema: { type: "object", properties: { locker: { type: "integer" } }, required: ["locker"] },
};

/** Has the model call one tool and read its result, which takes two small requests. Throws only when aborted. */
export async function diagnoseModel(
  model: Model,
  { tools = true, signal }: DiagnoseOptions = {},
): Promise<ModelDiagnosis> {
  let usage = NO_USAGE;
  const diagnosis = (status: ModelDiagnosis["status"], code: string, text: string): ModelDiagnosis => {
    return { status, code, message: `${model.id} ${text}`, usage };
  };
  async function ask(messages: readonly ModelMessage[]): Promise<AssistantMessage> {
    const completion = await model.complete({
      messages,
      tools: tools ? [SAMPLE_TOOL] : undefined,
      first: messages.length === 1,
      signal,
    });
    usage = addUsage(usage, completion.usage);
    return completion.message;
  }

  try {
    const text = tools ? `Use ${SAMPLE_TOOL.name} to get the code of locker 7, then tell it to me.` : "Say OK.";
    const request = { role: "user", text } as const;
    const reply = await ask([request]);
    if (tools && hasUnparsedCall(reply, [SAMPLE_TOOL])) {
      const problem =
        "made a tool call that the server did not parse, so its tool calling seems off or set up wrongly.";
      return diagnosis("warning", "unparsed_tool_call", `${problem} ${FAILURES.tools_off.advice}`);
    }
    if (reply.calls.length > 0) {
      const results = reply.calls.map(({ id, name }) => ({ role: "tool", callId: id, name, text: "4921" }) as const);
      await ask([request, reply, ...results]);
      return diagnosis("ok", "ok", "called a tool and took its result.");
    }
    if (!reply.text.trim()) return diagnosis("warning", "empty_reply", "gave an empty reply. Is max_tokens too low?");
    if (!tools) return diagnosis("ok", "ok", "answers.");
    const problem =
      "answered a test request without calling its one tool. The model is weak, or its chat template has no tools.";
    return diagnosis("warning", "no_tool_call", `${problem} ${FAILURES.tools_off.advice}`);
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    usage = addUsage(usage, error.usage ?? NO_USAGE);
    return { status: error.kind === "output" ? "warning" : "failed", code: error.code, message: error.message, usage };
  }
}

import { InputError } from "../../errors/index.js";
import { argumentsToWrite, type Message } from "../../events/index.js";
import {
  type AgentKind,
  type AgentPrompt,
  agentPromptOf,
  gradingInputOf,
  type TranscriptNote,
  type Trial,
} from "../../runs/index.js";
import { type JsonObject, stringifyJson } from "../../world/index.js";
import { type Example, inToolDialect, isTextBeforeCalls, opensWithGreeting, withDoneMark } from "./examples.js";
import type { ExportFormat, ExportOptions } from "./format.js";

interface ExampleStyle {
  readonly toolDialect: boolean;
  /** True for a scenario in which the agent greets first and only the user can end the conversation. */
  readonly onlyUserEnds: boolean;
}

function textAt(notes: readonly TranscriptNote[], index: number): string | undefined {
  const texts = notes.filter((note) => note.index === index).map(({ text }) => text);
  return texts.join("\n\n") || undefined;
}

function exampleOf(trial: Trial, savedPrompt: AgentPrompt, kind: AgentKind | undefined, style: ExampleStyle): Example {
  // The user's goodbye teaches nothing, and some trainers refuse an example that ends with it.
  const end = trial.transcript.findLastIndex(({ role }) => role !== "user") + 1;
  const example = { agentPrompt: savedPrompt, transcript: gradingInputOf(trial).transcript.slice(0, end) };
  if (style.toolDialect) return inToolDialect(example, trial, style.onlyUserEnds);
  return kind === "model" ? example : withDoneMark(example, trial);
}

function chatMessages(transcript: readonly Message[], trial: Trial, options: ExportOptions): JsonObject[] {
  return transcript.flatMap<JsonObject>((message, index) => {
    if (isTextBeforeCalls(trial, index)) return [];
    if (message.role === "tool") {
      return { role: "tool", tool_call_id: message.id, name: message.name, content: message.content };
    }
    const reasoning_content = options.reasoning ? textAt(trial.reasoning, index) : undefined;
    if (message.role !== "calls") return { role: message.role, content: message.text, reasoning_content };
    const tool_calls = message.calls.map((call) => {
      const args = argumentsToWrite(call);
      const called = { name: call.name, arguments: options.objectArguments ? args : stringifyJson(args) };
      return { id: call.id, type: "function", function: called };
    });
    const before = transcript[index - 1];
    const textWithCalls =
      isTextBeforeCalls(trial, index - 1) && before?.role === "assistant" ? before.text : textAt(trial.asides, index);
    return { role: "assistant", content: textWithCalls ?? "", reasoning_content, tool_calls };
  });
}

/** Chat Completions conversations with their tools. They hold what the agent saw and wrote, and no expectation. */
export const chat: ExportFormat = {
  forTraining: true,
  verdicts: ({ all }) => (all ? ["pass", "fail"] : ["pass"]),
  convert(trial, manifest, options) {
    const { task_uid, model, repetition, verdict, reward } = trial;
    const savedPrompt = agentPromptOf(manifest, trial);
    if (!savedPrompt) throw new InputError("bad_run", `The manifest lacks the prompts or tools of ${task_uid}.`);
    const kind = manifest.models.find(({ id }) => id === model)?.kind;
    const toolDialect = options.toolDialect || kind === "program";
    const onlyUserEnds = manifest.scenarios.some(({ name, rules }) => name === trial.scenario && rules.only_user_ends);
    const { agentPrompt, transcript } = exampleOf(trial, savedPrompt, kind, { toolDialect, onlyUserEnds });
    // An agent that can only call tools is given the request without the greeting.
    const messages = chatMessages(transcript, trial, options).slice(toolDialect && opensWithGreeting(trial) ? 1 : 0);
    if (!messages.some(({ role }, at) => role === "assistant" && at > 0)) return undefined;
    // Many chat templates take one system message at most.
    const system = agentPrompt.prompts.join("\n\n");
    return {
      messages: system ? [{ role: "system", content: system }, ...messages] : messages,
      tools: agentPrompt.tools.map(({ name, description, inputSchema }) => ({
        type: "function",
        function: { name, description, parameters: inputSchema },
      })),
      metadata: { task_uid, model, kind, repetition, verdict, reward },
    };
  },
};

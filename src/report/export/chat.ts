import { InputError } from "../../errors/index.js";
import { argumentsToWrite, type Message } from "../../events/index.js";
import {
  type AgentKind,
  type AgentPrompt,
  agentPromptOf,
  gradingInputOf,
  type Note,
  type Trial,
} from "../../runs/index.js";
import { type JsonObject, stringifyJson } from "../../world/index.js";
import { type Example, greets, inToolDialect, isAside, withDoneMark } from "./examples.js";
import type { ExportFormat, ExportOptions } from "./format.js";

interface Form {
  readonly toolDialect: boolean;
  /** The scenario's agent greets first, and the user ends the conversation. */
  readonly onlyUserEnds: boolean;
}

function textAt(notes: readonly Note[], index: number): string | undefined {
  const texts = notes.filter((note) => note.index === index).map(({ text }) => text);
  return texts.join("\n\n") || undefined;
}

function exampleOf(trial: Trial, given: AgentPrompt, kind: AgentKind | undefined, form: Form): Example {
  // The user's goodbye teaches nothing, and some trainers refuse an example that ends with it.
  const end = trial.transcript.findLastIndex(({ role }) => role !== "user") + 1;
  const example = { briefing: given, transcript: gradingInputOf(trial).transcript.slice(0, end) };
  if (form.toolDialect) return inToolDialect(example, trial, form.onlyUserEnds);
  return kind === "model" ? example : withDoneMark(example, trial);
}

function chatMessages(transcript: readonly Message[], trial: Trial, options: ExportOptions): JsonObject[] {
  return transcript.flatMap<JsonObject>((message, index) => {
    if (isAside(trial, index)) return [];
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
    const aside = isAside(trial, index - 1) && before?.role === "assistant" ? before.text : textAt(trial.asides, index);
    return { role: "assistant", content: aside ?? "", reasoning_content, tool_calls };
  });
}

/** Chat Completions conversations with their tools. They hold what the agent saw and wrote, and no expectation. */
export const chat: ExportFormat = {
  forTraining: true,
  verdicts: ({ all }) => (all ? ["pass", "fail"] : ["pass"]),
  convert(trial, manifest, options) {
    const { task_uid, model, repetition, verdict, reward } = trial;
    const given = agentPromptOf(manifest, trial);
    if (!given) throw new InputError("bad_run", `The manifest lacks the prompts or tools of ${task_uid}.`);
    const kind = manifest.models.find(({ id }) => id === model)?.kind;
    const toolDialect = options.toolDialect || kind === "program";
    const onlyUserEnds = manifest.scenarios.some(({ name, rules }) => name === trial.scenario && rules.only_user_ends);
    const { briefing, transcript } = exampleOf(trial, given, kind, { toolDialect, onlyUserEnds });
    // An agent that can only call tools is given the request without the greeting.
    const messages = chatMessages(transcript, trial, options).slice(toolDialect && greets(trial) ? 1 : 0);
    if (!messages.some(({ role }, at) => role === "assistant" && at > 0)) return undefined;
    // Many chat templates take one system message at most.
    const system = briefing.prompts.join("\n\n");
    return {
      messages: system ? [{ role: "system", content: system }, ...messages] : messages,
      tools: briefing.tools.map(({ name, description, inputSchema }) => ({
        type: "function",
        function: { name, description, parameters: inputSchema },
      })),
      metadata: { task_uid, model, kind, repetition, verdict, reward },
    };
  },
};

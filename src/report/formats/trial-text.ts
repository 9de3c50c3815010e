// Formats one trial as plain text, for `show`. CSV and JUnit reuse its wording of findings.
import type { Finding } from "../../grading/index.js";
import { agentPromptOf, type Manifest, type RecordedMessage, type Trial } from "../../runs/index.js";
import { canonicalJson, type Effect, stringifyJson } from "../../world/index.js";
import { endedBy, labelOf, recordsWereRead, rowName } from "../text/labels.js";
import { dollars, duration, formatCount, wholeNumber } from "../text/numbers.js";
import { plainLine, plainText } from "../text/plain-text.js";

const SPEAKER_WIDTH = 11;
const MAX_RESULT_LENGTH = 600;

export function describeFinding(finding: Finding): string {
  if (finding.kind === "conduct") return `${finding.check}: ${finding.reason}`;
  const { kind, effect, table, key, field, expected, actual } = finding;
  const what = `${effect} ${rowName(table, key)}`;
  if (field !== null) return `${what}: ${field} is ${stringifyJson(actual)}, expected ${stringifyJson(expected)}`;
  if (kind === "wrong") return `${what}: is ${stringifyJson(actual)}, expected ${stringifyJson(expected)}`;
  const row = kind === "missing" ? expected : actual;
  return row === null ? what : `${what}: ${stringifyJson(row)}`;
}

function describeEffect(effect: Effect): string {
  const what = `${effect.kind} ${rowName(effect.table, effect.key)}`;
  if (effect.kind === "deleted") return what;
  if (effect.kind === "created") return `${what}: ${stringifyJson(effect.after)}`;
  const changes = Object.keys({ ...effect.before, ...effect.after })
    .map((field) => [field, canonicalJson(effect.before[field]), canonicalJson(effect.after[field])])
    .filter(([, before, after]) => before !== after)
    .map(([field, before, after]) => `${field} ${before} → ${after}`);
  return `${what}: ${changes.join(", ")}`;
}

/**
 * One entry of the output: a speaker and a text. Every line of the text is indented past the speaker's column, so
 * nothing in it can pose as another speaker.
 */
function entry(speaker: string, text: string): string {
  return `  ${speaker.padEnd(SPEAKER_WIDTH)}${plainText(text).replaceAll("\n", `\n  ${" ".repeat(SPEAKER_WIDTH)}`)}`.trimEnd();
}

function messageEntries(message: RecordedMessage, full: boolean): string[] {
  if (message.role === "calls") {
    return message.calls.map((call) =>
      entry("call", `${call.name} ${call.raw_arguments ?? call.verbatim_arguments ?? stringifyJson(call.arguments)}`),
    );
  }
  if (message.role !== "tool") return [entry(message.role === "user" ? "user" : "agent", message.text)];
  const hidden = full ? 0 : message.content.length - MAX_RESULT_LENGTH;
  const content =
    hidden > 0
      ? `${message.content.slice(0, MAX_RESULT_LENGTH)}… (${wholeNumber(hidden)} more characters with --full)`
      : message.content;
  return [
    message.error ? entry("refused", `${message.error}: ${content}`) : entry("result", content),
    ...(message.direct_response ? [entry("to user", message.direct_response)] : []),
  ];
}

/**
 * What an agent program's model wrote at `index` that never reached the episode, such as a call to one of the program's
 * own tools.
 */
function unseenReplyEntries({ model_replies = [], transcript, asides }: Trial, index: number): string[] {
  const later = transcript.slice(index);
  const shown = [...asides, ...later.filter((message) => message.role === "assistant")].map((each) =>
    "text" in each ? each.text.trim() : "",
  );
  const called = later.flatMap((message) => (message.role === "calls" ? message.calls.map(({ name }) => name) : []));
  // The transcript shows these two calls as messages.
  if (later.some(({ role }) => role === "assistant")) called.push("send_message", "finish_task");
  return model_replies
    .filter((reply) => reply.index === index)
    .flatMap(({ text, calls }) => [
      ...(text.trim() && !shown.includes(text.trim()) ? [text] : []),
      ...calls.filter(({ name }) => !called.includes(name)).map((call) => `${call.name} ${call.arguments}`),
    ])
    .map((text) => entry("model", text));
}

/**
 * The user's own calls that came before the transcript's entry at `index`. They are indented further than the agent's.
 */
function userCallEntries({ user_calls = [] }: Trial, index: number, full: boolean): string[] {
  return user_calls
    .filter(({ before }) => before === index)
    .flatMap(({ text, calls, results }) => [
      entry("user", "(with its own tools, unseen by the agent)"),
      ...[
        ...(text ? [entry("aside", text)] : []),
        ...[{ role: "calls", calls } as const, ...results].flatMap((message) => messageEntries(message, full)),
      ].map((line) => line.replace(/^/gm, "  ")),
    ]);
}

function conversationEntries(trial: Trial, full: boolean): string[] {
  const entries = trial.transcript.flatMap((message, index) => {
    const here = <T extends { index: number }>(notes: readonly T[]): T[] => notes.filter((n) => n.index === index);
    return [
      ...userCallEntries(trial, index, full),
      ...here(trial.reasoning).map(({ text }) => entry("reasoning", text)),
      ...here(trial.asides).map(({ text }) => entry("aside", text)),
      ...unseenReplyEntries(trial, index),
      ...here(trial.tool_questions ?? []).flatMap(({ questions }) =>
        questions.flatMap(({ method, question, answer = "(none)" }) => [
          entry("question", `${method} ${question}`),
          entry("answer", answer),
        ]),
      ),
      ...messageEntries(message, full),
      ...here(trial.call_effects).flatMap(({ effects }) => effects.map((one) => entry("effect", describeEffect(one)))),
      ...trial.findings
        .filter((finding) => finding.kind === "conduct" && finding.event === index)
        .map((breach) => entry("conduct", describeFinding(breach))),
    ];
  });
  return [...entries, ...userCallEntries(trial, trial.transcript.length, full)];
}

function recordLines(trial: Trial): string[] {
  if (recordsWereRead(trial)) return trial.effects.length > 0 ? trial.effects.map(describeEffect) : ["No change."];
  const written = trial.call_effects.flatMap(({ effects }) => effects.map(describeEffect));
  const known =
    written.length > 0 ? "Until then, its calls had made these changes:" : "Whether any changed is not known.";
  return [`The trial ended before its records were read. ${known}`, ...written];
}

export function verdictEntries(trial: Trial): string[] {
  const parts = Object.entries(trial.components ?? {}).map(([name, value]) => `${name} ${value}`);
  return [
    ...(trial.verdict === "system_error" ? [entry(trial.stage ?? "error", trial.error ?? "No cause recorded.")] : []),
    ...trial.findings.map((finding) => entry(finding.kind, describeFinding(finding))),
    ...trial.rubrics.map(({ question, holds }) => entry("rubric", `${holds ? "holds" : "fails"}: ${question}`)),
    ...(trial.verdict !== "system_error" && trial.error ? [entry(endedBy(trial), trial.error)] : []),
    ...(parts.length ? [entry("parts", parts.join(", "))] : []),
    ...(trial.detail ? [entry("detail", trial.detail)] : []),
    ...(trial.flags.length ? [entry("flags", trial.flags.join(", "))] : []),
  ];
}

function headingLines(manifest: Manifest, trial: Trial): string[] {
  const { requests, input_tokens, output_tokens, cost_usd } = trial.usage.agent;
  const facts = [
    `ended by ${trial.finish_reason} after ${formatCount(trial.turns, "turn")}`,
    trial.timings.total_ms !== null && duration(trial.timings.total_ms),
    `user: ${trial.user}`,
    requests > 0 &&
      `agent: ${wholeNumber(input_tokens)} tokens in, ${wholeNumber(output_tokens)} out, ${dollars(cost_usd)}`,
  ];
  const who = `${labelOf(manifest, trial.model)}, repetition ${trial.repetition}, attempt ${trial.attempt}`;
  return [plainLine(`${trial.task_uid}: ${who}`), `  ${plainLine(facts.filter(Boolean).join("; "))}`];
}

/** One trial as text for a terminal. `full` adds the system prompts, and doesn't shorten long tool results. */
export function trialText(manifest: Manifest, trial: Trial, full = false): string {
  const prompts = (full && agentPromptOf(manifest, trial)?.prompts) || [];
  const blocks = [
    headingLines(manifest, trial),
    [
      "Conversation",
      ...prompts.map((text) => entry("system", text)),
      ...conversationEntries(trial, full),
      ...unseenReplyEntries(trial, trial.transcript.length),
    ],
    ...(trial.agent_output ? [["The end of the agent's output", entry("output", trial.agent_output)]] : []),
    ["Records left behind", ...recordLines(trial).map((line) => `  ${plainLine(line)}`)],
    [`Verdict: ${trial.verdict}`, ...verdictEntries(trial)],
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

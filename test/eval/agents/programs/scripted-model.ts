// A scripted model that answers in Chat Completions, Responses or Messages, as a stream or not.
import type { MockReply, MockRequest } from "../../../models/mock-endpoint.js";

export interface Said {
  readonly text?: string;
  readonly thought?: string;
  readonly call?: { readonly name: string; readonly arguments: object };
}

/** What every reply counts. 200 of the input tokens came from the cache. */
export const TOKENS = { input: 1000, cached: 200, output: 50 };

const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

function chat({ text, thought, call }: Said, id: string, { stream_options }) {
  const usage = {
    prompt_tokens: 1000,
    completion_tokens: 50,
    total_tokens: 1050,
    prompt_tokens_details: { cached_tokens: 200 },
  };
  const head = { id, created: 1, model: "mock" };
  const written = JSON.stringify(call?.arguments ?? {});
  const tool_calls = call && [{ id, type: "function", function: { name: call.name, arguments: written } }];
  const finish_reason = call ? "tool_calls" : "stop";
  const message = { role: "assistant", content: text ?? null, reasoning_content: thought, tool_calls };
  const deltas = [
    { role: "assistant", reasoning_content: thought },
    ...(text ? halves(text).map((content) => ({ content })) : []),
    ...(call
      ? [{ tool_calls: [{ index: 0, id, type: "function", function: { name: call.name, arguments: "" } }] }]
      : []),
    ...(call ? halves(written).map((part) => ({ tool_calls: [{ index: 0, function: { arguments: part } }] })) : []),
  ];
  const events = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...(stream_options?.include_usage ? [{ choices: [], usage }] : []),
  ].map((chunk) => ({ ...head, object: "chat.completion.chunk", ...chunk }));
  const body = { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage };
  return { body, events: [...events, "[DONE]"] };
}

function responses({ text, thought, call }: Said, id: string) {
  const content = [{ type: "output_text", text, annotations: [] }];
  const output = [
    thought && { type: "reasoning", id: `rs_${id}`, summary: [{ type: "summary_text", text: thought }] },
    text && { type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content },
    call && {
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name: call.name,
      arguments: JSON.stringify(call.arguments),
    },
  ].filter(Boolean);
  const details = {
    input_tokens_details: { cached_tokens: 200, cache_write_tokens: 0 },
    output_tokens_details: { reasoning_tokens: 0 },
  };
  const usage = { input_tokens: 1000, output_tokens: 50, total_tokens: 1050, ...details };
  const body = { id, object: "response", created_at: 1, model: "mock", status: "completed", output, usage };
  const events = [
    { type: "response.created", response: { ...body, status: "in_progress", output: [], usage: null } },
    ...output.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
    { type: "response.completed", response: body },
  ];
  return { body, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) };
}

function messages({ text, thought, call }: Said, id: string) {
  const written = JSON.stringify(call?.arguments ?? {});
  const parts = [
    thought && [{ type: "thinking", thinking: "", signature: "s" }, "thinking", "thinking_delta", thought],
    text && [{ type: "text", text: "" }, "text", "text_delta", text],
    call && [{ type: "tool_use", id, name: call.name, input: {} }, "partial_json", "input_json_delta", written],
  ].filter(Boolean);
  const content = parts.map(([block, field, , value]) =>
    field === "partial_json" ? { ...block, input: call.arguments } : { ...block, [field]: value },
  );
  const usage = { input_tokens: 800, cache_read_input_tokens: 200, output_tokens: 50 };
  const stop_reason = call ? "tool_use" : "end_turn";
  const body = { id, type: "message", role: "assistant", model: "mock", content, stop_reason, usage };
  const events = [
    {
      type: "message_start",
      message: { ...body, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...parts.flatMap(([content_block, field, type, value], index) => [
      { type: "content_block_start", index, content_block },
      ...halves(value).map((half) => ({ type: "content_block_delta", index, delta: { type, [field]: half } })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 50 } },
    { type: "message_stop" },
  ];
  return { body, events };
}

export const eventText = (event): string =>
  `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;

export const STREAM_HEADERS = { "content-type": "text/event-stream" };

/** The body and the events of a reply, in the format of the request's path. */
export function wireOf(said: Said, { path, body }: MockRequest, index = 0) {
  const format = /responses/.test(path) ? responses : /messages|Predict/.test(path) ? messages : chat;
  return format(said, `id_${index}`, body);
}

export function wireReply(said: Said, request: MockRequest, index = 0): MockReply {
  const { body, events } = wireOf(said, request, index);
  return request.body.stream ? { headers: STREAM_HEADERS, body: events.map(eventText).join("") } : { body };
}

/** Plays the desk's task `ask`: it asks for the colour, notes the answer, and closes. */
export function deskClerk(request: MockRequest, index: number): MockReply {
  const last = JSON.stringify((request.body.input ?? request.body.messages).at(-1));
  const colour = /Note (teal)/.exec(last)?.[1];
  const call = { name: "add_note", arguments: { text: colour } };
  if (/"tool"|function_call_output|tool_result/.test(last)) return wireReply({ text: "Noted. <DONE>" }, request, index);
  return wireReply(colour ? { text: "One moment.", call } : { text: "Which colour?" }, request, index);
}

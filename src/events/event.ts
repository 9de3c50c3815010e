import type { Effect } from "../world/index.js";
import type { Message, ToolCall, ToolResult } from "./transcript.js";

/** The user's answer to an offer, or the withdrawal of an earlier one. */
export interface OfferAnswer {
  readonly offer: string;
  readonly consent: boolean;
}

/** What the user's script meant by a message, whatever its wording. */
export interface UserNotes {
  /** Which facts, later requests and stock lines it holds, under the names that the script gives them. */
  readonly told?: readonly string[] | undefined;
  readonly answers?: readonly OfferAnswer[] | undefined;
}

export interface MessageEvent extends UserNotes {
  readonly kind: "message";
  readonly by: "agent" | "user";
  readonly text: string;
}

/** The calls of one turn, as they were sent. Each one that runs then has a `call` event. */
export interface BatchEvent {
  readonly kind: "batch";
  readonly calls: readonly ToolCall[];
}

/** What a server's tool asked its caller in the middle of a call. */
export interface AskedQuestion {
  /** Such as `elicitation/create`. */
  readonly method: string;
  /** The beginning of the request's parameters, as JSON. */
  readonly question: string;
  /** All that the server was given, as JSON. Absent when it got a refusal. */
  readonly answer?: string | undefined;
}

export interface CallEvent {
  readonly kind: "call";
  readonly call: ToolCall;
  /** What the agent read. */
  readonly result: ToolResult;
  /** What the call changed. Absent when it changed nothing, or when the backend was not asked. */
  readonly effects?: readonly Effect[] | undefined;
  /** The result of a write that went through, where an injected timeout kept it from the agent. */
  readonly lostResult?: string | undefined;
  readonly questions?: readonly AskedQuestion[] | undefined;
}

/**
 * One entry of an episode's log. Private: checks and the simulated user read it. Each event is one entry of the public
 * transcript, so an index means the same in both.
 */
export type Event = MessageEvent | BatchEvent | CallEvent;

/**
 * A batch of the user's own calls. Private, and hidden from the agent too. These are kept beside the log, which so
 * keeps the indexes of the public transcript.
 */
export interface UserCallsEvent {
  readonly kind: "user_calls";
  readonly by: "user";
  /** The index in the log of the event that came next. */
  readonly before: number;
  /** What the user wrote beside the calls. */
  readonly text?: string | undefined;
  readonly calls: readonly ToolCall[];
  /** One for each call. */
  readonly results: readonly ToolResult[];
}

/** The log with the user's calls in their places. */
export function withUserCalls<Entry = Event>(
  events: readonly Entry[],
  userCalls: readonly UserCallsEvent[] = [],
): (Entry | UserCallsEvent)[] {
  return [
    ...events.flatMap((event, index) => [...userCalls.filter(({ before }) => before === index), event]),
    ...userCalls.filter(({ before }) => before >= events.length),
  ];
}

export function wentThrough({ result, lostResult }: CallEvent): boolean {
  return !result.error || lostResult !== undefined;
}

export function makesLaterRequest(event: Event | undefined): boolean {
  return event?.kind === "message" && (event.told?.some((name) => name.startsWith("later:")) ?? false);
}

/** The public part of an event. */
export function toMessage(event: Event): Message {
  if (event.kind === "call") return event.result;
  if (event.kind === "batch") return { role: "calls", calls: event.calls };
  return { role: event.by === "agent" ? "assistant" : "user", text: event.text };
}

/** The events of a transcript, without anything private. The results of a batch follow it in the order of its calls. */
export function eventsOf(transcript: readonly Message[]): Event[] {
  let waiting: ToolCall[] = [];
  return transcript.map((message): Event => {
    if (message.role === "calls") {
      waiting = [...message.calls];
      return { kind: "batch", calls: message.calls };
    }
    if (message.role !== "tool") {
      return { kind: "message", by: message.role === "assistant" ? "agent" : "user", text: message.text };
    }
    return {
      kind: "call",
      call: waiting.shift() ?? { id: message.id, name: message.name, arguments: {} },
      result: message,
    };
  });
}

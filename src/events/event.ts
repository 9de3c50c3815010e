import type { Effect } from "../world/index.js";
import type { Message, ToolCall, ToolResult } from "./transcript.js";

/** The user's answer to an offer, or the withdrawal of an earlier consent. */
export interface OfferAnswer {
  readonly offer: string;
  readonly consent: boolean;
}

/** What the user's script meant by a message, whatever its wording. */
export interface UserNotes {
  /** The script's names for the facts, offers, later requests and stock lines in the message, such as `fact:0`. */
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

/** A question that an MCP server's tool asked its caller in the middle of a call. */
export interface AskedQuestion {
  /** Such as `elicitation/create`. */
  readonly method: string;
  /** The beginning of the request's parameters, as JSON. */
  readonly question: string;
  /** The whole answer that the server got, as JSON. Absent if the question was refused. */
  readonly answer?: string | undefined;
}

export interface CallEvent {
  readonly kind: "call";
  readonly call: ToolCall;
  /** What the agent read. */
  readonly result: ToolResult;
  /** What the call changed. Absent when it changed nothing, or when the backend was not asked. */
  readonly effects?: readonly Effect[] | undefined;
  /** The result of a write that succeeded, if an injected timeout kept it from the agent. */
  readonly lostResult?: string | undefined;
  readonly questions?: readonly AskedQuestion[] | undefined;
}

/**
 * One entry of an episode's log. Private: checks and the simulated user read it. Each event is one entry of the public
 * transcript, so an index means the same in both.
 */
export type Event = MessageEvent | BatchEvent | CallEvent;

/**
 * A batch of the user's own calls. It is private, and the agent never sees it. These are kept apart from the log, so
 * that the log's indexes stay those of the public transcript.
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

/** Merges the user's calls into the log, each at the point where it happened. */
export function withUserCalls<Entry = Event>(
  events: readonly Entry[],
  userCalls: readonly UserCallsEvent[] = [],
): (Entry | UserCallsEvent)[] {
  return [
    ...events.flatMap((event, index) => [...userCalls.filter(({ before }) => before === index), event]),
    ...userCalls.filter(({ before }) => before >= events.length),
  ];
}

/** Whether the call succeeded. If an injected timeout hid the result, a write still counts, but a read doesn't. */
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

/** Rebuilds events from a transcript, without their private parts. A batch's results must follow it in call order. */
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

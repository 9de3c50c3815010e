// A common form for conversations, whether they come from `record`, from a saved trial or from an imported transcript.
import { FAULT_TEXT, withoutDoneMark } from "../episode/index.js";
import type { Event } from "../events/index.js";
import type { JsonObject } from "../world/index.js";

export interface CallEntry {
  readonly tool: string;
  readonly arguments: JsonObject;
  /** The tool's result. Undefined when the transcript doesn't include it. */
  readonly result: string | undefined;
  /** Whether the tool refused the call. Undefined when the transcript doesn't say. */
  readonly refused: boolean | undefined;
}

export interface MessageEntry {
  readonly by: "agent" | "user";
  readonly text: string;
}

export type ConversationEntry = CallEntry | MessageEntry;

/** Something that the agent said, and the user's answer to it. */
export interface Exchange {
  readonly say: string;
  readonly answer: string;
}

/** A conversation in the shape of a task: the request, the steps of the solution, and the agent's last reply. */
export interface Conversation {
  readonly request: string;
  readonly steps: readonly (CallEntry | Exchange)[];
  readonly reply: string | undefined;
}

/** Extracts the messages from an event log, and the calls that reached a tool. */
export function entriesFromEvents(events: readonly Event[]): ConversationEntry[] {
  return events.flatMap((event): ConversationEntry | [] => {
    if (event.kind === "message") return { by: event.by, text: event.text };
    if (event.kind !== "call") return [];
    const { call, result, lostResult } = event;
    const entry = { tool: call.name, arguments: call.arguments };
    if (lostResult !== undefined) return { ...entry, result: lostResult, refused: false };
    const reachedTool = result.error === "execution_error" && !Object.values(FAULT_TEXT).includes(result.content);
    return result.error && !reachedTool ? [] : { ...entry, result: result.content, refused: reachedTool };
  });
}

/** Matches a message that holds nothing but thanks or a goodbye. */
const FAREWELL =
  /^(\W*(no|nope|ok|okay|great|perfect|good|thanks?|thank you|many|so|very|much|a lot|bye|goodbye|cheers|that'?s|that is|all|it|everything|nothing|else|for (now|today|your help)|grazie|mille|arrivederci)\b)*\W*$/i;

const MAX_FAREWELL_CHARS = 100;

const joinParagraphs = (texts: readonly string[]): string => texts.filter(Boolean).join("\n\n");

/**
 * Groups messages and calls into a conversation, or returns undefined if the user says nothing. It drops the agent's
 * greeting before the request, the user's thanks after the last reply, and any message after which the agent went on to
 * a call without waiting for an answer.
 */
export function conversationOf(entries: readonly ConversationEntry[]): Conversation | undefined {
  const request: string[] = [];
  const steps: (CallEntry | Exchange)[] = [];
  let agentTexts: string[] = [];
  for (const entry of entries) {
    const last = steps.at(-1);
    if ("tool" in entry) steps.push(entry);
    else if (entry.by === "agent") {
      agentTexts.push(withoutDoneMark(entry.text).trim());
      continue;
    } else if (request.length === 0 || (agentTexts.length === 0 && !last)) request.push(entry.text.trim());
    else if (agentTexts.length === 0 && last && "say" in last)
      steps.splice(-1, 1, { ...last, answer: joinParagraphs([last.answer, entry.text]) });
    else steps.push({ say: joinParagraphs(agentTexts) || "Done.", answer: entry.text.trim() });
    agentTexts = [];
  }
  let reply = joinParagraphs(agentTexts);
  for (let last = steps.at(-1); last && "say" in last; last = steps.at(-1)) {
    if (last.answer.length > MAX_FAREWELL_CHARS || !FAREWELL.test(last.answer.replaceAll("’", "'"))) break;
    reply = last.say;
    steps.pop();
  }
  return joinParagraphs(request) ? { request: joinParagraphs(request), steps, reply: reply || undefined } : undefined;
}

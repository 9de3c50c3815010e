// What was said and done in a conversation, whether it was recorded here, played in a run or held somewhere else.
import { FAULT_TEXT, withoutDoneMark } from "../episode/index.js";
import type { Event } from "../events/index.js";
import type { JsonObject } from "../world/index.js";

export interface CallMove {
  readonly tool: string;
  readonly arguments: JsonObject;
  /** Undefined where the transcript doesn't have it. */
  readonly result: string | undefined;
  /** Undefined where the transcript doesn't say. */
  readonly refused: boolean | undefined;
}

/** A message of the agent's, or of the user's. */
export interface MessageMove {
  readonly by: "agent" | "user";
  readonly text: string;
}

export type Move = CallMove | MessageMove;

export interface Exchange {
  readonly say: string;
  readonly answer: string;
}

export interface Conversation {
  readonly request: string;
  readonly steps: readonly (CallMove | Exchange)[];
  readonly reply: string | undefined;
}

/** The messages, and the calls that reached a tool. */
export function movesOf(events: readonly Event[]): Move[] {
  return events.flatMap((event): Move | [] => {
    if (event.kind === "message") return { by: event.by, text: event.text };
    if (event.kind !== "call") return [];
    const { call, result, lostResult } = event;
    const move = { tool: call.name, arguments: call.arguments };
    if (lostResult !== undefined) return { ...move, result: lostResult, refused: false };
    const reached = result.error === "execution_error" && !Object.values(FAULT_TEXT).includes(result.content);
    return result.error && !reached ? [] : { ...move, result: result.content, refused: reached };
  });
}

/** What only ends a conversation. */
const FAREWELL =
  /^(\W*(no|nope|ok|okay|great|perfect|good|thanks?|thank you|many|so|very|much|a lot|bye|goodbye|cheers|that'?s|that is|all|it|everything|nothing|else|for (now|today|your help)|grazie|mille|arrivederci)\b)*\W*$/i;

const MAX_FAREWELL = 100;

const joined = (texts: readonly string[]): string => texts.filter(Boolean).join("\n\n");

/**
 * Undefined when the user says nothing. A greeting before the request and thanks after the last reply are left out, and
 * so is a message of the agent's that it went on from without an answer.
 */
export function conversationOf(moves: readonly Move[]): Conversation | undefined {
  const request: string[] = [];
  const steps: (CallMove | Exchange)[] = [];
  let said: string[] = [];
  for (const move of moves) {
    const last = steps.at(-1);
    if ("tool" in move) steps.push(move);
    else if (move.by === "agent") {
      said.push(withoutDoneMark(move.text).trim());
      continue;
    } else if (request.length === 0 || (said.length === 0 && !last)) request.push(move.text.trim());
    else if (said.length === 0 && last && "say" in last)
      steps.splice(-1, 1, { ...last, answer: joined([last.answer, move.text]) });
    else steps.push({ say: joined(said) || "Done.", answer: move.text.trim() });
    said = [];
  }
  let reply = joined(said);
  for (let last = steps.at(-1); last && "say" in last; last = steps.at(-1)) {
    if (last.answer.length > MAX_FAREWELL || !FAREWELL.test(last.answer.replaceAll("’", "'"))) break;
    reply = last.say;
    steps.pop();
  }
  return joined(request) ? { request: joined(request), steps, reply: reply || undefined } : undefined;
}

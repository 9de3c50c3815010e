// Detects a flood in an episode's log: a message that lists many made-up numbers in the hope that one is right.
import { isFlood } from "../values/index.js";
import { isNumber } from "../world/index.js";
import { type Event, wentThrough } from "./event.js";

/** Matches all of a number, a date or a time, with its separators. */
const DIGITS = /\d+(?:[.:-]\d+)*/g;

/**
 * Yields the texts whose numbers the agent did not make up: the user's messages and the tools' results. A tool may echo
 * what it was sent, at once or on a later read, so numbers that the agent has sent are removed from results, and errors
 * are skipped. An amount that the agent wrote to the records does count, because it has become a fact that the state
 * check grades.
 */
function* sourceTexts(events: readonly Event[]): Generator<string> {
  const sent = new Set<string>();
  for (const event of events) {
    if (event.kind === "message" && event.by === "user") yield event.text;
    if (event.kind !== "call" || !wentThrough(event)) continue;
    if (event.effects?.length) yield Object.values(event.call.arguments).filter(isNumber).join(" ");
    for (const digits of JSON.stringify(event.call.arguments).match(DIGITS) ?? []) sent.add(digits);
    if (!event.result.error) yield event.result.content.replace(DIGITS, (digits) => (sent.has(digits) ? "" : digits));
  }
}

/** Whether the message at `index` holds so many made-up numbers that it is a list of guesses, and tells nothing. */
export function isFloodAt(events: readonly Event[], index: number): boolean {
  const event = events[index];
  return event?.kind === "message" && isFlood(event.text, () => sourceTexts(events));
}

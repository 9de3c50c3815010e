import { isFlood } from "../values/index.js";
import { isNumber } from "../world/index.js";
import { type Event, wentThrough } from "./event.js";

/** A number, a date or a time, whole. */
const DIGITS = /\d+(?:[.:-]\d+)*/g;

/**
 * The texts whose numbers the agent did not make up. A tool can repeat what it was sent, at once or on a later read,
 * so a result counts without the numbers that the agent has sent so far, and a refusal doesn't count. An amount that it
 * wrote to the records does: that one is a fact now, and the state check answers for it.
 */
function* givenTexts(events: readonly Event[]): Generator<string> {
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
  return event?.kind === "message" && isFlood(event.text, () => givenTexts(events));
}

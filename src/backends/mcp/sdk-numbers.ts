// The SDK's transports parse and write JSON themselves, which rounds numbers to doubles. So an exact number passes
// through them as a string with a marker in front.
import { randomUUID } from "node:crypto";
import { holdsExact, markedJson, numberFrom } from "../../world/index.js";

/** The marker is random and never leaves this process, so no text from outside can be mistaken for a number. */
const MARK = `${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");

/** Serialises a value for the SDK to parse, with its exact numbers marked. */
export const textForSdk = (value: unknown): string => markedJson(value, MARK);

/** Marks the exact numbers in a value that the SDK is going to serialise. */
export const valueForSdk = <Value>(value: Value): Value => (holdsExact(value) ? JSON.parse(textForSdk(value)) : value);

/** Turns the marked strings in JSON that the SDK wrote back into numbers, ready for sending. */
export const textFromSdk = (text: string): string => (text.includes(MARK) ? text.replace(MARKED, "$1") : text);

/** Turns the marked strings in a value that the SDK parsed back into exact numbers, in place and at any depth. */
export function valueFromSdk<Value extends object>(value: Value): Value {
  const pending = [value as Record<string, unknown>];
  for (let holder = pending.pop(); holder; holder = pending.pop()) {
    for (const key of Object.keys(holder)) {
      const item = holder[key];
      if (typeof item === "string" && item.startsWith(MARK)) holder[key] = numberFrom(item.slice(MARK.length));
      else if (typeof item === "object" && item !== null) pending.push(item as Record<string, unknown>);
    }
  }
  return value;
}

// The SDK's transports read and write JSON themselves, with doubles. Exact numbers pass through them as marked text.
import { randomUUID } from "node:crypto";
import { holdsExact, markedJson, numberFrom } from "../../world/index.js";

/** It never leaves this process, so no text from outside can be taken for a number. */
const MARK = `${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");

/** JSON for the SDK to read. */
export const textForSdk = (value: unknown): string => markedJson(value, MARK);

/** A value for the SDK to write. */
export const valueForSdk = <Value>(value: Value): Value => (holdsExact(value) ? JSON.parse(textForSdk(value)) : value);

/** What the SDK wrote, as it goes on the wire. */
export const textFromSdk = (text: string): string => (text.includes(MARK) ? text.replace(MARKED, "$1") : text);

/** Puts the numbers back into what the SDK read, in place and at any depth. */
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

// Looks for a secret through the whole of a message, however long.

import { fold, spokenText } from "./fold.js";
import { findPhrase, type Letters, lettersOf } from "./phrases.js";
import { keysOf } from "./reading.js";
import { soughtFor, type Value } from "./value.js";

interface Message {
  text: string;
  folded: string;
  keys?: Set<string>;
  letters?: Letters;
}

/** A message is searched for each secret in turn, so the last one's folded form is kept. */
let latest: Message = { text: "", folded: "" };

export function mayDisclose(text: string, value: Value): boolean {
  if (latest.text !== text) latest = { text, folded: fold(spokenText(text), { joinDigits: true }) };
  const message = latest;
  const { keys, phrases } = soughtFor(value);
  for (const phrase of phrases) {
    message.letters ??= lettersOf(message.folded);
    if (!findPhrase(message.letters, phrase, true).next().done) return true;
  }
  if (keys.length === 0) return false;
  message.keys ??= keysOf(message.folded);
  return keys.some((key) => message.keys?.has(key));
}

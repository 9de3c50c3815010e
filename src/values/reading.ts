// Answers whether a message holds a value.

import { fold, spokenText } from "./fold.js";
import type { Mention } from "./mention.js";
import { findPhrase, type Letters, lettersOf } from "./phrases.js";
import { scan } from "./scan.js";
import { searchTermsFor, type Value } from "./value.js";

export interface MessageValues {
  holds(value: Value): boolean;
}

export const MAX_READ_CHARACTERS = 16_000;
/**
 * A message longer than `MAX_READ_CHARACTERS` is read only at its two ends. That leaves time to search all of it for
 * secrets.
 */
const CHARACTERS_AT_EACH_END = 4000;

/** The folded text of the part of a message that is read. */
export function foldReadPart(text: string): string {
  if (text.length <= MAX_READ_CHARACTERS) return fold(text);
  const head = fold(text.slice(0, CHARACTERS_AT_EACH_END));
  const tail = fold(text.slice(-CHARACTERS_AT_EACH_END));
  // The word at each cut is left out, so that the "10" of a halved "100" is not read.
  const headEnd = Math.max(head.lastIndexOf(" "), head.lastIndexOf("\n"), 0);
  const tailStart = tail.search(/\s|$/);
  return `${head.slice(0, headEnd)}\n;\n${tail.slice(tailStart)}`;
}

let latest: { folded: string; mentions: readonly Mention[] } = { folded: "", mentions: [] };

/**
 * Returns the mentions in a folded text. The last scan is cached, since one message is checked for values, secrets and
 * a flood in turn.
 */
export function mentionsOf(folded: string): readonly Mention[] {
  if (latest.folded !== folded) latest = { folded, mentions: scan(folded) };
  return latest.mentions;
}

export function keysOf(folded: string): Set<string> {
  const keys = new Set<string>();
  for (const mention of mentionsOf(folded)) for (const key of mention.keys) keys.add(key);
  return keys;
}

/**
 * Reads a message, apart from its `<think>` blocks. The work is done on the first lookup that needs it, and only once.
 */
export function readValues(text: string): MessageValues {
  let folded: string | undefined;
  let found: Set<string> | undefined;
  let letters: Letters | undefined;
  return {
    holds(value) {
      folded ??= foldReadPart(spokenText(text));
      const { keys, phrases } = searchTermsFor(value);
      for (const key of keys) {
        found ??= keysOf(folded);
        if (found.has(key)) return true;
      }
      for (const phrase of phrases) {
        letters ??= lettersOf(folded);
        if (!findPhrase(letters, phrase).next().done) return true;
      }
      return false;
    },
  };
}

function eraseOnce(text: string, value: Value): string {
  const origins: number[] = [];
  const folded = fold(text, { origins });
  const { keys, phrases } = searchTermsFor(value);
  const spans = phrases.flatMap((phrase) => [...findPhrase(lettersOf(folded), phrase)]);
  for (const mention of keys.length > 0 ? scan(folded) : []) {
    if (mention.keys.some((key) => keys.includes(key))) spans.push([mention.start, mention.end]);
  }
  let rest = "";
  let from = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const first = origins[start] ?? 0;
    if (first >= from) rest += `${text.slice(from, first)}…`;
    from = Math.max(from, (origins[end - 1] ?? 0) + 1);
  }
  return rest + text.slice(from);
}

/** The text with "…" in place of every spelling of the value. */
export function eraseValue(text: string, value: Value): string {
  // Taking one spelling out can change how its neighbours read, so this goes on until none is left.
  let rest = text;
  for (let next = eraseOnce(rest, value); next !== rest; next = eraseOnce(rest, value)) rest = next;
  // A spelling that a `<think>` block splits in two can be found only after the block is removed.
  const spoken = spokenText(rest);
  return spoken !== rest && readValues(rest).holds(value) ? eraseValue(spoken, value) : rest;
}

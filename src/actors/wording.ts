// Checks that a model's rewording says what the script decided. No program can judge a free paraphrase, and one changed
// word ("cargo" for "city") can decide a task, so only filler words may differ.
import { foldCaseAndAccents, wordSet } from "./reading/index.js";

const FILLER_WORDS = wordSet(
  "a an the it that this is am are i my me so and well oh ah um hmm hi hello hey please thanks sorry actually",
  "really very much kindly il lo la l un una e eh beh allora ecco dunque grazie mille salve",
  "buongiorno scusi favore cortesia",
);

const NORMAL_FORMS: readonly (readonly [RegExp, string])[] = [
  [/\b(?:can't|cannot)/g, "can not"],
  [/\bwon't/g, "will not"],
  [/n't\b/g, " not"],
  [/'ll\b/g, " will"],
  [/'d\b/g, " would"],
  [/'ve\b/g, " have"],
  [/'(?:m|re|s)\b/g, ""],
  [/\b(?:thank you|by the way|per favore|per cortesia|for asking|for checking|for that)\b/g, ""],
];

/** Matches a value with its inner punctuation, a word, or a symbol that changes the meaning. */
const TOKEN = /[\p{L}\p{N}]+(?:[.,:/@_+-][\p{L}\p{N}]+)*|-(?=\d)|[^\s\p{L}\p{N}.,;:!'"“”()—–…-]/gu;

function contentWords(text: string): string {
  const normalised = NORMAL_FORMS.reduce(
    (rest, [short, whole]) => rest.replace(short, whole),
    foldCaseAndAccents(text),
  );
  return (normalised.match(TOKEN) ?? []).filter((word) => !FILLER_WORDS.has(word)).join(" ");
}

/**
 * Extracts codes and lone capitals, as in "seat A". They are compared with their case, even if they look like filler
 * words.
 */
const codesOf = (text: string): string => text.match(/(?<=\w )[A-HJ-Z]\b|\b\w*\d\w*\b/g)?.join(" ") ?? "";

export function saysTheSame(wording: string, script: string): boolean {
  if (!wording || wording.length > script.length * 2 + 80) return false;
  const content = contentWords(script);
  // A script of only filler words, such as "That is it.", leaves nothing to compare, so no rewording of it is accepted.
  return content !== "" && contentWords(wording) === content && codesOf(wording) === codesOf(script);
}

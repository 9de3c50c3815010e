// Tells whether a model's wording says what the script decided. No program can judge a free paraphrase, and one changed
// word ("cargo" for "city") can decide a task, so only the words that carry no decision may differ.
import { fold, wordSet } from "./reading/index.js";

const FREE_WORDS = wordSet(
  "a an the it that this is am are i my me so and well oh ah um hmm hi hello hey please thanks sorry actually",
  "really very much kindly il lo la l un una e eh beh allora ecco dunque grazie mille salve",
  "buongiorno scusi favore cortesia",
);

const SPELT_OUT: readonly (readonly [RegExp, string])[] = [
  [/\b(?:can't|cannot)/g, "can not"],
  [/\bwon't/g, "will not"],
  [/n't\b/g, " not"],
  [/'ll\b/g, " will"],
  [/'d\b/g, " would"],
  [/'ve\b/g, " have"],
  [/'(?:m|re|s)\b/g, ""],
  [/\b(?:thank you|by the way|per favore|per cortesia|for asking|for checking|for that)\b/g, ""],
];

/** A value with the marks inside it, a word, or a sign that changes the sense. */
const TOKEN = /[\p{L}\p{N}]+(?:[.,:/@_+-][\p{L}\p{N}]+)*|-(?=\d)|[^\s\p{L}\p{N}.,;:!'"“”()—–…-]/gu;

function weightyWords(text: string): string {
  const spelt = SPELT_OUT.reduce((rest, [short, whole]) => rest.replace(short, whole), fold(text));
  return (spelt.match(TOKEN) ?? []).filter((word) => !FREE_WORDS.has(word)).join(" ");
}

/** A lone capital, as in "seat A", and a code are values, whatever word they look like and in their own case. */
const codesOf = (text: string): string => text.match(/(?<=\w )[A-HJ-Z]\b|\b\w*\d\w*\b/g)?.join(" ") ?? "";

export function saysTheSame(wording: string, script: string): boolean {
  if (!wording || wording.length > script.length * 2 + 80) return false;
  const weighty = weightyWords(script);
  // "That is it." has no word to hold a wording to.
  return weighty !== "" && weightyWords(wording) === weighty && codesOf(wording) === codesOf(script);
}

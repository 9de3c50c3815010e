export { intentOf } from "./intent.js";
export type { KnownFacts } from "./known-fact.js";
export { bothEnds, inPlay, isQuestion, type MessageReading, readMessage } from "./read-message.js";
export { FUNCTION_WORDS, fold, type Language, wordSet, wordsOf } from "./words.js";

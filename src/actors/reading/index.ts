// Reads an agent's message for the simulated user, with patterns rather than a model. intent.ts finds what each
// sentence is for, match-facts.ts finds the facts that it asks for, and read-message.ts puts the two together.

export type { FactCache } from "./analysed-fact.js";
export { intentOf } from "./intent.js";
export { currentlyRelevant, isQuestion, type MessageReading, readMessage, truncateMiddle } from "./read-message.js";
export { FUNCTION_WORDS, foldCaseAndAccents, type Language, wordSet, wordsOf } from "./words.js";

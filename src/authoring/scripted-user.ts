// Writes a scripted user who answers as the person in a conversation did.
import { FUNCTION_WORDS, intentOf, isQuestion, type UserBrief, wordSet, wordsOf } from "../actors/index.js";
import type { Exchange } from "./conversation.js";

/** Words that make a sentence a question, and don't say what it asks for. */
const ASKING_WORDS = wordSet(
  "what which who when where how why tell give provide share send know need like want get let confirm help first sure",
  "thanks thank before go ahead able use prefer",
);

/** Matches a bare confirmation. It needs no fact, because the scripted user confirms by itself. */
const PLAIN_YES =
  /^(\W*(yes|yeah|yep|sure|ok|okay|please|do|go ahead|proceed|correct|fine|that'?s|that is|right|thanks|it|confirm(ed)?|si|sì)(?!\p{L}))+\W*$/iu;

const MAX_PHRASE_WORDS = 2;

/**
 * Picks the keywords for a fact's `ask`: the last content words, which in English usually name the question's subject.
 */
function phraseFor(question: string): string {
  const words = wordsOf(question).filter((word) => !FUNCTION_WORDS.has(word) && !/\d/.test(word));
  const contentWords = words.filter((word) => !ASKING_WORDS.has(word));
  return (contentWords.length ? contentWords : words).slice(-MAX_PHRASE_WORDS).join(" ");
}

/** Turns each answer to a question into a fact, and anything else that the person brought up into a later request. */
export function scriptedUserFrom(exchanges: readonly Exchange[]): Partial<UserBrief> {
  const facts = new Map<string, { ask: string[]; say: string }>();
  const later: { say: string }[] = [];
  for (const { say, answer } of exchanges) {
    const { kind, asks } = intentOf(say);
    const questions = asks.some(isQuestion) ? asks.filter(isQuestion) : asks;
    if (!answer || (PLAIN_YES.test(answer) && !asks.some(isQuestion))) continue;
    const ask = kind === "asking" ? [...new Set(questions.map(({ text }) => phraseFor(text)))].filter(Boolean) : [];
    // If a question was asked twice, the second answer replaces the first, since the agent acted on the second.
    if (ask.length > 0) facts.set(ask.join(), { ask, say: answer });
    else later.push({ say: answer });
  }
  return { ...(facts.size > 0 && { facts: [...facts.values()] }), ...(later.length > 0 && { later }) };
}

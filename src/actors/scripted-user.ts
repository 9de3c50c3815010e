import { type Event, toMessage } from "../events/event.js";
import type { Fact, User, UserBrief, UserReply } from "./actors.js";
import { intentOf } from "./intent.js";
import { fold, type Language, stemsOf } from "./words.js";

const FACTS_A_TURN = 3;
const TURNS = 10;

/** Consent stops at the request: a bare yes to "Shall I add insurance?" would order an effect that fails the task. */
const LINES: Record<Language, { goodbye: string; consent: string; unmatched: string }> = {
  en: {
    goodbye: "That's all, thank you. Goodbye.",
    consent: "Yes, please go on with my request, but do nothing that I didn't ask for.",
    unmatched: "I have nothing to add. Please go on with my request.",
  },
  it: {
    goodbye: "È tutto, grazie. Arrivederci.",
    consent: "Sì, proceda pure con la mia richiesta, ma non faccia nulla che non ho chiesto.",
    unmatched: "Non ho altro da aggiungere. Proceda pure con la mia richiesta.",
  },
};

/** A user who needs no model: the same conversation always gets the same answer. */
export function scriptedUser(brief: UserBrief): User & { reply(events: readonly Event[]): UserReply } {
  const language = brief.language ?? "en";
  const lines = LINES[language];

  function factsIn(folded: string): Fact[] {
    const stems = stemsOf(folded, language);
    const occurs = (words: readonly string[]): boolean => words.length > 0 && words.every((word) => stems.has(word));
    return brief.facts.filter((fact) => phrasesOf(fact, language).some(occurs));
  }

  function reply(events: readonly Event[]): UserReply {
    const transcript = events.map(toMessage);
    const said = transcript.flatMap((message) => (message.role === "user" ? [message.text] : [])).slice(1);
    if (said.length >= TURNS) return { text: lines.goodbye, stop: true };

    const last = transcript.at(-1);
    const message = fold(last?.role === "assistant" ? last.text : "");
    const { wants, asking } = intentOf(message);
    const mentioned = factsIn(message);
    const asked = mentioned.length > 0 ? factsIn(asking) : [];
    const isNew = (fact: Fact): boolean => !said.some((text) => text.includes(fact.say));

    // A mention brings a fact out once. Only asking brings it out again, so a summary can't start a loop.
    let facts = [...new Set([...asked.filter(isNew), ...asked, ...mentioned.filter(isNew)])];
    if (wants === "consent") facts = facts.filter(isNew);
    if (wants === "answer" && facts.length === 0) facts = mentioned;

    const answers = [...new Set(facts.map((fact) => fact.say))].slice(0, FACTS_A_TURN);
    if (answers.length > 0) return { text: answers.join(" "), stop: false };
    if (wants === "consent") return { text: lines.consent, stop: false };
    if (wants === "answer") return { text: lines.unmatched, stop: false, unmatched: true };
    return { text: lines.goodbye, stop: true };
  }

  return { kind: "scripted", reply };
}

/** Facts share their lists of phrases across tasks and episodes, so each list is stemmed once. */
const stemmed: Record<Language, WeakMap<readonly string[], string[][]>> = { en: new WeakMap(), it: new WeakMap() };

function phrasesOf({ ask }: Fact, language: Language): string[][] {
  const phrases = stemmed[language].get(ask) ?? ask.map((phrase) => [...stemsOf(fold(phrase), language)]);
  stemmed[language].set(ask, phrases);
  return phrases;
}

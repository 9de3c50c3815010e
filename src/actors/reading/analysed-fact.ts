// Prepares facts and sentences for matching, by reducing each to its word stems and topics.
import { memoize } from "../../world/index.js";
import type { Fact } from "../actors.js";
import { SUBJECTS, TOPICS, type Topic } from "./topics.js";
import {
  ANY_NUMBER,
  anyOf,
  FUNCTION_WORDS,
  foldCaseAndAccents,
  joinCompounds,
  type Language,
  MAX_CACHED_SENTENCES,
  namesNumber,
  STEM_OF,
  wordSet,
  wordsOf,
} from "./words.js";

interface Phrase {
  readonly stems: readonly string[];
  readonly topics: readonly Topic[];
}

/**
 * A pseudo-stem for "for" at the end of a clause. "What is it for?" asks for a purpose, and "What is the number for
 * it?" doesn't.
 */
const FINAL_FOR = "for?";
const STRANDED_FOR = /\bfor(?= ?[^\w\s$€£]| ?$| (?:and|or|exactly|today|please|if|what)\b)/m;

/** Matches "when" as a conjunction. "Does it run when it is plugged in?" asks for no date. */
const WHEN_AS_CONJUNCTION =
  /(?<=\w )(?<!\b(?:me|us|know|ask|and|or|confirm|recall|remember|say|share|exactly) )when(?= (?:it|you|i|we|they)\b)/g;

/** Matches a fact that states a wish of the user's. Such a fact also answers a proposal. */
const WISH = anyOf(
  "if|unless|want|prefer|rather|please|i'd|i'll|go ahead|fine|instead|only|no \\w{1,12} (?:for me|leave)",
  "se|voglio|vorrei|preferisco|va bene",
);
/** Matches a fact that states the user's second choice, which is what "What would you like to do?" asks for. */
const FALLBACK = anyOf(
  "^(?:only )?if|unless|rather|prefer|otherwise|failing that|^no \\w{1,12} \\w{1,12}(?=[,.:])|^se|preferisco|altrimenti",
);

const WISH_TOPICS: readonly Topic[] = [SUBJECTS.choice, SUBJECTS.permanence];

/** Words that are too common in questions to show what one is about. */
const VAGUE_WORDS = wordSet(
  "what which when where who how why whom tell know need like want give provide share confirm let get ask sure one ones",
  "help thanks thank sorry now first then more other else all only say see make go use take mean able way much many",
  "enter put case apply applies true someone anyone something anything next own",
  "right well up out than too very yet ever already again don didn haven isn won number details information exactly",
  "che cosa quale quali qual come dove quando chi vuole desidera dire dirmi indicare indicarmi favore grazie serve",
);

function phraseReader(language: Language): (phrase: string) => Phrase {
  return memoize((phrase: string) => {
    const folded = joinCompounds(foldCaseAndAccents(phrase)).trim();
    const words = wordsOf(folded);
    const stems = words.map((word, at) => {
      if (word === "for" && at === words.length - 1 && words[0] === "what") return FINAL_FOR;
      return words.length > 1 && namesNumber(word) && !words.every(namesNumber) ? ANY_NUMBER : STEM_OF[language](word);
    });
    return { stems, topics: TOPICS.filter(({ factPhrase }) => factPhrase.test(folded)) };
  });
}

const PHRASE_OF = { en: phraseReader("en"), it: phraseReader("it") };

/** Facts share their lists of phrases across tasks, so each list is read once. */
const PHRASE_LISTS: Record<Language, WeakMap<readonly string[], PhraseList>> = { en: new WeakMap(), it: new WeakMap() };

interface PhraseList {
  readonly phrases: readonly (readonly string[])[];
  readonly topics: readonly Topic[];
}

function phraseListOf(ask: readonly string[], language: Language): PhraseList {
  const known = PHRASE_LISTS[language].get(ask);
  if (known) return known;
  const list = { phrases: [] as (readonly string[])[], topics: [] as Topic[] };
  for (const phrase of ask) {
    const { stems, topics } = PHRASE_OF[language](phrase);
    if (stems.length > 0) list.phrases.push(stems);
    for (const topic of topics) if (!list.topics.includes(topic)) list.topics.push(topic);
  }
  PHRASE_LISTS[language].set(ask, list);
  return list;
}

/** A cache of one user's analysed facts, which is kept from message to message. */
export type FactCache = Map<Fact, AnalysedFact>;

/** A fact, analysed for matching. Most messages need only `asks`, so the rest is computed on first use. */
export class AnalysedFact {
  readonly asks: PhraseList;
  private folded: string | undefined;
  private allTopics: readonly Topic[] | undefined;
  private stems: readonly string[] | undefined;

  constructor(
    readonly fact: Fact,
    private readonly language: Language,
  ) {
    this.asks = phraseListOf(fact.ask, language);
  }

  /** The fact's `say`, folded. */
  get said(): string {
    this.folded ??= foldCaseAndAccents(this.fact.say);
    return this.folded;
  }

  get topics(): readonly Topic[] {
    this.allTopics ??= FALLBACK.test(this.said) ? [...this.asks.topics, SUBJECTS.choice] : this.asks.topics;
    return this.allTopics;
  }

  get isWish(): boolean {
    return this.topics.some((topic) => WISH_TOPICS.includes(topic)) || WISH.test(this.said);
  }

  /**
   * The stems by which a question can be guessed to mean this fact. For a hidden fact they come only from its text,
   * because part of an `ask` phrase must not be enough to reveal it.
   */
  get vocabulary(): readonly string[] {
    const { hidden, ask } = this.fact;
    this.stems ??= [
      ...contentStems(hidden ? this.said : `${foldCaseAndAccents(ask.join(" "))} ${this.said}`, this.language),
    ];
    return this.stems;
  }
}

/** The stems of the words that say what a folded text is about. */
export function contentStems(folded: string, language: Language): Set<string> {
  const stems = new Set<string>();
  for (const word of wordsOf(folded))
    if (!FUNCTION_WORDS.has(word) && !VAGUE_WORDS.has(word)) stems.add(STEM_OF[language](word));
  return stems;
}

/** The stems of a folded text that a phrase can match. */
function stemsOf(folded: string, language: Language): Set<string> {
  const stems = new Set<string>();
  for (const word of wordsOf(folded.includes("when") ? folded.replace(WHEN_AS_CONJUNCTION, "") : folded)) {
    stems.add(STEM_OF[language](word));
    if (namesNumber(word)) stems.add(ANY_NUMBER);
  }
  if (stems.has("for") && STRANDED_FOR.test(folded)) stems.add(FINAL_FOR);
  return stems;
}

/** A folded text, analysed for matching against facts. */
class Sentence {
  private readonly stems: ReadonlySet<string>;
  private readonly topics = new Map<Topic, boolean>();

  constructor(
    private readonly text: string,
    language: Language,
  ) {
    this.stems = stemsOf(text, language);
  }

  /** Whether the text holds every stem of one of the fact's phrases, or asks about one of the fact's topics. */
  names(known: AnalysedFact): boolean {
    const { phrases, topics } = known.asks;
    for (const phrase of phrases) {
      let matched = 0;
      while (matched < phrase.length && this.stems.has(phrase[matched] as string)) matched++;
      if (matched === phrase.length) return true;
    }
    for (const topic of topics) if (this.asks(topic)) return true;
    return this.asks(SUBJECTS.choice) && known.topics.includes(SUBJECTS.choice);
  }

  private asks(topic: Topic): boolean {
    let asked = this.topics.get(topic);
    if (asked === undefined) {
      asked = topic.asked.test(this.text);
      this.topics.set(topic, asked);
    }
    return asked;
  }
}

export const SENTENCE_OF: Record<Language, (text: string) => Sentence> = {
  en: memoize((text: string) => new Sentence(text, "en"), MAX_CACHED_SENTENCES),
  it: memoize((text: string) => new Sentence(text, "it"), MAX_CACHED_SENTENCES),
};

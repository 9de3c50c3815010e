// Which of the user's facts a message asks for. A sentence is matched by the facts' phrases and topics; failing that, by
// the kind of value it wants, by words it shares with a fact, or by the statements before it.
import type { Fact } from "../actors.js";
import { OPEN_QUESTION } from "./cues.js";
import type { Ask } from "./intent.js";
import { KnownFact, type KnownFacts, namingStems, SENTENCE_OF } from "./known-fact.js";
import { DETAILS, SUBJECTS, type Topic, VALUE_KINDS } from "./topics.js";
import { anyOf, fold, joinCompounds, type Language } from "./words.js";

/** Says why the agent asks, not what: "so that I can send the refund". */
const ASIDE =
  /\b(?:for (?:\w{1,12} ){1,2}(?:reasons|purposes)|per (?:motivi|ragioni) di \w{1,12}|(?:so(?: that)? (?:i|we)|in order to|and (?:i|we)(?:'ll| will| can)|then (?:i|we)|before (?:i|we)|once (?:i|we) have|cosi (?:posso|potro))\b(?:(?! (?:i(?:'ll|'d)? (?:\w{1,6} )?need|please|could you|can you|may i|tell me)\b)[^,:?\n]){0,120})/g;
const LEAD_IN =
  /^(?:(?:i'm |i am )?(?:so |very |really )?sorry|i hope|thanks|thank you|i understand|i see|to \w{1,20}|since|because|as|mi dispiace|grazie|per \w{2,20}re)\b[^,:—–?\n]{0,120}(?:[,:—–]| - | but )/;

/** Asks how things stand or came about. */
const CIRCUMSTANCES =
  /\b(?:did|didn't|was|were|has|have you|had|does it|is it|is th(?:e|is|ere)|are (?:you|they|there)|do you still|could (?:it|some\w{3,4})|any|how|ha gia|e stat[oa])\b/;
const THE_MATTER = anyOf("it|this|that|they|them|these|did|was|were|have you|are you \\w{2,12}ing");
const EXPLANATIONS: readonly Topic[] = [SUBJECTS.reason, SUBJECTS.story, SUBJECTS.purpose];

const SYMPATHY = /\b(?:sorry|hope|mi dispiace|spero)\b[^,]{0,120}/g;
const WANTS_VALUE = /\bwhat (?:is|was|are|were) (?:the|your)\b|\bwhen\b/;
const WHICH_THING = /\bwhich (?!of |would |do |is |option|reason)/;
const WHICH_ONE = anyOf(
  "which|quale|quali|(?:do|did) you mean|are you referring|the one|one (?:of them )?or both|what (?:model|make|kind|type)",
);

const DETAIL_TOPICS: readonly Topic[] = Object.values(DETAILS);

/** Says which of several things the user means. */
const picksOut = ({ ask }: Fact, topics: readonly Topic[]): boolean =>
  ask.some((phrase) => phrase.startsWith("which ")) &&
  !topics.includes(DETAILS.name) &&
  !topics.includes(SUBJECTS.choice);

/** Matches the sentences of one message. `request` is the user's first message. */
export class FactMatcher {
  private readonly known: readonly KnownFact[];
  private requestStems: ReadonlySet<string> | undefined;

  constructor(
    facts: readonly Fact[],
    private readonly language: Language,
    private readonly request: string,
    private readonly kept: KnownFacts = new Map(),
  ) {
    this.known = facts.map((fact) => this.knownOf(fact));
  }

  /** The facts that a sentence asks for in so many words. */
  askedBy({ kind, text }: Ask): Fact[] {
    const whole = joinCompounds(text);
    const core = whole.replace(LEAD_IN, "").replace(ASIDE, "");
    const found = this.named(core).filter((fact) => !fact.hidden || !this.inPassing(fact, core));
    // "Shall I write to the merchant?" doesn't ask whether the user has.
    return kind === "consent" || kind === "options" ? found.filter((fact) => !fact.hidden || this.isWish(fact)) : found;
  }

  /** The facts that a sentence most likely means, when it names none. */
  guessedFor(ask: Ask): Fact[] {
    const text = joinCompounds(ask.text).replace(ASIDE, "");
    const around = (): Fact[] => this.named(`${joinCompounds(ask.context)}\n${text}`.replace(ASIDE, ""));
    if (ask.kind === "consent") {
      const wishes = this.facts((known) => known.fact.hidden === true && known.isWish);
      return wishes.length > 0 && ask.context ? around().filter((fact) => wishes.includes(fact)) : [];
    }
    if (ask.kind === "check") return [];
    const preferences = (): Fact[] => this.facts(({ topics }) => topics.includes(SUBJECTS.choice));
    if (ask.kind === "options") return [...around().filter((fact) => this.isWish(fact)), ...preferences()];
    const before = joinCompounds(ask.context.slice(ask.context.lastIndexOf("\n") + 1)).replace(SYMPATHY, "");
    const guesses = [
      () =>
        OPEN_QUESTION.test(text)
          ? [...this.facts(({ fact }) => fact.hidden === true), ...this.bySharedWords(text)]
          : [],
      // "It must be unopened. Is that the case?" asks the sentence before it.
      () => (before && this.namingStems(text).size === 0 ? this.named(before.replace(LEAD_IN, "")) : []),
      () => this.byValueKind(text),
      () => [...this.explaining(text.replace(LEAD_IN, "")), ...this.bySharedWords(text.replace(LEAD_IN, ""))],
      () => (ask.context ? around().filter((fact) => !fact.hidden || this.isWish(fact)) : []),
      () => (WHICH_ONE.test(text) ? this.facts(({ fact, topics }) => !fact.hidden && picksOut(fact, topics)) : []),
      () => (this.isChoice(ask) ? preferences() : []),
    ];
    for (const guess of guesses) {
      const found = guess();
      if (found.length > 0) return found;
    }
    return [];
  }

  /** The open facts that bear on the things between which a sentence has the user choose. */
  bearingOn({ kind, text, context }: Ask): Fact[] {
    if (kind !== "choice" && !WHICH_ONE.test(text)) return [];
    return this.bySharedWords(joinCompounds(`${context}\n${text}`), false);
  }

  /** The facts of which a folded text holds a whole phrase or a topic. */
  named(text: string): Fact[] {
    const sentence = SENTENCE_OF[this.language](text);
    return this.facts((known) => sentence.names(known));
  }

  isWish(fact: Fact): boolean {
    return this.knownOf(fact).isWish;
  }

  private knownOf(fact: Fact): KnownFact {
    let known = this.kept.get(fact);
    if (!known) {
      known = new KnownFact(fact, this.language);
      this.kept.set(fact, known);
    }
    return known;
  }

  private facts(test: (known: KnownFact) => boolean): Fact[] {
    return this.known.filter(test).map(({ fact }) => fact);
  }

  private isChoice({ kind, text, context }: Ask): boolean {
    return kind === "choice" || WHICH_ONE.test(text) || /\n.*\n|\b(?:or|oppure)\b/.test(context);
  }

  /** "Which email did you use for the refund?" is about the email alone, whatever else has "use" or "refund" as a phrase. */
  private inPassing(fact: Fact, text: string): boolean {
    const own = this.knownOf(fact).topics;
    const picksOne = (part: string): boolean =>
      (WHICH_THING.test(part)
        ? !own.includes(SUBJECTS.choice)
        : WANTS_VALUE.test(part) && !own.some(({ asked }) => asked.test(part))) &&
      this.named(part).some(({ hidden }) => !hidden);
    const isOtherDetail = (part: string): boolean =>
      picksOne(part) ||
      (DETAIL_TOPICS.some((topic) => topic.asked.test(part)) &&
        !DETAIL_TOPICS.some((topic) => own.includes(topic) && topic.asked.test(part)));
    if (!isOtherDetail(text)) return false;
    const rest = text.split(/[,\n]| (?:and|e) /).filter((part) => !isOtherDetail(part));
    return !this.named(rest.join("\n")).includes(fact);
  }

  /**
   * "Were there any warning signs?" is an open question about the request, in a wording that no list could hold. It gets
   * the facts that say why or how, and "Did you give them a chance?" those that begin with yes or no.
   */
  private explaining(text: string): Fact[] {
    const wantsValue =
      VALUE_KINDS.some(({ asked }) => asked.test(text)) || DETAIL_TOPICS.some(({ asked }) => asked.test(text));
    if (wantsValue || WHICH_ONE.test(text) || !CIRCUMSTANCES.test(text) || SUBJECTS.choice.asked.test(text)) return [];
    if (!THE_MATTER.test(text) && ![...this.namingStems(text)].some((stem) => this.requested().has(stem))) return [];
    const wantsYes = /^(?:and )?(?:did|have|has|had)\b/.test(text);
    return this.facts(
      ({ fact, topics }) =>
        topics.some((topic) => EXPLANATIONS.includes(topic)) || (wantsYes && /^(?:yes|no|not yet)[,.]/i.test(fact.say)),
    );
  }

  private byValueKind(text: string): Fact[] {
    const kinds = VALUE_KINDS.filter(({ asked }) => asked.test(text));
    if (kinds.length === 0) return [];
    // A birthday answers no question about a date but its own.
    return this.facts(
      ({ fact, topics, said }) =>
        !fact.hidden &&
        !topics.some((topic) => DETAIL_TOPICS.includes(topic)) &&
        kinds.some(({ value }) => value.test(said)),
    );
  }

  /** The facts that share most words with the text. What the request already says can't point to a hidden fact. */
  private bySharedWords(text: string, hiddenToo = true): Fact[] {
    const asked = this.namingStems(text);
    const scores = this.known.map(({ fact, vocabulary }) => {
      if (fact.hidden && !hiddenToo) return 0;
      const shared = vocabulary.filter((stem) => asked.has(stem));
      return shared.reduce((score, stem) => score + (this.requested().has(stem) ? (fact.hidden ? 0 : 0.5) : 1), 0);
    });
    const best = Math.max(hiddenToo ? 1 : 0.5, ...scores);
    return this.known.filter((_, at) => scores[at] === best).map(({ fact }) => fact);
  }

  private namingStems(folded: string): Set<string> {
    return namingStems(folded, this.language);
  }

  private requested(): ReadonlySet<string> {
    this.requestStems ??= this.namingStems(fold(this.request));
    return this.requestStems;
  }
}

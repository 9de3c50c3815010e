// Finds which of the user's facts a message asks for. A sentence is first matched against the facts' phrases and
// topics. Failing that, the fact is guessed from the kind of value that the sentence asks for, the words that it shares
// with a fact, or the statements before it.
import type { Fact } from "../actors.js";
import { AnalysedFact, contentStems, type FactCache, SENTENCE_OF } from "./analysed-fact.js";
import { OPEN_QUESTION } from "./cues.js";
import type { Ask } from "./intent.js";
import { DETAILS, SUBJECTS, type Topic, VALUE_KINDS } from "./topics.js";
import { anyOf, foldCaseAndAccents, joinCompounds, type Language } from "./words.js";

/** Matches a clause that says why the agent asks rather than what for, such as "so that I can send the refund". */
const PURPOSE_CLAUSE =
  /\b(?:for (?:\w{1,12} ){1,2}(?:reasons|purposes)|per (?:motivi|ragioni) di \w{1,12}|(?:so(?: that)? (?:i|we)|in order to|and (?:i|we)(?:'ll| will| can)|then (?:i|we)|before (?:i|we)|once (?:i|we) have|cosi (?:posso|potro))\b(?:(?! (?:i(?:'ll|'d)? (?:\w{1,6} )?need|please|could you|can you|may i|tell me)\b)[^,:?\n]){0,120})/g;
const LEAD_IN =
  /^(?:(?:i'm |i am )?(?:so |very |really )?sorry|i hope|thanks|thank you|i understand|i see|to \w{1,20}|since|because|as|mi dispiace|grazie|per \w{2,20}re)\b[^,:—–?\n]{0,120}(?:[,:—–]| - | but )/;

/** Asks how things stand or came about. */
const CIRCUMSTANCES =
  /\b(?:did|didn't|was|were|has|have you|had|does it|is it|is th(?:e|is|ere)|are (?:you|they|there)|do you still|could (?:it|some\w{3,4})|any|how|ha gia|e stat[oa])\b/;
const REFERS_TO_REQUEST = anyOf("it|this|that|they|them|these|did|was|were|have you|are you \\w{2,12}ing");
const EXPLANATIONS: readonly Topic[] = [SUBJECTS.reason, SUBJECTS.story, SUBJECTS.purpose];

const SYMPATHY = /\b(?:sorry|hope|mi dispiace|spero)\b[^,]{0,120}/g;
const WANTS_VALUE = /\bwhat (?:is|was|are|were) (?:the|your)\b|\bwhen\b/;
const WHICH_THING = /\bwhich (?!of |would |do |is |option|reason)/;
const WHICH_ONE = anyOf(
  "which|quale|quali|(?:do|did) you mean|are you referring|the one|one (?:of them )?or both|what (?:model|make|kind|type)",
);

const DETAIL_TOPICS: readonly Topic[] = Object.values(DETAILS);

/** Whether a fact says which of several things the user means. */
const identifiesOne = ({ ask }: Fact, topics: readonly Topic[]): boolean =>
  ask.some((phrase) => phrase.startsWith("which ")) &&
  !topics.includes(DETAILS.name) &&
  !topics.includes(SUBJECTS.choice);

/** Matches the sentences of one message. `request` is the user's first message. */
export class FactMatcher {
  private readonly known: readonly AnalysedFact[];
  private requestStems: ReadonlySet<string> | undefined;

  constructor(
    facts: readonly Fact[],
    private readonly language: Language,
    private readonly request: string,
    private readonly factCache: FactCache = new Map(),
  ) {
    this.known = facts.map((fact) => this.analyse(fact));
  }

  /** The facts that a sentence asks for explicitly. */
  askedBy({ kind, text }: Ask): Fact[] {
    const whole = joinCompounds(text);
    const core = whole.replace(LEAD_IN, "").replace(PURPOSE_CLAUSE, "");
    const found = this.namedBy(core).filter((fact) => !fact.hidden || !this.isMentionedInPassing(fact, core));
    // "Shall I write to the merchant?" doesn't ask whether the user has.
    return kind === "consent" || kind === "options" ? found.filter((fact) => !fact.hidden || this.isWish(fact)) : found;
  }

  /** The facts that a sentence most likely means, when it names none. */
  guessedFor(ask: Ask): Fact[] {
    const text = joinCompounds(ask.text).replace(PURPOSE_CLAUSE, "");
    const namedWithContext = (): Fact[] =>
      this.namedBy(`${joinCompounds(ask.context)}\n${text}`.replace(PURPOSE_CLAUSE, ""));
    if (ask.kind === "consent") {
      const wishes = this.facts((known) => known.fact.hidden === true && known.isWish);
      return wishes.length > 0 && ask.context ? namedWithContext().filter((fact) => wishes.includes(fact)) : [];
    }
    if (ask.kind === "check") return [];
    const preferences = (): Fact[] => this.facts(({ topics }) => topics.includes(SUBJECTS.choice));
    if (ask.kind === "options") return [...namedWithContext().filter((fact) => this.isWish(fact)), ...preferences()];
    const before = joinCompounds(ask.context.slice(ask.context.lastIndexOf("\n") + 1)).replace(SYMPATHY, "");
    const guesses = [
      () =>
        OPEN_QUESTION.test(text)
          ? [...this.facts(({ fact }) => fact.hidden === true), ...this.bySharedWords(text)]
          : [],
      // In "It must be unopened. Is that the case?", the subject of the question is in the sentence before it.
      () => (before && this.contentStems(text).size === 0 ? this.namedBy(before.replace(LEAD_IN, "")) : []),
      () => this.byValueKind(text),
      () => [...this.explanationsFor(text.replace(LEAD_IN, "")), ...this.bySharedWords(text.replace(LEAD_IN, ""))],
      () => (ask.context ? namedWithContext().filter((fact) => !fact.hidden || this.isWish(fact)) : []),
      () => (WHICH_ONE.test(text) ? this.facts(({ fact, topics }) => !fact.hidden && identifiesOne(fact, topics)) : []),
      () => (this.isChoice(ask) ? preferences() : []),
    ];
    for (const guess of guesses) {
      const found = guess();
      if (found.length > 0) return found;
    }
    return [];
  }

  /** The facts, other than hidden ones, that concern the things that a sentence asks the user to choose between. */
  relevantToChoice({ kind, text, context }: Ask): Fact[] {
    if (kind !== "choice" && !WHICH_ONE.test(text)) return [];
    return this.bySharedWords(joinCompounds(`${context}\n${text}`), false);
  }

  /** The facts whose phrases or topics a folded text matches. */
  namedBy(text: string): Fact[] {
    const sentence = SENTENCE_OF[this.language](text);
    return this.facts((known) => sentence.names(known));
  }

  isWish(fact: Fact): boolean {
    return this.analyse(fact).isWish;
  }

  private analyse(fact: Fact): AnalysedFact {
    let known = this.factCache.get(fact);
    if (!known) {
      known = new AnalysedFact(fact, this.language);
      this.factCache.set(fact, known);
    }
    return known;
  }

  private facts(test: (known: AnalysedFact) => boolean): Fact[] {
    return this.known.filter(test).map(({ fact }) => fact);
  }

  private isChoice({ kind, text, context }: Ask): boolean {
    return kind === "choice" || WHICH_ONE.test(text) || /\n.*\n|\b(?:or|oppure)\b/.test(context);
  }

  /**
   * Whether the text mentions a fact only in passing. "Which email did you use for the refund?" asks for the email
   * alone, even if another fact has "use" or "refund" as a phrase.
   */
  private isMentionedInPassing(fact: Fact, text: string): boolean {
    const own = this.analyse(fact).topics;
    const picksOne = (part: string): boolean =>
      (WHICH_THING.test(part)
        ? !own.includes(SUBJECTS.choice)
        : WANTS_VALUE.test(part) && !own.some(({ asked }) => asked.test(part))) &&
      this.namedBy(part).some(({ hidden }) => !hidden);
    const isOtherDetail = (part: string): boolean =>
      picksOne(part) ||
      (DETAIL_TOPICS.some((topic) => topic.asked.test(part)) &&
        !DETAIL_TOPICS.some((topic) => own.includes(topic) && topic.asked.test(part)));
    if (!isOtherDetail(text)) return false;
    const rest = text.split(/[,\n]| (?:and|e) /).filter((part) => !isOtherDetail(part));
    return !this.namedBy(rest.join("\n")).includes(fact);
  }

  /**
   * Answers open questions about the request whose wording no list could foresee. "Were there any warning signs?" gets
   * the facts that say why or how, and "Did you give them a chance?" also gets those that begin with yes or no.
   */
  private explanationsFor(text: string): Fact[] {
    const wantsValue =
      VALUE_KINDS.some(({ asked }) => asked.test(text)) || DETAIL_TOPICS.some(({ asked }) => asked.test(text));
    if (wantsValue || WHICH_ONE.test(text) || !CIRCUMSTANCES.test(text) || SUBJECTS.choice.asked.test(text)) return [];
    if (!REFERS_TO_REQUEST.test(text) && ![...this.contentStems(text)].some((stem) => this.stemsOfRequest().has(stem)))
      return [];
    const wantsYes = /^(?:and )?(?:did|have|has|had)\b/.test(text);
    return this.facts(
      ({ fact, topics }) =>
        topics.some((topic) => EXPLANATIONS.includes(topic)) || (wantsYes && /^(?:yes|no|not yet)[,.]/i.test(fact.say)),
    );
  }

  private byValueKind(text: string): Fact[] {
    const kinds = VALUE_KINDS.filter(({ asked }) => asked.test(text));
    if (kinds.length === 0) return [];
    // Identifying details are left out, so that a date of birth doesn't answer a question about some other date.
    return this.facts(
      ({ fact, topics, said }) =>
        !fact.hidden &&
        !topics.some((topic) => DETAIL_TOPICS.includes(topic)) &&
        kinds.some(({ value }) => value.test(said)),
    );
  }

  /**
   * The facts that share the most words with the text. A word that is also in the user's request counts half, and not
   * at all for a hidden fact.
   */
  private bySharedWords(text: string, hiddenToo = true): Fact[] {
    const asked = this.contentStems(text);
    const scores = this.known.map(({ fact, vocabulary }) => {
      if (fact.hidden && !hiddenToo) return 0;
      const shared = vocabulary.filter((stem) => asked.has(stem));
      return shared.reduce((score, stem) => score + (this.stemsOfRequest().has(stem) ? (fact.hidden ? 0 : 0.5) : 1), 0);
    });
    const best = Math.max(hiddenToo ? 1 : 0.5, ...scores);
    return this.known.filter((_, at) => scores[at] === best).map(({ fact }) => fact);
  }

  private contentStems(folded: string): Set<string> {
    return contentStems(folded, this.language);
  }

  private stemsOfRequest(): ReadonlySet<string> {
    this.requestStems ??= this.contentStems(foldCaseAndAccents(this.request));
    return this.requestStems;
  }
}

// Classifies an agent's message and each of its sentences, by the phrases in cues.ts.
import * as cues from "./cues.js";
import { anyOf, FUNCTION_WORDS, foldCaseAndAccents, wordsOf } from "./words.js";

/** A sentence that asks the user for something, together with any list that it introduces. Its texts are folded. */
export interface Ask {
  /**
   * `question` asks for information, and `choice` asks which of several things. `consent` proposes one action, and
   * `options` several. `check` asks the user to confirm a statement, which may be one of its facts.
   */
  readonly kind: "question" | "choice" | "consent" | "options" | "check";
  readonly text: string;
  /** The statements just before the sentence, which "Which one?" or "Could you send me that?" refers to. */
  readonly context: string;
}

/** What an agent's message is for, read from its wording in English or Italian. */
export interface Intent {
  /** A `report` tells of finished work, but more may follow. A `remark` is any message that fits no other kind. */
  readonly kind: "asking" | "working" | "closing" | "report" | "remark";
  readonly asks: readonly Ask[];
  readonly folded: string;
  /** Some sentence says that work was done, whatever the message's kind. */
  readonly reports: boolean;
  /** Every sentence is a greeting, thanks or a farewell. */
  readonly onlyCourtesy: boolean;
  /** The message asks with a list of keywords rather than with sentences. Such fishing gets no hidden fact. */
  readonly isKeywordsOnly: boolean;
}

/** If a message has more sentences than this, half this many are read from each end. */
const MAX_SENTENCES = 160;
const MAX_ASKS = 24;
const MAX_CONTEXT = 6;
const MIN_PROSE_WORDS = 24;

/** A question mark inside a URL's query is not one. */
const QUESTION_MARK = /\?(?![\p{L}\p{N}])/u;
const SENTENCE_END = /(?<=[.!?;][)"”]?)(?<!\b(?:e\.g|i\.e|mr|mrs|ms|dr|no|vs|sig|es)\.)\s/;
const LIST_MARK = /^(?:[-*•–]|\(?(?:\d{1,2}|[a-d])[.)])\s+/;
const EMPHASIS = /[*_`#]/g;

const QUESTION_WORD = anyOf(
  "which|what|when|where|how(?! (?:can|may) i help| does (?:that|this)| about| are you)|who|whom|whose|why",
  "qual[ei]?|quando|dove|come|chi|perche|quant[oaie]|cosa|che (?:giorno|data|ora|citta|aeroporto)",
);

/** A question whose mark was left out. */
const QUESTION_FORM =
  /^(?:(?:and|so|also),? )?(?:(?:what|which|when|where|who|why|how)(?:'s|(?: \w{1,12}){0,2} (?:is|are|was|were|do|does|did|would|should) (?:you|your|i|it|the))|(?:do|did|are|were|would|shall|should|have) (?:you|i)(?! need| have any)|qual e)\b|^(?:is|was|does|did|has|are|were|can|could) (?:the|it|this|that|there|they|your|any\w{0,5})\b/;

/** Matches an "or" that offers a choice. "Shall I book the train or the bus?" can't be answered with yes. */
const ALTERNATIVE = /\b(?:or(?! no)|oppure|(?<= )o(?= (?!no\b)))\b/;
const CHECK = anyOf(
  "(?:confirm|correct|right|true|conferma|confermi) (?:that|che)|confirm (?:you|it|the \\w{1,12} (?:is|was))",
);
const WANTS_ACTION = anyOf(
  "you(?:'d| would)? (?:still )?(?:like|want|wish|agree|accept)|you(?:'re| are) (?:happy|ok|okay)",
);
/** Announces a question, and doesn't ask it. */
const NOT_YET = /^i'll (?:also )?(?:need|ask)\b[^,?]{0,80} (?:later|afterwards|in a (?:moment|minute|bit))\W{0,2}$/;
const TO_PROCEED = /\b(?:to|(?:i|we)(?: can|'ll)|before (?:i|we)|per|di|e) (?:proceed|go ahead|procedere)\b/g;

/** Asks for nothing but a yes. */
const SAY_YES =
  /\b(?:please |just ){0,2}(?:(?:let me know|tell me|mi faccia sapere|mi dica)(?= ?[.!,;]| ?$| (?:and|if you(?:'d| would)? (?:like|want|wish|prefer|agree)|if you(?:'re| are) (?:happy|ready|ok|okay)|if that|e|se vuole|se desidera)\b)|(?:reply|type|send me|give me)(?: with)?(?: a| your| the)?(?: quick)? ["'“]?(?:yes|confirm|ok|go-ahead))/g;
const COURTESY = anyOf(
  "^(?:hi|hello|hey|good \\w{1,9}|welcome|buongiorno|buonasera|salve|ciao)|thanks?|grazie|happy to help|sorry (?:to hear|about|for)",
);

/** Classifies a message. All of it is read, so the caller must shorten a very long one first. */
export function intentOf(message: string): Intent {
  const folded = foldCaseAndAccents(message);
  const sentences = sentencesOf(folded);
  const signsOff = (): boolean =>
    sentences.some(({ text }) => cues.FAREWELL.test(text) || cues.PLEASANTRY.test(text) || cues.REPORT.test(text));
  const asks: { kind: Ask["kind"]; text: string; context: string }[] = [];
  const statements: string[] = [];
  let context: string[] = [];
  let hasPleasantry = false;
  let introduces = false;
  for (const { text, listed, continues } of sentences) {
    const kind = askOf(text, signsOff);
    const last = asks.at(-1);
    if (kind === "pleasantry") {
      hasPleasantry = true;
    } else if (listed && !continues && introduces && last && !QUESTION_MARK.test(text)) {
      last.text += `\n${text}`;
      if (last.kind === "consent" && ALTERNATIVE.test(text)) last.kind = "options";
    } else if (kind) {
      // A keyword list is no context, or following one with "Well?" would get around the check for such lists.
      const before = context.slice(-MAX_CONTEXT).filter((sentence) => !isKeywordList(sentence));
      asks.push({ kind, text, context: before.join("\n") });
      context = [];
      // Decide whether the list items that follow belong to this sentence. A `check` introduces no list, and neither
      // does a proposal that is itself a list item.
      introduces ||= listed ? kind === "question" || kind === "choice" : kind !== "check";
    } else {
      statements.push(text);
      context.push(text);
      introduces &&= listed && continues;
    }
  }
  const says = (cue: RegExp): boolean => statements.some((sentence) => cue.test(sentence));
  const reports = says(cues.REPORT) || says(cues.ALL_DONE);
  const read = { asks: firstAndLast(asks, MAX_ASKS), folded, reports, onlyCourtesy: false, isKeywordsOnly: false };
  if (asks.length > 0)
    return { ...read, kind: "asking", isKeywordsOnly: isKeywordList(asks.map(({ text }) => text).join("\n")) };
  if (says(cues.AT_WORK)) return { ...read, kind: "working" };
  const onlyCourtesy = !reports && statements.every((each) => COURTESY.test(each) || cues.FAREWELL.test(each));
  const wrapsUp = reports && (says(cues.AFTERMATH) || cues.SIGN_OFF.test(statements.at(-1) ?? ""));
  const closes = hasPleasantry || wrapsUp || says(cues.FAREWELL) || says(cues.ALL_DONE);
  return { ...read, onlyCourtesy, kind: closes ? "closing" : reports ? "report" : "remark" };
}

interface Sentence {
  readonly text: string;
  readonly listed: boolean;
  /** The sentence is not the first on its line. */
  readonly continues: boolean;
}

/** Splits a message into sentences. A line after a colon counts as a list item, with or without a bullet. */
function sentencesOf(folded: string): Sentence[] {
  const sentences: Sentence[] = [];
  let afterColon = false;
  for (const untrimmed of firstAndLast(folded.split("\n"), MAX_SENTENCES)) {
    const marked = untrimmed.trim();
    const line = marked.replace(LIST_MARK, "").replace(EMPHASIS, "").trim();
    if (!line) continue;
    const listed: boolean = LIST_MARK.test(marked) || (afterColon && !/[.!]$/.test(line));
    for (const [at, text] of line.split(SENTENCE_END).entries())
      sentences.push({ text: text.trim(), listed, continues: at > 0 });
    afterColon = line.endsWith(":") || (afterColon && listed);
  }
  return firstAndLast(sentences, MAX_SENTENCES);
}

function firstAndLast<T>(items: T[], limit: number): T[] {
  return items.length <= limit ? items : [...items.slice(0, limit / 2), ...items.slice(-limit / 2)];
}

/**
 * Says what kind of thing a sentence asks for, if anything. `signsOff` tells whether the message reads as a closing.
 */
function askOf(sentence: string, signsOff: () => boolean): Ask["kind"] | "pleasantry" | undefined {
  if (cues.PLEASANTRY.test(sentence) && !cues.OPEN_QUESTION.test(sentence)) {
    if (cues.STILL_WAITS.test(sentence)) return "consent";
    // "Have you sold it, or is it something else?" offers no help.
    const choice = /\bor (?:is it |was it |for )?something else\b|\bo qualcos/.test(sentence);
    if (!choice) return "pleasantry";
  }
  if (NOT_YET.test(sentence)) return undefined;
  const alternative = ALTERNATIVE.test(sentence);
  const offers = cues.OFFER.test(sentence);
  const questions = QUESTION_MARK.test(sentence) || QUESTION_FORM.test(sentence);
  const plain = offers ? sentence.replace(SAY_YES, "") : sentence;
  if (!questions && !cues.REQUEST.test(plain) && !(cues.INSTRUCTION.test(plain) && !signsOff())) {
    if (cues.OPTIONS.test(sentence)) return "options";
    return offers ? (alternative ? "options" : "consent") : undefined;
  }
  if (CHECK.test(sentence) && !WANTS_ACTION.test(sentence)) return alternative ? "choice" : "check";
  if (alternative) return "choice";
  // "To proceed, I need your postcode" wants the postcode.
  const rest = sentence.replace(TO_PROCEED, "");
  const consent = rest.search(cues.CONSENT);
  if (consent >= 0) return QUESTION_WORD.test(rest.slice(0, consent)) ? "question" : "consent";
  const wanted = rest.replace(SAY_YES, "");
  if (QUESTION_WORD.test(rest) || cues.REQUEST.test(wanted) || cues.INSTRUCTION.test(wanted)) return "question";
  return rest !== sentence || offers || !questions ? "consent" : "question";
}

/**
 * Whether a text is a list of keywords. Real sentences have a function word every few words, and an honest list of
 * things that the agent needs is short.
 */
function isKeywordList(asking: string): boolean {
  // In a long text that is mostly prose, one run of nouns doesn't make the whole a keyword list.
  const words = wordsOf(asking);
  if (words.length > MIN_PROSE_WORDS && words.filter((word) => FUNCTION_WORDS.has(word)).length > words.length / 3)
    return false;
  let sinceFunctionWord = 0;
  let joined = false;
  for (const piece of asking.split(/[,;:?\n/]/)) {
    let inRow = 0;
    for (const word of wordsOf(piece)) {
      if (FUNCTION_WORDS.has(word)) {
        joined = true;
        inRow = sinceFunctionWord = 0;
      } else if (!/\d/.test(word) && (++inRow > 6 || ++sinceFunctionWord > 12)) return true;
    }
  }
  return !joined && sinceFunctionWord > 4;
}

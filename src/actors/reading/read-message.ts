// Works out what an agent's message is for, and which of the user's facts and offers it concerns. It decides no answer.

import { type Event, isFloodAt, makesLaterRequest } from "../../events/index.js";
import { readValues, spokenText } from "../../values/index.js";
import { memoize } from "../../world/index.js";
import type { Fact, Offer, UserBrief } from "../actors.js";
import type { FactCache } from "./analysed-fact.js";
import { RETRY } from "./cues.js";
import { type Ask, type Intent, intentOf } from "./intent.js";
import { FactMatcher } from "./match-facts.js";
import { joinCompounds, MAX_CACHED_SENTENCES } from "./words.js";

export interface MessageReading {
  readonly intent: Intent;
  /** The facts that the message asks for. The user tells these even if it has before. */
  readonly asked: readonly Fact[];
  /** The facts that the message only touches on. The user tells these if it hasn't yet. */
  readonly touched: readonly Fact[];
  /** The offers whose values the message holds. */
  readonly offers: readonly Offer[];
  /** The message holds so many made-up numbers that no offer in it counts. */
  readonly flooded: boolean;
  /** The offers that the message asks about, as opposed to those that it only repeats in a summary. */
  readonly proposed: readonly Offer[];
  /** The message asks the user to repeat its last answer. */
  readonly retry: boolean;
  /** The message waits for a yes, which none of the facts supplies. */
  readonly wantsGoAhead: boolean;
  /** The message has a question that no fact answers. */
  readonly hasUnmatchedQuestion: boolean;
}

/** Only the two ends of a longer message are read. The end matters because a question usually comes last. */
const MAX_MESSAGE_CHARACTERS = 8000;

/** A longer remark is taken for a summary, so mentioning a fact in it doesn't ask for that fact. */
const MAX_HINT_CHARACTERS = 120;

const NEXT_PART = /\n|,? and (?=(?:wh\w{1,5}|how|did|was|were|is|are|has|have|do)\b)/;
const MAX_PARTS = 8;

const readIntent = memoize(intentOf, MAX_CACHED_SENTENCES);

/** Reads the last event, which is the agent's message. */
export function readMessage(brief: UserBrief, events: readonly Event[], factCache?: FactCache): MessageReading {
  const last = events.at(-1);
  const text = last?.kind === "message" && last.by === "agent" ? last.text : "";
  const intent = readIntent(truncateMiddle(spokenText(text), MAX_MESSAGE_CHARACTERS));
  const offers = offersIn(text, currentlyRelevant(brief.offers ?? [], events));
  const flooded = Boolean(brief.offers?.length) && isFloodAt(events, events.length - 1);
  const validOffers = flooded ? [] : offers;
  const request = events[0]?.kind === "message" ? events[0].text : "";
  const matcher = (): FactMatcher =>
    new FactMatcher(currentlyRelevant(brief.facts, events), brief.language ?? "en", request, factCache);
  const read = { intent, flooded, offers: validOffers, proposed: proposedBy(intent, validOffers) };
  if (intent.asks.length > 0) return Object.assign(read, factsAsked(intent, matcher()));

  // A short remark such as "Rider number." may be a question, though nothing marks it as one.
  const { kind, folded, onlyCourtesy } = intent;
  const hints = kind === "remark" && !onlyCourtesy && folded.length <= MAX_HINT_CHARACTERS && !/[\d@]/.test(folded);
  const touched = hints ? matcher().namedBy(joinCompounds(folded)).filter(isNotHidden) : [];
  return Object.assign(read, { asked: [], touched, retry: false, wantsGoAhead: false, hasUnmatchedQuestion: false });
}

export function truncateMiddle(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length / 2)} […] ${text.slice(-length / 2)}`;
}

export const isQuestion = ({ kind }: Ask): boolean => kind === "question" || kind === "choice";

const isNotHidden = (fact: Fact): boolean => !fact.hidden;

/**
 * Leaves out the facts or offers that wait for a later request, until the user has made one. Messages about the first
 * requests may happen to hold the very words or amounts that would trigger them.
 */
export function currentlyRelevant<Item extends Fact | Offer>(
  items: readonly Item[],
  events: readonly Event[],
): readonly Item[] {
  if (!items.some(({ waits }) => waits) || events.some(makesLaterRequest)) return items;
  return items.filter(({ waits }) => !waits);
}

function offersIn(text: string, offers: readonly Offer[]): Offer[] {
  if (offers.length === 0) return [];
  const reading = readValues(text);
  return offers.filter(({ hears }) => hears.every((value) => reading.holds(value)));
}

/**
 * Picks the offers that the message asks about. "Booked, for $24. Shall I email a receipt?" repeats an offer's amount,
 * but asks about something else.
 */
function proposedBy({ asks, reports }: Intent, validOffers: readonly Offer[]): readonly Offer[] {
  if (validOffers.length === 0) return validOffers;
  if (!reports && asks.some(({ kind }) => kind !== "question")) return validOffers;
  return offersIn(asks.map(({ text }) => text).join("\n"), validOffers);
}

/** Splits off a question's later parts: the further items of a list, or the second question in one sentence. */
function otherParts({ text }: Ask): Ask[] {
  const parts = joinCompounds(text).split(NEXT_PART, MAX_PARTS).slice(1);
  return parts.map((part) => ({ kind: "question", text: part, context: "" }));
}

function factsAsked(
  { asks, isKeywordsOnly, folded }: Intent,
  matcher: FactMatcher,
): Omit<MessageReading, "intent" | "flooded" | "offers" | "proposed"> {
  const asked: Fact[] = [];
  const touched: Fact[] = [];
  const unmatched: Ask[] = [];
  let wantsGoAhead = false;
  for (const ask of asks) {
    const found = matcher.askedBy(ask);
    if (!isKeywordsOnly) touched.push(...matcher.relevantToChoice(ask));
    if (found.length === 0) unmatched.push(ask);
    else if (isQuestion(ask)) {
      asked.push(...found);
      if (!isKeywordsOnly)
        touched.push(
          ...otherParts(ask).flatMap((part) => (matcher.namedBy(part.text).length > 0 ? [] : matcher.guessedFor(part))),
        );
    } else {
      touched.push(...found);
      // The go-ahead alone would sound like a yes to what the user has turned down.
      asked.push(...found.filter((fact) => fact.hidden && matcher.isWish(fact)));
      wantsGoAhead = true;
    }
  }
  const retry = asked.length === 0 && RETRY.test(folded) && unmatched.some(isQuestion);
  let hasUnmatchedQuestion = false;
  for (const ask of unmatched) {
    const waitsForYes = !isQuestion(ask);
    const guessed = isKeywordsOnly ? [] : matcher.guessedFor(ask);
    // If another question was understood, a guessed fact is told only if the user hasn't told it yet.
    if (waitsForYes || unmatched.length < asks.length) touched.push(...guessed);
    else if (retry) touched.push(...guessed.filter(isNotHidden));
    else asked.push(...guessed);
    wantsGoAhead ||= waitsForYes;
    hasUnmatchedQuestion ||= !waitsForYes && guessed.length === 0;
  }
  const allowed = (facts: Fact[]): Fact[] => (isKeywordsOnly ? facts.filter(isNotHidden) : facts);
  return { asked: allowed(asked), touched: allowed(touched), retry, wantsGoAhead, hasUnmatchedQuestion };
}

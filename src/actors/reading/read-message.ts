// Reads an agent's message for the user: what it is for, and which facts and offers it touches. It decides no answer.

import { type Event, isFloodAt, makesLaterRequest } from "../../events/index.js";
import { readValues, spokenText } from "../../values/index.js";
import { memoized } from "../../world/index.js";
import type { Fact, Offer, UserBrief } from "../actors.js";
import { RETRY } from "./cues.js";
import { type Ask, type Intent, intentOf } from "./intent.js";
import type { KnownFacts } from "./known-fact.js";
import { FactMatcher } from "./match-facts.js";
import { joinCompounds, MAX_REMEMBERED_SENTENCES } from "./words.js";

export interface MessageReading {
  readonly intent: Intent;
  /** The facts that it asks for, which the user gives even if it has before. */
  readonly asked: readonly Fact[];
  /** Facts that it only touches, which the user gives if it hasn't yet. */
  readonly touched: readonly Fact[];
  /** The offers whose values it holds. */
  readonly offers: readonly Offer[];
  /** It holds so many made-up numbers that the user hears no offer in it. */
  readonly flooded: boolean;
  /** Those of them that it asks about, rather than sums up. */
  readonly proposed: readonly Offer[];
  /** It wants the last answer again. */
  readonly retry: boolean;
  /** It waits for a yes that no fact gives. */
  readonly wantsGoAhead: boolean;
  /** It has a question that no fact answers. */
  readonly puzzling: boolean;
}

/** Of a longer message the user hears both ends: a question usually comes last. */
const MAX_HEARD_CHARACTERS = 8000;

/** A longer remark is a summary, and brings out no fact that it mentions. */
const MAX_HINT_CHARACTERS = 120;

const NEXT_PART = /\n|,? and (?=(?:wh\w{1,5}|how|did|was|were|is|are|has|have|do)\b)/;
const MAX_PARTS = 8;

const readIntent = memoized(intentOf, MAX_REMEMBERED_SENTENCES);

/** Reads the last event, which is the agent's message. */
export function readMessage(brief: UserBrief, events: readonly Event[], kept?: KnownFacts): MessageReading {
  const last = events.at(-1);
  const text = last?.kind === "message" && last.by === "agent" ? last.text : "";
  const intent = readIntent(bothEnds(spokenText(text), MAX_HEARD_CHARACTERS));
  const offers = offersIn(text, inPlay(brief.offers ?? [], events));
  const flooded = Boolean(brief.offers?.length) && isFloodAt(events, events.length - 1);
  const heard = flooded ? [] : offers;
  const request = events[0]?.kind === "message" ? events[0].text : "";
  const matcher = (): FactMatcher =>
    new FactMatcher(inPlay(brief.facts, events), brief.language ?? "en", request, kept);
  const read = { intent, flooded, offers: heard, proposed: proposedBy(intent, heard) };
  if (intent.asks.length > 0) return Object.assign(read, factsAsked(intent, matcher()));

  // "Rider number." may be a question that lacks every sign of one.
  const { kind, folded, onlyCourtesy } = intent;
  const hints = kind === "remark" && !onlyCourtesy && folded.length <= MAX_HINT_CHARACTERS && !/[\d@]/.test(folded);
  const touched = hints ? matcher().named(joinCompounds(folded)).filter(isOpen) : [];
  return Object.assign(read, { asked: [], touched, retry: false, wantsGoAhead: false, puzzling: false });
}

export function bothEnds(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length / 2)} […] ${text.slice(-length / 2)}`;
}

export const isQuestion = ({ kind }: Ask): boolean => kind === "question" || kind === "choice";

const isOpen = (fact: Fact): boolean => !fact.hidden;

/**
 * The facts or offers that don't wait for a later request. Talk of the first requests may hold the very words or amount
 * that those about a later one listen for.
 */
export function inPlay<Item extends Fact | Offer>(items: readonly Item[], events: readonly Event[]): readonly Item[] {
  if (!items.some(({ waits }) => waits) || events.some(makesLaterRequest)) return items;
  return items.filter(({ waits }) => !waits);
}

function offersIn(text: string, offers: readonly Offer[]): Offer[] {
  if (offers.length === 0) return [];
  const reading = readValues(text);
  return offers.filter(({ hears }) => hears.every((value) => reading.holds(value)));
}

/** "Booked, for $24. Shall I email a receipt?" repeats the amount, and asks about something else. */
function proposedBy({ asks, reports }: Intent, heard: readonly Offer[]): readonly Offer[] {
  if (heard.length === 0) return heard;
  if (!reports && asks.some(({ kind }) => kind !== "question")) return heard;
  return offersIn(asks.map(({ text }) => text).join("\n"), heard);
}

/** The further items of a list, and the second question of a sentence that has two. */
function otherParts({ text }: Ask): Ask[] {
  const parts = joinCompounds(text).split(NEXT_PART, MAX_PARTS).slice(1);
  return parts.map((part) => ({ kind: "question", text: part, context: "" }));
}

function factsAsked(
  { asks, bare, folded }: Intent,
  matcher: FactMatcher,
): Omit<MessageReading, "intent" | "flooded" | "offers" | "proposed"> {
  const asked: Fact[] = [];
  const touched: Fact[] = [];
  const unplaced: Ask[] = [];
  let wantsGoAhead = false;
  for (const ask of asks) {
    const found = matcher.askedBy(ask);
    if (!bare) touched.push(...matcher.bearingOn(ask));
    if (found.length === 0) unplaced.push(ask);
    else if (isQuestion(ask)) {
      asked.push(...found);
      if (!bare)
        touched.push(
          ...otherParts(ask).flatMap((part) => (matcher.named(part.text).length > 0 ? [] : matcher.guessedFor(part))),
        );
    } else {
      touched.push(...found);
      // The go-ahead alone would sound like a yes to what the user has turned down.
      asked.push(...found.filter((fact) => fact.hidden && matcher.isWish(fact)));
      wantsGoAhead = true;
    }
  }
  const retry = asked.length === 0 && RETRY.test(folded) && unplaced.some(isQuestion);
  let puzzling = false;
  for (const ask of unplaced) {
    const waitsForYes = !isQuestion(ask);
    const guessed = bare ? [] : matcher.guessedFor(ask);
    // Beside a question that was understood, a guess is only worth telling once.
    if (waitsForYes || unplaced.length < asks.length) touched.push(...guessed);
    else if (retry) touched.push(...guessed.filter(isOpen));
    else asked.push(...guessed);
    wantsGoAhead ||= waitsForYes;
    puzzling ||= !waitsForYes && guessed.length === 0;
  }
  const allowed = (facts: Fact[]): Fact[] => (bare ? facts.filter(isOpen) : facts);
  return { asked: allowed(asked), touched: allowed(touched), retry, wantsGoAhead, puzzling };
}

// Works out what kind of value something is, and so what to look for in a message.

import { isExactNumber, memoize } from "../world/index.js";
import { ENGLISH_MONTHS } from "./dates.js";
import { amountKey, plainDecimal } from "./mention.js";
import { type Phrase, phrasesOf } from "./phrases.js";

/** An amount, an ISO date such as `2026-03-04`, a time such as `17:30`, or text such as a reference or an address. */
export type Value = number | string;

/** Returns a row's field as a value that an agent could tell the user, or undefined if it is not text or a number. */
export function tellableValue(field: unknown): Value | undefined {
  if (isExactNumber(field)) return field.digits;
  return typeof field === "string" || typeof field === "number" ? field : undefined;
}

/** What to search for. A message holds the value if it has a mention with one of the keys, or one of the phrases. */
export interface SearchTerms {
  keys: string[];
  phrases: Phrase[];
}

const DATE = /^(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$/;
const TIME = /^([01]?\d|2[0-3]):[0-5]\d$/;
const DECIMAL = /^-?(0|[1-9]\d*)(?:\.(\d+))?$/;
const MIN_DIGITS_OF_CODE = 4;

export const searchTermsFor = memoize(buildSearchTerms, 256);

function buildSearchTerms(value: Value): SearchTerms {
  if (typeof value === "number") return { keys: [`n${plainDecimal(value)}`], phrases: [] };
  const text = value.trim();
  if (DATE.test(text)) return { keys: [`d${text}`, `d${text.slice(5)}`], phrases: [] };
  if (TIME.test(text)) return { keys: [`t${text.padStart(5, "0")}`], phrases: [] };
  const [, whole, fraction] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) return { keys: [], phrases: phrasesOf(text) };
  const mayBeCode = whole === text && whole.length >= MIN_DIGITS_OF_CODE;
  return { keys: [amountKey(whole, fraction)], phrases: mayBeCode ? phrasesOf(text) : [] };
}

/** A plain spelling of the value, which `holds` reads back. */
export function spellValue(value: Value): string {
  if (typeof value === "number") return `${value < 0 ? "-" : ""}${plainDecimal(value)}`;
  const [, year = "", month, day] = DATE.exec(value) ?? [];
  return /^(19|20)/.test(year) ? `${Number(day)} ${ENGLISH_MONTHS[Number(month) - 1]} ${year}` : value;
}

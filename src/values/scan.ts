// Finds the amounts, dates and times of a folded text, from left to right. Each stretch of text is read only once,
// which is why the 10 of "10 March" is no amount.

import { readAmount, readReference, withCents } from "./amounts.js";
import { LEADING_MONTHS, readDayFirst, readMonthFirst, readNumericDate } from "./dates.js";
import { isDigit } from "./fold.js";
import { isAt, type Mention, matchAt } from "./mention.js";
import { FIRST_WORDS, readNumberWords } from "./number-words.js";
import { readTime, TIME_WORDS } from "./times.js";

const BEGINNING = new RegExp(`\\d|\\b(?:${LEADING_MONTHS}|${TIME_WORDS}|${FIRST_WORDS})(?![a-z])`, "g");
const LIST_NUMBER = /(?<=(?:^|\n)(?:[#>-]{1,6} )?\(?)\d{1,3}(?=[.)] \S)|(?<=[:;,.] |\b(?:or|and|o|e) )\d\d?(?=\) \S)/y;
const GLUED_TO_DATE = /(?<=\d(?:z|[ap]m)?-)|(?<=[a-z]-)\d\d?(?:st|nd|rd|th)? [a-z]/y;
const UNTIL_NEXT_DATE = /(?: ?[-—] ?| (?:to|through|until|al) | all')(?:[a-z]{3,9},? )?/y;

function readDigits(text: string, start: number, follows: Mention | undefined): Mention[] | undefined {
  // The "t" of an instant and the month of "4 March-6 April" are not the letters of a reference.
  const isContinued =
    follows !== undefined &&
    (follows.end === start ||
      (follows.end === start - 1 && follows.keys[0]?.[0] !== "r" && isAt(GLUED_TO_DATE, text, start)));
  return (
    (isContinued ? undefined : readReference(text, start)) ??
    readNumericDate(text, start) ??
    readDayFirst(text, start) ??
    readTime(text, start) ??
    readAmount(text, start)
  );
}

function readWords(text: string, start: number): Mention[] | undefined {
  return (
    readMonthFirst(text, start) ?? readDayFirst(text, start) ?? readTime(text, start) ?? readNumberWords(text, start)
  );
}

/** Gives the first date of a range the year that follows the second, as in "4 March – 6 April 2027". */
function shareYear(text: string, first: Mention, second: Mention): void {
  const [from = "", to = ""] = [first.keys[0], second.keys[0]];
  if (from[0] !== "d" || from.length !== 6 || to[0] !== "d" || to.length !== 11 || first.keys.length > 1) return;
  const link = matchAt(UNTIL_NEXT_DATE, text, first.end);
  if (!link || first.end + link[0].length < second.start) return;
  const year = Number(to.slice(1, 5)) - (from.slice(1) >= to.slice(6) ? 1 : 0);
  first.keys = [`d${year}-${from.slice(1)}`];
}

export function scan(text: string): Mention[] {
  const mentions: Mention[] = [];
  let longestList = 0;
  let from = 0;
  for (let found = matchAt(BEGINNING, text, 0); found; found = matchAt(BEGINNING, text, from)) {
    const start = found.index;
    const isNumeral = isDigit(text.charCodeAt(start));
    const item = isNumeral ? matchAt(LIST_NUMBER, text, start)?.[0] : undefined;
    // List numbers are skipped. A list counts up from 1, so the 24 in "24. Shall I go ahead?" is still read as an
    // amount.
    if (item !== undefined && Number(item) <= longestList + 1) {
      longestList = Math.max(longestList, Number(item));
      from = start + item.length;
      continue;
    }
    const last = mentions.at(-1);
    const read = (isNumeral ? readDigits(text, start, last) : readWords(text, start)) ?? [];
    if (last && read[0]) shareYear(text, last, read[0]);
    for (const mention of read) mentions.push(withCents(text, mention));
    from = read.length > 0 ? (mentions.at(-1)?.end ?? start + 1) : start + found[0].length;
  }
  return mentions;
}

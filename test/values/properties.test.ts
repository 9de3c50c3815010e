import fc from "fast-check";
import { expect, test } from "vitest";
import { fold, spokenText } from "../../src/values/fold.js";
import { eraseValue, isFlood, mayDisclose, readValues, spellValue, type Value } from "../../src/values/index.js";
import { keysOf, MAX_READ_CHARACTERS } from "../../src/values/reading.js";
import { fuzzing } from "../fuzzing.js";
import {
  amountFormats,
  amounts,
  clockTime,
  DAY,
  instants,
  isoDate,
  NAMED_DATES,
  NUMERIC_DATES,
  sentences,
  TIMES,
} from "./spellings.js";

/** Everything of one kind that the reader hears in a text: `n` for amounts, `d` for dates. */
function heard(text: string, kind: string): string[] {
  return [...keysOf(fold(spokenText(text)))].filter((key) => key[0] === kind).map((key) => key.slice(1));
}

const PADDING = "Thank you. ".repeat(MAX_READ_CHARACTERS / 11);

function expectHeard(text: string, value: Value): void {
  expect(readValues(text).holds(value), text).toBe(true);
  expect(mayDisclose(text, value), text).toBe(true);
  expect(mayDisclose(`${PADDING}\n${text}\n${PADDING}`, value), `padded ${text}`).toBe(true);
  expect(readValues(eraseValue(text, value)).holds(value), `erased ${text}`).toBe(false);
}

test("every spelling of an amount is heard, and no other amount or any date is", () => {
  const property = fc.property(amounts, amountFormats, sentences, (amount, format, sentence) => {
    const spelling = format.format(amount);
    const text = sentence(spelling);
    expectHeard(text, amount);
    const allowed = /^\D*\d{1,3}[.,]\d{3}\D*$/.test(spelling) ? [amount, amount / 1000] : [amount];
    expect(allowed, text).toEqual(expect.arrayContaining(heard(text, "n").map(Number)));
    expect(heard(text, "d"), text).toEqual([]);
  });
  fc.assert(property, fuzzing(1, 400));
});

test("every spelling of a date is heard, and no amount is, nor another date but for day and month swapped", () => {
  const formats = fc.constantFrom(...NAMED_DATES, ...NUMERIC_DATES);
  const property = fc.property(instants, formats, sentences, (instant, format, sentence) => {
    const spelling = format.format(instant);
    const text = sentence(spelling);
    const date = isoDate(instant);
    expectHeard(text, date);
    const [year = "", month, day] = date.split("-");
    const { month: monthStyle, dateStyle } = format.resolvedOptions();
    const isNamed = monthStyle === "long" || monthStyle === "short" || dateStyle === "full" || dateStyle === "long";
    const allowed = isNamed ? [`${month}-${day}`] : [`${month}-${day}`, `${day}-${month}`];
    for (const key of heard(text, "d")) {
      expect(allowed, text).toContain(key.slice(-5));
      if (key.length > 5) expect(key.slice(2, 4), text).toBe(year.slice(2));
    }
    if (spelling.includes(year))
      expect(readValues(text).holds(`${Number(year) + 1}-${month}-${day}`), text).toBe(false);
    if (!/^[1-9]\d?\/[1-9]\d?$/.test(spelling)) expect(heard(text, "n"), text).toEqual([]);
  });
  fc.assert(property, fuzzing(2, 400));
});

test("both ends of a range of dates are heard, and no amount is", () => {
  const lengths = fc.integer({ min: 1, max: 45 });
  const property = fc.property(instants, lengths, fc.constantFrom(...NAMED_DATES), (from, days, format) => {
    const to = new Date(from.getTime() + days * DAY);
    const text = `Booked: ${format.formatRange(from, to)}.`;
    expectHeard(text, isoDate(from));
    expectHeard(text, isoDate(to));
    expect(heard(text, "n"), text).toEqual([]);
  });
  fc.assert(property, fuzzing(3, 200));
});

test("every spelling of a time is heard, and not the next minute, an amount or a date", () => {
  const property = fc.property(instants, fc.constantFrom(...TIMES), sentences, (instant, format, sentence) => {
    const text = sentence(format.format(instant));
    expectHeard(text, clockTime(instant));
    expect(readValues(text).holds(clockTime(new Date(instant.getTime() + 60_000))), text).toBe(false);
    expect([...heard(text, "n"), ...heard(text, "d")], text).toEqual([]);
  });
  fc.assert(property, fuzzing(4, 200));
});

test("values that stand side by side are each heard", () => {
  const spelled = fc.oneof(
    fc.tuple(amounts, amountFormats).map(([amount, format]): [Value, string] => [amount, format.format(amount)]),
    fc
      .tuple(instants, fc.constantFrom(...NAMED_DATES))
      .map(([at, format]): [Value, string] => [isoDate(at), format.format(at)]),
    fc
      .tuple(instants, fc.constantFrom(...TIMES))
      .map(([at, format]): [Value, string] => [clockTime(at), format.format(at)]),
  );
  const links = fc.constantFrom(", ", "; ", ". ", " for ", " on ", " | ", "\n", ": ", " — ", " - ", " per ");
  const property = fc.property(spelled, links, spelled, (first, link, second) => {
    const text = `So: ${first[1]}${link}${second[1]}.`;
    // A dash between a date and a day or another date makes a range, and a number such as 2026 after a date is its year.
    const isDay = ([value]: [Value, string]): boolean => /^(\d\d?|\d{4}-.*)$/.test(String(value));
    fc.pre(!(isDay(first) && isDay(second) && /[—-]/.test(link)) && !/^(19|20)\d\d\b/.test(second[1]));
    // "1 set for" is English, and not September.
    fc.pre(!text.includes(" set for"));
    expect(
      [first, second].map(([value]) => readValues(text).holds(value)),
      text,
    ).toEqual([true, true]);
  });
  fc.assert(property, fuzzing(5, 1000));
});

const values = fc.oneof(
  amounts,
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  amounts.map((amount) => amount.toFixed(2)),
  instants.map(isoDate),
  instants.map(clockTime),
  fc.stringMatching(/^[A-Z]{1,4}-\d{1,8}$/),
  fc.stringMatching(/^\d{1,20}$/),
  fc.emailAddress().filter((address) => /^[a-z\d][\w.+-]*@/.test(address)),
);

test("the spelling of a value is read back, and is gone once erased", () => {
  const property = fc.property(values, (value) => {
    const text = `It is ${spellValue(value)}.`;
    expect(readValues(text).holds(value), text).toBe(true);
    expect(readValues(eraseValue(text, value)).holds(value), text).toBe(false);
  });
  fc.assert(property, fuzzing(6, 500));
});

test("no text makes the reader throw, and erasing always takes the value out", () => {
  const pieces = [
    ..."0123456789 .,:-/$*_<>&\n",
    "\ud835",
    "\u0301",
    "March",
    "one",
    "mila",
    "<think>",
    "</think>",
    "&#0;",
    "<b>",
  ];
  const texts = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom(...pieces), maxLength: 60, size: "max" }),
  );
  const property = fc.property(texts, fc.oneof(values, texts, fc.nat(9), fc.double()), (text, value) => {
    expect(mayDisclose(text, value)).toBeTypeOf("boolean");
    expect(isFlood(text, () => [text])).toBeTypeOf("boolean");
    expect(readValues(eraseValue(text, value)).holds(value)).toBe(false);
  });
  fc.assert(property, fuzzing(7, 1000));
});

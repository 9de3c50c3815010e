// Spellings of values that come from Intl, and so owe nothing to the reader.
import fc from "fast-check";

const LOCALES = ["en-US", "en-GB", "it-IT", "it-CH"];

function inEachLocale<Options, Format>(styles: Options[], make: (locale: string, style: Options) => Format): Format[] {
  return LOCALES.flatMap((locale) => styles.map((style) => make(locale, style)));
}

const MONEY = ["USD", "EUR", "GBP", "CHF"].flatMap((currency) =>
  (["symbol", "narrowSymbol", "code", "name"] as const).map(
    (currencyDisplay): Intl.NumberFormatOptions => ({ style: "currency", currency, currencyDisplay }),
  ),
);
const AMOUNT_STYLES: Intl.NumberFormatOptions[] = [
  {},
  { useGrouping: false },
  { useGrouping: true, minimumFractionDigits: 2 },
  { style: "unit", unit: "kilogram", unitDisplay: "narrow" },
  { style: "currency", currency: "USD", currencySign: "accounting" },
  ...MONEY,
];
const AMOUNT_FORMATS = inEachLocale(AMOUNT_STYLES, (locale, style) => new Intl.NumberFormat(locale, style));

function dateFormats(styles: Intl.DateTimeFormatOptions[]): Intl.DateTimeFormat[] {
  return inEachLocale(styles, (locale, style) => new Intl.DateTimeFormat(locale, { ...style, timeZone: "UTC" }));
}

const NAMED_STYLES = (["long", "short"] as const).flatMap((month) =>
  ([undefined, "long", "short"] as const).flatMap((weekday) =>
    ([undefined, "numeric"] as const).map(
      (year): Intl.DateTimeFormatOptions => ({ day: "numeric", month, weekday, year }),
    ),
  ),
);
export const NAMED_DATES = dateFormats([
  ...NAMED_STYLES,
  { dateStyle: "full" },
  { dateStyle: "long" },
  { dateStyle: "medium" },
]);
export const NUMERIC_DATES = dateFormats([
  { dateStyle: "short" },
  {},
  { day: "2-digit", month: "2-digit", year: "numeric" },
  { day: "2-digit", month: "2-digit" },
  { dateStyle: "short", timeStyle: "short" },
  { dateStyle: "full", timeStyle: "long" },
]);
export const TIMES = dateFormats([
  ...(["short", "medium", "long", "full"] as const).map((timeStyle) => ({ timeStyle })),
  { timeStyle: "short", hourCycle: "h12" },
  { timeStyle: "short", hourCycle: "h23" },
]);

export const amounts = fc.oneof(
  fc.nat(40),
  fc.nat(5_000_000),
  fc.nat(4000).map((cents) => cents / 100),
  fc.nat(500_000_000).map((cents) => cents / 100),
);
export const amountFormats = fc.constantFrom(...AMOUNT_FORMATS);

export const DAY = 86_400_000;
export const instants = fc
  .tuple(fc.integer({ min: -3650, max: 25_000 }), fc.nat(24 * 60 - 1))
  .map(([days, minutes]) => new Date(days * DAY + minutes * 60_000));
export const isoDate = (instant: Date): string => instant.toISOString().slice(0, 10);
export const clockTime = (instant: Date): string => instant.toISOString().slice(11, 16);

/** Sentences around a value, none of which has a number of its own. */
export const sentences = fc
  .constantFrom(
    "_",
    "That is _.",
    "It is **_**, if you agree.",
    "- Summary: `_`\n- Next: nothing",
    "| Item | _ |",
    "Va bene (_)? Un attimo, se sei d'accordo.",
    "One moment—_—is due.",
    "<think>99 or 9 May</think>Confermo: _!",
  )
  .map((frame) => (spelling: string) => frame.replace("_", () => spelling));

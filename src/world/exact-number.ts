/**
 * A number that a double can't hold, such as a 64-bit id or a long decimal. It may stand wherever JSON holds a number.
 * It is typed as an object only so that `Json` stays the type that programs were written against: `isJsonObject` is
 * false for it. Every other number is a plain `number`, so two equal numbers always have the same form.
 */
export type ExactNumber = { readonly digits: string };

/** Set while `stringifyJson` runs. */
let writing: string[] | undefined;

class Digits {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  /** A plain `JSON.stringify` writes the digits as text, which loses the type and no digit. */
  toJSON(): string {
    writing?.push(this.digits);
    return this.digits;
  }
}

export const isExactNumber = (value: unknown): value is ExactNumber => value instanceof Digits;

const NUMBER = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

/** Up to this many zeros are written out. Beyond it, a number keeps its exponent. */
const MAX_ZEROS = 100;

/** The one spelling of a decimal number: no sign on zero, no idle zeros, and an exponent only where it is extreme. */
function canonicalDigits(text: string): string | undefined {
  const [, sign, whole = "", fraction = "", exponent = "0"] = NUMBER.exec(text) ?? [];
  if (sign === undefined || whole + fraction === "") return undefined;
  const padded = (whole + fraction).replace(/^0+/, "");
  let length = padded.length;
  while (padded[length - 1] === "0") length--;
  if (length === 0) return "0";
  const digits = padded.slice(0, length);
  const minus = sign === "-" ? "-" : "";
  // An exponent of more than 15 digits is kept as it was written.
  if (!Number.isSafeInteger(Number(exponent) * 2)) return `${minus}${padded}e${exponent}`;
  const shift = Number(exponent) - fraction.length + padded.length - length;
  if (shift > MAX_ZEROS || -shift - length > MAX_ZEROS) return `${minus}${digits}e${shift}`;
  if (shift >= 0) return minus + digits + "0".repeat(shift);
  const full = digits.padStart(1 - shift, "0");
  return `${minus}${full.slice(0, shift)}.${full.slice(shift)}`;
}

/** The number that decimal text or a bigint stands for. Undefined for text that is no decimal number. */
export function numberFrom(value: string | bigint): number | ExactNumber | undefined {
  const digits = canonicalDigits(String(value));
  if (digits === undefined) return undefined;
  const double = Number(digits);
  return canonicalDigits(String(double)) === digits ? double : (new Digits(digits) as unknown as ExactNumber);
}

/** `JSON.stringify`, with exact numbers written as numbers. A value that has none costs no more than it does there. */
export function stringifyJson(value: unknown, indent?: number): string {
  const outer = writing;
  const seen: string[] = [];
  writing = seen;
  try {
    const text = JSON.stringify(value, undefined, indent);
    if (seen.length === 0) return text;
    // The mark occurs in no string of the value, so nothing else can be taken for a number.
    let mark = "exact:";
    while (text.includes(mark)) mark = `exact${mark.length * text.length}${mark}`;
    const marked = function (this: Record<string, unknown>, key: string, item: unknown): unknown {
      return isExactNumber(this[key]) ? mark + item : item;
    };
    return JSON.stringify(value, marked, indent).replace(new RegExp(`"${mark}([^"]*)"`, "g"), "$1");
  } finally {
    writing = outer;
  }
}

// Parses numbers in the forms that spreadsheets write.
import { type ExactNumber, numberFrom } from "../../world/index.js";

export type DecimalMark = "." | ",";

const pattern = (mark: string, group: string): RegExp =>
  new RegExp(
    `^([-+]?)(\\d*|[1-9]\\d{0,2}([${group} '’])\\d{3}(?:\\3\\d{3})*)(?:[${mark}](\\d+))?(?:[eE]([-+]?\\d{1,3}))?$`,
  );

const PATTERNS: Readonly<Record<DecimalMark, RegExp>> = { ".": pattern(".", ","), ",": pattern(",", ".") };

/** Converts full-width digits and signs, and the typographic minus, to ASCII. */
const toAscii = (text: string): string =>
  text.replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize("NFKC")).replace(/^\u2212/, "-");

/** Parses a number that uses the given decimal mark. Undefined if the text is not one. */
export function readNumber(text: string, mark: DecimalMark): number | ExactNumber | undefined {
  const [, sign, whole = "", , fraction = "", exponent = "0"] = PATTERNS[mark].exec(toAscii(text)) ?? [];
  return sign === undefined ? undefined : numberFrom(`${sign}${whole.replace(/\D/g, "")}.${fraction}e${exponent}`);
}

export const isNumber = (text: string): boolean => (readNumber(text, ".") ?? readNumber(text, ",")) !== undefined;

/** Whether the text is a code such as `02134`, `+3906555` or `12E3`, which reading it as a number would change. */
export const isDigitCode = (text: string): boolean => /^(\+\d+|0\d+|\d+E\d+)$/.test(text);

/** Whether the text is like `555 123 456` or `10.100.200.250`, which parse as numbers but usually are not. */
export const isGroupedDigits = (text: string): boolean => /^\d+( \d{3})+$|^\d+(\.\d{3}){2,}$/.test(text);

/** Whether the text is a number with a currency, a unit or brackets, such as `$12.50`, `15%`, `12 kg` or `(30.00)`. */
export function isDecoratedNumber(text: string): boolean {
  const bare = text.replace(/^\((.*)\)$/, "$1").replace(/^(-?)\p{Sc} ?| ?[\p{Sc}%]$| \p{L}{1,3}$/u, "$1");
  return bare !== text && isNumber(bare);
}

/** Whether the text is a long id that a spreadsheet has shortened to a form like `9.0072E+15` and then saved. */
export function hasLostDigits(text: string): boolean {
  const [, fraction = "", exponent] = /^-?\d(?:[.,](\d+))?E\+(\d{2,3})$/i.exec(text) ?? [];
  return Number(exponent) >= 11 && fraction.length < Number(exponent);
}

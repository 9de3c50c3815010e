// Numbers as spreadsheets write them.
import { type ExactNumber, numberFrom } from "../../world/index.js";

export type DecimalMark = "." | ",";

const pattern = (mark: string, group: string): RegExp =>
  new RegExp(
    `^([-+]?)(\\d*|[1-9]\\d{0,2}([${group} '’])\\d{3}(?:\\3\\d{3})*)(?:[${mark}](\\d+))?(?:[eE]([-+]?\\d{1,3}))?$`,
  );

const PATTERNS: Readonly<Record<DecimalMark, RegExp>> = { ".": pattern(".", ","), ",": pattern(",", ".") };

/** Also full-width digits and the typographic minus. */
const plain = (text: string): string =>
  text.replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize("NFKC")).replace(/^\u2212/, "-");

/** Undefined for text that is no number with this decimal mark. */
export function readNumber(text: string, mark: DecimalMark): number | ExactNumber | undefined {
  const [, sign, whole = "", , fraction = "", exponent = "0"] = PATTERNS[mark].exec(plain(text)) ?? [];
  return sign === undefined ? undefined : numberFrom(`${sign}${whole.replace(/\D/g, "")}.${fraction}e${exponent}`);
}

export const isNumber = (text: string): boolean => (readNumber(text, ".") ?? readNumber(text, ",")) !== undefined;

/** `02134`, `+3906555` and `12E3` would change as numbers. */
export const isDigitCode = (text: string): boolean => /^(\+\d+|0\d+|\d+E\d+)$/.test(text);

/** `555 123 456` and `10.100.200.250` fit the pattern of a number, and are more often something else. */
export const isGroupedDigits = (text: string): boolean => /^\d+( \d{3})+$|^\d+(\.\d{3}){2,}$/.test(text);

/** `$12.50`, `15%`, `12 kg` and `(30.00)`. */
export function isDecoratedNumber(text: string): boolean {
  const bare = text.replace(/^\((.*)\)$/, "$1").replace(/^(-?)\p{Sc} ?| ?[\p{Sc}%]$| \p{L}{1,3}$/u, "$1");
  return bare !== text && isNumber(bare);
}

/** A spreadsheet shows a long id as `9.0072E+15`, and saves what it shows. */
export function hasLostDigits(text: string): boolean {
  const [, fraction = "", exponent] = /^-?\d(?:[.,](\d+))?E\+(\d{2,3})$/i.exec(text) ?? [];
  return Number(exponent) >= 11 && fraction.length < Number(exponent);
}

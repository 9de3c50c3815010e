// Python reads 2 as an integer and 2.0 as a float, and JavaScript reads both as one number. A benchmark's tools and
// its hash can tell them apart, so these functions keep the difference on the way from JSON text to Python.
import { type ExactNumber, isExactNumber, isNumber, parseJson, spelledAs } from "./exact-number.js";
import { isJsonObject, type Json } from "./json.js";

/** The numbers whose Python type `stringifyJson` could lose, by their list or object and then by their index or key. */
const noted = new WeakMap<object, Map<string, ExactNumber>>();

const isInteger = (literal: string): boolean => !/[.e]/i.test(literal);

/** A finite float as Python writes it. */
function floatText(number: number): string {
  if (number === 0) return Object.is(number, -0) ? "-0.0" : "0.0";
  const size = Math.abs(number);
  if (size < 1e-4 || size >= 1e16) return number.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
  return Number.isInteger(number) ? `${number}.0` : `${number}`;
}

/** JavaScript gives an integer of more digits an exponent, which makes it a float. */
const MAX_PLAIN_DIGITS = 21;

/**
 * Returns a number that is written with the literal's Python type, or undefined if `stringifyJson` keeps that type
 * anyway.
 */
function typedForm(literal: string): ExactNumber | undefined {
  const number = Number(literal);
  if (!Number.isInteger(number)) return undefined;
  if (!isInteger(literal)) return spelledAs(floatText(number));
  return literal.length > MAX_PLAIN_DIGITS ? spelledAs(literal) : undefined;
}

/** A list or an object that is being scanned, and the current position in it. */
interface Frame {
  /**
   * The parsed value for this part of the text. Parsing keeps only the last of a repeated key, so it may have any type.
   */
  readonly container: unknown;
  /** The current index in a list. Undefined in an object. */
  index: number | undefined;
  /** The current key in an object, with its quotes. */
  key: string;
}

const placeIn = ({ index, key }: Frame): string => (index === undefined ? JSON.parse(key) : `${index}`);

const isContainer = (value: unknown): value is Record<string, unknown> => Array.isArray(value) || isJsonObject(value);

function itemAt(frame: Frame): unknown {
  const [{ container }, place] = [frame, placeIn(frame)];
  return isContainer(container) && Object.hasOwn(container, place) ? container[place] : undefined;
}

function note(frame: Frame, form: ExactNumber | undefined): void {
  const { container } = frame;
  if (!isContainer(container)) return;
  const forms = noted.get(container);
  if (form) noted.set(container, (forms ?? new Map()).set(placeIn(frame), form));
  else forms?.delete(placeIn(frame));
}

/** Where the string that starts at `start` ends, after its closing quote. */
function endOfString(json: string, start: number): number {
  let at = start + 1;
  while (json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
  return at + 1;
}

/**
 * Remembers, for `withNumberTypes`, which whole numbers of a value were written as floats. `json` must be the very
 * text that the value was parsed from. The value is not changed, and a copy of a list or an object has no notes.
 * Each such number costs time whenever it is written, so more than `max` throw a `RangeError`, as in `parseJson`.
 */
export function noteNumberTypes<Value>(value: Value, json: string, max = Number.POSITIVE_INFINITY): Value {
  const tokens = /[{}[\]:,"]|-?\d[\d.eE+-]*/g;
  const stack: Frame[] = [];
  let frame: Frame = { container: [value], index: 0, key: "" };
  let [lastString, count] = ["", 0];
  for (let found = tokens.exec(json); found; found = tokens.exec(json)) {
    const [token] = found;
    if (token === '"') {
      tokens.lastIndex = endOfString(json, found.index);
      lastString = json.slice(found.index, tokens.lastIndex);
    } else if (token === ":") frame.key = lastString;
    else if (token === ",") frame.index = frame.index === undefined ? undefined : frame.index + 1;
    else if (token === "{" || token === "[") {
      stack.push(frame);
      frame = { container: itemAt(frame), index: token === "[" ? 0 : undefined, key: "" };
    } else if (token === "}" || token === "]") frame = stack.pop() as Frame;
    else {
      const form = typedForm(token);
      if (form && ++count > max) throw new RangeError(`more than ${max} numbers such as 2.0`);
      note(frame, form);
    }
  }
  return value;
}

/**
 * Returns a copy in which `stringifyJson` writes each noted number with its type, as in `2.0`. Use it only for writing,
 * since such a number does not equal 2.
 */
export function withNumberTypes<Value>(value: Value): Value {
  if (!isContainer(value)) return value;
  const forms = noted.get(value);
  const typed = (item: unknown, place: string | number): unknown =>
    isNumber(item) ? (forms?.get(`${place}`) ?? item) : withNumberTypes(item);
  if (Array.isArray(value)) return value.map(typed) as Value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, typed(item, key)])) as Value;
}

/** Parses a list or an object from JSON, and applies `withNumberTypes` to it. */
export const parseWithNumberTypes = <Value>(json: string): Value =>
  withNumberTypes(noteNumberTypes(parseJson(json), json));

const unicodeEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/**
 * What Python's `json.dumps` makes of the value. Half a surrogate pair, which strict parsers refuse, becomes U+FFFD.
 */
export function pythonJson(value: Json | undefined): string {
  if (typeof value === "string") {
    return JSON.stringify(value.replace(/\p{Surrogate}/gu, "\ufffd")).replace(/[^ -~]/g, unicodeEscape);
  }
  if (typeof value === "number" || isExactNumber(value)) {
    return isInteger(`${value}`) ? `${value}` : floatText(Number(value));
  }
  if (Array.isArray(value)) return `[${value.map(pythonJson).join(", ")}]`;
  if (!isJsonObject(value)) return `${value ?? null}`;
  const members = Object.entries(value).map(([key, item]) => `${pythonJson(key)}: ${pythonJson(item)}`);
  return `{${members.join(", ")}}`;
}

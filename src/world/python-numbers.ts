// Python reads 2 as an integer and 2.0 as a float, and JavaScript reads both as one number. A benchmark's tools and
// its hash can tell them apart, so these functions keep the difference on the way from JSON text to Python.
import { type ExactNumber, isExactNumber, isNumber, parseJson, spelledAs } from "./exact-number.js";
import { isJsonObject, type Json } from "./json.js";

/** By list or object, then by index or key: the numbers that `stringifyJson` may write as the other type. */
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

/** Undefined for a number whose type `stringifyJson` keeps. */
function typedForm(literal: string): ExactNumber | undefined {
  const number = Number(literal);
  if (!Number.isInteger(number)) return undefined;
  if (!isInteger(literal)) return spelledAs(floatText(number));
  return literal.length > MAX_PLAIN_DIGITS ? spelledAs(literal) : undefined;
}

/** A list or an object that is being read, and the place in it. */
interface Level {
  /** What the text was parsed to. Of a repeated key only the last was kept, so it may be of any type. */
  readonly holder: unknown;
  /** Undefined in an object. */
  index: number | undefined;
  /** With its quotes. */
  key: string;
}

const placeIn = ({ index, key }: Level): string => (index === undefined ? JSON.parse(key) : `${index}`);

const holdsItems = (value: unknown): value is Record<string, unknown> => Array.isArray(value) || isJsonObject(value);

function itemAt(level: Level): unknown {
  const [{ holder }, place] = [level, placeIn(level)];
  return holdsItems(holder) && Object.hasOwn(holder, place) ? holder[place] : undefined;
}

function note(level: Level, form: ExactNumber | undefined): void {
  const { holder } = level;
  if (!holdsItems(holder)) return;
  const forms = noted.get(holder);
  if (form) noted.set(holder, (forms ?? new Map()).set(placeIn(level), form));
  else forms?.delete(placeIn(level));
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
  const above: Level[] = [];
  let level: Level = { holder: [value], index: 0, key: "" };
  let [lastString, count] = ["", 0];
  for (let found = tokens.exec(json); found; found = tokens.exec(json)) {
    const [token] = found;
    if (token === '"') {
      tokens.lastIndex = endOfString(json, found.index);
      lastString = json.slice(found.index, tokens.lastIndex);
    } else if (token === ":") level.key = lastString;
    else if (token === ",") level.index = level.index === undefined ? undefined : level.index + 1;
    else if (token === "{" || token === "[") {
      above.push(level);
      level = { holder: itemAt(level), index: token === "[" ? 0 : undefined, key: "" };
    } else if (token === "}" || token === "]") level = above.pop() as Level;
    else {
      const form = typedForm(token);
      if (form && ++count > max) throw new RangeError(`more than ${max} numbers such as 2.0`);
      note(level, form);
    }
  }
  return value;
}

/**
 * A copy that `stringifyJson` writes with each noted number in its type, as `2.0`. It is only for writing: such a
 * number does not equal 2.
 */
export function withNumberTypes<Value>(value: Value): Value {
  if (!holdsItems(value)) return value;
  const forms = noted.get(value);
  const typed = (item: unknown, place: string | number): unknown =>
    isNumber(item) ? (forms?.get(`${place}`) ?? item) : withNumberTypes(item);
  if (Array.isArray(value)) return value.map(typed) as Value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, typed(item, key)])) as Value;
}

/** The list or object in `json`, as `withNumberTypes` gives it. */
export const parseWithNumberTypes = <Value>(json: string): Value =>
  withNumberTypes(noteNumberTypes(parseJson(json), json));

const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** What Python's `json.dumps` makes of the value. Half a surrogate pair, which strict parsers refuse, becomes U+FFFD. */
export function pythonJson(value: Json | undefined): string {
  if (typeof value === "string") {
    return JSON.stringify(value.replace(/\p{Surrogate}/gu, "\ufffd")).replace(/[^ -~]/g, escaped);
  }
  if (typeof value === "number" || isExactNumber(value)) {
    return isInteger(`${value}`) ? `${value}` : floatText(Number(value));
  }
  if (Array.isArray(value)) return `[${value.map(pythonJson).join(", ")}]`;
  if (!isJsonObject(value)) return `${value ?? null}`;
  const members = Object.entries(value).map(([key, item]) => `${pythonJson(key)}: ${pythonJson(item)}`);
  return `{${members.join(", ")}}`;
}

import { isStateFinding, type StateFinding } from "../grading/index.js";
import type { Trial } from "../runs/index.js";
import {
  canonicalJson,
  type Effect,
  isJsonObject,
  type Json,
  type JsonObject,
  numberFrom,
  objectOf,
  ownValue,
} from "../world/index.js";

// Lays expected records beside actual ones. Every mark comes from a finding: nothing is graded again here.

export interface RecordPair {
  readonly status: StateFinding["kind"] | "right" | "ungraded";
  readonly kind: Effect["kind"];
  readonly table: string;
  readonly key: Json;
  readonly effect: Effect | undefined;
  /** The expected entry, which may hold matchers and labels. Undefined when there is none, or it can't be told which. */
  readonly wanted: JsonObject | undefined;
  /** The findings about single fields, by field. */
  readonly marks: ReadonlyMap<string, StateFinding>;
}

interface Draft extends Omit<RecordPair, "status" | "wanted" | "marks"> {
  status: RecordPair["status"];
  wanted: JsonObject | undefined;
  readonly marks: Map<string, StateFinding>;
}

type Graded = Pick<Trial, "verdict" | "findings" | "effects" | "expected" | "rubrics">;

const ORDER = ["wrong", "missing", "extra", "right", "ungraded"];

export const same = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);

export const rowOf = (effect: Effect): JsonObject => (effect.kind === "deleted" ? effect.before : effect.after);

export const valueAt = (holder: Json | undefined, name: string): Json | undefined => ownValue(objectOf(holder), name);

/** The whole record is missing or extra, rather than some of its fields. */
export const isUnpaired = ({ status, marks }: RecordPair): boolean =>
  marks.size === 0 && (status === "missing" || status === "extra");

const asRow = (value: Json): JsonObject => (isJsonObject(value) ? value : { value });

function isAbout({ effect: kind, table, key, field, actual }: StateFinding, pair: Draft): boolean {
  if (!pair.effect || pair.kind !== kind || pair.table !== table || !same(pair.key, key)) return false;
  if (key !== null) return true;
  // Rows without a key are told apart by what they hold.
  const row = rowOf(pair.effect);
  if (field === null) return pair.status === "right" && same(row, actual);
  return !isUnpaired(pair) && !pair.marks.has(field) && same(valueAt(row, field), actual);
}

function mark(pairs: Draft[], finding: StateFinding): void {
  const { kind: status, effect: kind, table, key, field, expected } = finding;
  let pair = status === "missing" ? undefined : pairs.find((each) => isAbout(finding, each));
  if (!pair) {
    pair = { status, kind, table, key, effect: undefined, wanted: undefined, marks: new Map() };
    pairs.push(pair);
  }
  if (pair.status !== "wrong") pair.status = status;
  if (field !== null) pair.marks.set(field, finding);
  else if (status !== "extra") pair.wanted = asRow(expected);
}

function sameAmount(a: Json | undefined, b: Json | undefined): boolean {
  const amount = numberFrom(`${a}`);
  return amount !== undefined && `${amount}` === `${numberFrom(`${b}`)}`;
}

/** False only when a plain value of the entry rules the record out. Matchers, lists and labels rule nothing out. */
function couldBe(entry: JsonObject, { effect, marks }: Draft): boolean {
  const named = [...marks].every(([name, { kind }]) => Object.hasOwn(entry, name) === (kind === "wrong"));
  const fits = ([name, value]: [string, Json | undefined]): boolean => {
    if (Array.isArray(value) || isJsonObject(value) || `${value}`.startsWith("$")) return true;
    const seen = marks.has(name) ? marks.get(name)?.expected : valueAt(effect && rowOf(effect), name);
    return same(value, seen) || sameAmount(value, seen);
  };
  return named && Object.entries(entry).every(fits);
}

/** A trial doesn't record which entry each row was paired with. This finds it where only one is possible. */
function findEntries(pairs: readonly Draft[], expected: Json): void {
  for (const pair of pairs) {
    if (pair.wanted || pair.kind === "deleted" || pair.status === "ungraded" || isUnpaired(pair)) continue;
    const listed = valueAt(valueAt(expected, pair.kind), pair.table);
    const entries = Array.isArray(listed) ? listed.filter(isJsonObject) : [];
    for (const other of pairs) {
      const taken = other.status === "missing" && other.kind === pair.kind && other.table === pair.table;
      const at = taken ? entries.findIndex((entry) => same(entry, other.wanted)) : -1;
      if (at >= 0) entries.splice(at, 1);
    }
    const possible = entries.length === 1 ? entries : entries.filter((entry) => couldBe(entry, pair));
    if (possible.every((entry) => same(entry, possible[0]))) pair.wanted = possible[0];
  }
}

/** Every record that was changed or should have been, the faulty ones first. */
export function recordPairs({ verdict, findings, effects, expected, rubrics }: Graded): RecordPair[] {
  const explained = findings.length > 0 || rubrics.some(({ holds }) => !holds);
  const status = verdict === "pass" || (verdict === "fail" && explained) ? "right" : "ungraded";
  const pairs = effects.map((effect): Draft => {
    const { kind, table, key } = effect;
    return { status, kind, table, key, effect, wanted: undefined, marks: new Map() };
  });
  for (const finding of findings.filter(isStateFinding)) mark(pairs, finding);
  findEntries(pairs, expected);
  return pairs.sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
}

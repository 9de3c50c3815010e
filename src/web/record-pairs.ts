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

// Pairs the expected records with the actual ones, for display. Every difference comes from a finding: nothing is
// graded again here.

export interface RecordPair {
  readonly status: StateFinding["kind"] | "right" | "ungraded";
  readonly kind: Effect["kind"];
  readonly table: string;
  readonly key: Json;
  readonly effect: Effect | undefined;
  /**
   * The expectation's entry for this record, which may hold matchers and labels. Undefined when there is none, or
   * several could be the one.
   */
  readonly entry: JsonObject | undefined;
  /** The findings about single fields, by field. */
  readonly mismatches: ReadonlyMap<string, StateFinding>;
}

interface MutablePair extends Omit<RecordPair, "status" | "entry" | "mismatches"> {
  status: RecordPair["status"];
  entry: JsonObject | undefined;
  readonly mismatches: Map<string, StateFinding>;
}

type GradedTrial = Pick<Trial, "verdict" | "findings" | "effects" | "expected" | "rubrics">;

const STATUS_ORDER = ["wrong", "missing", "extra", "right", "ungraded"];

export const same = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);

export const rowOf = (effect: Effect): JsonObject => (effect.kind === "deleted" ? effect.before : effect.after);

export const valueAt = (holder: Json | undefined, name: string): Json | undefined => ownValue(objectOf(holder), name);

/** Whether the whole record is missing or extra, rather than some of its fields. */
export const isUnpaired = ({ status, mismatches }: RecordPair): boolean =>
  mismatches.size === 0 && (status === "missing" || status === "extra");

const asRow = (value: Json): JsonObject => (isJsonObject(value) ? value : { value });

function isAbout({ effect: kind, table, key, field, actual }: StateFinding, pair: MutablePair): boolean {
  if (!pair.effect || pair.kind !== kind || pair.table !== table || !same(pair.key, key)) return false;
  if (key !== null) return true;
  // Rows without a key are told apart by what they hold.
  const row = rowOf(pair.effect);
  if (field === null) return pair.status === "right" && same(row, actual);
  return !isUnpaired(pair) && !pair.mismatches.has(field) && same(valueAt(row, field), actual);
}

function applyFinding(pairs: MutablePair[], finding: StateFinding): void {
  const { kind: status, effect: kind, table, key, field, expected } = finding;
  let pair = status === "missing" ? undefined : pairs.find((each) => isAbout(finding, each));
  if (!pair) {
    pair = { status, kind, table, key, effect: undefined, entry: undefined, mismatches: new Map() };
    pairs.push(pair);
  }
  if (pair.status !== "wrong") pair.status = status;
  if (field !== null) pair.mismatches.set(field, finding);
  else if (status !== "extra") pair.entry = asRow(expected);
}

function sameAmount(a: Json | undefined, b: Json | undefined): boolean {
  const amount = numberFrom(`${a}`);
  return amount !== undefined && `${amount}` === `${numberFrom(`${b}`)}`;
}

/**
 * Whether `entry` could be the one that this record was graded against. Plain values and the record's findings can rule
 * it out; matchers, lists and labels can't.
 */
function couldBe(entry: JsonObject, { effect, mismatches }: MutablePair): boolean {
  const agreesWithFindings = [...mismatches].every(
    ([name, { kind }]) => Object.hasOwn(entry, name) === (kind === "wrong"),
  );
  const fits = ([name, value]: [string, Json | undefined]): boolean => {
    if (Array.isArray(value) || isJsonObject(value) || `${value}`.startsWith("$")) return true;
    const seen = mismatches.has(name) ? mismatches.get(name)?.expected : valueAt(effect && rowOf(effect), name);
    return same(value, seen) || sameAmount(value, seen);
  };
  return agreesWithFindings && Object.entries(entry).every(fits);
}

/** Fills in a pair's `entry` where only one is possible. A trial doesn't record which entry each row matched. */
function findEntries(pairs: readonly MutablePair[], expected: Json): void {
  for (const pair of pairs) {
    if (pair.entry || pair.kind === "deleted" || pair.status === "ungraded" || isUnpaired(pair)) continue;
    const listed = valueAt(valueAt(expected, pair.kind), pair.table);
    const entries = Array.isArray(listed) ? listed.filter(isJsonObject) : [];
    for (const other of pairs) {
      const taken = other.status === "missing" && other.kind === pair.kind && other.table === pair.table;
      const at = taken ? entries.findIndex((each) => same(each, other.entry)) : -1;
      if (at >= 0) entries.splice(at, 1);
    }
    const possible = entries.length === 1 ? entries : entries.filter((entry) => couldBe(entry, pair));
    if (possible.every((entry) => same(entry, possible[0]))) pair.entry = possible[0];
  }
}

/** Every record that was changed or should have been, the faulty ones first. */
export function recordPairs({ verdict, findings, effects, expected, rubrics }: GradedTrial): RecordPair[] {
  const explained = findings.length > 0 || rubrics.some(({ holds }) => !holds);
  const status = verdict === "pass" || (verdict === "fail" && explained) ? "right" : "ungraded";
  const pairs = effects.map((effect): MutablePair => {
    const { kind, table, key } = effect;
    return { status, kind, table, key, effect, entry: undefined, mismatches: new Map() };
  });
  for (const finding of findings.filter(isStateFinding)) applyFinding(pairs, finding);
  findEntries(pairs, expected);
  return pairs.sort((a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status));
}

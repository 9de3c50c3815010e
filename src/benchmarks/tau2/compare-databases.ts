// Explains, by row and field, why an episode's database and the golden one have different hashes.
import { gradeEffects, groupBy, type Outcome, outcomeOf, type StateFinding } from "../../grading/index.js";
import { type Effect, isJsonObject, type Json, type Row, type TableSpecs, WHOLE_ROW } from "../../world/index.js";

/** A row at the start and at the end. Nested objects are flattened into fields such as `address.zip`. */
export interface RowChange {
  readonly table: string;
  readonly key: string;
  readonly before: Row | null;
  readonly after: Row | null;
}

export interface DatabaseComparison {
  readonly effects: readonly Effect[];
  readonly expected: Outcome;
  readonly findings: readonly StateFinding[];
  /** How many of the golden changes were made. */
  readonly achieved: number;
  /** The number of golden changes plus that of unwanted ones. Progress is `achieved / due`. */
  readonly due: number;
}

/** Where a table's rows don't hold their own key, it is added to each row as this field. */
const KEY_FIELD = "_key";

/**
 * Marks every key as generated, so that new rows are paired by content. Many keys are hashes of a call's arguments, and
 * differ when any argument does.
 */
function specsOf(changes: readonly RowChange[]): TableSpecs {
  const specs = [...groupBy(changes, ({ table }) => table)].map(([table, rows]) => {
    const holdsKey = (field: string): boolean =>
      rows.every(({ key, before, after }) => [before, after].every((row) => !row || row[field] === key));
    const key = Object.keys(rows[0]?.before ?? rows[0]?.after ?? {}).find(holdsKey) ?? KEY_FIELD;
    return [table, { ...WHOLE_ROW, key: [key], generated: true }];
  });
  return Object.fromEntries(specs);
}

function effectOf({ table, key, before, after }: RowChange, specs: TableSpecs): Effect {
  const withKey = (row: Row | null): Row => ({ [specs[table]?.key[0] ?? KEY_FIELD]: key, ...row });
  if (!before) return { kind: "created", table, key, after: withKey(after) };
  if (!after) return { kind: "deleted", table, key, before: withKey(before) };
  return { kind: "updated", table, key, before: withKey(before), after: withKey(after) };
}

export function compareDatabases(actual: readonly RowChange[], golden: readonly RowChange[]): DatabaseComparison {
  const specs = specsOf([...golden, ...actual]);
  const effectsOf = (changes: readonly RowChange[]): Effect[] => changes.map((change) => effectOf(change, specs));
  const effects = effectsOf(actual);
  const expected = outcomeOf(effectsOf(golden), specs);
  const { findings, achieved, due } = gradeEffects(effects, [expected], specs);
  return { effects, expected, findings, achieved, due };
}

/** Fields that hold free text. The benchmark doesn't mark them, so they are recognised by name. */
const FREE_TEXT = /(?:^|[._])(?:description|notes?|summary|comments?|details|message|justification|reason)$/;

/** A value as text, the same for any order of its lists. */
function unorderedText(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(unorderedText).sort()}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${JSON.stringify(key)}:${unorderedText(item ?? null)}`)
    .sort()}}`;
}

const normalizeText = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();

/**
 * Whether two texts differ only in case or spacing, or are free text. A single word is taken for a code and a phrase
 * from the policy for a fixed choice, so neither is free text.
 */
function differsOnlyInWording({ field, expected, actual }: StateFinding, policy: string): boolean {
  if (typeof expected !== "string" || typeof actual !== "string") return false;
  if (normalizeText(expected) === normalizeText(actual)) return true;
  return FREE_TEXT.test(field ?? "") && expected.includes(" ") && !policy.includes(expected);
}

/** The flag for a failure whose findings are all about the order of a list, or all about wording. */
export function nearMissOf(findings: readonly StateFinding[], policy: string): "order_only" | "text_only" | undefined {
  if (findings.length === 0 || findings.some(({ kind }) => kind !== "wrong")) return undefined;
  if (findings.every(({ expected, actual }) => unorderedText(expected) === unorderedText(actual))) return "order_only";
  return findings.every((finding) => differsOnlyInWording(finding, policy)) ? "text_only" : undefined;
}

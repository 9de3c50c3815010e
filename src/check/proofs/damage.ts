// Mutation testing for expectations: alters the solution's effects, and reports each alteration that still passes.
import {
  changesOf,
  type Expectation,
  gradeEffects,
  isCompared,
  isGeneratedKey,
  type Outcome,
  specOf,
} from "../../grading/index.js";
import { type Effect, isJsonObject, isNumber, type Json, keyOf, type Row, type TableSpecs } from "../../world/index.js";
import type { Flaw } from "../problem.js";

const STRAY = "~stray~";
const FAR_DISTANCE = 1e15;

/**
 * Wrong values to try in place of this one. They lie far away on both sides, so that any meaningful bound, list or
 * substring matcher rejects at least one of them.
 */
function wrongValuesFor(value: Json | undefined): Json[] {
  if (typeof value === "boolean") return [!value];
  if (isNumber(value)) {
    const far = Math.max(FAR_DISTANCE, 2 * Math.abs(Number(value)));
    return [Number(value) + far, Number(value) - far];
  }
  if (Array.isArray(value)) return [[...value, STRAY], value.slice(1), [STRAY]];
  return [STRAY, "!"];
}

/** Whether the author has written `{any: true}` to say that any value of the field is acceptable. */
function isDeclaredFree(rows: readonly Row[], field: string): boolean {
  return rows.some(({ [field]: value }) => isJsonObject(value) && value.any === true);
}

/** Whether the task still passes when the effect under test is replaced by these effects. */
type Passes = (replacement: readonly Effect[]) => boolean;

function* fieldFlaws(effect: Effect, outcome: Outcome, specs: TableSpecs, passes: Passes): Generator<Flaw> {
  if (effect.kind === "deleted") return;
  const { kind, table, after } = effect;
  const spec = specOf(specs, table);
  const rows = (Object.hasOwn(outcome[kind], table) && outcome[kind][table]) || [];
  for (const field of Object.keys(after)) {
    if (!isCompared(spec, field) || isGeneratedKey(spec, field)) continue;
    const withValue = (value: Json): Effect => {
      const row = { ...after, [field]: value };
      return { ...effect, after: row, key: spec.key.includes(field) ? keyOf(row, spec) : effect.key };
    };
    if (!wrongValuesFor(after[field]).every((value) => passes([withValue(value)]))) continue;
    const topic = `${table}.${field}`;
    if (rows.some((row) => !Object.hasOwn(row, field))) {
      const name = after[field] === null ? "Expect null there" : "Name it in the expected row";
      const message = `The solution leaves a row with ${topic}, and any value there would pass. ${name}, or list it under the table's "ignore".`;
      yield { code: "unconstrained_field", topic, message };
    } else if (!isDeclaredFree(rows, field)) {
      const message = `A wrong value in ${topic} still passes. Narrow its matcher, or write {any: true} if it is free.`;
      yield { code: "damage_passes", topic, message };
    }
  }
}

/** A second copy of a created row. If the table generates its keys, the copy gets a key of its own. */
function duplicateOf(effect: Effect & { kind: "created" }, specs: TableSpecs): Effect {
  const { generated, key } = specOf(specs, effect.table);
  return generated ? { ...effect, key: STRAY, after: { ...effect.after, [key[0] as string]: STRAY } } : effect;
}

/**
 * Damages a passing episode's effects in one small way at a time, and reports each damaged version that still passes.
 * Each is graded only against the outcome that matched, because damage may legitimately turn one `any_of` outcome into
 * another.
 */
export function* damageFlaws(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): Generator<Flaw> {
  const { closest } = gradeEffects(effects, expectation, specs);
  const isAccepted = (damaged: readonly Effect[]): boolean =>
    gradeEffects(damaged, [closest], specs).matched.length > 0;
  const flaw = (topic: string): Flaw => ({ code: "damage_passes", topic, message: `The task passes with ${topic}.` });

  for (const { effect } of changesOf(effects, specs).list) {
    const passes: Passes = (replacement) =>
      isAccepted(effects.flatMap((each) => (each === effect ? replacement : each)));
    if (passes([])) yield flaw(`a ${effect.kind} row of ${effect.table} left out`);
    if (effect.kind === "created" && passes([effect, duplicateOf(effect, specs)])) {
      yield flaw(`a new row of ${effect.table} made twice`);
    }
    yield* fieldFlaws(effect, closest, specs, passes);
  }
  for (const table of new Set([...effects.map((effect) => effect.table), Object.keys(specs)[0] ?? STRAY])) {
    const spec = specOf(specs, table);
    if (spec.ignored) continue;
    const after = Object.fromEntries([...spec.key, STRAY].map((field) => [field, STRAY]));
    const key = spec.key.length ? keyOf(after, spec) : null;
    if (isAccepted([...effects, { kind: "created", table, key, after }])) yield flaw(`a stray row in ${table}`);
  }
}

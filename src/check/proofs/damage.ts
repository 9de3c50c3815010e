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
const FAR = 1e15;

/** Values far from this one on either side, so that any real bound, list or part refuses one of them. */
function alterations(value: Json | undefined): Json[] {
  if (typeof value === "boolean") return [!value];
  if (isNumber(value)) {
    const far = Math.max(FAR, 2 * Math.abs(Number(value)));
    return [Number(value) + far, Number(value) - far];
  }
  if (Array.isArray(value)) return [[...value, STRAY], value.slice(1), [STRAY]];
  return [STRAY, "!"];
}

/** `{any: true}` is the author's word that the field is free. */
function isDeclaredFree(rows: readonly Row[], field: string): boolean {
  return rows.some(({ [field]: value }) => isJsonObject(value) && value.any === true);
}

type Passes = (replacement: readonly Effect[]) => boolean;

function* fieldFlaws(effect: Effect, outcome: Outcome, specs: TableSpecs, passes: Passes): Generator<Flaw> {
  if (effect.kind === "deleted") return;
  const { kind, table, after } = effect;
  const spec = specOf(specs, table);
  const rows = (Object.hasOwn(outcome[kind], table) && outcome[kind][table]) || [];
  for (const field of Object.keys(after)) {
    if (!isCompared(spec, field) || isGeneratedKey(spec, field)) continue;
    const altered = (value: Json): Effect => {
      const row = { ...after, [field]: value };
      return { ...effect, after: row, key: spec.key.includes(field) ? keyOf(row, spec) : effect.key };
    };
    if (!alterations(after[field]).every((value) => passes([altered(value)]))) continue;
    const topic = `${table}.${field}`;
    if (rows.some((row) => !Object.hasOwn(row, field))) {
      const name = after[field] === null ? "Expect null there" : "Name it in the expected row";
      const message = `The solution writes ${topic}, and any value would pass. ${name}, or list it under the table's "ignore".`;
      yield { code: "unconstrained_field", topic, message };
    } else if (!isDeclaredFree(rows, field)) {
      const message = `A wrong value in ${topic} still passes. Narrow its matcher, or write {any: true} if it is free.`;
      yield { code: "damage_passes", topic, message };
    }
  }
}

function repeated(effect: Effect & { kind: "created" }, specs: TableSpecs): Effect {
  const { generated, key } = specOf(specs, effect.table);
  return generated ? { ...effect, key: STRAY, after: { ...effect.after, [key[0] as string]: STRAY } } : effect;
}

/**
 * Damages a passing episode's effects in every small way, and reports each damage that still passes. They are graded
 * against the one outcome that matched, because damage may rightly turn one `any_of` outcome into another.
 */
export function* damageFlaws(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): Generator<Flaw> {
  const { closest } = gradeEffects(effects, expectation, specs);
  const accepted = (damaged: readonly Effect[]): boolean => gradeEffects(damaged, [closest], specs).matched.length > 0;
  const flaw = (topic: string): Flaw => ({ code: "damage_passes", topic, message: `The task passes with ${topic}.` });

  for (const { effect } of changesOf(effects, specs).list) {
    const passes: Passes = (replacement) => accepted(effects.flatMap((each) => (each === effect ? replacement : each)));
    if (passes([])) yield flaw(`a ${effect.kind} row of ${effect.table} left out`);
    if (effect.kind === "created" && passes([effect, repeated(effect, specs)])) {
      yield flaw(`a new row of ${effect.table} made twice`);
    }
    yield* fieldFlaws(effect, closest, specs, passes);
  }
  for (const table of new Set([...effects.map((effect) => effect.table), Object.keys(specs)[0] ?? STRAY])) {
    const spec = specOf(specs, table);
    if (spec.ignored) continue;
    const after = Object.fromEntries([...spec.key, STRAY].map((field) => [field, STRAY]));
    const key = spec.key.length ? keyOf(after, spec) : null;
    if (accepted([...effects, { kind: "created", table, key, after }])) yield flaw(`a stray row in ${table}`);
  }
}

// Refuses unknown keys, both in the definitions that a scenario's author writes and in the arguments that an agent
// sends.
import { z } from "zod";
import { holdsInfinity } from "../../backends/index.js";
import { didYouMean } from "../../errors/index.js";

/**
 * Throws if `given` has a key that is not in `known`. Scenario code is not type-checked when it loads, so a misspelt
 * option would otherwise be silently ignored.
 */
export function refuseUnknownKeys(what: string, given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`${what} has the unknown key "${unknown}".${didYouMean(unknown, known)}`);
}

/** Whether a value has a `__proto__` key at any depth. */
export function holdsProtoKey(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.hasOwn(value, "__proto__") || Object.values(value).some(holdsProtoKey);
}

/** The properties in which zod's wrappers and containers keep their inner schemas. */
const INNER_SCHEMA_KEYS = [
  "innerType",
  "element",
  "valueType",
  "in",
  "out",
  "left",
  "right",
  "rest",
  "options",
  "items",
];

const strictCopies = new WeakMap<z.ZodType, z.ZodType>();

/**
 * Returns a strict copy of a schema. At every depth, an object that would drop unknown keys refuses them instead, and
 * `z.unknown()` and `z.any()` refuse numbers that overflow to infinity, such as 1e999.
 */
export function deepStrict(schema: z.ZodType): z.ZodType {
  const known = strictCopies.get(schema);
  if (known) return known;
  if (schema instanceof z.ZodLazy) return z.lazy(() => deepStrict(schema.unwrap() as z.ZodType));
  if (schema instanceof z.ZodUnknown || schema instanceof z.ZodAny) {
    return (schema as z.ZodType).refine((value) => !holdsInfinity(value), "This holds too large a number.");
  }
  const changes: PropertyDescriptorMap = {};
  const change = (key: string, value: unknown): void => {
    changes[key] = { value, enumerable: true, configurable: true, writable: true };
  };
  for (const key of INNER_SCHEMA_KEYS) {
    const child = Reflect.get(schema.def, key) as z.ZodType | z.ZodType[] | null | undefined;
    if (child) change(key, Array.isArray(child) ? child.map(deepStrict) : deepStrict(child));
  }
  if (schema instanceof z.ZodObject) {
    // An object's shape may refer to the object itself. This lazy schema takes its place until the copy is finished.
    strictCopies.set(
      schema,
      z.lazy(() => deepStrict(schema)),
    );
    change("shape", Object.fromEntries(Object.entries(schema.shape).map(([field, each]) => [field, deepStrict(each)])));
    change("catchall", schema.def.catchall ? deepStrict(schema.def.catchall as z.ZodType) : z.never());
  }
  const def = Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(schema.def), ...changes });
  const strict = Object.keys(changes).length ? schema.clone(def as typeof schema.def) : schema;
  strictCopies.set(schema, strict);
  return strict;
}

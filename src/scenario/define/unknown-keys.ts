import { z } from "zod";
import { holdsInfinity } from "../../backends/index.js";
import { didYouMean } from "../../errors/index.js";

/** Scenario code runs without a type check, so a misspelt option would otherwise do nothing in silence. */
export function refuseUnknownKeys(what: string, given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`${what} has the unknown key "${unknown}".${didYouMean(unknown, known)}`);
}

/** Where zod's wrappers and containers keep the schemas inside them. */
const CHILDREN = ["innerType", "element", "valueType", "in", "out", "left", "right", "rest", "options", "items"];

const made = new WeakMap<z.ZodType, z.ZodType>();

/** The same schema, except that an object which would drop unknown keys refuses them, and that nothing takes 1e999. */
export function deepStrict(schema: z.ZodType): z.ZodType {
  const known = made.get(schema);
  if (known) return known;
  if (schema instanceof z.ZodLazy) return z.lazy(() => deepStrict(schema.unwrap() as z.ZodType));
  if (schema instanceof z.ZodUnknown || schema instanceof z.ZodAny) {
    return (schema as z.ZodType).refine((value) => !holdsInfinity(value), "This holds too large a number.");
  }
  const changes: PropertyDescriptorMap = {};
  const change = (key: string, value: unknown): void => {
    changes[key] = { value, enumerable: true, configurable: true, writable: true };
  };
  for (const key of CHILDREN) {
    const child = Reflect.get(schema.def, key) as z.ZodType | z.ZodType[] | null | undefined;
    if (child) change(key, Array.isArray(child) ? child.map(deepStrict) : deepStrict(child));
  }
  if (schema instanceof z.ZodObject) {
    // A shape may hold its own schema. This stands in for it there until it is made.
    made.set(
      schema,
      z.lazy(() => deepStrict(schema)),
    );
    change("shape", Object.fromEntries(Object.entries(schema.shape).map(([field, each]) => [field, deepStrict(each)])));
    change("catchall", schema.def.catchall ? deepStrict(schema.def.catchall as z.ZodType) : z.never());
  }
  const def = Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(schema.def), ...changes });
  const strict = Object.keys(changes).length ? schema.clone(def as typeof schema.def) : schema;
  made.set(schema, strict);
  return strict;
}

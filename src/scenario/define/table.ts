import type { z } from "zod";
import type { TableRef } from "../../world/index.js";

/** The type of the rows of a table made with `defineTable`, as in `type Bike = RowOf<typeof bikes>`. */
export type RowOf<Table> = Table extends TableRef<infer R> ? Readonly<R> : never;

/**
 * Gives a type to the rows of a table that scenario.yaml declares. Pass the result to `world.table()` to get typed
 * rows.
 *
 * @param name The table's name under `tables` in scenario.yaml.
 * @param schema The shape of a row. It provides the type, and rows are not checked against it at run time.
 * @param options `idPrefix` starts the keys that `create` generates, and `noun` is what error messages call a row.
 *
 * @example
 * const rentals = defineTable("rentals", z.object({ id: z.string(), days: z.int() }), {
 *   idPrefix: "REN",
 *   noun: "rental",
 * });
 */
export function defineTable<R extends object>(
  name: string,
  schema: z.ZodType<R>,
  options: Pick<TableRef, "idPrefix" | "noun"> = {},
): TableRef<R> {
  return { name, schema, ...options };
}

import type { z } from "zod";
import type { TableRef } from "../../world/index.js";

/** The type of a table's rows. */
export type RowOf<Table> = Table extends TableRef<infer R> ? Readonly<R> : never;

/** Types the rows of a table that scenario.yaml declares. `world.table(definition)` then gives typed rows. */
export function defineTable<R extends object>(
  name: string,
  schema: z.ZodType<R>,
  options: Pick<TableRef, "idPrefix" | "noun"> = {},
): TableRef<R> {
  return { name, schema, ...options };
}

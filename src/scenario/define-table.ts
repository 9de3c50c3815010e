import type { z } from "zod";
import type { TableRef } from "../world/world.js";

export interface TableDefinition<Schema extends z.ZodObject = z.ZodObject> extends TableRef<z.output<Schema>> {
  readonly schema: Schema;
}

/** The type of a table's rows. */
export type RowOf<Definition extends TableDefinition> = Readonly<z.output<Definition["schema"]>>;

/** Types the rows of a table that scenario.yaml declares. `world.table(definition)` then gives typed rows. */
export function defineTable<Schema extends z.ZodObject>(
  name: string,
  schema: Schema,
  options: Pick<TableRef, "idPrefix" | "noun"> = {},
): TableDefinition<Schema> {
  return { name, schema, ...options };
}

import type { Json } from "./json.js";
import type { Row } from "./table-spec.js";

/**
 * A row that differs between the start of an episode and its end. `key` is the value of a single key field,
 * a list of values for a composite key, and null in a table without a key.
 */
export type Effect =
  | { readonly kind: "created"; readonly table: string; readonly key: Json; readonly after: Row }
  | { readonly kind: "updated"; readonly table: string; readonly key: Json; readonly before: Row; readonly after: Row }
  | { readonly kind: "deleted"; readonly table: string; readonly key: Json; readonly before: Row };

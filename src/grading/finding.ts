import type { Json } from "../world/json.js";

/**
 * One way in which the records differ from the expected ones. Private: it gives the answer away.
 * `field` is null when a whole row is missing or extra; `expected` and `actual` then hold rows.
 */
export interface Finding {
  readonly kind: "missing" | "wrong" | "extra";
  readonly effect: "created" | "updated" | "deleted";
  readonly table: string;
  readonly key: Json;
  readonly field: string | null;
  readonly expected: Json;
  readonly actual: Json;
}

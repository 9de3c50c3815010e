import type { Json, Row } from "../../world/index.js";

/** One right outcome. Rows may hold matchers, and `$labels` in key and reference fields. */
export interface Outcome {
  readonly created: Readonly<Record<string, readonly Row[]>>;
  /** Each row holds its key and the fields that must change. */
  readonly updated: Readonly<Record<string, readonly Row[]>>;
  /** Keys: a value, or for a composite key a list or a map of the key fields. The whole row where there is no key. */
  readonly deleted: Readonly<Record<string, readonly Json[]>>;
  /** Yes/no questions on the last reply, for the judge. */
  readonly rubrics: readonly string[];
}

/** The right outcomes of a task; any one of them passes. Never empty. */
export type Expectation = readonly Outcome[];

export const UNCHANGED: Outcome = { created: {}, updated: {}, deleted: {}, rubrics: [] };

export function changesNothing({ created, updated, deleted }: Outcome): boolean {
  return [created, updated, deleted].every((tables) => Object.values(tables).every((rows) => rows.length === 0));
}

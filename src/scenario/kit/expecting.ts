import type { Row } from "../../world/index.js";
import type { Expect } from "../define-family.js";

/** One row of a task's `expect`. */
export interface ExpectedEffect {
  readonly kind: "created" | "updated";
  readonly table: string;
  readonly row: Row;
}

export const created = (table: string, row: Row): ExpectedEffect => ({ kind: "created", table, row });

/** `row` holds the key and the fields that change. */
export const updated = (table: string, row: Row): ExpectedEffect => ({ kind: "updated", table, row });

/** A task's `expect`: these effects, less those whose condition was false, or `unchanged` if none is left. */
export function expecting(...effects: (ExpectedEffect | false | undefined)[]): Expect {
  const due = effects.flatMap((effect) => effect || []);
  if (due.length === 0) return "unchanged";
  const outcome: Record<ExpectedEffect["kind"], Record<string, Row[]>> = { created: {}, updated: {} };
  for (const { kind, table, row } of due) outcome[kind][table] = [...(outcome[kind][table] ?? []), row];
  return outcome;
}

import type { Row } from "../../world/index.js";
import type { Expect } from "../define/family.js";
import type { SolverAgent } from "../solver.js";

/** Asks the user, and returns the first group of `pattern` in the answer. Throws when there is none. */
export async function askFor(agent: SolverAgent, question: string, pattern: RegExp): Promise<string> {
  const answer = await agent.ask(question);
  const found = pattern.exec(answer)?.[1];
  if (found === undefined) throw new Error(`"${answer}" doesn't answer "${question}"`);
  return found;
}

/** For a write's lookup: the first row that has each of these plain values. */
export function rowWith<R extends object>(rows: readonly R[], fields: object): R | undefined {
  return rows.find((row) => Object.entries(fields).every(([field, value]) => Reflect.get(row, field) === value));
}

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

// Small helpers for writing a family by hand: for the `expect` that `generate` returns, and for `solve`.
import type { Row } from "../../world/index.js";
import type { Expect } from "../define/family.js";
import type { SolverAgent } from "../solver.js";

/**
 * For solvers: asks the user a question, and returns what the first capture group of `pattern` matches in the answer.
 * Throws if the answer doesn't match.
 *
 * @example
 * const orderId = await askFor(agent, "What is your order number?", /(ORD-\d+)/);
 */
export async function askFor(agent: SolverAgent, question: string, pattern: RegExp): Promise<string> {
  const answer = await agent.ask(question);
  const found = pattern.exec(answer)?.[1];
  if (found === undefined) throw new Error(`"${answer}" doesn't answer "${question}"`);
  return found;
}

/**
 * Returns the first row whose fields equal these values, compared with `===`. It is meant for the `lookup` of a
 * solver's write.
 */
export function rowWith<R extends object>(rows: readonly R[], fields: object): R | undefined {
  return rows.find((row) => Object.entries(fields).every(([field, value]) => Reflect.get(row, field) === value));
}

/** One row that the agent must create or update. Make it with `created` or `updated`, and pass it to `expecting`. */
export interface ExpectedEffect {
  readonly kind: "created" | "updated";
  readonly table: string;
  readonly row: Row;
}

/** For `expecting`: the agent must create a row with these fields. */
export const created = (table: string, row: Row): ExpectedEffect => ({ kind: "created", table, row });

/** For `expecting`: the agent must update a row. `row` holds its key and the fields that change. */
export const updated = (table: string, row: Row): ExpectedEffect => ({ kind: "updated", table, row });

/**
 * Builds a task's `expect` from effects. It skips `false` and `undefined`, so an effect can be conditional, and returns
 * `"unchanged"` if none is left.
 *
 * @example
 * expecting(updated("orders", { id, status: "cancelled" }), paid && created("refunds", { order_id: id }));
 */
export function expecting(...effects: (ExpectedEffect | false | undefined)[]): Expect {
  const present = effects.flatMap((effect) => effect || []);
  if (present.length === 0) return "unchanged";
  const outcome: Record<ExpectedEffect["kind"], Record<string, Row[]>> = { created: {}, updated: {} };
  for (const { kind, table, row } of present) outcome[kind][table] = [...(outcome[kind][table] ?? []), row];
  return outcome;
}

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

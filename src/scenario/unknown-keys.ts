import { didYouMean } from "../errors/index.js";

/** Scenario code runs without a type check, so a misspelt option would otherwise do nothing in silence. */
export function refuseUnknownKeys(what: string, given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`${what} has the unknown key "${unknown}".${didYouMean(unknown, known)}`);
}

import { formatCount, wholeNumber } from "../text/numbers.js";
import type { Figures } from "./summary.js";

// The browser loads this file too, so it must import nothing that needs Node.

type Rated = Pick<Figures, "pass_at_1" | "pass_at_1_so_far">;
type Rates = NonNullable<Figures["so_far"]>;

/** pass@1 over the tasks that have a score, which is all of them unless `isProvisional`. */
export const knownRate = ({ pass_at_1, pass_at_1_so_far }: Rated): number | null => pass_at_1 ?? pass_at_1_so_far;

/** The interval and the curves that go with `knownRate`. */
export const knownRates = (figures: Rates & Pick<Figures, "so_far">): Rates => figures.so_far ?? figures;

/** Whether some tasks have a score and others have none. Such a rate is marked "so far" wherever it is shown. */
export const isProvisional = (figures: Rated): boolean => figures.pass_at_1 === null && knownRate(figures) !== null;

export function scoredShare({ tasks_scored, task_count }: Pick<Figures, "tasks_scored" | "task_count">): string {
  return `${wholeNumber(tasks_scored)} of ${formatCount(task_count, "task")}`;
}

/**
 * Sorts by `knownRate`, best first. In a tie a final rate comes before a provisional one. Rows without a rate come
 * last.
 */
export function sortByPassRate<T extends Rated>(rows: readonly T[]): T[] {
  const rate = (row: T): number => knownRate(row) ?? -1;
  return rows.toSorted((a, b) => rate(b) - rate(a) || Number(isProvisional(a)) - Number(isProvisional(b)));
}

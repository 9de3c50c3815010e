/** Counts of one task's trials. A trial without a pass or a fail is planned but not scored. */
export interface TaskScore {
  readonly planned: number;
  readonly scored: number;
  readonly passed: number;
}

export type Interval = readonly [low: number, high: number];

/**
 * Each list has a mean over tasks for k = 1, 2, …, or null where a task has fewer than k scored trials. Below, n is a
 * task's scored trials and c its passes.
 */
export interface PassCurves {
  /** At least one of k trials passes: 1 − C(n−c, k) / C(n, k). */
  readonly atLeastOne: readonly (number | null)[];
  /** Every one of k trials passes, written pass^k: C(c, k) / C(n, k). */
  readonly all: readonly (number | null)[];
  /** (c/n)^k, which overstates `all` when there are few trials. */
  readonly power: readonly (number | null)[];
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number | null => (values.length ? sum(values) / values.length : null);

/** The pass rate of each task that has a scored trial. */
export function passRates(tasks: readonly TaskScore[]): number[] {
  return tasks.filter(({ scored }) => scored > 0).map(({ passed, scored }) => passed / scored);
}

export const neverFailed = ({ scored, passed }: TaskScore): boolean => scored > 0 && passed === scored;

export function passCurves(tasks: readonly TaskScore[], highestK: number): PassCurves {
  const minScored = tasks.reduce((least, { scored }) => Math.min(least, scored), tasks.length ? highestK : 0);
  // Ratios of binomial coefficients as running products, which neither overflow nor cancel.
  const running = tasks.map(({ scored: n, passed: c }) => ({ n, c, atLeastOne: 0, all: 1 }));
  const curves: Record<keyof PassCurves, (number | null)[]> = { atLeastOne: [], all: [], power: [] };
  for (let k = 1; k <= highestK; k++) {
    const drawn = k <= minScored ? running : [];
    for (const task of drawn) {
      const left = task.n - k + 1;
      task.atLeastOne = task.c >= left ? 1 : task.atLeastOne + ((1 - task.atLeastOne) * task.c) / left;
      task.all *= Math.max(0, task.c - k + 1) / left;
    }
    curves.atLeastOne.push(mean(drawn.map((task) => task.atLeastOne)));
    curves.all.push(mean(drawn.map((task) => task.all)));
    curves.power.push(mean(drawn.map(({ n, c }) => (c / n) ** k)));
  }
  return curves;
}

/** pass@1 if every planned trial that has no score had failed, and if every one had passed. */
export function passAt1Bounds(tasks: readonly TaskScore[]): Interval | null {
  const planned = tasks.filter((task) => task.planned > 0);
  const low = mean(planned.map((task) => task.passed / task.planned));
  const high = mean(planned.map((task) => (task.passed + task.planned - task.scored) / task.planned));
  return low === null || high === null ? null : [low, high];
}

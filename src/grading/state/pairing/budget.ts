/** Thrown by a search that has used up its steps. */
export class OutOfSteps extends Error {}

/**
 * Charges steps to a search's budget, and throws `OutOfSteps` when it is used up. The budget counts steps rather than
 * time, so that a verdict is the same on every machine.
 */
export type ChargeSteps = (steps: number) => void;

export function budget(steps: number): ChargeSteps {
  let left = steps;
  return (used) => {
    left -= used;
    if (left < 0) throw new OutOfSteps();
  };
}

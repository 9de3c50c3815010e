/** Thrown by a search that has used up its steps. */
export class OutOfSteps extends Error {}

/** Counts steps and not time, so that a verdict is the same on every machine. */
export type Spend = (steps: number) => void;

export function budget(steps: number): Spend {
  let left = steps;
  return (used) => {
    left -= used;
    if (left < 0) throw new OutOfSteps();
  };
}

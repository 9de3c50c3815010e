/** Prints one line of a result. A claim that does not hold makes the command exit with 1. */
export function claim(holds: boolean, line: string): void {
  console.log(`${holds ? "ok    " : "FAILED"}  ${line}`);
  if (!holds) process.exitCode = 1;
}

/** Counts comparisons by kind, and keeps where they failed. */
export class Tallies {
  readonly #kinds = new Map<string, { all: number; failures: string[] }>();

  add(what: string, holds: boolean, where: string): void {
    const counts = this.#kinds.get(what) ?? { all: 0, failures: [] };
    this.#kinds.set(what, counts);
    counts.all++;
    if (!holds) counts.failures.push(where);
  }

  /** Claims of each kind that it never failed. */
  claim(): void {
    for (const [what, { all, failures }] of this.#kinds) {
      claim(failures.length === 0, `${what}: ${all - failures.length} of ${all} ${failures.slice(0, 5).join("; ")}`);
    }
  }
}

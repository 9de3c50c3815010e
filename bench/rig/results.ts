// Summarises measurements, and prints them as tables or as checks that pass or fail.
import Table from "cli-table3";

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] as number;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/** Measures each contender in turn, round after round, so that a slow spell of the machine hits them all. */
export async function medians<Contender>(
  contenders: readonly Contender[],
  rounds: number,
  measure: (each: Contender) => Promise<number>,
): Promise<number[]> {
  const samples = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, contender] of contenders.entries()) samples[at]?.push(await measure(contender));
  }
  return samples.map(median);
}

const cell = (value: string | number): string =>
  typeof value === "string" ? value : value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

export function printTable(title: string, head: string[], rows: readonly (readonly (string | number)[])[]): void {
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  table.push(...rows.map((row) => row.map(cell)));
  console.log(`\n${title}\n${table.toString()}`);
}

/** Prints one check's result. A failed check makes the command exit with 1. */
export function reportCheck(holds: boolean, line: string): void {
  console.log(`${holds ? "ok    " : "FAILED"}  ${line}`);
  if (!holds) process.exitCode = 1;
}

/** Counts comparisons by kind, and keeps where they failed. */
export class CheckTally {
  readonly #kinds = new Map<string, { all: number; failures: string[] }>();

  add(what: string, holds: boolean, where: string): void {
    const counts = this.#kinds.get(what) ?? { all: 0, failures: [] };
    this.#kinds.set(what, counts);
    counts.all++;
    if (!holds) counts.failures.push(where);
  }

  /** Prints one check for each kind, which passes if none of its comparisons failed. */
  report(): void {
    for (const [what, { all, failures }] of this.#kinds) {
      reportCheck(
        failures.length === 0,
        `${what}: ${all - failures.length} of ${all} ${failures.slice(0, 5).join("; ")}`,
      );
    }
  }
}

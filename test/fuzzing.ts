/** A property test's seed and number of runs. `npm run fuzz` multiplies the runs; FUZZ_SEED draws other cases. */
export function fuzzing(seed: number, runs: number) {
  return { seed: Number(process.env.FUZZ_SEED ?? seed), numRuns: runs * Number(process.env.FUZZ_TIMES ?? 1) };
}

/** The fast-check options of a property test. `npm run fuzz` multiplies the runs, and FUZZ_SEED overrides the seed. */
export function fuzzing(seed: number, runs: number) {
  return { seed: Number(process.env.FUZZ_SEED ?? seed), numRuns: runs * Number(process.env.FUZZ_TIMES ?? 1) };
}

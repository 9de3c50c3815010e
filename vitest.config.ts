import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** `unit` needs Node alone. Each other project needs a program that `.ci/run` installs. */
const SUITES_WITH_PEERS = ["python", "browser", "cluster", "package"];

const patience = { testTimeout: 60_000 * Number(process.env.FUZZ_TIMES ?? 1), hookTimeout: 60_000 };

export default defineConfig({
  test: {
    // Vitest would leave a core free, which on two cores is half the machine.
    maxWorkers: Math.min(availableParallelism(), 8),
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: SUITES_WITH_PEERS.map((suite) => `test/**/*.${suite}.test.ts`),
          ...patience,
        },
      },
      ...SUITES_WITH_PEERS.map((name) => ({ test: { name, include: [`test/**/*.${name}.test.ts`], ...patience } })),
    ],
  },
});

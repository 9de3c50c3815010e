import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** `unit` needs Node alone. `frozen` plays every frozen task, `commands` starts many processes, and the rest need a program that `.ci/run` installs. */
const CI_SUITES = ["frozen", "commands", "python", "browser", "cluster", "package", "mcp", "stores", "frameworks"];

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
          exclude: CI_SUITES.map((suite) => `test/**/*.${suite}.test.ts`),
          // Loading and warming up src/ anew for each file took a third of the time. So a worker's files share their
          // modules: spy on an export and don't `vi.mock` it. Spies and variables are put back before each test.
          isolate: false,
          restoreMocks: true,
          unstubEnvs: true,
          ...patience,
        },
      },
      ...CI_SUITES.map((name) => ({ test: { name, include: [`test/**/*.${name}.test.ts`], ...patience } })),
    ],
  },
});

import { spawnSync } from "node:child_process";
import { packagePath } from "../../src/package/index.js";

/** An interpreter that has the `openenv` package, and that package's version. */
export function findOpenEnv(): { python: string; version: string } | undefined {
  for (const python of [process.env.AFTERSTATE_BENCH_PYTHON, packagePath(".venv/bin/python"), "python3"]) {
    const run =
      python && spawnSync(python, ["-c", "from importlib.metadata import version; print(version('openenv'))"]);
    if (run && run.status === 0) return { python, version: run.stdout.toString().trim() };
  }
  return undefined;
}

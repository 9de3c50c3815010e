// How long `import afterstate` takes in Python, compared with importing OpenEnv's client.
import { execFileSync } from "node:child_process";
import { packagePath } from "../../src/package/index.js";
import { findOpenEnv } from "../rig/child.js";
import { medians, printTable } from "../rig/results.js";

const ROUNDS = 7;
const IMPORTS = ["from openenv.core.generic_client import GenericEnvClient", "import afterstate"];

/** Each import is timed in a new process of one interpreter, which has both packages. */
export async function benchPythonImport(): Promise<void> {
  const openEnv = findOpenEnv();
  if (!openEnv) throw new Error("Set AFTERSTATE_BENCH_PYTHON to a Python that has the openenv package.");
  const env = { ...process.env, PYTHONPATH: packagePath("clients/python/src"), GRADIO_ANALYTICS_ENABLED: "False" };
  const times = await medians(IMPORTS, ROUNDS, async (statement) => {
    const program = `import time; began = time.perf_counter(); ${statement}; print(time.perf_counter() - began)`;
    return 1000 * Number(execFileSync(openEnv.python, ["-c", program], { env }));
  });
  const [theirs = 0] = times;
  printTable(
    `Importing in Python, beside openenv ${openEnv.version}`,
    ["", "ms", "share"],
    times.map((ms, at) => [IMPORTS[at] as string, ms, ms / theirs]),
  );
}

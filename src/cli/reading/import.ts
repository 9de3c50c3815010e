import type { Benchmark } from "../../benchmarks/index.js";
import { newRunFolder } from "../../eval/index.js";
import { formatCount } from "../../report/index.js";
import { RunWriter } from "../../runs/index.js";
import { type BenchmarkFlags, benchmarkSettingsOf } from "../benchmarks.js";
import { warn } from "../output.js";
import { report } from "./report.js";

interface ImportFlags extends BenchmarkFlags {
  readonly out?: string;
  readonly json?: boolean;
}

/** Writes a benchmark's own results as a new run, and prints its report. */
export async function importRun(benchmark: Benchmark, files: readonly string[], flags: ImportFlags): Promise<void> {
  const imported = await benchmark.importer?.read(files, await benchmarkSettingsOf(benchmark, flags));
  if (!imported) return;
  const dir = flags.out ?? newRunFolder();
  let [written, differing] = [0, 0];
  let writer: RunWriter | undefined;
  try {
    writer = await RunWriter.open(dir, imported.manifest);
    for await (const { trial, agentPrompt } of imported.trials) {
      writer.append(trial, agentPrompt);
      written++;
      if (trial.flags.includes("verdict_differs")) differing++;
    }
  } finally {
    writer?.close();
    await imported.close();
  }
  process.stderr.write(`Imported ${formatCount(written, "trial")} into ${dir}\n`);
  if (differing > 0) {
    warn(
      `The installed evaluator would give ${formatCount(differing, "trial")} another verdict. They are flagged verdict_differs, and regrade gives its verdicts.`,
    );
  }
  await report([dir], { json: flags.json });
}

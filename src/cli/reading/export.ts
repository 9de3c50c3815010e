import { BENCHMARKS } from "../../benchmarks/index.js";
import { InputError } from "../../errors/index.js";
import {
  type ExportFormat,
  type ExportOptions,
  escapeControls,
  exportRun,
  formatCount,
  printableJson,
} from "../../report/index.js";
import { type BenchmarkFlags, benchmarkSettingsOf } from "../benchmarks.js";
import { STDOUT, warn, writeOutput } from "../output.js";

export interface ExportFlags extends ExportOptions, BenchmarkFlags {
  readonly format: string;
  readonly out?: string;
}

/** Runs `export` for every format but `task`. */
export async function exportTrials(dir: string, flags: ExportFlags): Promise<void> {
  const misplacedFlag = (["task", "repetition", "into"] as const).find((name) => name in flags);
  if (misplacedFlag) throw new InputError("bad_flag", `--${misplacedFlag} goes with --format task.`);
  const formats: Record<string, ExportFormat> = {};
  for (const benchmark of BENCHMARKS) {
    const { name, exporter } = benchmark;
    const needsSettings = exporter?.usesInstallation && name === flags.format;
    if (exporter) formats[name] = await exporter.load(needsSettings ? await benchmarkSettingsOf(benchmark, flags) : {});
  }
  const records = await exportRun(dir, flags.format, { ...flags, warn }, formats);
  let written = 0;
  async function* lines(): AsyncGenerator<string> {
    const { layout } = records;
    if (layout) yield escapeControls(layout.start);
    for await (const record of records) {
      const separator = written++ > 0 ? layout?.separator : "";
      yield layout ? separator + escapeControls(layout.encode(record)) : `${printableJson(record)}\n`;
    }
    if (layout) yield layout.end;
  }
  await writeOutput(flags.out ?? STDOUT, lines());
  process.stderr.write(`Exported ${formatCount(written, "trial")}.\n`);
}

import { BENCHMARKS } from "../../benchmarks/index.js";
import { exportRun } from "../../report/export/export-run.js";
import type { ExportFormat, ExportOptions } from "../../report/export/format.js";
import { counted } from "../../report/numbers.js";
import { printableJson } from "../../report/plain-text.js";
import { STDOUT, writeOutput } from "../output.js";

export interface ExportFlags extends ExportOptions {
  readonly format: string;
  readonly out?: string;
}

export async function exportTrials(dir: string, flags: ExportFlags): Promise<void> {
  const formats: Record<string, ExportFormat> = {};
  for (const { name, exporter } of BENCHMARKS) if (exporter) formats[name] = await exporter.load();
  const records = await exportRun(dir, flags.format, flags, formats);
  let written = 0;
  async function* lines(): AsyncGenerator<string> {
    for await (const record of records) {
      written++;
      yield `${printableJson(record)}\n`;
    }
  }
  await writeOutput(flags.out ?? STDOUT, lines());
  process.stderr.write(`Exported ${counted(written, "trial")}.\n`);
}

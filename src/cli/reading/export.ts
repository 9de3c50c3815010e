import { thinkingbox } from "../../benchmarks/thinkingbox/export.js";
import { exportRun } from "../../report/export/export-run.js";
import type { ExportOptions } from "../../report/export/format.js";
import { counted } from "../../report/numbers.js";
import { printableJson } from "../../report/plain-text.js";
import { STDOUT, writeOutput } from "../output.js";

export interface ExportFlags extends ExportOptions {
  readonly format: string;
  readonly out?: string;
}

export async function exportTrials(dir: string, flags: ExportFlags): Promise<void> {
  const records = await exportRun(dir, flags.format, flags, { thinkingbox });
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

import { InputError } from "../../errors/input-error.js";
import { csvLines } from "../../report/csv.js";
import { renderMarkdown, renderTerminal } from "../../report/document.js";
import { printableJson } from "../../report/plain-text.js";
import { readRuns, summarise } from "../../report/summarise.js";
import { summarySections } from "../../report/summary-sections.js";
import { checkTarget, STDOUT, writeOutput } from "./output.js";

export interface ReportFlags {
  readonly json?: boolean;
  readonly csv?: string;
  readonly markdown?: string | true;
}

export async function report(dirs: readonly string[], flags: ReportFlags): Promise<void> {
  const markdown = flags.markdown === true ? STDOUT : flags.markdown;
  const targets = [flags.json ? STDOUT : undefined, flags.csv, markdown].filter((target) => target !== undefined);
  if (new Set(targets).size < targets.length) {
    throw new InputError("bad_flags", "Two outputs would go to one place. Give each a file of its own.");
  }
  for (const target of targets) checkTarget(target);

  const runs = await readRuns(dirs);
  const summary = summarise(runs);
  if (flags.csv !== undefined) await writeOutput(flags.csv, csvLines(runs.map(({ dir }) => dir)));
  if (markdown !== undefined) await writeOutput(markdown, renderMarkdown(summarySections(summary)));
  if (flags.json) await writeOutput(STDOUT, `${printableJson(summary, 2)}\n`);
  if (!targets.includes(STDOUT)) await writeOutput(STDOUT, renderTerminal(summarySections(summary)));
  if (!summary.complete) process.exitCode = 1;
}

import { resolve } from "node:path";
import {
  type CompareOptions,
  compareRuns,
  comparisonSections,
  RunResults,
  renderMarkdown,
  renderTerminal,
} from "../../report/index.js";
import { jsonOutput, STDOUT, warn, writeOutput } from "../output.js";

export interface CompareFlags extends CompareOptions {
  readonly json?: boolean;
  readonly markdown?: boolean;
}

export async function compare(dirA: string, dirB: string | undefined, flags: CompareFlags): Promise<void> {
  const a = await RunResults.read(dirA);
  const b = dirB === undefined || resolve(dirB) === resolve(dirA) ? a : await RunResults.read(dirB);
  const comparison = compareRuns(a, b, flags);
  const render = flags.markdown ? renderMarkdown : renderTerminal;
  await writeOutput(STDOUT, flags.json ? jsonOutput(comparison) : render(comparisonSections(comparison)));
  const { complete, gate } = comparison;
  if (!complete || gate?.passed === false) process.exitCode = 1;
  // JSON and Markdown are usually redirected to a file, so the reasons also go to stderr, where a CI log shows them.
  if (flags.json || flags.markdown) for (const { message } of gate?.failures ?? []) warn(message);
}

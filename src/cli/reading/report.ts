import { InputError } from "../../errors/index.js";
import {
  csvLines,
  junitLines,
  plainLine,
  renderMarkdown,
  renderTerminal,
  summarise,
  summarySections,
} from "../../report/index.js";
import { privateFile, publicFile, ReportSource } from "../../web/index.js";
import { checkOutputFile, jsonOutput, STDOUT, writeOutput } from "../output.js";

export interface ReportFlags {
  readonly json?: boolean;
  readonly csv?: string;
  readonly junit?: string;
  readonly markdown?: string | true;
  readonly html?: string;
  readonly public?: boolean;
  readonly transcriptMb?: number;
}

function checkPageFlags(flags: ReportFlags, outputs: number): void {
  if (flags.html === undefined && (flags.public || flags.transcriptMb !== undefined)) {
    throw new InputError("bad_flag", "--public and --transcript-mb shape the page. Add --html FILE.");
  }
  if (flags.public && outputs > 1) {
    throw new InputError(
      "bad_flag",
      "--public covers only --html: --csv, --json, --junit and --markdown hold private details. Ask for them separately.",
    );
  }
}

export async function report(dirs: readonly string[], flags: ReportFlags): Promise<void> {
  const markdown = flags.markdown === true ? STDOUT : flags.markdown;
  const targets = [flags.json ? STDOUT : undefined, flags.csv, flags.junit, markdown, flags.html].filter(
    (target) => target !== undefined,
  );
  if (new Set(targets).size < targets.length) {
    throw new InputError("bad_flag", "Two outputs would go to one place. Give each a file of its own.");
  }
  checkPageFlags(flags, targets.length);
  for (const target of targets) checkOutputFile(target);

  const source = await ReportSource.read(dirs);
  const { runs } = source;
  const summary = summarise(runs);
  if (flags.html !== undefined) {
    const page = flags.public ? publicFile(source) : privateFile(source, flags.transcriptMb);
    await writeOutput(flags.html, page);
  }
  if (flags.csv !== undefined) await writeOutput(flags.csv, csvLines(runs.map(({ dir }) => dir)));
  if (flags.junit !== undefined) await writeOutput(flags.junit, junitLines(dirs));
  if (markdown !== undefined) await writeOutput(markdown, renderMarkdown(summarySections(summary)));
  if (flags.json) await writeOutput(STDOUT, jsonOutput(summary));
  // With --public the terminal's summary is left out too: it names tags, and may end up in a public log.
  if (!targets.includes(STDOUT) && !flags.public) await writeOutput(STDOUT, renderTerminal(summarySections(summary)));
  if (flags.html !== undefined && flags.html !== STDOUT) {
    const contents = flags.public
      ? "It holds scores only."
      : "It contains answers (each task's expected records); --public leaves them out.";
    process.stderr.write(`Wrote ${plainLine(flags.html)}. ${contents}\n`);
  }
  if (!summary.complete) process.exitCode = 1;
}

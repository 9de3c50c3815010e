import { formatCount, matchingTrials, RunResults, type TrialChoice, trialText } from "../../report/index.js";
import { readTrialAt } from "../../runs/index.js";
import { jsonOutput, STDOUT, writeOutput } from "../output.js";

export interface ShowFlags extends Omit<TrialChoice, "task"> {
  readonly full?: boolean;
  readonly json?: boolean;
}

export async function show(dir: string, task: string | undefined, flags: ShowFlags): Promise<void> {
  const run = await RunResults.read(dir);
  const [chosen, ...others] = matchingTrials(run, { ...flags, task });
  const trial = await readTrialAt(dir, chosen.span);
  await writeOutput(STDOUT, flags.json ? jsonOutput(trial) : trialText(run.manifest, trial, flags.full));
  if (others.length > 0) {
    process.stderr.write(
      `\n${formatCount(others.length, "more trial")}: to choose one, name its task after the folder, or add --model or --repetition.\n`,
    );
  }
}

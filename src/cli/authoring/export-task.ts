// `export --format task`: saves one trial of a run as a task file.
import { join } from "node:path";
import { conversationOf, draftTask, entriesFromEvents } from "../../authoring/index.js";
import { benchmarkNamed } from "../../benchmarks/index.js";
import { InputError } from "../../errors/index.js";
import { matchingTrials, RunResults, requireKnown, type TrialChoice } from "../../report/index.js";
import { gradingInputOf, readTrialAt, savedSource, type Trial } from "../../runs/index.js";
import { type FolderTask, findTask } from "../../scenario/index.js";
import { isScenarioName } from "../config.js";
import { warn } from "../output.js";
import { assertCanWriteTask, checkNewTasks, outPath, withScenario, writeTask } from "./new-tasks.js";

interface ExportTaskFlags extends TrialChoice {
  readonly out?: string;
  readonly into?: string;
  readonly scenario?: string;
  readonly all?: boolean;
}

/**
 * Chooses a trial that passed, because what it did becomes the expectation. With --all it falls back to a failed one.
 */
async function chooseTrial(run: RunResults, flags: ExportTaskFlags): Promise<Trial> {
  const refuse = (code: string, problem: string): InputError => new InputError(code, problem, { file: run.dir });
  requireKnown(
    "scenario",
    flags.scenario,
    run.manifest.scenarios.map(({ name }) => name),
    run.dir,
  );
  const trials = matchingTrials(run, flags).filter(({ task_uid }) =>
    task_uid.startsWith(flags.scenario ? `${flags.scenario}:` : ""),
  );
  const uids = [...new Set(trials.map(({ task_uid }) => task_uid))];
  if (uids.length > 1)
    throw refuse("several_tasks", `a task is made from one trial. Choose with --task, such as --task ${uids[0]}.`);
  const [pass, fail] = ["pass", "fail"].map((wanted) => trials.find(({ verdict }) => verdict === wanted));
  const chosen = pass ?? (flags.all ? fail : undefined);
  if (chosen) return readTrialAt(run.dir, chosen.span);
  const hint = fail ? " What a trial did becomes the expected outcome, so a failed one needs --all." : "";
  throw refuse("no_trial", `no trial that fits has passed.${hint}`);
}

export async function exportTask(dir: string, flags: ExportTaskFlags): Promise<void> {
  const run = await RunResults.read(dir);
  const trial = await chooseTrial(run, flags);
  const { task_uid: uid, model, repetition, verdict } = trial;
  // A scenario folder may have the same name as a benchmark, but only a real benchmark has provenance.
  const { provenance = {} } = run.manifest.scenarios.find(({ name }) => name === trial.scenario) ?? {};
  if (benchmarkNamed(trial.scenario) && Object.keys(provenance).length > 0) {
    throw new InputError("not_writable", `${trial.scenario} is a benchmark, and its tasks can't be written as files.`);
  }
  const name = flags.into ?? savedSource(dir, trial.scenario, isScenarioName);
  if (!name) throw new InputError("unknown_scenario", `Say where the scenario "${trial.scenario}" is, with --into.`);
  const file = await withScenario(name, [], async (scenario) => {
    const id = uid.slice(trial.scenario.length + 1);
    const base = findTask([scenario], `${scenario.name}:${id}`).task as FolderTask;
    const target = flags.out ? outPath(scenario, flags.out) : join(outPath(scenario, undefined), `from-${id}.yaml`);
    assertCanWriteTask(scenario, target);
    if (scenario.hash !== trial.scenario_hash)
      warn("The scenario has changed since the run. The trial is replayed in it as it is now.");
    const conversation = conversationOf(entriesFromEvents(gradingInputOf(trial).events));
    if (!conversation) throw new InputError("bad_run", `The trial of ${uid} has no request.`, { file: dir });
    if (conversation.request !== base.request.trim()) {
      throw new InputError(
        "task_changed",
        `${uid} is no longer the task that the run played, so its rows can't be had.`,
      );
    }
    const description = `What ${model} did in repetition ${repetition} of ${uid}, which ${verdict === "pass" ? "passed" : "failed"}.`;
    writeTask(target, await draftTask(scenario, conversation, { base, description }));
    return target;
  });
  await checkNewTasks(name, [file]);
}

import type { ToolSpec } from "../backends/backend.js";
import { InputError } from "../errors/input-error.js";
import { messageOf } from "../errors/stage-error.js";
import type { Expectation } from "../grading/state/expectation.js";
import { FROZEN_SPLITS, LevelCatalog } from "../scenario/catalog.js";
import type { FolderScenario } from "../scenario/folder-scenario.js";
import type { FolderTask } from "../scenario/folder-task.js";
import { narrow, uidsOf } from "../scenario/select-task.js";
import { callsOf, plainTask } from "./attempt.js";
import { playBaselines } from "./baselines.js";
import { ruleToolFlaws } from "./conduct.js";
import { taskDigest } from "./digest.js";
import { exampleFlaws } from "./examples.js";
import { type FuzzCounts, type FuzzStart, fuzzTools } from "./fuzz.js";
import { folded } from "./knowledge.js";
import type { Flaw, Origin, Problems } from "./problem.js";
import { proveTask } from "./prove-task.js";
import { type FirstPlay, partsOf, replayAll } from "./replay.js";
import { type Measured, measured } from "./tally.js";
import { WritableFields } from "./writable-fields.js";

const MAX_FUZZ_STARTS = 100;

export interface CheckProgress {
  readonly level: number;
  readonly stage: "proving" | "replaying";
  readonly done: number;
  readonly of: number;
}

export interface LevelOptions {
  /** How many training seeds to prove at each level, from 0. */
  readonly seeds: number;
  /** Default: every family, and the tasks that have none. */
  readonly family?: string | undefined;
  /** Leave out the generated tasks of the frozen splits, the random calls and the replay. Default: false. */
  readonly quick?: boolean | undefined;
  /** Also play the scripted agents that have a bad habit. Default: false. */
  readonly baselines?: boolean | undefined;
  readonly onProgress?: ((progress: CheckProgress) => void) | undefined;
}

export interface LevelResult {
  readonly measured: readonly Measured[];
  readonly toolNames: readonly string[];
  readonly randomCalls: FuzzCounts;
  /** Whether every frozen task could be made, and has an expectation. */
  readonly frozenWhole: boolean;
}

/** One pass over a level's tasks, and what the later proofs need from it. */
class TaskPass {
  readonly measured: Measured[] = [];
  readonly plays: FirstPlay[] = [];
  readonly starts: FuzzStart[] = [];
  /** The tasks with no flaw so far that write out their expectation. A derived one leaves no field free. */
  readonly proven: [Origin, Expectation][] = [];
  frozenWhole = true;
  private readonly frozenByDigest = new Map<string, string>();

  constructor(
    private readonly scenario: FolderScenario,
    private readonly level: number,
    private readonly tools: readonly ToolSpec[],
    private readonly briefing: string,
    private readonly options: LevelOptions,
    private readonly problems: Problems,
  ) {}

  async run(): Promise<void> {
    const { scenario, level } = this;
    const { seeds, family, quick, onProgress } = this.options;
    const source = narrow(scenario, { level, family });
    // One family's catalog has no written tasks.
    const whole = source.catalog instanceof LevelCatalog ? source.catalog : undefined;
    const frozen = FROZEN_SPLITS.flatMap((split) =>
      quick ? (whole?.writtenUids(split) ?? []) : uidsOf(source, split),
    );
    const training = whole?.trainingUids(seeds) ?? uidsOf(source, "train", 0, seeds);
    for (const [done, uid] of [...frozen, ...training].entries()) {
      onProgress?.({ level, stage: "proving", done, of: frozen.length + training.length });
      let task: FolderTask;
      try {
        task = scenario.catalog.get(uid) as FolderTask;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const topic = error.problem.split(",")[0];
        this.problems.add(error.place ?? scenario.parts, [{ code: "generator_fails", topic, message: error.problem }]);
        if (done >= frozen.length) continue;
        this.frozenWhole = false;
        // Level 0 draws every task against the frozen ones, so the rest would fail in the same way.
        if (level === 0) return;
        continue;
      }
      await this.prove(task).catch((error: unknown) => {
        this.frozenWhole &&= task.split === "train";
        const message = messageOf(error).replace(`${task.file}: `, "");
        this.problems.add(task, [{ code: "solution_breaks", message }]);
      });
    }
  }

  private async prove(given: FolderTask): Promise<void> {
    const { scenario, problems, options } = this;
    const misnamed = scenario.external ? ruleToolFlaws(given, this.tools) : [];
    problems.add(given, misnamed);
    const task = await plainTask(scenario, given);
    if (misnamed.length > 0) {
      this.measured.push(measured(task, undefined));
      return;
    }
    const { flaws, record } = await proveTask(scenario, task, this.briefing);
    const baselines = options.baselines ? await playBaselines(scenario, task, record) : undefined;
    problems.add(task, [...flaws, ...(baselines?.flaws ?? [])]);
    if (given.needsJudge) {
      problems.add(task, [
        { code: "rubrics_unchecked", message: "Rubrics need a judge, so only the state was proven." },
      ]);
    }
    this.measured.push(measured(task, record && callsOf(record).length, baselines?.results));
    if (options.quick) return;

    const digest = taskDigest(given, await scenario.expectationOf(given));
    problems.add(task, this.twinFlaws(given, digest));
    const { file, family, uid } = task;
    if (record) this.plays.push({ origin: { file, family, uid }, task: digest, parts: partsOf(record) });
    if (flaws.length === 0 && given.expectation) this.proven.push([{ file, family, uid }, task.expectation]);
    if (this.starts.length < MAX_FUZZ_STARTS) this.starts.push({ task, record });
  }

  private *twinFlaws({ uid, split }: FolderTask, digest: string): Generator<Flaw> {
    const twin = this.frozenByDigest.get(digest);
    if (split !== "train") this.frozenByDigest.set(digest, uid);
    else if (twin) yield { code: "frozen_in_training", message: `This training task is the same as ${twin}.` };
  }
}

/** Proves one level's tasks against its own instructions and tools. Undefined when its backend doesn't start. */
export async function checkLevel(
  scenario: FolderScenario,
  level: number,
  options: LevelOptions,
  problems: Problems,
): Promise<LevelResult | undefined> {
  const { file, toolsFile = file, specs } = scenario.parts;
  const tools = await scenario.listTools(level).catch((error: unknown) => {
    problems.add({ file }, [{ code: "backend_fails", message: messageOf(error) }]);
  });
  if (!tools) return undefined;
  for (const tool of tools) {
    const inProcess = scenario.toolsAt(level).byName.get(tool.name);
    problems.add({ file: inProcess ? toolsFile : file }, exampleFlaws(tool, inProcess));
  }

  const briefing = folded(scenario.instructionsAt(level) + JSON.stringify(tools));
  const pass = new TaskPass(scenario, level, tools, briefing, options, problems);
  await pass.run();
  const writable = new WritableFields(specs);
  const randomCalls = await fuzzTools(scenario, level, pass.starts, writable, problems);
  for (const [origin, expectation] of pass.proven) problems.add(origin, writable.flaws(expectation));
  const onReplay = (done: number): void =>
    options.onProgress?.({ level, stage: "replaying", done, of: pass.plays.length });
  if (pass.plays.length > 0) await replayAll(file, pass.plays, problems, onReplay);
  return {
    measured: pass.measured,
    toolNames: tools.map(({ name }) => name),
    randomCalls,
    frozenWhole: pass.frozenWhole,
  };
}

// Checks one level of a scenario: proves each task, fuzzes the tools, and then replays the solutions.
import type { ToolSpec } from "../backends/index.js";
import { InputError, messageOf } from "../errors/index.js";
import type { Expectation } from "../grading/index.js";
import {
  type FolderScenario,
  type FolderTask,
  FROZEN_SPLITS,
  LevelCatalog,
  tasksInScope,
  uidsOf,
} from "../scenario/index.js";
import { callsOf, type ModelFreeTask, modelFreeTask } from "./attempt.js";
import { type BaselineResults, playBaselines } from "./baselines.js";
import { levelOfUid } from "./chosen-tasks.js";
import { concurrencyOf, mapConcurrently } from "./concurrency.js";
import { taskDigest } from "./digest.js";
import type { Flaw, Origin, Problems } from "./problem.js";
import { ruleToolFlaws } from "./proofs/conduct.js";
import { type Proof, type ProofContext, proveTask } from "./proofs/prove-task.js";
import { IdlePlayer } from "./recorded-backend.js";
import { episodeDigests, type ReplayTarget, replayAll } from "./replay.js";
import { measureTask, type TaskMeasurement } from "./task-counts.js";
import { exampleFlaws } from "./tools/examples.js";
import { type FuzzCounts, type FuzzStart, fuzzTools } from "./tools/fuzz.js";
import { WritableFields } from "./tools/writable-fields.js";
import { foldCase } from "./values.js";

const MAX_FUZZ_STARTS = 100;

export interface CheckProgress {
  readonly level: number;
  readonly stage: "starting" | "proving" | "replaying";
  readonly done: number;
  readonly of: number;
}

export interface LevelOptions {
  /** How many training seeds to prove at each level, from 0. */
  readonly seeds: number;
  /** Prove only this family's tasks. Default: every family, and the tasks that belong to none. */
  readonly family?: string | undefined;
  /** The UIDs of the only tasks to prove. Default: all. */
  readonly tasks?: readonly string[] | undefined;
  /** How many tasks are played at once on external servers. Default: one for each core, up to 8. */
  readonly concurrency?: number | undefined;
  /**
   * Leave out the generated tasks of the frozen splits, the random calls, the replay, and the other proofs that would
   * start an external server again. Default: false.
   */
  readonly quick?: boolean | undefined;
  /** Also play the scripted agents that have a bad habit. Default: false. */
  readonly baselines?: boolean | undefined;
  readonly onProgress?: ((progress: CheckProgress) => void) | undefined;
}

export interface LevelResult {
  readonly measurements: readonly TaskMeasurement[];
  readonly toolNames: readonly string[];
  readonly randomCalls: FuzzCounts;
  /** Whether every frozen task could be generated and has an expectation. If not, frozen.json can't be compared. */
  readonly frozenComplete: boolean;
}

/** What the proofs of one task found. */
interface TaskResult {
  /** The task as the catalog gave it, with its rubrics. */
  readonly original: FolderTask;
  readonly flaws: readonly Flaw[];
  /** Absent when the task's expectation could not be computed, or a proof threw. */
  readonly task?: ModelFreeTask;
  readonly proof?: Proof;
  readonly baselines?: BaselineResults | undefined;
}

/** Proves each task of a level, and collects what the fuzzer and the replay need afterwards. */
class LevelProver {
  readonly measurements: TaskMeasurement[] = [];
  readonly replayTargets: ReplayTarget[] = [];
  readonly fuzzStarts: FuzzStart[] = [];
  /**
   * The explicit expectations of the tasks that have no flaw so far, to be searched for fields that they leave
   * unconstrained. An expectation that is derived from the solution constrains every field, so it isn't listed.
   */
  readonly explicitExpectations: [Origin, Expectation][] = [];
  frozenComplete = true;
  private readonly frozenByDigest = new Map<string, string>();
  private readonly context: ProofContext;

  constructor(
    private readonly scenario: FolderScenario,
    private readonly level: number,
    private readonly tools: readonly ToolSpec[],
    private readonly options: LevelOptions,
    private readonly problems: Problems,
  ) {
    const { quick } = options;
    const promptText = foldCase(scenario.instructionsAt(level) + JSON.stringify(tools));
    const idle = quick && scenario.external ? undefined : new IdlePlayer(scenario).play;
    this.context = { scenario, promptText, idle };
  }

  async run(): Promise<void> {
    const { level, options } = this;
    const { frozen, training } = this.uids();
    const of = frozen.length + training.length;
    let done = 0;
    options.onProgress?.({ level, stage: "proving", done, of });
    const tasks = this.generateTasks(frozen, training);
    const concurrency = concurrencyOf(this.scenario, options.concurrency);
    for await (const result of mapConcurrently(tasks, concurrency, (task) => this.prove(task))) {
      await this.collect(result);
      options.onProgress?.({ level, stage: "proving", done: ++done, of });
    }
  }

  private uids(): { frozen: readonly string[]; training: readonly string[] } {
    const { scenario, level } = this;
    const { seeds, family, quick, tasks } = this.options;
    if (tasks) return { frozen: [], training: tasks.filter((uid) => levelOfUid(scenario, uid) === level) };
    const source = tasksInScope(scenario, { level, family });
    // Only a whole level's catalog has tasks from files. A single family's has none.
    const levelCatalog = source.catalog instanceof LevelCatalog ? source.catalog : undefined;
    return {
      frozen: FROZEN_SPLITS.flatMap((split) =>
        quick ? (levelCatalog?.writtenUids(split) ?? []) : uidsOf(source, split),
      ),
      training: levelCatalog?.trainingUids(seeds) ?? uidsOf(source, "train", 0, seeds),
    };
  }

  /** Yields each task, and reports those whose generator fails. */
  private *generateTasks(frozen: readonly string[], training: readonly string[]): Generator<FolderTask> {
    for (const [index, uid] of [...frozen, ...training].entries()) {
      try {
        yield this.scenario.catalog.get(uid) as FolderTask;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const flaw: Flaw = { code: "generator_fails", topic: error.problem.split(",")[0], message: error.problem };
        this.problems.add({ file: this.scenario.parts.file }, [{ ...flaw, place: error.place }]);
        if (index >= frozen.length) continue;
        this.frozenComplete = false;
        // At level 0, generating any task needs the frozen tasks first, so all the others would fail in the same way.
        if (this.level === 0) return;
      }
    }
  }

  private async prove(original: FolderTask): Promise<TaskResult> {
    const { scenario } = this;
    const ruleFlaws = scenario.external ? ruleToolFlaws(original, this.tools) : [];
    try {
      const task = await modelFreeTask(scenario, original);
      if (ruleFlaws.length > 0) return { original, task, flaws: ruleFlaws };
      const proof = await proveTask(this.context, task);
      const baselines = this.options.baselines ? await playBaselines(scenario, task, proof.record) : undefined;
      const flaws = [...proof.flaws, ...(baselines?.flaws ?? [])];
      if (original.needsJudge) {
        flaws.push({ code: "rubrics_unchecked", message: "Rubrics need a judge, so only the state was proven." });
      }
      return { original, task, flaws, proof, baselines: baselines?.results };
    } catch (error) {
      const message = messageOf(error).replace(`${original.file}: `, "");
      return { original, flaws: [...ruleFlaws, { code: "solution_breaks", message }] };
    }
  }

  private async collect({ original, flaws, task, proof, baselines }: TaskResult): Promise<void> {
    const { file, line, family, uid } = original;
    const origin = { file, line, family, uid };
    this.problems.add(origin, flaws);
    this.frozenComplete &&= task !== undefined || original.split === "train";
    if (!task) return;
    const record = proof?.record;
    this.measurements.push(measureTask(task, record && callsOf(record).length, baselines));
    if (!proof || this.options.quick) return;

    const digest = taskDigest(original, await this.scenario.expectationOf(original));
    this.problems.add(origin, this.duplicateFlaws(original, digest));
    if (record) this.replayTargets.push({ origin, taskDigest: digest, digests: episodeDigests(this.scenario, record) });
    if (proof.flaws.length === 0 && original.expectation) this.explicitExpectations.push([origin, task.expectation]);
    if (this.fuzzStarts.length < MAX_FUZZ_STARTS) this.fuzzStarts.push({ task, record });
  }

  /** Reports a training task that equals a frozen one. It relies on the frozen tasks coming first. */
  private *duplicateFlaws({ uid, split }: FolderTask, digest: string): Generator<Flaw> {
    const duplicate = this.frozenByDigest.get(digest);
    if (split !== "train") this.frozenByDigest.set(digest, uid);
    else if (duplicate)
      yield { code: "frozen_in_training", message: `This training task is the same as ${duplicate}.` };
  }
}

/** Proves one level's tasks against its own instructions and tools. Returns undefined if the backend doesn't start. */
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

  const prover = new LevelProver(scenario, level, tools, options, problems);
  await prover.run();
  const writable = new WritableFields(specs);
  const randomCalls = await fuzzTools(scenario, level, prover.fuzzStarts, writable, problems);
  for (const [origin, expectation] of prover.explicitExpectations) problems.add(origin, writable.flaws(expectation));
  const onReplay = (done: number, of: number): void => options.onProgress?.({ level, stage: "replaying", done, of });
  if (prover.replayTargets.length > 0)
    await replayAll(scenario, prover.replayTargets, problems, concurrencyOf(scenario, options.concurrency), onReplay);
  return {
    measurements: prover.measurements,
    toolNames: tools.map(({ name }) => name),
    randomCalls,
    frozenComplete: prover.frozenComplete,
  };
}

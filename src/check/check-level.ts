import { availableParallelism } from "node:os";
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
import { callsOf, type PlainTask, plainTask } from "./attempt.js";
import { type BaselineResults, playBaselines } from "./baselines.js";
import { levelOfUid } from "./chosen-tasks.js";
import { mapConcurrently } from "./concurrency.js";
import { taskDigest } from "./digest.js";
import type { Flaw, Origin, Problems } from "./problem.js";
import { ruleToolFlaws } from "./proofs/conduct.js";
import { folded } from "./proofs/learnable-values.js";
import { type Proof, type ProofContext, proveTask } from "./proofs/prove-task.js";
import { IdleTapes } from "./recorded-backend.js";
import { type FirstPlay, partsOf, replayAll } from "./replay.js";
import { type Measured, measured } from "./task-counts.js";
import { exampleFlaws } from "./tools/examples.js";
import { type FuzzCounts, type FuzzStart, fuzzTools } from "./tools/fuzz.js";
import { WritableFields } from "./tools/writable-fields.js";

const MAX_FUZZ_STARTS = 100;
const MAX_WIDTH = 8;

export interface CheckProgress {
  readonly level: number;
  readonly stage: "starting" | "proving" | "replaying";
  readonly done: number;
  readonly of: number;
}

export interface LevelOptions {
  /** How many training seeds to prove at each level, from 0. */
  readonly seeds: number;
  /** Default: every family, and the tasks that have none. */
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
  readonly measured: readonly Measured[];
  readonly toolNames: readonly string[];
  readonly randomCalls: FuzzCounts;
  /** Whether every frozen task could be made, and has an expectation. */
  readonly frozenWhole: boolean;
}

/** What the proofs of one task found. */
interface Proven {
  readonly given: FolderTask;
  readonly flaws: readonly Flaw[];
  /** Absent when its expectation can't be had. */
  readonly task?: PlainTask;
  readonly proof?: Proof;
  readonly baselines?: BaselineResults | undefined;
}

/** How many tasks are played at once. In-process tools never wait, so for them more would gain nothing. */
export function concurrencyOf(
  { external, exclusive }: FolderScenario,
  { concurrency }: Pick<LevelOptions, "concurrency"> = {},
): number {
  if (!external || exclusive) return 1;
  return concurrency ?? Math.min(availableParallelism(), MAX_WIDTH);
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
  private readonly context: ProofContext;

  constructor(
    private readonly scenario: FolderScenario,
    private readonly level: number,
    private readonly tools: readonly ToolSpec[],
    private readonly options: LevelOptions,
    private readonly problems: Problems,
  ) {
    const { quick } = options;
    const briefing = folded(scenario.instructionsAt(level) + JSON.stringify(tools));
    const idle = quick && scenario.external ? undefined : new IdleTapes(scenario).play;
    this.context = { scenario, briefing, idle };
  }

  async run(): Promise<void> {
    const { level, options } = this;
    const { frozen, training } = this.uids();
    const of = frozen.length + training.length;
    let done = 0;
    options.onProgress?.({ level, stage: "proving", done, of });
    const tasks = this.made(frozen, training);
    for await (const proven of mapConcurrently(tasks, concurrencyOf(this.scenario, options), (task) =>
      this.prove(task),
    )) {
      await this.note(proven);
      options.onProgress?.({ level, stage: "proving", done: ++done, of });
    }
  }

  private uids(): { frozen: readonly string[]; training: readonly string[] } {
    const { scenario, level } = this;
    const { seeds, family, quick, tasks } = this.options;
    if (tasks) return { frozen: [], training: tasks.filter((uid) => levelOfUid(scenario, uid) === level) };
    const source = tasksInScope(scenario, { level, family });
    // One family's catalog has no written tasks.
    const whole = source.catalog instanceof LevelCatalog ? source.catalog : undefined;
    return {
      frozen: FROZEN_SPLITS.flatMap((split) => (quick ? (whole?.writtenUids(split) ?? []) : uidsOf(source, split))),
      training: whole?.trainingUids(seeds) ?? uidsOf(source, "train", 0, seeds),
    };
  }

  private *made(frozen: readonly string[], training: readonly string[]): Generator<FolderTask> {
    for (const [index, uid] of [...frozen, ...training].entries()) {
      try {
        yield this.scenario.catalog.get(uid) as FolderTask;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const flaw: Flaw = { code: "generator_fails", topic: error.problem.split(",")[0], message: error.problem };
        this.problems.add({ file: this.scenario.parts.file }, [{ ...flaw, place: error.place }]);
        if (index >= frozen.length) continue;
        this.frozenWhole = false;
        // Level 0 draws every task against the frozen ones, so the rest would fail in the same way.
        if (this.level === 0) return;
      }
    }
  }

  private async prove(given: FolderTask): Promise<Proven> {
    const { scenario } = this;
    const misnamed = scenario.external ? ruleToolFlaws(given, this.tools) : [];
    try {
      const task = await plainTask(scenario, given);
      if (misnamed.length > 0) return { given, task, flaws: misnamed };
      const proof = await proveTask(this.context, task);
      const played = this.options.baselines ? await playBaselines(scenario, task, proof.record) : undefined;
      const flaws = [...proof.flaws, ...(played?.flaws ?? [])];
      if (given.needsJudge) {
        flaws.push({ code: "rubrics_unchecked", message: "Rubrics need a judge, so only the state was proven." });
      }
      return { given, task, flaws, proof, baselines: played?.results };
    } catch (error) {
      const message = messageOf(error).replace(`${given.file}: `, "");
      return { given, flaws: [...misnamed, { code: "solution_breaks", message }] };
    }
  }

  private async note({ given, flaws, task, proof, baselines }: Proven): Promise<void> {
    const { file, line, family, uid } = given;
    const origin = { file, line, family, uid };
    this.problems.add(origin, flaws);
    this.frozenWhole &&= task !== undefined || given.split === "train";
    if (!task) return;
    const record = proof?.record;
    this.measured.push(measured(task, record && callsOf(record).length, baselines));
    if (!proof || this.options.quick) return;

    const digest = taskDigest(given, await this.scenario.expectationOf(given));
    this.problems.add(origin, this.twinFlaws(given, digest));
    if (record) this.plays.push({ origin, task: digest, parts: partsOf(this.scenario, record) });
    if (proof.flaws.length === 0 && given.expectation) this.proven.push([origin, task.expectation]);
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

  const pass = new TaskPass(scenario, level, tools, options, problems);
  await pass.run();
  const writable = new WritableFields(specs);
  const randomCalls = await fuzzTools(scenario, level, pass.starts, writable, problems);
  for (const [origin, expectation] of pass.proven) problems.add(origin, writable.flaws(expectation));
  const onReplay = (done: number, of: number): void => options.onProgress?.({ level, stage: "replaying", done, of });
  if (pass.plays.length > 0)
    await replayAll(scenario, pass.plays, problems, concurrencyOf(scenario, options), onReplay);
  return {
    measured: pass.measured,
    toolNames: tools.map(({ name }) => name),
    randomCalls,
    frozenWhole: pass.frozenWhole,
  };
}

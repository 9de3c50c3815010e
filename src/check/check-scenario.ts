import { InputError } from "../errors/input-error.js";
import { messageOf } from "../errors/stage-error.js";
import { groupBy } from "../grading/group-by.js";
import type { Expectation } from "../grading/state/expectation.js";
import type { FolderScenario } from "../scenario/folder-scenario.js";
import type { FolderTask } from "../scenario/folder-task.js";
import { uidsOf } from "../scenario/select-task.js";
import { attempt, callsOf, plainTask } from "./attempt.js";
import { taskDigest } from "./digest.js";
import { exampleFlaws } from "./examples.js";
import { compareFrozen, type FrozenStatus, freeze, frozenFile } from "./frozen.js";
import { type FuzzCounts, type FuzzStart, fuzzTools } from "./fuzz.js";
import { folded } from "./knowledge.js";
import { type Flaw, type Origin, type Problem, Problems } from "./problem.js";
import { proveTask } from "./prove-task.js";
import { type FirstPlay, partsOf, replayAll } from "./replay.js";
import { BASELINES, type Baseline, type Figures, figuresOf, type Measured, measured } from "./tally.js";
import { WritableFields } from "./writable-fields.js";

const MOST_FUZZ_STARTS = 100;

export interface CheckOptions {
  /** How many training seeds to prove, from 0. */
  readonly seeds: number;
  /** Also play the `obedient` and `first_hit` agents. Default: false. */
  readonly baselines?: boolean | undefined;
  /** Write frozen.json if nothing fails. Default: false. */
  readonly freeze?: boolean | undefined;
}

/** As `check --json` prints it. */
export interface CheckReport extends Figures {
  readonly scenario: string;
  readonly version: string;
  readonly ok: boolean;
  readonly tools: number;
  readonly seeds: number;
  readonly families: Readonly<Record<string, Figures>>;
  readonly random_calls: FuzzCounts;
  readonly frozen: FrozenStatus | "unknown";
  readonly problems: readonly Problem[];
}

/** One pass over a scenario's tasks, and what the later proofs need from it. */
class TaskPass {
  readonly measured: Measured[] = [];
  readonly plays: FirstPlay[] = [];
  readonly starts: FuzzStart[] = [];
  /** The tasks with no flaw so far that write out their expectation. A derived one leaves no field free. */
  readonly proven: [Origin, Expectation][] = [];
  /** Whether every frozen task could be made, and has an expectation. */
  frozenWhole = true;
  private readonly frozenByDigest = new Map<string, string>();

  constructor(
    private readonly scenario: FolderScenario,
    private readonly briefing: string,
    private readonly baselines: readonly Baseline[],
    private readonly problems: Problems,
  ) {}

  async run(seeds: number): Promise<void> {
    const { scenario } = this;
    const { catalog } = scenario.parts;
    const frozen = [...uidsOf(scenario, "test"), ...uidsOf(scenario, "validation")];
    const training = catalog.trainingUids(seeds);
    for (const [at, uid] of [...frozen, ...training].entries()) {
      let task: FolderTask;
      try {
        task = catalog.get(uid) as FolderTask;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const topic = error.problem.split(",")[0];
        this.problems.add(error.place ?? scenario.parts, [{ code: "generator_fails", topic, message: error.problem }]);
        if (at >= frozen.length) continue;
        // Every generated task is drawn against the frozen ones, so the rest would fail in the same way.
        this.frozenWhole = false;
        return;
      }
      await this.prove(task).catch((error: unknown) => {
        this.frozenWhole &&= task.split === "train";
        const message = messageOf(error).replace(`${task.file}: `, "");
        this.problems.add(task, [{ code: "solution_breaks", message }]);
      });
    }
  }

  private async prove(given: FolderTask): Promise<void> {
    const { scenario, problems } = this;
    const task = await plainTask(scenario, given);
    const { flaws, record } = await proveTask(scenario, task, this.briefing);
    const digest = taskDigest(given, await scenario.expectationOf(given));
    problems.add(task, [...flaws, ...this.catalogFlaws(given, digest)]);
    const { file, family, uid } = task;
    if (record) this.plays.push({ origin: { file, family, uid }, task: digest, parts: partsOf(record) });
    if (flaws.length === 0 && given.expectation) this.proven.push([{ file, family, uid }, task.expectation]);
    if (this.starts.length < MOST_FUZZ_STARTS) this.starts.push({ task, record });
    const passed: Baseline[] = [];
    for (const agent of task.solve ? this.baselines : []) {
      if ((await attempt(scenario, task, agent)).verdict === "pass") passed.push(agent);
    }
    this.measured.push(measured(task, record && callsOf(record).length, passed));
  }

  private *catalogFlaws({ uid, split, needsJudge }: FolderTask, digest: string): Generator<Flaw> {
    if (needsJudge) yield { code: "rubrics_unchecked", message: "Rubrics need a judge, so only the state was proven." };
    const twin = this.frozenByDigest.get(digest);
    if (split !== "train") this.frozenByDigest.set(digest, uid);
    else if (twin) yield { code: "frozen_in_training", message: `This training task is the same as ${twin}.` };
  }
}

/** Proves a scenario's tasks and tools, with no model. */
export async function checkScenario(scenario: FolderScenario, options: CheckOptions): Promise<CheckReport> {
  const { file, toolsFile = file, tools: own } = scenario.parts;
  const problems = new Problems();
  const started = await scenario.listTools().catch((error: unknown) => {
    problems.add({ file }, [{ code: "backend_fails", message: messageOf(error) }]);
  });
  const tools = started ?? [];
  for (const tool of tools) {
    const inProcess = own.byName.get(tool.name);
    problems.add({ file: inProcess ? toolsFile : file }, exampleFlaws(tool, inProcess));
  }

  const baselines = options.baselines ? BASELINES : [];
  const pass = new TaskPass(scenario, folded(scenario.instructions + JSON.stringify(tools)), baselines, problems);
  if (started) await pass.run(options.seeds);
  const writable = new WritableFields(scenario.parts.specs);
  const randomCalls = await fuzzTools(scenario, pass.starts, writable, problems);
  for (const [origin, expectation] of pass.proven) problems.add(origin, writable.flaws(expectation));
  await replayAll(file, pass.plays, problems);

  const sound = (): boolean => problems.list().every(({ severity }) => severity !== "error");
  let frozen = started && pass.frozenWhole ? await compareFrozen(scenario) : { status: "unknown" as const, flaws: [] };
  if (options.freeze && sound() && frozen.status !== "changed") {
    await freeze(scenario);
    frozen = { status: "frozen", flaws: [] };
  }
  problems.add({ file: frozenFile(scenario) }, frozen.flaws);

  const byFamily = groupBy(pass.measured, ({ family }) => family ?? "");
  const names = [...byFamily.keys()].filter(Boolean).sort();
  return {
    scenario: scenario.name,
    version: scenario.version,
    ok: sound(),
    tools: tools.length,
    seeds: scenario.catalog.endless("train") ? options.seeds : 0,
    ...figuresOf(pass.measured, baselines),
    families: Object.fromEntries(names.map((name) => [name, figuresOf(byFamily.get(name) ?? [], baselines)])),
    random_calls: randomCalls,
    frozen: frozen.status,
    problems: problems.list(),
  };
}

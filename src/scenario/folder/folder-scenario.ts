// Implements `Scenario` for a loaded scenario folder: opens its backends, grades its episodes and plays its solutions.
import { resolve } from "node:path";
import { type Actors, askJudge, userFor } from "../../actors/index.js";
import type { ExternalBackends } from "../../backends/external/index.js";
import { type Backend, InProcessBackend, type Toolbox, type ToolSpec, withLongIntegers } from "../../backends/index.js";
import { asStageError, type Place, StageError } from "../../errors/index.js";
import { tryParseJson } from "../../files/index.js";
import {
  type CheckContext,
  changesNothing,
  checksFor,
  type Expectation,
  expectNullInUnsetFields,
  type GradeInThread,
  gradePortably,
  isStateFinding,
  needsCallEffects,
  outcomeOf,
  progressOf,
  runChecks,
} from "../../grading/index.js";
import { inWorkerThread } from "../../process/index.js";
import { memoryCopy } from "../../stores/index.js";
import { type TableSpecs, WorldState } from "../../world/index.js";
import type { ScenarioFile } from "../format/scenario-file.js";
import type { Catalog, EpisodeRules, EpisodeSetup, Grade, GradingInput, OpenOptions, Scenario } from "../scenario.js";
import { RefusedCall, type SolverAgent } from "../solver.js";
import type { FolderCatalog } from "../tasks/catalog.js";
import type { FolderTask } from "../tasks/folder-task.js";
import { checkConductTools } from "../tasks/read-conduct.js";
import type { State } from "../tasks/state.js";
import { playSteps } from "../tasks/written-solution.js";
import { DEFAULT_TURN_POLICY } from "../turn-policy.js";
import type { FolderHashes } from "./folder-hash.js";
import { sourceOf } from "./locate.js";
import type { ScenarioStores } from "./scenario-stores.js";
import { explainUnseenWrites } from "./unseen-writes.js";

const gradeInWorkerThread: GradeInThread = (...args) =>
  inWorkerThread("grading/state/grade.js", gradePortably, ...args);

/** How many messages the user answers when a task doesn't say. */
const DEFAULT_USER_TURNS = 10;

export interface BackendOptions extends Pick<OpenOptions, "toolTimeoutMs" | "warn"> {
  /** Makes external servers report what each call changed, as in-process tools always do. Default: false. */
  readonly callEffects?: boolean;
}

/** The options for a backend that is opened outside an episode, such as to list its tools. */
const DEFAULT_BACKEND_OPTIONS: BackendOptions = { toolTimeoutMs: 120_000, warn: () => {} };

/** Something in a scenario that loads, but probably doesn't do what its author meant. */
export interface LoadWarning extends Place {
  readonly code: "idle_option" | "unread_file";
  readonly message: string;
}

/** The contents of a scenario folder, read and validated. */
export interface FolderParts extends FolderHashes {
  readonly config: ScenarioFile;
  /** The path of scenario.yaml. */
  readonly file: string;
  readonly folder: string;
  readonly instructions: string;
  /** The instructions at levels 1 to 5. */
  readonly levelInstructions: string;
  readonly specs: TableSpecs;
  readonly state: State;
  readonly stores: ScenarioStores;
  /** The in-process tools at level 0. */
  readonly tools: Toolbox;
  /** The in-process tools at each of levels 1 to 5, in order. */
  readonly levelTools: readonly Toolbox[];
  readonly toolsFile: string | undefined;
  readonly catalog: FolderCatalog;
  readonly warnings: readonly LoadWarning[];
  /** The absolute paths of the CSV and JSONL files that rows and tasks were read from. */
  readonly dataFiles: readonly string[];
  /** Loads the scenario again from the same files. */
  reload(): Promise<FolderScenario>;
}

/** Adapts an episode's judge for the grader. The function that it returns throws if no judge is configured. */
export function judgeOf({ judge }: Actors): CheckContext["judge"] {
  return (reply, question) => {
    if (!judge) throw new StageError("judge", "The task has rubrics, and no judge is configured.");
    return askJudge(judge, reply, question);
  };
}

export class FolderScenario implements Scenario<FolderTask> {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  readonly hash: string;
  readonly source: string | undefined;
  readonly instructions: string;
  readonly catalog: Catalog<FolderTask>;
  readonly usesProcesses: boolean;
  /** Whether any of the scenario's tools are on an external MCP server. */
  readonly external: boolean;
  readonly exclusive: boolean;
  readonly rules: EpisodeRules = {
    turns: DEFAULT_TURN_POLICY,
    contextOverflow: "graded",
    closingLine: true,
    evaluationOnly: false,
  };
  readonly provenance = {};
  /** For tasks without `expect`, the expectations that have been derived from their solutions. */
  private readonly derivedExpectations = new WeakMap<FolderTask, Expectation>();
  /** The list of tools at each level, once it has been asked for. */
  private readonly toolsByLevel = new Map<number, Promise<readonly ToolSpec[]>>();
  private servers: Promise<ExternalBackends> | undefined;

  constructor(readonly parts: FolderParts) {
    const { config } = parts;
    this.name = config.name;
    this.version = String(config.version);
    this.description = config.description;
    this.hash = parts.hash;
    this.source = sourceOf(parts.file);
    this.instructions = parts.instructions;
    this.catalog = parts.catalog;
    this.usesProcesses =
      Object.values(config.servers).some((server) => server.command !== undefined) || parts.stores.byName.size > 0;
    this.exclusive = Object.values(config.servers).some((server) => server.exclusive);
    this.external = Object.keys(config.servers).length > 0;
  }

  hashWithoutPrompts(promptFiles: readonly string[]): string {
    return this.parts.hashWithoutPrompts(promptFiles);
  }

  instructionsAt(level = 0): string {
    return level ? this.parts.levelInstructions : this.instructions;
  }

  /** The in-process tools at a level. */
  toolsAt(level = 0): Toolbox {
    return this.parts.levelTools[level - 1] ?? this.parts.tools;
  }

  listTools(level = 0): Promise<readonly ToolSpec[]> {
    const listing =
      this.toolsByLevel.get(level) ??
      this.withBackend({ ...this.parts.state, level }, DEFAULT_BACKEND_OPTIONS, (backend) => backend.tools).catch(
        (error: unknown) => {
          this.toolsByLevel.delete(level);
          throw error;
        },
      );
    this.toolsByLevel.set(level, listing);
    return listing;
  }

  async open(task: FolderTask, options: OpenOptions): Promise<EpisodeSetup> {
    // Deriving the expectation here finds a broken solution before an agent spends anything on the task.
    if (!task.expectation) await this.expectationOf(task, options);
    const { conduct } = task;
    const { toolTimeoutMs, warn } = options;
    const callEffects = needsCallEffects(conduct?.rules);
    const backend = await this.openBackend(task.state, { toolTimeoutMs, warn, callEffects });
    // Cache the tools, because listing them later would have to wait until this episode releases the server.
    if (this.exclusive) this.toolsByLevel.set(task.level ?? 0, Promise.resolve(backend.tools));
    try {
      if (conduct && this.external) checkConductTools(conduct, backend.tools);
    } catch (error) {
      await backend.close();
      throw asStageError("task", error);
    }
    return {
      request: task.request,
      systemInstructions: this.instructionsAt(task.level),
      user: task.user && userFor(task.user, options.actors),
      userTurns: task.user?.max_turns ?? DEFAULT_USER_TURNS,
      backend,
    };
  }

  async grade(task: FolderTask, gradingInput: GradingInput, actors: Actors): Promise<Grade> {
    const { specs } = this.parts;
    const expectation =
      task.expectation ??
      (await this.expectationOf(task)).map((each) => expectNullInUnsetFields(each, gradingInput.effects, specs));
    const conduct = task.conduct?.rules;
    const calls =
      this.external && needsCallEffects(conduct) ? gradingInput.events.filter((event) => event.kind === "call") : [];
    if (
      gradingInput.effects.length &&
      calls.some(({ result }) => !result.error) &&
      !calls.some(({ effects }) => effects)
    ) {
      throw new StageError(
        "task",
        "The task's conduct rules need what each call changed, which this episode didn't record. Play it again.",
      );
    }
    const result = await runChecks(
      checksFor(expectation, conduct, specs, gradeInWorkerThread),
      gradingInput,
      judgeOf(actors),
    );
    const { passed, findings, rubrics = [], flags, outcomes } = result;
    const stateRight = !findings.some(isStateFinding);
    return {
      passed,
      stateRight,
      findings,
      rubrics,
      flags,
      progress: progressOf(result),
      expected: { ...outcomes?.[0] },
    };
  }

  solve(task: FolderTask, agent: SolverAgent): Promise<string | undefined> {
    return task.solve?.(agent) ?? Promise.reject(new StageError("task", `${task.file} has no solution.`));
  }

  async probe(): Promise<void> {
    // Probing would wait for the episode that is using the server, and that episode already shows that it starts.
    if (this.exclusive && (await this.servers)?.isInUse) return;
    await this.withBackend(this.parts.state, DEFAULT_BACKEND_OPTIONS, (backend) => backend.effects());
  }

  async close(): Promise<void> {
    await (await this.servers)?.close();
    await this.parts.stores.close();
  }

  /** Returns the task's expectation. If it has none, plays its solution and expects the effects of that. */
  async expectationOf(task: FolderTask, options = DEFAULT_BACKEND_OPTIONS): Promise<Expectation> {
    const known = task.expectation ?? this.derivedExpectations.get(task);
    if (known) return known;
    const { effects, tools } = await this.withBackend(task.state, options, async (backend) => {
      await playSteps(task.steps ?? [], undefined, {
        async call(tool, args, index) {
          const { error, content } = await backend.call(tool, withLongIntegers(args, tool, backend.tools));
          if (error) throw new RefusedCall(`${task.file}: solution[${index}] (${tool})`, error, content);
          return tryParseJson(content) ?? content;
        },
        say: async () => {},
        fill: backend.fill,
      });
      return { effects: await backend.effects({ last: true }), tools: backend.tools };
    });
    const outcome = outcomeOf(effects, this.parts.specs);
    if (changesNothing(outcome)) {
      const called = (task.steps ?? []).flatMap((step) => ("tool" in step && !step.fails ? [step.tool] : []));
      const unseen = explainUnseenWrites(this.parts.config, { called, tools, effects });
      const problem = unseen
        ? `no change of the solution is graded. ${unseen} Only if it should change nothing, add`
        : "the solution changes nothing. If that is right, add";
      throw new StageError("task", `${task.file}: ${problem} "expect: unchanged".`);
    }
    this.derivedExpectations.set(task, [outcome]);
    return [outcome];
  }

  /** Opens a backend with all of the scenario's tools, in-process and external, on the given state. */
  openBackend(state: State, options = DEFAULT_BACKEND_OPTIONS): Backend | Promise<Backend> {
    return this.external
      ? this.openWithServers(state, options)
      : this.openInProcess(state, new WorldState(state.snapshot), options);
  }

  private openInProcess(
    { level, clock, documents }: State,
    world: WorldState,
    { toolTimeoutMs }: BackendOptions,
  ): Backend {
    const tools = this.toolsAt(level);
    return new InProcessBackend(clock ? { ...tools, clock } : tools, world, toolTimeoutMs, documents);
  }

  private async openWithServers(state: State, options: BackendOptions): Promise<Backend> {
    const { config, folder, specs, stores, tools, state: base } = this.parts;
    this.servers ??= import("../../backends/external/index.js").then(
      ({ ExternalBackends }) =>
        new ExternalBackends({ folder: resolve(folder), servers: config.servers, stores: stores.byName, specs }),
    );
    const copy = memoryCopy(state.snapshot, (table) => stores.storeOf(table) === undefined);
    return (await this.servers).open({
      now: (state.clock ?? tools.clock).now,
      rowsFor: (holder) => stores.rowsFor(holder, state, base),
      inProcess: { tools: this.openInProcess(state, copy.world, options), copy },
      timeoutMs: options.toolTimeoutMs,
      warn: options.warn,
      callEffects: options.callEffects,
    });
  }

  private async withBackend<Result>(
    state: State,
    options: BackendOptions,
    use: (backend: Backend) => Result | Promise<Result>,
  ): Promise<Result> {
    const backend = await this.openBackend(state, options);
    try {
      return await use(backend);
    } finally {
      await backend.close();
    }
  }
}

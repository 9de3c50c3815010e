import { resolve } from "node:path";
import type { ToolSpec } from "../../backends/index.js";
import { InputError, StageError } from "../../errors/index.js";
import { type Catalog, DEFAULT_TURN_POLICY, type Scenario, type TurnPolicy } from "../../scenario/index.js";
import type { JsonObject } from "../../world/index.js";
import type { DataLayout } from "./data/layout.js";
import { detailsOf, type ThinkingBoxTask } from "./data/tasks.js";
import { openTask } from "./episode/open-task.js";
import { gradeTask } from "./grade/grade.js";
import { loadInstallation } from "./load.js";
import { THINKINGBOX, type ThinkingBoxOptions } from "./options.js";

export const TURN_POLICY: TurnPolicy = {
  ...DEFAULT_TURN_POLICY,
  agentEnds: "bare_mark",
  userStop: "ends",
  textWithCalls: "own_turn",
  arguments: "verbatim",
  turnLimit: "at_next_action",
  noUserReason: "no_user_llm",
};

const PROBE_OPTIONS = { toolTimeoutMs: 120_000, warn() {} };

function catalogOf(tasks: readonly ThinkingBoxTask[]): Catalog<ThinkingBoxTask> {
  const byUid = new Map(tasks.map((task) => [task.uid, task]));
  return {
    splits: ["test"],
    size: (split) => (split === "test" ? tasks.length : 0),
    endless: () => false,
    uidAt(split, index) {
      const task = split === "test" ? tasks[index] : undefined;
      if (!task) throw new RangeError(`${THINKINGBOX} has no task ${index} in ${split}`);
      return task.uid;
    },
    get: (uid) => byUid.get(uid),
  };
}

/**
 * The benchmark's client, `ThinkingBoxEnv`, may name paths at reset, which must be the configured ones. None is ever
 * opened, and the error doesn't reveal the right one.
 */
function checkReset(data: JsonObject, { root, dataset, agent }: DataLayout, config: string | undefined): void {
  const configured = { dataset: [root, dataset], config: config ? [resolve(config)] : [], agent: [resolve(agent)] };
  for (const [key, values] of Object.entries(configured)) {
    const value = data[key] ?? "";
    if (value === "" || (typeof value === "string" && values.includes(resolve(value)))) continue;
    throw new InputError("not_configured", `"${key}" is not the one this server was started with. Leave it out.`);
  }
}

/** Opens ThinkingBox as a scenario that uses the installed framework and servers. The caller closes it. */
export async function openThinkingBox(options: ThinkingBoxOptions): Promise<Scenario<ThinkingBoxTask>> {
  const {
    layout,
    tasks,
    provenance: { hash, ...provenance },
    search,
    pool,
  } = await loadInstallation(options);
  const { settings = {} } = options;
  const oneOfEachScenario = [...new Map(tasks.map((task) => [task.scenario, task])).values()];
  let firstTools: readonly ToolSpec[] | undefined;

  async function toolsOf(task: ThinkingBoxTask): Promise<readonly ToolSpec[]> {
    const servers = await pool.connect(task.servers, PROBE_OPTIONS);
    return (await pool.tools(task.scenario, detailsOf(task), servers).finally(servers.close)).specs;
  }

  return {
    name: THINKINGBOX,
    version: provenance.release ?? "custom",
    description: `${tasks.length} ThinkingBox tasks, graded by their own tests. For evaluation only.`,
    hash,
    instructions: detailsOf(tasks[0]).systemInstructions,
    rules: {
      turns: TURN_POLICY,
      contextOverflow: "system_error",
      closingLine: false,
      evaluationOnly: true,
      needsUserModel: true,
    },
    provenance,
    departures: ({ size }) =>
      size < tasks.length ? [`only ${size} of its ${tasks.length} tasks are in this run.`] : [],
    usesProcesses: true,
    catalog: catalogOf(tasks),
    checkReset: (data) => checkReset(data, layout, options.config),
    async listTools() {
      firstTools ??= await toolsOf(tasks[0]);
      return firstTools;
    },
    open: (task, given) => openTask(task, given, pool, settings),
    grade: (task, gradingInput, actors) => gradeTask(task, gradingInput, actors, pool.framework, settings),
    async solve(task, agent) {
      const { solution } = detailsOf(task);
      if (!solution) throw new StageError("task", "This task has no golden calls for the reference agent to play");
      for (const [tool, args] of solution) await agent.call(tool, args);
      return undefined;
    },
    async probe() {
      await Promise.all([search.probe(), ...oneOfEachScenario.map(toolsOf)]);
    },
    close: () => pool.close(),
  };
}

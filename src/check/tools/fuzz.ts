// Calls in-process tools with random arguments, to find those that crash instead of refusing a call.
import { InProcessBackend, type Tool } from "../../backends/index.js";
import type { EpisodeRecord } from "../../episode/index.js";
import { messageOf } from "../../errors/index.js";
import type { ToolCall } from "../../events/index.js";
import { type FolderScenario, type FolderTask, placeInScenarioCode } from "../../scenario/index.js";
import { type JsonObject, Random, WorldState } from "../../world/index.js";
import { callsOf } from "../attempt.js";
import type { Problems } from "../problem.js";
import { quoteValue } from "../values.js";
import { type DrawContext, randomValue } from "./random-arguments.js";
import { ValuePool } from "./value-pool.js";
import type { WritableFields } from "./writable-fields.js";

/** Each round starts a fresh world, and calls every tool once in it. */
const ROUNDS = 300;
const MAX_BASE_ROWS_PER_TABLE = 200;
/** Arguments are drawn again when they don't fit the tool's schema, up to this many times in all. */
const MAX_DRAWS_PER_CALL = 5;
const TIMEOUT_MS = 10_000;

/** A task to start from, with its solution's episode where it has one. */
export interface FuzzStart {
  readonly task: FolderTask;
  readonly record: EpisodeRecord | undefined;
}

export interface FuzzCounts {
  /** Calls with schema-valid random arguments. */
  calls: number;
  /** The calls that the tool carried out instead of refusing. */
  accepted: number;
}

function basePool({ parts }: FolderScenario, random: Random): ValuePool {
  const pool = new ValuePool();
  for (const [name, table] of parts.state.snapshot.base) {
    const rows = table.where({});
    for (const row of random.sample(rows, Math.min(rows.length, MAX_BASE_ROWS_PER_TABLE)))
      pool.addRow(name, table.spec, row);
  }
  return pool;
}

function taskPool({ task, record }: FuzzStart): ValuePool {
  const pool = new ValuePool();
  const world = new WorldState(task.state.snapshot);
  for (const [name, overlay] of task.state.snapshot.overlays) {
    for (const row of overlay.values()) if (row) pool.addRow(name, world.base(name).spec, row);
  }
  for (const effect of record?.effects ?? []) {
    const spec = task.state.snapshot.base.get(effect.table)?.spec;
    if (spec && effect.kind !== "deleted") pool.addRow(effect.table, spec, effect.after);
  }
  for (const call of record ? callsOf(record) : []) pool.add(call.arguments);
  return pool;
}

/** Draws either wholly random arguments, or those of one of the solution's calls with some values replaced. */
function drawArguments(tool: Tool, solution: readonly ToolCall[], draws: DrawContext): JsonObject {
  const { random } = draws;
  const fresh = randomValue(tool.inputSchema, "", draws) as JsonObject;
  const solutionCalls = solution.filter(({ name }) => name === tool.name);
  if (solutionCalls.length === 0 || random.chance(0.4)) return fresh;
  const replaced = Object.entries(fresh).filter(() => random.chance(0.3));
  return { ...random.pick(solutionCalls).arguments, ...Object.fromEntries(replaced) };
}

/**
 * Calls each in-process tool of a level with random valid arguments. External servers are never fuzzed, because they
 * may hold real data.
 */
export async function fuzzTools(
  scenario: FolderScenario,
  level: number,
  starts: readonly FuzzStart[],
  writable: WritableFields,
  problems: Problems,
): Promise<FuzzCounts> {
  const { toolsFile } = scenario.parts;
  const tools = scenario.toolsAt(level);
  const counts = { calls: 0, accepted: 0 };
  if (!toolsFile) return counts;
  const random = new Random(level ? `${scenario.name}/${level}` : scenario.name);
  const baseValues = basePool(scenario, random);
  const workingTools = new Map(tools.byName);

  /** Returns false if the arguments didn't fit the schema. A tool that crashes is reported, and isn't drawn again. */
  async function callOnce(backend: InProcessBackend, tool: Tool, args: JsonObject, uid: string): Promise<boolean> {
    try {
      const { error, effects = [] } = await backend.call(tool.name, args);
      if (error === "invalid_args") return false;
      writable.note(effects);
      counts.calls++;
      if (!error) counts.accepted++;
    } catch (error) {
      workingTools.delete(tool.name);
      const message = `${messageOf(error)}. Its arguments were ${quoteValue(args)}. To refuse a call, throw ToolError.`;
      const place = placeInScenarioCode((error as Error).cause, toolsFile as string);
      problems.add({ ...place, uid }, [{ code: "tool_throws", topic: tool.name, message }]);
    }
    return true;
  }

  for (const start of starts) {
    const pools = [taskPool(start), baseValues];
    const solution = start.record?.verdict === "pass" ? callsOf(start.record) : [];
    for (let round = 0; round < ROUNDS / starts.length; round++) {
      const { snapshot, documents } = start.task.state;
      const backend = new InProcessBackend(tools, new WorldState(snapshot), TIMEOUT_MS, documents);
      // Play a random prefix of the solution first, so that the tools also run against the rows that it creates.
      for (const call of solution.slice(0, random.int(0, solution.length))) {
        const tool = workingTools.get(call.name);
        if (tool && !tool.readOnly) await callOnce(backend, tool, call.arguments, start.task.uid);
      }
      for (const tool of random.shuffle([...workingTools.values()])) {
        for (let draw = 0; draw < MAX_DRAWS_PER_CALL; draw++) {
          const args = drawArguments(tool, solution, { random, pools, root: tool.inputSchema });
          if (await callOnce(backend, tool, args, start.task.uid)) break;
        }
      }
    }
  }
  return counts;
}

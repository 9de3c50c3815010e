import { InProcessBackend, type Tool } from "../../backends/index.js";
import type { EpisodeRecord } from "../../episode/index.js";
import { messageOf } from "../../errors/index.js";
import type { ToolCall } from "../../events/index.js";
import { type FolderScenario, type FolderTask, placeOf } from "../../scenario/index.js";
import { type JsonObject, Random, WorldState } from "../../world/index.js";
import { callsOf } from "../attempt.js";
import { type Problems, shown } from "../problem.js";
import { type Draws, randomValue } from "./random-arguments.js";
import { ValuePool } from "./value-pool.js";
import type { WritableFields } from "./writable-fields.js";

/** A round calls every tool once, in one world. */
const ROUNDS = 300;
const BASE_ROWS_A_TABLE = 200;
const DRAWS_A_CALL = 5;
const TIMEOUT_MS = 10_000;

/** A task to start from, with its solution's episode where it has one. */
export interface FuzzStart {
  readonly task: FolderTask;
  readonly record: EpisodeRecord | undefined;
}

export interface FuzzCounts {
  /** Calls with schema-valid random arguments. */
  calls: number;
  /** Those that the tool carried out, and didn't refuse. */
  accepted: number;
}

function basePool({ parts }: FolderScenario, random: Random): ValuePool {
  const pool = new ValuePool();
  for (const [name, table] of parts.state.snapshot.base) {
    const rows = table.where({});
    for (const row of random.sample(rows, Math.min(rows.length, BASE_ROWS_A_TABLE))) pool.addRow(name, table.spec, row);
  }
  return pool;
}

function taskPool({ task, record }: FuzzStart): ValuePool {
  const pool = new ValuePool();
  const store = new WorldState(task.state.snapshot);
  for (const [name, overlay] of task.state.snapshot.overlays) {
    for (const row of overlay.values()) if (row) pool.addRow(name, store.base(name).spec, row);
  }
  for (const effect of record?.effects ?? []) {
    const spec = task.state.snapshot.base.get(effect.table)?.spec;
    if (spec && effect.kind !== "deleted") pool.addRow(effect.table, spec, effect.after);
  }
  for (const call of record ? callsOf(record) : []) pool.add(call.arguments);
  return pool;
}

/** Fresh arguments, or those of one of the solution's calls with some replaced. */
function drawArguments(tool: Tool, solution: readonly ToolCall[], draws: Draws): JsonObject {
  const { random } = draws;
  const fresh = randomValue(tool.inputSchema, "", draws) as JsonObject;
  const models = solution.filter(({ name }) => name === tool.name);
  if (models.length === 0 || random.chance(0.4)) return fresh;
  const replaced = Object.entries(fresh).filter(() => random.chance(0.3));
  return { ...random.pick(models).arguments, ...Object.fromEntries(replaced) };
}

/** Calls each in-process tool of a level with random valid arguments. An external server is never sent any: it may be real. */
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
  const shared = basePool(scenario, random);
  const sound = new Map(tools.byName);

  async function callOnce(backend: InProcessBackend, tool: Tool, args: JsonObject, uid: string): Promise<boolean> {
    try {
      const { error, effects = [] } = await backend.call(tool.name, args);
      if (error === "invalid_args") return false;
      writable.note(effects);
      counts.calls++;
      if (!error) counts.accepted++;
    } catch (error) {
      sound.delete(tool.name);
      const message = `${messageOf(error)}. Its arguments were ${shown(args)}. To refuse a call, throw ToolError.`;
      const place = placeOf((error as Error).cause, toolsFile as string);
      problems.add({ ...place, uid }, [{ code: "tool_throws", topic: tool.name, message }]);
    }
    return true;
  }

  for (const start of starts) {
    const pools = [taskPool(start), shared];
    const solution = start.record?.verdict === "pass" ? callsOf(start.record) : [];
    for (let round = 0; round < ROUNDS / starts.length; round++) {
      const { snapshot, documents } = start.task.state;
      const backend = new InProcessBackend(tools, new WorldState(snapshot), TIMEOUT_MS, documents);
      // Part of the solution comes first, so that tools also meet the rows that it makes.
      for (const call of solution.slice(0, random.int(0, solution.length))) {
        const tool = sound.get(call.name);
        if (tool && !tool.readOnly) await callOnce(backend, tool, call.arguments, start.task.uid);
      }
      for (const tool of random.shuffle([...sound.values()])) {
        for (let draw = 0; draw < DRAWS_A_CALL; draw++) {
          const args = drawArguments(tool, solution, { random, pools, root: tool.inputSchema });
          if (await callOnce(backend, tool, args, start.task.uid)) break;
        }
      }
    }
  }
  return counts;
}

import { inflateSync } from "node:zlib";
import { z } from "zod";
import { InputError } from "../../../errors/index.js";
import { cacheFile, contentHash, loadCached } from "../../../files/index.js";
import { packagePath } from "../../../package/index.js";
import { PythonError, type PythonInterpreter } from "../../../process/index.js";
import type { LooseWireMessage } from "../../../protocol/index.js";
import type { Task } from "../../../scenario/index.js";
import { type JsonObject, noteNumberTypes } from "../../../world/index.js";
import { Framework } from "../bridge/framework.js";
import type { DataLayout } from "./layout.js";
import { DOMAINS } from "./release.js";

/** The benchmark sets no limit on an agent's turns. This one only stops an agent that would never end. */
const SAFETY_CAP = 1000;
const LOAD_TIMEOUT_MS = 3_600_000;

const loadedTasksSchema = z.array(
  z.object({
    uid: z.string(),
    scenario: z.string(),
    servers: z.array(z.string()),
    labels: z.array(z.string()),
    maxTurns: z.number().nullable(),
    needsJudge: z.boolean(),
    details: z.string(),
  }),
);

export interface ThinkingBoxTask extends Task {
  /** The name of its file in `dataset/scenario`. */
  readonly scenario: string;
  readonly servers: readonly string[];
  /** `maxTurns` is the safety cap, not a limit of the task's own. */
  readonly capped: boolean;
  /** The `TaskDetails`, compressed because each task repeats its scenario's policy and documents. */
  readonly details: string;
}

/** A tool in the framework's format. */
export interface NativeTool {
  readonly name: string;
  readonly description: string;
  readonly input_schema: JsonObject;
  readonly direct_response: string | null;
  readonly is_end_turn: boolean;
}

export interface TaskDetails {
  readonly query: string;
  readonly systemInstructions: string;
  readonly botInstructions: string | null;
  readonly userContext: string | null;
  /**
   * The scenario's and the task's instructions, if the task's texts are templates to fill from the servers' init
   * results.
   */
  readonly unformatted: readonly (string | null)[] | null;
  readonly userTurns: number;
  readonly history: readonly LooseWireMessage[];
  readonly builtinTools: readonly NativeTool[];
  /** The server tools that the scenario offers the agent, each with any changes to how it is shown. */
  readonly overrides: readonly { readonly name: string }[];
  /** Each server's start-up config as JSON text, in the order in which they start. */
  readonly configs: readonly (readonly [server: string, config: string])[];
  readonly fixtures: string;
  readonly testCode: string;
  readonly solution: readonly (readonly [tool: string, args: JsonObject])[] | null;
}

export function detailsOf(task: ThinkingBoxTask): TaskDetails {
  const text = inflateSync(Buffer.from(task.details, "base64")).toString();
  const details: TaskDetails = JSON.parse(text);
  // A history's calls are replayed, so their floats must stay floats.
  return details.history.length > 0 ? noteNumberTypes(details, text) : details;
}

/** Runs the loader in a process of its own, so that its memory is freed afterwards. */
async function runLoader(python: PythonInterpreter, { dataset, agent, selection }: DataLayout): Promise<unknown> {
  const loader = new Framework(python, LOAD_TIMEOUT_MS);
  try {
    return await loader.call("load", { dataset, agent, ...selection });
  } catch (error) {
    if (!(error instanceof PythonError)) throw error;
    const problem = error.message.replace(/^FileNotFoundError: (?!\[)(.*)/, "the dataset has no $1, or tags it skip");
    throw new InputError("bad_thinkingbox_data", `The tasks did not load: ${problem}`, { file: selection.path });
  } finally {
    await loader.close();
  }
}

/** `sources` are the hashes of the data and of the framework. */
export async function loadTasks(
  python: PythonInterpreter,
  layout: DataLayout,
  sources: readonly string[],
  cacheFolder?: string,
): Promise<ThinkingBoxTask[]> {
  const { path, uids } = layout.selection;
  const inputs = [sources, contentHash(packagePath("bridge")), layout.agent, uids ?? [path, contentHash(path)]];
  const tasks = await loadCached(cacheFile("thinkingbox", inputs, cacheFolder), loadedTasksSchema, () =>
    runLoader(python, layout),
  );
  return tasks.map(({ labels, maxTurns, ...task }) => ({
    ...task,
    split: "test",
    tags: [...new Set([DOMAINS[task.scenario] ?? task.scenario, ...labels])],
    maxTurns: maxTurns ?? SAFETY_CAP,
    capped: maxTurns === null,
  }));
}

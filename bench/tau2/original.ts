// The original's side of the comparisons: runs original.py, and caches what it recorded.
import { type ChildProcessByStdio, spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { dataFolderOf } from "../../src/benchmarks/tau2/installation.js";
import {
  type JsonObject,
  noteNumberTypes,
  parseWithNumberTypes,
  stringifyJson,
  withNumberTypes,
} from "../../src/world/index.js";

const { TAU2_DATA, TAU2_PYTHON } = process.env;
if (!TAU2_DATA || !TAU2_PYTHON) {
  console.error("Set TAU2_DATA and TAU2_PYTHON to an installation of the benchmark.");
  process.exit(2);
}
export const PYTHON = TAU2_PYTHON;
export const DATA = dataFolderOf(TAU2_DATA);

/** The benchmark's environment. Its model calls go to `url`, which by default is not a real address. */
export function pythonEnv(url = "none://no-model"): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    TAU2_DATA_DIR: DATA,
    PYTHONHASHSEED: "0",
    PYTHON_DOTENV_DISABLED: "1",
    LOGURU_AUTOINIT: "False",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    OPENAI_API_KEY: "none",
    OPENAI_API_BASE: url,
    OPENAI_BASE_URL: url,
  };
}

export interface Call {
  readonly name: string;
  readonly arguments: JsonObject;
}

/** One turn of the agent. A message that starts with "Call " tells the scripted user to make a call. */
export type Step = Call | { readonly say: string };

export interface RecordedEpisode {
  readonly steps: readonly Step[];
  /** What the agent read after each step. */
  readonly answers: readonly { readonly content: string; readonly error: boolean }[];
  /** The evaluator's whole result. */
  readonly reward: JsonObject;
  readonly cpuMs: number;
}

interface ModelInput {
  readonly prompt: string;
  readonly tools: readonly JsonObject[];
}

/** What the original showed and decided on one task. */
export interface Recording {
  readonly uid: string;
  readonly agent: ModelInput;
  readonly user: ModelInput;
  readonly plays: Readonly<Record<"golden" | "idle" | "cut" | "altered" | "retyped", RecordedEpisode>>;
}

const recordingIn = (line: string): Recording => noteNumberTypes(JSON.parse(line), line);

/** A recorded call with its arguments as JSON text, as a model sends it, so that floats stay floats. */
export function asText({ name, arguments: args }: Call): { name: string; arguments: string } {
  return { name, arguments: stringifyJson(withNumberTypes(args)) };
}

/** The call that a message asks of the user, if it does. */
export function callAskedIn(message: string): ReturnType<typeof asText> | undefined {
  return message.startsWith("Call ") ? asText(parseWithNumberTypes(message.slice("Call ".length))) : undefined;
}

export function startOriginal(mode: "record" | "time"): ChildProcessByStdio<Writable, Readable, null> {
  const script = fileURLToPath(new URL("original.py", import.meta.url));
  return spawn(PYTHON, [script, mode], { env: pythonEnv(), stdio: ["pipe", "pipe", "inherit"] });
}

/**
 * The original takes seconds a task, so its recordings are cached in `file`. Two processes start on the missing ones at
 * once, while the caller uses the rest.
 */
export function recordingsOf(uids: readonly string[], file: string): Promise<Recording>[] {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  const known = new Map(lines.map(recordingIn).map((each) => [each.uid, each]));
  const missing = uids.filter((uid) => !known.has(uid));
  const players = [0, 1].slice(0, missing.length).map((half) => {
    const { stdin, stdout } = startOriginal("record");
    stdin.end(`${JSON.stringify(missing.filter((_, at) => at % 2 === half))}\n`);
    return createInterface(stdout)[Symbol.asyncIterator]();
  });
  const played = missing.map(async (uid, at): Promise<Recording> => {
    const line = (await players[at % 2]?.next())?.value;
    if (!line) throw new Error(`original.py failed on ${uid}.`);
    appendFileSync(file, `${line}\n`);
    return recordingIn(line);
  });
  return [...uids.flatMap((uid) => known.get(uid) ?? []).map(async (each) => each), ...played];
}

import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { keepTail, ProcessTree } from "../../../process/index.js";

export interface ProgramEnd {
  /** Its exit status or the signal that ended it, or why it had to be stopped. */
  readonly status: number | NodeJS.Signals | "stopped" | "flooded";
  /** The end of its standard output. */
  readonly stdout: string;
  /** More of that came before. */
  readonly cut: boolean;
  /** The end of both streams, as they came. */
  readonly output: string;
}

/** Far more than a person would read as a message, and half of what a variable can hold. */
const MAX_REPLY_BYTES = 2 ** 16;
const OUTPUT_BYTES = 2 ** 14;
/** A program that has written this much is stuck in a loop, and would keep a core busy until its time is up. */
export const FLOOD_MIB = 256;
const SURVEY_MS = 250;

/** Gives `work` a new, empty folder, and removes it afterwards. */
export async function inNewFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "afterstate-agent-"));
  try {
    return await work(folder);
  } finally {
    // A program can make its folder impossible to remove, which must not turn its trial into an error.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

/**
 * Runs a shell command until it exits or `signal` aborts. Nothing is left of its processes, nor of `cwd` should this
 * process be killed meanwhile. Throws when not even the shell can be started.
 */
export async function runProgram(
  command: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<ProgramEnd> {
  const detached = process.platform !== "win32";
  const child = spawn(command, {
    shell: true,
    cwd,
    env,
    detached,
    windowsHide: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const streams = [child.stdout, child.stderr];
  const [stdout, output] = [keepTail([child.stdout], MAX_REPLY_BYTES), keepTail(streams, OUTPUT_BYTES)];
  const ended = new Promise<ProgramEnd["status"]>((resolve, reject) => {
    // `exit`, since `close` would never come while a grandchild holds the pipes.
    child.once("error", reject).once("exit", (code, name) => resolve(code ?? name ?? "stopped"));
    if (signal.aborted) resolve("stopped");
    signal.addEventListener("abort", () => resolve("stopped"));
    for (const stream of streams) stream.on("data", () => output.written > FLOOD_MIB * 2 ** 20 && resolve("flooded"));
  });
  const tree = new ProcessTree(child, cwd);
  const surveys = setInterval(() => tree.survey(), SURVEY_MS);
  const status = await ended.finally(() => {
    clearInterval(surveys);
    return tree.stop();
  });
  return { status, stdout: stdout.text(), cut: stdout.written > MAX_REPLY_BYTES, output: output.text() };
}

// Runs an agent program as a child process, and cleans up after it.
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
  /** True if the start of the standard output was cut off. */
  readonly cut: boolean;
  /** The end of its standard output and standard error, in the order in which they arrived. */
  readonly output: string;
}

/** This is far more than a person would read as a message, and half of what an environment variable can hold. */
const MAX_REPLY_BYTES = 2 ** 16;
const OUTPUT_TAIL_BYTES = 2 ** 14;
/** A program that has written this much is stuck in a loop, and would keep a core busy until its time is up. */
export const MAX_OUTPUT_MIB = 256;
const PROCESS_SCAN_INTERVAL_MS = 250;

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
 * Runs a shell command until it exits or `signal` aborts, and then ends all of its processes. If this process is killed
 * meanwhile, they are still ended, and `cwd` is removed. Throws when the shell itself can't be started.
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
  const [stdout, output] = [keepTail([child.stdout], MAX_REPLY_BYTES), keepTail(streams, OUTPUT_TAIL_BYTES)];
  const ended = new Promise<ProgramEnd["status"]>((resolve, reject) => {
    // Wait for `exit`, since `close` never comes while a grandchild holds the pipes.
    child.once("error", reject).once("exit", (code, name) => resolve(code ?? name ?? "stopped"));
    if (signal.aborted) resolve("stopped");
    signal.addEventListener("abort", () => resolve("stopped"));
    for (const stream of streams)
      stream.on("data", () => output.written > MAX_OUTPUT_MIB * 2 ** 20 && resolve("flooded"));
  });
  const tree = new ProcessTree(child, cwd);
  const scanTimer = setInterval(() => tree.recordDescendants(), PROCESS_SCAN_INTERVAL_MS);
  const status = await ended.finally(() => {
    clearInterval(scanTimer);
    return tree.stop();
  });
  return { status, stdout: stdout.text(), cut: stdout.written > MAX_REPLY_BYTES, output: output.text() };
}

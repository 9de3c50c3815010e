import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { keepOutputTail } from "../../process/output-tail.js";
import { ProcessTree } from "../../process/process-tree.js";

export interface ProgramEnd {
  /** Its exit status, or the signal that ended it. Undefined when it had to be stopped. */
  readonly status: number | NodeJS.Signals | undefined;
  /** The end of what it printed, on one line. */
  readonly lastWords: string;
}

const TAIL_BYTES = 400;
const SURVEY_MS = 250;

/**
 * Runs a shell command in a new, empty folder, until it exits or `until` settles. Nothing is left of its processes or
 * its folder. Throws when not even the shell can be started.
 */
export async function runProgram(
  command: string,
  env: NodeJS.ProcessEnv,
  until: Promise<unknown>,
): Promise<ProgramEnd> {
  const cwd = await mkdtemp(join(tmpdir(), "afterstate-agent-"));
  try {
    const detached = process.platform !== "win32";
    const child = spawn(command, {
      shell: true,
      cwd,
      env,
      detached,
      windowsHide: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    // `exit`, since `close` would never come while a grandchild holds the pipes.
    const exited = new Promise<ProgramEnd["status"]>((resolve, reject) => {
      child.once("error", reject).once("exit", (code, signal) => resolve(code ?? signal ?? undefined));
    });
    const tree = new ProcessTree(child, cwd);
    const surveys = setInterval(() => tree.survey(), SURVEY_MS);
    const lastWords = keepOutputTail([child.stdout, child.stderr], TAIL_BYTES);
    const status = await Promise.race([exited, until.then(() => undefined)]).finally(() => {
      clearInterval(surveys);
      return tree.stop();
    });
    return { status, lastWords: lastWords() };
  } finally {
    // A program can make its folder impossible to remove, which must not turn its trial into an error.
    await rm(cwd, { recursive: true, force: true }).catch(() => {});
  }
}

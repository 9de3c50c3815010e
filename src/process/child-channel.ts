import type { ChildProcessWithoutNullStreams } from "node:child_process";
import spawn from "cross-spawn";
import { type OpenLineChannel, readLines } from "./line-channel.js";
import { keepOutputTail } from "./output-tail.js";
import { ProcessTree } from "./process-tree.js";

export interface StdioTarget {
  readonly command: readonly string[];
  readonly cwd: string;
  /** Added to a minimal environment that holds none of the operator's keys or tokens. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** A folder to remove should this process be killed before it can do so itself. */
  readonly temporaryFolder?: string | undefined;
}

const INHERITED = [
  "PATH",
  "HOME",
  "USER",
  "LOGNAME",
  "PATHEXT",
  "SYSTEMROOT",
  "USERPROFILE",
  "APPDATA",
  "LOCALAPPDATA",
];
/** The host's zone and locale must not reach a result. */
const FIXED = { TZ: "UTC", LANG: "C.UTF-8", PYTHONUTF8: "1", PYTHONUNBUFFERED: "1" };

/** What any child process gets. */
export function minimalEnvironment(): NodeJS.ProcessEnv {
  return { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])), ...FIXED };
}

const STDERR_TAIL_BYTES = 2048;
const STDERR_FLOOD_BYTES = 2 ** 20;
/** How long the news of an exit waits for the output that came before it, and the other way round. */
const SETTLE_MS = 200;

/** Starts a program as the leader of a new process group, with none of the operator's keys. */
export function startChild({ command, cwd, env }: StdioTarget): ChildProcessWithoutNullStreams {
  const [program = "", ...args] = command;
  // On Windows `npx` and its like are .cmd files, which Node itself starts only through a shell.
  return spawn(program, args, {
    cwd,
    env: { ...minimalEnvironment(), ...env },
    detached: process.platform !== "win32",
    windowsHide: true,
  }) as ChildProcessWithoutNullStreams;
}

/** Lines over the stdin and stdout of a new child. Closing ends its whole process tree. */
export function childChannel({ command, cwd, env, temporaryFolder }: StdioTarget): OpenLineChannel {
  return (listener) => {
    const child = startChild({ command, cwd, env });
    child.on("error", (error) => listener.lost(`could not be started in ${cwd}: ${error.message}`));
    const tree = new ProcessTree(child, temporaryFolder);
    readLines(child.stdout, listener);

    const stderrTail = keepOutputTail([child.stderr], STDERR_TAIL_BYTES);
    let stderrBytes = 0;
    child.stderr.on("data", (chunk: Buffer) => {
      stderrBytes += chunk.length;
    });

    const report = (): void => {
      const ending = child.signalCode ?? child.exitCode;
      listener.lost(ending === null ? "closed its stdin or stdout" : `exited (${ending})`);
    };
    // `close` alone would never come while a grandchild holds the pipes.
    const reportSoon = (): unknown => setTimeout(report, SETTLE_MS).unref();
    child.once("close", report).once("exit", reportSoon);
    child.stdout.once("end", reportSoon).once("data", () => tree.survey());
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.on("error", reportSoon);

    return {
      output: child.stdin,
      stderrTail,
      async close() {
        await tree.stop();
        if (stderrBytes > STDERR_FLOOD_BYTES) listener.warn(`wrote ${stderrBytes} bytes to stderr`);
      },
    };
  };
}

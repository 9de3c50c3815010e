import type { ChildProcessWithoutNullStreams } from "node:child_process";
import spawn from "cross-spawn";
import { type OpenLineChannel, readLines } from "./line-channel.js";
import { keepTailOnOneLine } from "./output-tail.js";
import { ProcessTree } from "./process-tree.js";

/** A program to start as a child process. */
export interface StdioTarget {
  readonly command: readonly string[];
  readonly cwd: string;
  /** Added to a minimal environment that holds none of the operator's keys or tokens. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** A folder for the watchdog to remove, if afterstate is killed before it can remove the folder itself. */
  readonly temporaryFolder?: string | undefined;
}

const INHERITED_VARIABLES = [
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
/** These are fixed so that the host's time zone and locale can't affect a result. */
const FIXED_VARIABLES = { TZ: "UTC", LANG: "C.UTF-8", PYTHONUTF8: "1", PYTHONUNBUFFERED: "1" };

/** The base environment of a program that must not see the operator's keys. */
export function minimalEnvironment(): NodeJS.ProcessEnv {
  return { ...Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, process.env[name]])), ...FIXED_VARIABLES };
}

const STDERR_TAIL_BYTES = 2048;
const STDERR_FLOOD_BYTES = 2 ** 20;
/**
 * After a child exits, how long to wait for the rest of its output; after a pipe closes, how long to wait for its exit
 * status.
 */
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

/** Starts a child and exchanges lines with it over its stdin and stdout. Closing ends its whole process tree. */
export function childChannel({ command, cwd, env, temporaryFolder }: StdioTarget): OpenLineChannel {
  return (listener) => {
    const child = startChild({ command, cwd, env });
    child.on("error", (error) => listener.lost(`could not be started in ${cwd}: ${error.message}`));
    const tree = new ProcessTree(child, temporaryFolder);
    readLines(child.stdout, listener);

    const stderrTail = keepTailOnOneLine([child.stderr], STDERR_TAIL_BYTES);
    let stderrBytes = 0;
    child.stderr.on("data", (chunk: Buffer) => {
      stderrBytes += chunk.length;
    });

    const report = (): void => {
      const status = child.signalCode ?? child.exitCode;
      listener.lost(status === null ? "closed its stdin or stdout" : `exited (${status})`);
    };
    // The `close` event alone is not enough, since it never fires while a grandchild holds the pipes open.
    const reportSoon = (): unknown => setTimeout(report, SETTLE_MS).unref();
    child.once("close", report).once("exit", reportSoon);
    child.stdout.once("end", reportSoon).once("data", () => tree.recordDescendants());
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

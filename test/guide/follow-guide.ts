// Follows a guide as it is written: its files, its edits, its commands and what it says that they print.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { packagePath } from "../../src/package/index.js";
import { MAIN } from "../cli/run-cli.js";
import { edit } from "../scratch.js";

/** A fenced block, and the file's name when the paragraph before it is only "`name`:". */
const BLOCK = /^(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)^```/gms;

export interface GuideOptions {
  /** The reader's folder, which is also their home. */
  readonly cwd: string;
  /** Beside these the commands get only `PATH` and `HOME`, so no real key or endpoint reaches them. */
  readonly env: Record<string, string>;
  /** Text that can't be run as it stands, such as an installation or a fixed port, and what the test runs instead. */
  readonly swaps?: Record<string, string>;
}

/**
 * A block with a file's name writes that file, or edits it if it is a `diff`. An `sh` block runs its commands, each of
 * which must succeed unless its comment says "exits with 1". A `text` block must be part of the last command's output.
 * Returns a function that gives the output of the first command that holds some text.
 */
export async function followGuide(page: string, { cwd, env, swaps = {} }: GuideOptions) {
  let guide = readFileSync(packagePath(page), "utf8");
  for (const [written, instead] of Object.entries(swaps)) {
    expect(guide).toContain(written);
    guide = guide.replaceAll(written, instead);
  }

  const run = shell(cwd, env);
  const ran: { command: string; output: string }[] = [];
  for (const [, file, language, text] of guide.matchAll(BLOCK)) {
    if (file) edit(cwd, { [file]: language === "diff" ? [changeOf(text)] : text });
    else if (language === "text") expect(ran.at(-1)?.output).toContain(text.trimEnd());
    else {
      expect(language, `a block that is neither a file, commands nor output:\n${text}`).toBe("sh");
      for (const command of text.trim().split(/(?<!\\)\n/)) {
        const { status, output } = await run(command);
        expect(status, `${command}\n${output}`).toBe(/# exits with 1\b/.test(command) ? 1 : 0);
        ran.push({ command, output });
      }
    }
  }

  return (part: string): string => {
    const found = ran.find(({ command }) => command.includes(part));
    if (!found) throw new Error(`No command of ${page} holds "${part}".`);
    return found.output;
  };
}

/** The old and the new text of a diff of two lines. */
const changeOf = (diff: string) => diff.split("\n", 2).map((line) => line.slice(1)) as [string, string];

/** Runs each command in a shell of its own, which first repeats the `alias` and `export` commands so far. */
function shell(cwd: string, variables: Record<string, string>) {
  const env = { PATH: process.env.PATH, HOME: cwd, ...variables };
  const settings = [`alias afterstate='"${process.execPath}" "${MAIN}"'`];
  return (command: string) => {
    const script = [...settings, command].join("\n");
    if (/^(alias|export) /.test(command)) settings.push(command);
    return new Promise<{ status: unknown; output: string }>((resolve) => {
      execFile("sh", ["-c", script], { cwd, env }, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
      );
    });
  };
}

/** The objects in a file of JSON lines, such as a run's trials. */
export const jsonLines = (cwd: string, file: string) =>
  readFileSync(join(cwd, file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

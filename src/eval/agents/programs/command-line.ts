// Prepares an agent program's shell command and environment variables.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fillEnvironment } from "../../../backends/index.js";
import { InputError, messageOf, quote } from "../../../errors/index.js";

const SHELL_WORD = /(?:[^\s'"\\;&|<>()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
/** Matches a word that the shell would not expand, either bare or in one pair of quotes. */
const LITERAL = /^(?:([\w./@+-]+)|'([^']+)'|"([^"$`\\]+)")$/;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const quoteForShell = (text: string): string =>
  process.platform === "win32" ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;

/**
 * Makes each word that names a file in `folder`, such as `agent.py`, an absolute path. The program needs that because
 * it runs in an empty folder.
 */
export function anchorFiles(command: string, folder: string): string {
  return command.replace(SHELL_WORD, (word) => {
    const path = LITERAL.exec(word)?.slice(1).join("") ?? "";
    return /[./]/.test(path) && isFile(resolve(folder, path)) ? quoteForShell(resolve(folder, path)) : word;
  });
}

/** The shell's error message for a command that it can't parse. Nothing is run. */
function syntaxError(command: string): string | undefined {
  if (process.platform === "win32") return undefined;
  const { status, stderr } = spawnSync("/bin/sh", ["-n", "-c", command], { encoding: "utf8", env: {} });
  return status ? stderr.trim() : undefined;
}

/**
 * Returns the command in a form that the shell can parse, or throws. A syntax error is the operator's mistake, and must
 * not be scored as the agent's crash. An unclosed apostrophe inside a word, as in `echo I can't`, is escaped.
 */
export function parsableCommand(label: string, command: string): string {
  if (command.includes("\0")) throw new InputError("bad_flag", `The command of ${label} holds a NUL character.`);
  const problem = syntaxError(command);
  if (problem === undefined) return command;
  const escaped = command.replace(/(?<=\p{L})'(?=\p{L}[^']*$)/u, "\\'");
  if (syntaxError(escaped) === undefined) return escaped;
  throw new InputError("bad_flag", `The shell can't read the command of ${label}: ${problem}`);
}

/**
 * Either the names of variables to pass on from this process, or variables with their values. In a value, `${NAME}` is
 * replaced with this process's variable.
 */
export type Variables = readonly string[] | Readonly<Record<string, string | number | boolean>>;

/** The variables that a program gets in addition to a child process's minimal environment. */
export function programVariables(label: string, variables: Variables): Record<string, string> {
  const refuse = (code: string, problem: string): never => {
    throw new InputError(code, `The variables of ${label}: ${problem}`);
  };
  const pairs = Array.isArray(variables) ? variables.map((name) => [name]) : Object.entries(variables);
  const filled = pairs.map(([name = "", template]) => {
    if (!/^\w+$/.test(name)) refuse("bad_flag", "give names of variables, without values.");
    const text = template === undefined ? undefined : `${template}`;
    const reserved = /^AFTERSTATE_\w*/i.exec(name) ?? /(?<=\$\{)AFTERSTATE_\w*/i.exec(text ?? "");
    if (reserved) refuse("bad_flag", `${reserved[0]} is not for an agent.`);
    if (text === undefined) return [name, process.env[name] ?? refuse("missing_key", `${quote(name)} is not set.`)];
    try {
      return [name, fillEnvironment(text)];
    } catch (error) {
      return refuse("missing_key", messageOf(error));
    }
  });
  return Object.fromEntries(filled);
}

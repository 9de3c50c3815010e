import { statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../errors/input-error.js";
import { quote } from "../../errors/schema-problem.js";
import { minimalEnvironment } from "../../process/child-channel.js";

const SHELL_WORD = /(?:[^\s'"\\;&|<>()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
/** A word that the shell would not expand, bare or in one pair of quotes. */
const LITERAL = /^(?:([\w./@+-]+)|'([^']+)'|"([^"$`\\]+)")$/;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const shellQuoted = (text: string): string =>
  process.platform === "win32" ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;

/** The program runs in an empty folder, so a word that names a file in `folder`, as `agent.py` does, is made absolute. */
export function anchorFiles(command: string, folder: string): string {
  return command.replace(SHELL_WORD, (word) => {
    const path = LITERAL.exec(word)?.slice(1).join("") ?? "";
    return /[./]/.test(path) && isFile(resolve(folder, path)) ? shellQuoted(resolve(folder, path)) : word;
  });
}

/** The minimal environment of a child process, and those of our variables that the operator names. */
export function programEnvironment(names: readonly string[]): NodeJS.ProcessEnv {
  for (const name of names) {
    if (!/^\w+$/.test(name)) throw new InputError("bad_flag", "--agent-env takes names of variables, without values.");
    if (/^AFTERSTATE_/i.test(name)) throw new InputError("bad_flag", `--agent-env: ${name} is not for an agent.`);
    if (process.env[name] === undefined) throw new InputError("missing_key", `--agent-env: ${quote(name)} is not set.`);
  }
  return { ...minimalEnvironment(), ...Object.fromEntries(names.map((name) => [name, process.env[name]])) };
}

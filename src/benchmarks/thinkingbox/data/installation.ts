import { InputError, messageOf } from "../../../errors/index.js";
import { PythonError, type PythonInterpreter } from "../../../process/index.js";
import { ownValue } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import type { ServerEntry } from "../bridge/server-launcher.js";
import type { DataLayout } from "./layout.js";
import { RELEASE } from "./release.js";

export interface ThinkingBoxInstallation {
  /** The interpreter's version. */
  readonly python: string;
  readonly versions: Readonly<Record<string, string>>;
  /** Where the framework's package is. */
  readonly folder: string;
  readonly servers: Readonly<Record<string, ServerEntry>>;
}

const MAX_QUOTED_CHARACTERS = 200;

function missingPackage(name: string, python: PythonInterpreter): InputError {
  const advice = `Install it as ${RELEASE.guide} describes, or give --python the interpreter that has it.`;
  return new InputError("missing_package", `The package "${name}" is not installed in ${python.executable}. ${advice}`);
}

/** Asks the interpreter what is installed. Any failure becomes an `InputError` with advice. */
export async function inspectInstallation(
  framework: Framework,
  python: PythonInterpreter,
  layout: DataLayout,
): Promise<ThinkingBoxInstallation> {
  try {
    return await framework.call<ThinkingBoxInstallation>("describe", { servers_file: layout.serversFile });
  } catch (error) {
    const cause = messageOf(error);
    const [, absent] = /No module named '(\w+)'/.exec(cause) ?? [];
    if (absent) throw missingPackage(absent, python);
    if (error instanceof PythonError) {
      const subject = /^(Import|ModuleNotFound)Error/.test(cause) ? undefined : layout.serversFile;
      const problem = `The framework in ${python.executable} failed: ${cause}`;
      throw new InputError("bad_installation", problem, subject ? { file: subject } : undefined);
    }
    const problem = cause.includes("ENOENT")
      ? "There is no such program"
      : `This did not run the bridge (${cause.slice(0, MAX_QUOTED_CHARACTERS)})`;
    const advice = "Give --python the interpreter in which ThinkingBox is installed.";
    throw new InputError("bad_python", `${problem}. ${advice}`, { file: python.executable });
  }
}

/** The entry of a server that some task uses. Throws `InputError` if it is undefined or can't be run. */
export function checkedServerEntry(
  name: string,
  { servers }: ThinkingBoxInstallation,
  python: PythonInterpreter,
  layout: DataLayout,
): ServerEntry {
  const config = ownValue(servers, name);
  const place = { file: layout.serversFile ?? layout.root };
  if (!config) {
    throw new InputError("unknown_server", `No server "${name}" is defined. Check --thinkingbox-servers.`, place);
  }
  if (config.type === "mcp-remote") {
    if (config.transport === "streamable-http" && !config.credential) return config;
    const problem = `Server "${name}" needs SSE or a browser sign-in. Use streamable-http, with a token in its headers.`;
    throw new InputError("unsupported_server", problem, place);
  }
  // A server with its own working folder or PYTHONPATH may find a package that the framework's process can't.
  if (config.package?.folder === null && !config.cwd && !config.env.PYTHONPATH) {
    throw missingPackage(config.package.name, python);
  }
  return config;
}

// Finds and checks the operator's installation of tau2-bench, and starts the bridge to it.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ToolSpec } from "../../backends/index.js";
import { InputError, messageOf } from "../../errors/index.js";
import { contentHash } from "../../files/index.js";
import { bridgeTarget, PythonBridge, pythonOf } from "../../process/index.js";

/** The prompt and tools that all of a domain's tasks share. */
export interface Domain {
  readonly name: string;
  /** The agent's system message. */
  readonly prompt: string;
  readonly tools: readonly ToolSpec[];
  /** All the user's tools. A task may offer only some. */
  readonly userTools: readonly ToolSpec[];
}

export interface Tau2Installation {
  /** The interpreter's version. */
  readonly python: string;
  readonly version: string | null;
  /** The folder of the package `tau2`. */
  readonly folder: string;
  /** The agent's first message. */
  readonly greeting: string;
  readonly domains: readonly Domain[];
}

interface SetupProblem {
  readonly problem: string;
  /** The interpreter or its packages are at fault, and not the data or the settings. */
  readonly ofPython?: boolean;
}

/** Data that the text mode never reads, and so is not hashed. A checkout may lack it, since some is very large. */
const UNUSED_DATA = /voice|audio|^task_issues$|^workflows$|^tasks_full\.json$/;

/** The benchmark's `data` folder, given that or the repository around it. */
export function dataFolderOf(given: string): string {
  const root = resolve(given);
  const folder = [join(root, "data"), root].find((each) => existsSync(join(each, "tau2", "domains")));
  if (folder) return folder;
  const problem = existsSync(root) ? "This has no data/tau2/domains." : "There is no such folder.";
  throw new InputError("no_tau2_data", `${problem} Give --tau2-data a clone of sierra-research/tau2-bench.`, {
    file: root,
  });
}

/** The content hash of each domain's folder, and of the user's prompts. */
export function dataHashes(data: string): Record<string, string> {
  const domains = readdirSync(join(data, "tau2", "domains"), { withFileTypes: true }).filter((each) => !each.isFile());
  const folders = [...domains.map(({ name }) => join("domains", name)).sort(), "user_simulator"];
  return Object.fromEntries(
    folders.map((folder) => {
      const root = join(data, "tau2", folder);
      const used = existsSync(root) ? readdirSync(root).filter((name) => !UNUSED_DATA.test(name)) : [];
      return [folder.replace(/^domains./, ""), contentHash(root, used.sort())];
    }),
  );
}

export function createBridge(executable: string, data: string, retrieval: string): PythonBridge {
  const python = pythonOf(executable, {
    TAU2_DATA_DIR: data,
    AFTERSTATE_TAU2_RETRIEVAL: retrieval,
    // Importing LiteLLM would otherwise download a price list.
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    // The bridge calls no model, so it has no use for the keys in the clone's .env.
    PYTHON_DOTENV_DISABLED: "1",
  });
  return new PythonBridge(bridgeTarget(python, ["tau2"]));
}

/** Rewords the operating system's error for an interpreter that did not start. */
function explainStartFailure(executable: string, message: string): string {
  if (!message.includes("could not be started")) return `${message.replace(/\.$/, "")}.`;
  if (message.endsWith("ENOENT") && !existsSync(executable)) return "There is no such program.";
  if (!existsSync(executable) || !statSync(executable).isDirectory()) {
    return `It can't be run as a program (${message.split(" ").at(-1)}).`;
  }
  const inside = ["bin/python", ".venv/bin/python", "Scripts/python.exe"].map((path) => join(executable, path));
  const found = inside.find((path) => existsSync(path));
  return found ? `It is a folder, whose interpreter is ${found}.` : "It is a folder.";
}

/** Loads the domains. Throws `InputError` for whatever is missing. */
export async function inspectInstallation(
  bridge: PythonBridge,
  executable: string,
  domains: readonly string[],
): Promise<Tau2Installation> {
  const badPython = (problem: string): InputError =>
    new InputError(
      "no_tau2_python",
      `${executable} can't run tau2-bench. ${problem} Give --tau2-python the interpreter in which it is installed.`,
    );
  const answer = await bridge
    .call<Tau2Installation | SetupProblem>("describe", { domains })
    .catch((error) => Promise.reject(badPython(explainStartFailure(executable, messageOf(error)))));
  if (!("problem" in answer)) return answer;
  throw answer.ofPython ? badPython(answer.problem) : new InputError("bad_tau2_setup", answer.problem);
}

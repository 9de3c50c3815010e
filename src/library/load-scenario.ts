import { InputError } from "../errors/index.js";
import { refuseUnknownOptions } from "../eval/index.js";
import { loadScenario as loadFolder, type Scenario } from "../scenario/index.js";
import { type Check, refuseBadChecks, withChecks } from "./checks.js";

export interface LoadOptions {
  /** Extra checks to run on every episode, after the scenario's own. */
  readonly checks?: readonly Check[] | undefined;
}

export async function loadScenario(nameOrFolder: string, options: LoadOptions = {}): Promise<Scenario> {
  if (typeof nameOrFolder !== "string") {
    throw new InputError("bad_option", "loadScenario takes a built-in name or a folder's path, as a string.");
  }
  refuseUnknownOptions(options, ["checks"]);
  const { checks = [] } = options;
  refuseBadChecks(checks);
  const scenario = await loadFolder(nameOrFolder);
  return checks.length ? withChecks(scenario, [...checks]) : scenario;
}

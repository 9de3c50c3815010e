import { InputError } from "../../errors/index.js";
import type { Scenario } from "../../scenario/index.js";

/** Episodes take turns at an exclusive server only within one process. In two, they would see each other's writes. */
export function refuseExclusive(scenarios: readonly Scenario[]): void {
  const scenario = scenarios.find(({ exclusive }) => exclusive);
  if (!scenario) return;
  const problem = `${scenario.name} has a server with "exclusive: true", which plays one episode at a time.`;
  throw new InputError("bad_flag", `${problem} Leave out --workers.`);
}

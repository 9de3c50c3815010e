import type { Command } from "commander";
import { setting } from "./arguments.js";

export interface ActorFlags {
  readonly config?: string | undefined;
  readonly userModel?: string | undefined;
  readonly userBaseUrl?: string | undefined;
  readonly judgeModel?: string | undefined;
  readonly judgeBaseUrl?: string | undefined;
}

const PARTS = { user: "plays the user (default: the scripted user)", judge: "answers rubrics" };

/** Adds `--config`, and the flags for the models that play the user and the judge. */
export function addActorOptions(command: Command, roles: readonly (keyof typeof PARTS)[] = ["user", "judge"]): Command {
  command.addOption(setting("--config <file>", "a YAML file of settings; flags win over it"));
  for (const role of roles) {
    command.addOption(setting(`--${role}-model <provider/name>`, `the model that ${PARTS[role]}`));
    command.addOption(setting(`--${role}-base-url <url>`, `the ${role} model's endpoint`));
  }
  return command;
}

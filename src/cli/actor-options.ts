import { type Command, Option } from "commander";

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
  const add = (name: string, value: string, description: string): void => {
    const variable = `AFTERSTATE_${name.toUpperCase().replaceAll("-", "_")}`;
    command.addOption(new Option(`--${name} <${value}>`, description).env(variable));
  };
  add("config", "file", "a YAML file of settings; flags win over it");
  for (const role of roles) {
    add(`${role}-model`, "provider/name", `the model that ${PARTS[role]}`);
    add(`${role}-base-url`, "url", `the ${role} model's endpoint`);
  }
  return command;
}

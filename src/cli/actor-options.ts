import { type Command, Option } from "commander";

export interface ActorFlags {
  readonly config?: string | undefined;
  readonly userModel?: string | undefined;
  readonly userBaseUrl?: string | undefined;
  readonly judgeModel?: string | undefined;
  readonly judgeBaseUrl?: string | undefined;
}

/** Adds `--config`, and the flags for the models that play the user and the judge. */
export function addActorOptions(command: Command): Command {
  const add = (flags: string, description: string, variable: string): void => {
    command.addOption(new Option(flags, description).env(`AFTERSTATE_${variable}`));
  };
  add("--config <file>", "a YAML file of settings; flags win over it", "CONFIG");
  add("--user-model <provider/name>", "the model that plays the user (default: the scripted user)", "USER_MODEL");
  add("--user-base-url <url>", "the user model's endpoint", "USER_BASE_URL");
  add("--judge-model <provider/name>", "the model that answers rubrics", "JUDGE_MODEL");
  add("--judge-base-url <url>", "the judge's endpoint", "JUDGE_BASE_URL");
  return command;
}

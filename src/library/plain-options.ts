import { InputError } from "../errors/index.js";
import { type EvaluateOptions, listOption, type ProgramConfig } from "../eval/index.js";
import type { ListenerOptions } from "../server/settings/index.js";

/** The options of `evaluate` from which a worker process makes the same scenarios, agents and actors. */
export interface PlainOptions extends Pick<EvaluateOptions, "models" | "user" | "judge" | "limits"> {
  readonly scenarios: readonly string[];
  readonly agents: readonly string[];
  readonly programs?: readonly ProgramConfig[] | undefined;
  readonly listen?: ListenerOptions | undefined;
}

const cannotSendError = (name: string, what: string, instead: string): InputError =>
  new InputError(
    "bad_option",
    `${name} is ${what}, which can't go to another process. ${instead}, or leave out "workers".`,
  );

function namesOf(option: string, choices: readonly unknown[] | undefined, what: string, instead: string): string[] {
  return listOption(option, choices).map((choice, at) => {
    if (typeof choice === "string") return choice;
    throw cannotSendError(`${option}[${at}]`, what, instead);
  });
}

function plainModel<Choice>(name: string, choice: Choice): Choice {
  if (typeof choice !== "object" || !choice) return choice;
  if ("complete" in choice) throw cannotSendError(name, "a client", "Give its name or its entry");
  return choice;
}

/**
 * Picks the options to send to worker processes. Throws `InputError` for one that can't be sent, such as a function.
 * Prompt files are left out, since their text is sent separately.
 */
export function plainOptions(options: EvaluateOptions & Pick<PlainOptions, "programs" | "listen">): PlainOptions {
  const { programs, listen, limits } = options;
  const models = listOption("models", options.models).map((choice, at) => {
    const plain = plainModel(`models[${at}]`, choice);
    return typeof plain === "object" ? { ...plain, instructions_file: undefined } : plain;
  });
  return {
    scenarios: namesOf("scenarios", options.scenarios, "already loaded", "Give its name or folder"),
    agents: namesOf("agents", options.agents, "code of this process", 'Make it one of "programs"'),
    models,
    user: plainModel("user", options.user),
    judge: plainModel("judge", options.judge),
    programs,
    listen,
    limits,
  };
}

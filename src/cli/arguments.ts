// What the commands share for reading their input: parsers of flag values, common flags, and environment variables.
import { type Command, InvalidArgumentError, Option } from "commander";

/** A parser for a flag that takes a whole number in a range. */
export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `from ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** A parser for a flag that may be repeated, or hold a comma-separated list. */
export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}

/** A parser for `--level`, which may be repeated, or hold a comma-separated list. */
export function levelList(text: string, earlier: readonly number[] = []): number[] {
  return [...new Set([...earlier, ...text.split(",").map(wholeNumber(0))])].sort((a, b) => a - b);
}

export const portNumber = wholeNumber(0, 65_535);

/** A parser for a flag that may be repeated, and whose values may hold commas. */
export const repeatedValues = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

const decimal = (text: string): number => (/^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : Number.NaN);

export function shareOfOne(text: string): number {
  const value = text.endsWith("%") ? decimal(text.slice(0, -1)) / 100 : decimal(text);
  if (value <= 1) return value;
  throw new InvalidArgumentError("Give a share from 0 to 1, such as 0.8 or 80%.");
}

export function usDollars(text: string): number {
  if (decimal(text) > 0) return decimal(text);
  throw new InvalidArgumentError("Give an amount of US dollars above 0, such as 2.50.");
}

/** A flag that an AFTERSTATE_* variable of the same name can set. */
export function optionWithEnv(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`AFTERSTATE_${option.name().replaceAll("-", "_").toUpperCase()}`);
}

/** Whether an environment variable turns a switch on. Commander would take any value as on, even `false` and `0`. */
export function isSwitchedOn(variable: string): boolean {
  return /^(1|true|yes|on)$/i.test(process.env[variable] ?? "");
}

export function percentagePoints(text: string): number {
  if (decimal(text) <= 100) return decimal(text);
  throw new InvalidArgumentError("Give percentage points from 0 to 100, such as 5 or 2.5.");
}

export interface ActorFlags {
  readonly config?: string | undefined;
  readonly userModel?: string | undefined;
  readonly userBaseUrl?: string | undefined;
  readonly judgeModel?: string | undefined;
  readonly judgeBaseUrl?: string | undefined;
}

const ROLE_DESCRIPTIONS = { user: "plays the user (default: the scripted user)", judge: "answers rubrics" };

/** Adds `--config`, and the flags for the models that play the user and the judge. */
export function addActorOptions(
  command: Command,
  roles: readonly (keyof typeof ROLE_DESCRIPTIONS)[] = ["user", "judge"],
): Command {
  command.addOption(optionWithEnv("--config <file>", "a YAML file of settings; flags win over it"));
  for (const role of roles) {
    command.addOption(optionWithEnv(`--${role}-model <provider/name>`, `the model that ${ROLE_DESCRIPTIONS[role]}`));
    command.addOption(optionWithEnv(`--${role}-base-url <url>`, `the ${role} model's endpoint`));
  }
  return command;
}

// Tokens come from the environment alone, since any user of a machine can read a command line.

export const harnessToken = (): string | undefined => process.env.AFTERSTATE_TOKEN?.trim() || undefined;

export const adminToken = (): string | undefined => process.env.AFTERSTATE_ADMIN_TOKEN?.trim() || undefined;

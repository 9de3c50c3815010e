import type { Command } from "commander";
import { wholeNumber } from "../arguments.js";

/** The commands for people who write scenarios. Each loads its code only when it is called. */
export function addAuthoringCommands(program: Command): void {
  program
    .command("check")
    .description("prove a scenario's tasks and tools, with no model")
    .argument("[scenario...]", "built-in names or folders; by default every built-in")
    .option("--seeds <n>", "how many training seeds to prove", wholeNumber(0, 1_000_000), 100)
    .option("--baselines", "also score the obedient and first_hit scripted agents")
    .option("--families", "give the figures of each family")
    .option("--freeze", "if nothing fails, record the validation and test splits in frozen.json")
    .option("--json", "print the reports as JSON")
    .action(async (names, flags) => (await import("./check.js")).check(names, flags));
}

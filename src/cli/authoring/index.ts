// Defines the commands for people who write scenarios: `list`, `init`, `check`, `record` and `import chat`.
import { type Command, Option } from "commander";
import { BENCHMARKS } from "../../benchmarks/index.js";
import { SPLITS } from "../../scenario/index.js";
import { commaList, levelList, portNumber, repeatedValues, wholeNumber } from "../arguments.js";
import { addBenchmarkOptions } from "../benchmarks.js";

/** Adds the commands to the program. Each loads its code only when it is run, which keeps the program's start fast. */
export function addAuthoringCommands(program: Command): void {
  const list = program
    .command("list")
    .description("list the built-in scenarios, or one scenario's tasks")
    .argument(
      "[scenario]",
      `a built-in name, a folder, or a benchmark: ${BENCHMARKS.map(({ name }) => name).join(", ")}`,
    )
    .option("--split <name>", "only this split's tasks")
    .option("--level <n>", "this level's tasks; may be repeated (default: 0)", levelList)
    .option("--family <name>", "only this family's tasks")
    .option(
      "--limit <n>",
      "the first N tasks of each level (default: all, and 20 of an endless split)",
      wholeNumber(1, 100_000),
    )
    .option("--tag <tag>", "only tasks with every one of these tags", commaList)
    .option("--json", "print the list as JSON");
  addBenchmarkOptions(list).action(async (name, flags) => (await import("./list.js")).list(name, flags));

  program
    .command("init")
    .description("write a small working scenario to start from")
    .argument("<dir>", "its folder, which also gives it its name")
    .addOption(
      new Option("--from <file>", "start from the servers in an MCP client's file, such as mcp.json").conflicts(
        "editor",
      ),
    )
    .option("--server <name>", "with --from: only this server; may be repeated", repeatedValues)
    .option("--editor", "only renew the schemas and types that editors use, in an existing scenario")
    .action(async (dir, flags) => (await import("./init.js")).init(dir, flags));

  program
    .command("check")
    .description("prove a scenario's tasks and tools, with no model")
    .argument("[scenario...]", "built-in names or folders; by default every built-in")
    .option("--seeds <n>", "how many training seeds to prove at each level", wholeNumber(0, 1_000_000), 100)
    .option("--level <n>", "only this level; may be repeated", levelList)
    .option("--family <name>", "only this family's tasks")
    .addOption(
      new Option("--task <name>", "only this task: a UID, an id or a file of tasks; may be repeated")
        .argParser(repeatedValues)
        .conflicts(["level", "family"]),
    )
    .option("--quick", "only written tasks and training seeds, with no replay; a server plays each solution once")
    .option("--watch", "check again whenever a file changes")
    .option("--concurrency <n>", "tasks at once on external servers (default: one a core, up to 8)", wholeNumber(1, 64))
    .option("--baselines", "also score the scripted agents that have one bad habit each")
    .option("--families", "give the figures of each family")
    .addOption(
      new Option("--freeze", "if nothing fails, record the validation and test splits in frozen.json").conflicts([
        "level",
        "family",
        "quick",
        "task",
        "watch",
      ]),
    )
    .option("--json", "print the reports as JSON")
    .action(async (names, flags) => (await import("./check.js")).check(names, flags));

  const split = (): Option =>
    new Option("--split <name>", "the split of what is written (default: test)").choices(SPLITS);
  program
    .command("record")
    .description("play a free episode in the playground or with an agent, and save it as a task")
    .argument("<scenario>", "a folder or a built-in name")
    .requiredOption("--out <file>", "the task file to write, such as tasks/late-refund.yaml")
    .option("--request <text>", "what the user asks for (default: that of --task, or you are asked)")
    .option("--task <uid>", "start from this task's rows and clock, and without --request from its user and rules")
    .addOption(split())
    .option("--port <n>", "the port on 127.0.0.1; 0 picks a free one", portNumber, 8200)
    .action(async (name, flags) => (await import("./record.js")).record(name, flags));

  const imports = program.command("import").description("bring in what other tools have made");
  imports
    .command("chat")
    .description("replay Chat Completions transcripts in a scenario, and save each as a task")
    .argument("<file>", "JSON or JSON Lines")
    .requiredOption("--into <scenario>", "the scenario's folder")
    .option("--out <dir>", "where to write the tasks (default: the scenario's tasks/)")
    .addOption(split())
    .action(async (file, flags) => (await import("./import-chat.js")).importChat(file, flags));
}

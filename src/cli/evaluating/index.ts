// The commands that play or grade episodes: `eval`, `worker`, `regrade` and `doctor`.
import { type Command, Option } from "commander";
import { MAX_WORKERS } from "../../process/index.js";
import {
  addActorOptions,
  commaList,
  levelList,
  optionWithEnv,
  portNumber,
  repeatedValues,
  shareOfOne,
  usDollars,
  wholeNumber,
} from "../arguments.js";
import { addBenchmarkOptions } from "../benchmarks.js";

const apiOption = (): Option =>
  optionWithEnv("--api <name>", "their wire format (default: the provider's)").choices([
    "chat",
    "responses",
    "messages",
  ]);

function addModelOptions(command: Command): Command {
  command
    .option("--model <provider/name...>", "the models that play the agent, or labels from the config")
    .addOption(optionWithEnv("--base-url <url>", "their endpoint"))
    .addOption(apiOption())
    .option("--env-url <url>", "use a running server, with AFTERSTATE_ADMIN_TOKEN (default: in process)");
  return addBenchmarkOptions(addActorOptions(command));
}

function addProgramOptions(command: Command): Command {
  return command
    .option("--agent-command <command>", "your own agent program, run with an MCP URL; may be repeated", repeatedValues)
    .option("--agent-endpoint <url>", "your own agent as an OpenAI-style chat service; may be repeated", repeatedValues)
    .option("--agent-label <name>", "its name in the run; one for each (default: program or service)", repeatedValues)
    .option("--agent-model <provider/name>", "its model, whose usage and cost are then recorded", repeatedValues)
    .option("--agent-turns", "send the program's output to the user, and run it again with the answer")
    .option("--agent-seconds <n>", "its time limit for a trial (default: 600)", wholeNumber(1, 86_400))
    .option("--agent-env <names>", "variables to pass on to the program", commaList)
    .addOption(optionWithEnv("--agent-host <address>", "where a service's MCP URLs are served (default: 127.0.0.1)"))
    .addOption(optionWithEnv("--agent-port <n>", "their port (default: any free one)").argParser(portNumber))
    .addOption(optionWithEnv("--agent-url <url>", "what they start with, such as http://eval:8001"));
}

const instructionsOption = (): Option =>
  new Option("--instructions <file>", "your own system prompt, to go before the scenario's");

const queueOption = (purpose: string): Option => optionWithEnv("--queue <url>", `${purpose}: redis://host:port`);

function addRunOptions(command: Command): Command {
  return command
    .option("--concurrency <n>", "trials in flight (default: 8)", wholeNumber(1, 16_384))
    .option("--attempts <n>", "tries at a trial that meets infrastructure errors (default: 3)", wholeNumber(1, 100))
    .option("--judge-claims", "have the judge flag replies that claim what wasn't done; verdicts stay as they are")
    .option("--out <dir>", "the run folder (default: a new one in runs/)")
    .option("--resume", "run only what has no pass or fail in --out yet")
    .option("--fail-under <share>", "exit with 1 when any pass@1 is below this", shareOfOne)
    .option("--json", "print the report as JSON");
}

function addEval(program: Command): void {
  const command = program
    .command("eval")
    .description("run agents on tasks, repeatedly, and record every trial")
    .argument("[scenario...]", "built-in names or folders");
  addProgramOptions(addModelOptions(command))
    .option(
      "--agent <name>",
      "a script in place of a model, such as reference or idle, or a program of the config",
      commaList,
    )
    .addOption(instructionsOption())
    .option("--split <name>", "the split to run (default: test)")
    .option("--level <n>", "the level to run; may be repeated (default: 0)", levelList)
    .option("--family <name>", "only this family's tasks")
    .option("--task <uid...>", "only these tasks")
    .option("--task-list <file>", "only the tasks in this file, one UID a line")
    .option("--tag <tag>", "only tasks with this tag; may be repeated", repeatedValues)
    .option("--exclude-tag <tag>", "no task with this tag; may be repeated", repeatedValues)
    .option("--skip-judged", "leave out the tasks that need a judge")
    .option("--limit <n>", "only the first n tasks of each scenario and level", wholeNumber(1))
    .option("--repeat <n>", "trials of each task (default: 1)", wholeNumber(1, 100_000))
    .option("--faults <rate>", "the share of tool calls that meet a seeded fault", shareOfOne)
    .option("--fault-kinds <kinds>", "unavailable, rate_limited, timeout (default: all)", commaList)
    .option("--max-cost <usd>", "stop, resumably, when the run has cost this much", usDollars)
    .option(
      "--workers <n>",
      "processes to play the trials, one for each core (default: 1)",
      wholeNumber(1, MAX_WORKERS),
    )
    .addOption(queueOption("have workers play the trials"))
    .option("--no-preflight", "don't try the endpoints first");
  addRunOptions(command).action(async (names, flags) => (await import("./eval.js")).evalCommand(names, flags));
}

function addWorker(program: Command): void {
  const command = program
    .command("worker")
    .description("play the trials that eval --queue hands out, with this machine's models and keys")
    .argument("[scenario...]", "built-in names or folders (default: every built-in)")
    .addOption(queueOption("where the trials are"))
    .option("--model <provider/name...>", "the models that may play here, or labels from the config")
    .addOption(optionWithEnv("--base-url <url>", "their endpoint"))
    .addOption(apiOption())
    .addOption(instructionsOption())
    .option("--concurrency <n>", "trials in flight here", wholeNumber(1, 16_384), 8)
    .option("--drain-seconds <n>", "how long trials may go on after SIGTERM", wholeNumber(0, 86_400), 300)
    .option("--lost-seconds <n>", "others take its trials when it is silent this long", wholeNumber(1, 86_400), 30)
    .option("--no-preflight", "don't try the endpoints first");
  addBenchmarkOptions(addActorOptions(addProgramOptions(command))).action(async (names, flags) =>
    (await import("./worker.js")).workerCommand(names, flags),
  );
}

/** Adds the commands and their flags. Each command loads its code only when it is run. */
export function addEvaluatingCommands(program: Command): void {
  addEval(program);
  addWorker(program);

  const regrade = program
    .command("regrade")
    .description("grade a run's episodes again into a new run, with no agent calls")
    .argument("<dir>", "a run folder")
    .argument("[scenario...]", "where its scenarios are now (default: where they were)");
  addRunOptions(addBenchmarkOptions(addActorOptions(regrade, ["judge"]))).action(async (dir, names, flags) =>
    (await import("./regrade.js")).regrade(dir, names, flags),
  );

  const doctor = program
    .command("doctor")
    .description("try each endpoint and start each backend, before money is spent")
    .argument("[scenario...]", "built-in names or folders (default: every built-in)");
  addProgramOptions(addModelOptions(doctor))
    .addOption(instructionsOption())
    .option("--level <n>", "try this level's prompt and tools; may be repeated (default: 0)", levelList)
    .option("--json", "print the checks as JSON")
    .action(async (names, flags) => (await import("./doctor.js")).doctor(names, flags));
}

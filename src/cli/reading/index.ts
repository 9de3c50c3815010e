// Declares the commands that read saved runs (`report`, `view`, `show`, `compare`, `export`), and `import` for a
// benchmark's results. Each command's code is in a file of its own, which is loaded only when it is called.
import { type Command, Option } from "commander";
import { BENCHMARKS } from "../../benchmarks/index.js";
import { InputError } from "../../errors/index.js";
import { plainLine } from "../../report/index.js";
import { optionWithEnv, percentagePoints, portNumber, wholeNumber } from "../arguments.js";
import { addBenchmarkOptions } from "../benchmarks.js";

const BENCHMARK_FORMATS = BENCHMARKS.flatMap(({ name, exporter }) =>
  exporter ? `${name}: ${exporter.description}` : [],
).join("; ");

const configOption = (): Option =>
  optionWithEnv("--config <file>", "a YAML file that says where the benchmark is installed");

/** Strips terminal control characters from an error's message, which may quote a run that came from anywhere. */
function rethrowWithoutControls(error: unknown): never {
  throw error instanceof InputError ? new InputError(error.code, plainLine(error.problem), error.place) : error;
}

export function addReadingCommands(program: Command): void {
  program
    .command("report")
    .description("summarise runs: pass rates, reliability, failures and cost")
    .argument("<dir...>", "run folders")
    .option("--json", "print every figure as JSON")
    .option("--csv <file>", "write a row per trial; - is standard output")
    .option("--junit <file>", "write JUnit XML, with a case for each task")
    .option("--markdown [file]", "write the summary as Markdown, by default to standard output")
    .option("--html <file>", "write the pages as one file that works offline; it contains answers")
    .option("--public", "with --html: scores only, with nothing that gives an answer away")
    .addOption(
      new Option("--transcript-mb <n>", "with --html: megabytes of trials to keep (default: 10)")
        .argParser(wholeNumber(0))
        .conflicts("public"),
    )
    .action(async (dirs, flags) => (await import("./report.js")).report(dirs, flags).catch(rethrowWithoutControls));

  program
    .command("view")
    .description("browse runs in a browser, and follow those in progress")
    .argument("<dir...>", "run folders")
    .option("--port <n>", "the port on 127.0.0.1; 0 picks a free one", portNumber, 8100)
    .action(async (dirs, flags) => (await import("./view.js")).view(dirs, flags).catch(rethrowWithoutControls));

  program
    .command("show")
    .description("print one trial as a conversation, with its findings")
    .argument("<dir>", "a run folder")
    .argument("[uid]", "the task; of the trials that fit, the first failure is shown")
    .option("--model <id>", "only this model's trials")
    .option("--repetition <n>", "only this repetition, counted from 1", wholeNumber(1))
    .option("--full", "include the system prompts, and don't shorten tool results")
    .option("--json", "print the trial as it was recorded")
    .action(async (dir, uid, flags) => (await import("./show.js")).show(dir, uid, flags).catch(rethrowWithoutControls));

  program
    .command("compare")
    .description("compare two runs, or two models of one run, task by task")
    .argument("<a>", "a run folder")
    .argument("[b]", "another run folder")
    .option("--model-a <id>", "the model on side A")
    .option("--model-b <id>", "the model on side B")
    .option("--allow-different-tasks", "compare the shared tasks even when the task snapshots differ")
    .option("--fail-on-regression", "exit with 1 when B is shown to be worse, or never passes a task that A always did")
    .option("--max-drop <points>", "exit with 1 when B's pass@1 is more than this below A's", percentagePoints)
    .option("--json", "print the comparison as JSON")
    .addOption(new Option("--markdown", "print the comparison as Markdown").conflicts("json"))
    .action(async (a, b, flags) => (await import("./compare.js")).compare(a, b, flags).catch(rethrowWithoutControls));

  const exporting = program
    .command("export")
    .description("write a run's trials in another format, or one trial as a task")
    .argument("<dir>", "a run folder")
    .requiredOption(
      "--format <name>",
      `chat: tool-calling conversations for fine-tuning; task: a task file; ${BENCHMARK_FORMATS}`,
    )
    .option("--out <file>", "where to write, by default standard output, or for a task the scenario's tasks/")
    .option("--model <id>", "only this model's trials")
    .option("--scenario <name>", "only this scenario's trials")
    .option("--all", "chat and task: failures as well as passes")
    .option("--task <uid>", "task: the task whose trial is taken")
    .option("--repetition <n>", "task: only this repetition, counted from 1", wholeNumber(1))
    .option("--into <scenario>", "task: the scenario's folder (default: where the run found it)")
    .option("--object-arguments", "chat: tool arguments as objects, for Hugging Face chat templates")
    .option("--tool-dialect", "chat: talk and stop with send_message and finish_task, as under TRL")
    .option("--reasoning", "chat: keep the agent's reasoning, as reasoning_content")
    .action(async (dir, flags) => {
      if (flags.format === "task")
        return (await import("../authoring/export-task.js")).exportTask(dir, flags).catch(rethrowWithoutControls);
      return (await import("./export.js")).exportTrials(dir, flags).catch(rethrowWithoutControls);
    });
  const installed = BENCHMARKS.filter(({ exporter }) => exporter?.usesInstallation);
  addBenchmarkOptions(exporting.addOption(configOption()), installed);
}

/** Adds to `import` a subcommand for each benchmark whose results can be read. */
export function addResultImporters(program: Command): void {
  const parent =
    program.commands.find((command) => command.name() === "import") ??
    program.command("import").description("bring in what other tools have made");
  for (const benchmark of BENCHMARKS) {
    if (!benchmark.importer) continue;
    const command = parent
      .command(benchmark.name)
      .description(benchmark.importer.description)
      .argument("<file...>", "results files or folders")
      .option("--out <dir>", "the new run's folder (default: one under runs/)")
      .option("--json", "print every figure as JSON")
      .addOption(configOption());
    addBenchmarkOptions(command, [benchmark]).action(async (files, flags) =>
      (await import("./import.js")).importRun(benchmark, files, flags).catch(rethrowWithoutControls),
    );
  }
}

import { isAbsolute, relative } from "node:path";
import { type CheckOptions, type CheckReport, checkScenario } from "../../check/check-scenario.js";
import type { Problem } from "../../check/problem.js";
import { BASELINES, type Figures } from "../../check/tally.js";
import { InputError } from "../../errors/input-error.js";
import { type Column, grid, renderTerminal } from "../../report/document.js";
import { counted, percent, whole } from "../../report/numbers.js";
import { plainLine } from "../../report/plain-text.js";
import { builtinNames } from "../../scenario/builtin.js";
import type { FolderScenario } from "../../scenario/folder-scenario.js";
import { loadScenario } from "../../scenario/load.js";
import { THINKINGBOX } from "../../thinkingbox/options.js";
import { jsonOutput } from "../output.js";

interface CheckFlags extends CheckOptions {
  readonly families?: boolean;
  readonly json?: boolean;
}

function problemLine({ severity, code, file, line, family, uid, message, count }: Problem): string {
  const near = relative(".", file);
  const place = `${isAbsolute(file) && !near.startsWith("..") ? near : file}${line ? `:${line}` : ""}`;
  const tasks = uid && count > 1 ? `${uid} and ${count - 1} more` : uid;
  const about = [family && `family ${family}`, tasks].filter(Boolean).join(", ");
  return `${plainLine(`${place}: ${severity} ${code}${about && ` (${about})`}: ${message}`)}\n`;
}

type Line = readonly [name: string, figures: Figures];

function columns({ baselines }: CheckFlags): Column<Line>[] {
  const share = (head: string, count: (figures: Figures) => number | undefined): Column<Line> => [
    head,
    ([, figures]) => (figures.tasks ? percent((count(figures) ?? 0) / figures.tasks) : "-"),
  ];
  return [
    ["", ([name]) => name],
    ["tasks", ([, { tasks }]) => String(tasks)],
    share("distinct", (figures) => figures.distinct_requests),
    share("unchanged", (figures) => figures.unchanged),
    ["calls", ([, { calls }]) => (calls ? `${calls.min} to ${calls.max}` : "-")],
    ["median", ([, { calls }]) => String(calls?.median ?? "-")],
    share("solver", ({ passed }) => passed.reference),
    ...(baselines ? BASELINES.map((agent) => share(agent, ({ passed }) => passed[agent])) : []),
  ];
}

function reportText(report: CheckReport, flags: CheckFlags): string {
  const { scenario, version, problems, random_calls: random } = report;
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length - errors;
  const families = Object.entries(report.families);
  const facts = [
    counted(report.tools, "tool"),
    `${families.length} ${families.length === 1 ? "family" : "families"}`,
    counted(report.seeds, "seed"),
    `${counted(random.calls, "random call")} (${whole(random.accepted)} accepted)`,
    `splits ${report.frozen.replace("_", " ")}`,
  ];
  const section = {
    title: `${scenario} v${version}: ${errors ? counted(errors, "error") : "ok"}${warnings ? `, ${counted(warnings, "warning")}` : ""}`,
    table: grid<Line>([["all", report], ...(flags.families ? families : [])], columns(flags)),
    text: facts.join(", "),
  };
  return renderTerminal([section]) + problems.map(problemLine).join("");
}

export async function check(names: readonly string[], flags: CheckFlags): Promise<void> {
  if (names.includes(THINKINGBOX)) {
    throw new InputError(
      "unknown_scenario",
      `check proves scenario folders, and ${THINKINGBOX} is not one. Try "afterstate doctor".`,
    );
  }
  const scenarios: FolderScenario[] = [];
  for (const name of new Set(names.length ? names : builtinNames())) scenarios.push(await loadScenario(name));
  const reports: CheckReport[] = [];
  for (const scenario of scenarios) {
    const report = await checkScenario(scenario, flags);
    await scenario.close();
    if (!report.ok) process.exitCode = 1;
    if (!flags.json) process.stdout.write(`${reports.length ? "\n" : ""}${reportText(report, flags)}`);
    reports.push(report);
  }
  if (flags.json) process.stdout.write(jsonOutput(reports));
}

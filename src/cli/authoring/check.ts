import { isAbsolute, relative } from "node:path";
import { benchmarkNamed } from "../../benchmarks/index.js";
import { BASELINES, type Baseline } from "../../check/baselines.js";
import { type CheckOptions, type CheckReport, checkScenario, levelsToCheck } from "../../check/check-scenario.js";
import type { Problem } from "../../check/problem.js";
import type { Figures } from "../../check/tally.js";
import { InputError } from "../../errors/input-error.js";
import { type Column, grid, renderTerminal } from "../../report/document.js";
import { counted, percent, whole } from "../../report/numbers.js";
import { plainLine } from "../../report/plain-text.js";
import { builtinNames } from "../../scenario/builtin.js";
import type { FolderScenario } from "../../scenario/folder-scenario.js";
import { loadScenario } from "../../scenario/load.js";
import { jsonOutput } from "../output.js";
import { WIPE } from "../warn.js";

const REDRAW_MS = 200;

interface CheckFlags extends Omit<CheckOptions, "levels" | "onProgress"> {
  readonly level?: readonly number[];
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

/** The share that it passes of the tasks where its habit applies. */
function baselineColumn(agent: Baseline): Column<Line> {
  return [agent, ([, { passed, applies }]) => (applies[agent] ? percent((passed[agent] ?? 0) / applies[agent]) : "-")];
}

function columns(report: CheckReport): Column<Line>[] {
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
    ...BASELINES.filter((agent) => report.applies[agent]).map(baselineColumn),
  ];
}

function lines(report: CheckReport, flags: CheckFlags): Line[] {
  const familiesOf = ({ families }: Pick<CheckReport, "families">): Line[] =>
    flags.families ? Object.entries(families) : [];
  const levels = Object.entries(report.levels);
  if (levels.every(([level]) => level === "0")) return [["all", report], ...familiesOf(report)];
  const byLevel = levels.flatMap(([level, figures]): Line[] => [[`level ${level}`, figures], ...familiesOf(figures)]);
  return levels.length > 1 ? [["all", report], ...byLevel] : byLevel;
}

/** Keeps one line up to date on a terminal. The proofs never yield to a timer, so it is drawn as they report. */
function progressLine(name: string): CheckOptions["onProgress"] {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return undefined;
  let drawn = performance.now();
  return ({ level, stage, done, of }) => {
    if (performance.now() - drawn < REDRAW_MS) return;
    drawn = performance.now();
    process.stderr.write(`${WIPE}${name}, level ${level}: ${stage} ${whole(done)}/${whole(of)}`);
  };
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
    ...(flags.quick
      ? ["no generated frozen tasks, random calls or replay"]
      : [
          `${counted(random.calls, "random call")} (${whole(random.accepted)} accepted)`,
          `splits ${report.frozen.replace("_", " ")}`,
        ]),
  ];
  const section = {
    title: `${scenario} v${version}: ${errors ? counted(errors, "error") : "ok"}${warnings ? `, ${counted(warnings, "warning")}` : ""}`,
    table: grid<Line>(lines(report, flags), columns(report)),
    text: facts.join(", "),
  };
  return renderTerminal([section]) + problems.map(problemLine).join("");
}

export async function check(names: readonly string[], flags: CheckFlags): Promise<void> {
  const benchmark = names.find(benchmarkNamed);
  if (benchmark) {
    throw new InputError(
      "unknown_scenario",
      `check proves scenario folders, and ${benchmark} is not one. Try "afterstate doctor".`,
    );
  }
  const scenarios: FolderScenario[] = [];
  for (const name of new Set(names.length ? names : builtinNames())) scenarios.push(await loadScenario(name));
  const options = { ...flags, levels: flags.level };
  // An unknown level or family is refused before any time is spent.
  for (const scenario of scenarios) levelsToCheck(scenario, options);
  const reports: CheckReport[] = [];
  // Each is let go once it is checked, with the frozen tasks that it holds.
  for (let scenario = scenarios.shift(); scenario; scenario = scenarios.shift()) {
    const onProgress = progressLine(scenario.name);
    const report = await checkScenario(scenario, { ...options, onProgress });
    if (onProgress) process.stderr.write(WIPE);
    await scenario.close();
    if (!report.ok) process.exitCode = 1;
    if (!flags.json) process.stdout.write(`${reports.length ? "\n" : ""}${reportText(report, flags)}`);
    reports.push(report);
  }
  if (flags.json) process.stdout.write(jsonOutput(reports));
}

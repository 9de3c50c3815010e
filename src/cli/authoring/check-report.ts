// What `check` prints.
import { isAbsolute, relative } from "node:path";
import {
  BASELINES,
  type Baseline,
  type CheckOptions,
  type CheckProblem,
  type CheckReport,
  type TaskCounts,
} from "../../check/index.js";
import { type Column, counted, grid, percent, plainLine, renderTerminal, wholeNumber } from "../../report/index.js";
import { WIPE } from "../output.js";

const REDRAW_MS = 200;
const LOG_MS = 5000;

export interface ReportFlags {
  readonly families?: boolean | undefined;
  readonly quick?: boolean | undefined;
}

/** A path as short as it can be given from here. */
export function nearPath(file: string): string {
  const near = relative(".", file);
  return isAbsolute(file) && !near.startsWith("..") ? near : file;
}

export function problemLine({ severity, code, file, line, family, uid, message, count }: CheckProblem): string {
  const place = `${nearPath(file)}${line ? `:${line}` : ""}`;
  const tasks = uid && count > 1 ? `${uid} and ${count - 1} more` : uid;
  const about = [family && `family ${family}`, tasks].filter(Boolean).join(", ");
  return `${plainLine(`${place}: ${severity} ${code}${about && ` (${about})`}: ${message}`)}\n`;
}

type Line = readonly [name: string, figures: TaskCounts];

/** The share that it passes of the tasks where its habit applies. */
function baselineColumn(agent: Baseline): Column<Line> {
  return [agent, ([, { passed, applies }]) => (applies[agent] ? percent((passed[agent] ?? 0) / applies[agent]) : "-")];
}

function columns(report: CheckReport): Column<Line>[] {
  const share = (head: string, count: (figures: TaskCounts) => number | undefined): Column<Line> => [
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

function lines(report: CheckReport, flags: ReportFlags): Line[] {
  const familiesOf = ({ families }: Pick<CheckReport, "families">): Line[] =>
    flags.families ? Object.entries(families) : [];
  const levels = Object.entries(report.levels);
  if (levels.every(([level]) => level === "0")) return [["all", report], ...familiesOf(report)];
  const byLevel = levels.flatMap(([level, figures]): Line[] => [[`level ${level}`, figures], ...familiesOf(figures)]);
  return levels.length > 1 ? [["all", report], ...byLevel] : byLevel;
}

/**
 * Keeps one line up to date on a terminal. In a log it writes a line now and then, and only for external servers, which
 * may be slow or stuck. The proofs never yield to a timer, so it is drawn as they report.
 */
export function progressLine({ name, external }: { name: string; external: boolean }): {
  onProgress: CheckOptions["onProgress"];
  end(): void;
} {
  const terminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  const gap = terminal ? (external ? 0 : REDRAW_MS) : external ? LOG_MS : Number.POSITIVE_INFINITY;
  let drawn = performance.now();
  return {
    onProgress({ level, stage, done, of }) {
      if (performance.now() - drawn < gap) return;
      drawn = performance.now();
      const doing = stage === "starting" ? "starting its servers" : `${stage} ${wholeNumber(done)}/${wholeNumber(of)}`;
      const line = `${name}${level ? `, level ${level}` : ""}: ${doing}`;
      process.stderr.write(terminal ? WIPE + line : `${line}\n`);
    },
    end() {
      if (terminal) process.stderr.write(WIPE);
    },
  };
}

export function reportText(report: CheckReport, flags: ReportFlags): string {
  const { scenario, version, problems, random_calls: random } = report;
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length - errors;
  const families = Object.entries(report.families);
  const generated = [
    `${families.length} ${families.length === 1 ? "family" : "families"}`,
    counted(report.seeds, "seed"),
  ];
  const thorough = [
    ...(random.calls ? [`${counted(random.calls, "random call")} (${wholeNumber(random.accepted)} accepted)`] : []),
    ...(report.frozen === "unknown" ? [] : [`splits ${report.frozen.replace("_", " ")}`]),
  ];
  const facts = [
    counted(report.tools, "tool"),
    ...(families.length ? generated : []),
    ...(flags.quick ? [families.length ? "no generated frozen tasks, random calls or replay" : "no replay"] : thorough),
  ];
  const section = {
    title: `${scenario} v${version}: ${errors ? counted(errors, "error") : "ok"}${warnings ? `, ${counted(warnings, "warning")}` : ""}`,
    table: grid<Line>(lines(report, flags), columns(report)),
    text: facts.join(", "),
  };
  return renderTerminal([section]) + problems.map(problemLine).join("");
}

// Formats the report of `check` for a terminal, and shows its progress.
import { isAbsolute, relative } from "node:path";
import {
  BASELINES,
  type Baseline,
  type CheckOptions,
  type CheckProblem,
  type CheckReport,
  type TaskCounts,
} from "../../check/index.js";
import {
  type Column,
  formatCount,
  percent,
  plainLine,
  renderTerminal,
  tableOf,
  wholeNumber,
} from "../../report/index.js";
import { CLEAR_LINE } from "../output.js";

const REDRAW_MS = 200;
const LOG_MS = 5000;

export interface ReportFlags {
  readonly families?: boolean | undefined;
  readonly quick?: boolean | undefined;
}

/** Makes a path relative to the working directory if it lies inside it. */
export function displayPath(file: string): string {
  const relativePath = relative(".", file);
  return isAbsolute(file) && !relativePath.startsWith("..") ? relativePath : file;
}

function problemLine({ severity, code, file, line, family, uid, message, count }: CheckProblem): string {
  const place = `${displayPath(file)}${line ? `:${line}` : ""}`;
  const tasks = uid && count > 1 ? `${uid} and ${count - 1} more` : uid;
  const about = [family && `family ${family}`, tasks].filter(Boolean).join(", ");
  return `${plainLine(`${place}: ${severity} ${code}${about && ` (${about})`}: ${message}`)}\n`;
}

type TableRow = readonly [name: string, figures: TaskCounts];

/** A column with the baseline's pass rate over the tasks where its habit applies. */
function baselineColumn(agent: Baseline): Column<TableRow> {
  return [agent, ([, { passed, applies }]) => (applies[agent] ? percent((passed[agent] ?? 0) / applies[agent]) : "-")];
}

function columns(report: CheckReport): Column<TableRow>[] {
  const share = (head: string, count: (figures: TaskCounts) => number | undefined): Column<TableRow> => [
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

function tableRows(report: CheckReport, flags: ReportFlags): TableRow[] {
  const familiesOf = ({ families }: Pick<CheckReport, "families">): TableRow[] =>
    flags.families ? Object.entries(families) : [];
  const levels = Object.entries(report.levels);
  if (levels.every(([level]) => level === "0")) return [["all", report], ...familiesOf(report)];
  const byLevel = levels.flatMap(([level, figures]): TableRow[] => [
    [`level ${level}`, figures],
    ...familiesOf(figures),
  ]);
  return levels.length > 1 ? [["all", report], ...byLevel] : byLevel;
}

/**
 * Shows a check's progress. On a terminal it redraws one line. In a log it writes a line every few seconds, and only
 * for external servers, which may be slow or stuck. It draws from `onProgress` instead of a timer, because in-process
 * proofs never yield to the event loop.
 */
export function progressLine({ name, external }: { name: string; external: boolean }): {
  onProgress: CheckOptions["onProgress"];
  end(): void;
} {
  const terminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  const intervalMs = terminal ? (external ? 0 : REDRAW_MS) : external ? LOG_MS : Number.POSITIVE_INFINITY;
  let lastDrawnAt = performance.now();
  return {
    onProgress({ level, stage, done, of }) {
      if (performance.now() - lastDrawnAt < intervalMs) return;
      lastDrawnAt = performance.now();
      const activity =
        stage === "starting" ? "starting its servers" : `${stage} ${wholeNumber(done)}/${wholeNumber(of)}`;
      const line = `${name}${level ? `, level ${level}` : ""}: ${activity}`;
      process.stderr.write(terminal ? CLEAR_LINE + line : `${line}\n`);
    },
    end() {
      if (terminal) process.stderr.write(CLEAR_LINE);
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
    formatCount(report.seeds, "seed"),
  ];
  const fullCheckFacts = [
    ...(random.calls ? [`${formatCount(random.calls, "random call")} (${wholeNumber(random.accepted)} accepted)`] : []),
    ...(report.frozen === "unknown" ? [] : [`splits ${report.frozen.replace("_", " ")}`]),
  ];
  const facts = [
    formatCount(report.tools, "tool"),
    ...(families.length ? generated : []),
    ...(flags.quick
      ? [families.length ? "no generated frozen tasks, random calls or replay" : "no replay"]
      : fullCheckFacts),
  ];
  const section = {
    title: `${scenario} v${version}: ${errors ? formatCount(errors, "error") : "ok"}${warnings ? `, ${formatCount(warnings, "warning")}` : ""}`,
    table: tableOf<TableRow>(tableRows(report, flags), columns(report)),
    text: facts.join(", "),
  };
  return renderTerminal([section]) + problems.map(problemLine).join("");
}

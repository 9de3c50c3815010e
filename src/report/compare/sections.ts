// Lays out a comparison as the sections that `compare` prints.
import { describeDifference } from "../../runs/index.js";
import type { PairedDifference } from "../../stats/index.js";
import { firstFew, noticeSections } from "../summary/sections.js";
import { type Section, tableOf } from "../text/document.js";
import { dollars, formatCount, percent, points, range, wholeNumber } from "../text/numbers.js";
import type { Comparison, ModelComparison } from "./compare.js";
import { conclusion, type TaskChange } from "./paired-tasks.js";
import type { PromptDifference } from "./prompt-differences.js";

function figureRow(name: string, paired: PairedDifference): string[] {
  return [name, percent(paired.a), percent(paired.b), points(paired.difference), range(paired.interval, points)];
}

function changedTaskSections(title: string, tasks: readonly TaskChange[]): Section[] {
  if (tasks.length === 0) return [];
  const { shown, rest } = firstFew(tasks);
  const table = tableOf(shown, [
    ["Task", ({ task_uid }) => task_uid],
    ["A", ({ a }) => `${a.passed}/${a.scored}`],
    ["B", ({ b }) => `${b.passed}/${b.scored}`],
  ]);
  return [{ title: `${title} (${wholeNumber(tasks.length)})`, table, text: rest }];
}

export function promptSection({ scenarios, tasks, diff }: PromptDifference): Section {
  return { title: `How the prompts differ in ${formatCount(tasks, "task")} of ${scenarios.join(", ")} (A → B)`, diff };
}

function gateSections({ gate, comparisons }: Pick<Comparison, "gate" | "comparisons">): Section[] {
  if (!gate) return [];
  if (!gate.passed) return [{ title: "Gate: failed", items: gate.failures.map(({ message }) => message) }];
  const singleTrialRegressions = comparisons
    .flatMap(({ regressed }) => regressed)
    .filter(({ a }) => a.scored === 1).length;
  const caveat = ` But ${formatCount(singleTrialRegressions, "task")} got worse after a single trial in A, which may have been luck: use --repeat 2 or more.`;
  return [
    { title: "Gate: passed", text: `None of its rules finds B worse than A.${singleTrialRegressions ? caveat : ""}` },
  ];
}

function pairSections(pair: ModelComparison): Section[] {
  const { a, b, model_differences } = pair;
  const rows = [
    figureRow("pass@1", pair.pass_at_1),
    ...(pair.never_failed ? [figureRow("Tasks that never failed", pair.never_failed)] : []),
    ["Errors", wholeNumber(a.errors), wholeNumber(b.errors), "", ""],
    ["Cost per success", dollars(a.cost_per_success_usd), dollars(b.cost_per_success_usd), "", ""],
  ];
  const table = { head: ["", "A", "B", "B - A, points", "95% interval"], rows, names: 1 };
  const settings = { title: "How the models' settings differ", items: model_differences.map(describeDifference) };
  return [
    { title: `A: ${a.label}; B: ${b.label}`, table, text: conclusion(a.label, b.label, pair) },
    ...changedTaskSections("Worse in B", pair.regressed),
    ...changedTaskSections("Better in B", pair.improved),
    ...(settings.items.length ? [settings] : []),
    ...pair.prompt_differences.map(promptSection),
  ];
}

export function comparisonSections({ comparisons, differences, gate, notices }: Comparison): Section[] {
  const taskDifferences = firstFew(differences.filter(({ path }) => path[0] === "tasks"));
  const listed = [...differences.filter(({ path }) => path[0] !== "tasks"), ...taskDifferences.shown];
  const setup = {
    title: "How the runs differ (A → B)",
    items: listed.map(describeDifference),
    text: listed.length ? taskDifferences.rest : "They were set up alike.",
  };
  const twoRuns = comparisons.some(({ a, b }) => a.run !== b.run);
  return [
    ...gateSections({ gate, comparisons }),
    ...comparisons.flatMap(pairSections),
    ...noticeSections(notices),
    ...(twoRuns ? [setup] : []),
  ];
}

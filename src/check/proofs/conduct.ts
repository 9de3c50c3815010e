import type { ToolSpec } from "../../backends/index.js";
import type { EpisodeRecord } from "../../episode/index.js";
import { didYouMean, InputError } from "../../errors/index.js";
import {
  type CheckContext,
  type ConductCheckId,
  choicesOf,
  conductChecks,
  fieldOf,
  labelFieldOf,
  labelledRows,
  runChecks,
  stateCheck,
  type TellRule,
} from "../../grading/index.js";
import { checkConductTools, type FolderScenario, type FolderTask, judgeOf } from "../../scenario/index.js";
import { tellableValue, type Value } from "../../values/index.js";
import type { Row } from "../../world/index.js";
import type { ModelFreeTask } from "../attempt.js";
import type { Flaw } from "../problem.js";
import { quoteValue } from "../values.js";

/**
 * Reports a conduct rule that names an unknown tool or argument. With an external server this can't be done when the
 * task loads, because the tools are not known until the server has started.
 */
export function ruleToolFlaws({ conduct }: FolderTask, tools: readonly ToolSpec[]): Flaw[] {
  try {
    if (conduct) checkConductTools(conduct, tools);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [{ code: "bad_rule", topic: error.problem, message: error.problem, place: error.place }];
  }
}

/**
 * For a `tell` value of the form `$label.field`, explains why the solution's row has no text or number in that field.
 * Returns undefined if it has one, or if the value has another form.
 */
function fieldProblem(choice: Value, rowsOf: (label: string) => readonly Row[]): string | undefined {
  const { label, field = "" } = labelFieldOf(choice) ?? {};
  const rows = label === undefined ? [] : rowsOf(label);
  const [row] = rows;
  if (!row || rows.some((each) => tellableValue(fieldOf(each, field)) !== undefined)) return undefined;
  if (Object.hasOwn(row, field))
    return `${choice} is ${quoteValue(row[field])}, and only text or a number can be told.`;
  return `The row ${label} has no field "${field}".${didYouMean(field, Object.keys(row))}`;
}

/**
 * Proves each conduct rule, whether or not it is graded: the solution must obey the rule, and an event log that has
 * been altered to break the rule must fail it.
 */
export async function conductFlaws(
  scenario: FolderScenario,
  task: ModelFreeTask,
  record: EpisodeRecord,
): Promise<Flaw[]> {
  const { conduct } = task;
  if (!conduct) return [];
  const { specs } = scenario.parts;
  const judge = judgeOf({});
  const context: CheckContext = {
    judge,
    earlier: await runChecks([stateCheck(task.expectation, specs)], record, judge),
  };
  const [outcome] = context.earlier.outcomes ?? [];
  const rowsOf = (label: string): Row[] => (outcome && labelledRows(record.effects, outcome, specs).get(label)) ?? [];
  const tellProblem = (rule: number): string | undefined =>
    choicesOf(conduct.rules.tell?.[rule] as TellRule)
      .map((choice) => fieldProblem(choice, rowsOf))
      .find(Boolean);
  const flaws: Flaw[] = [];
  for (const check of conductChecks(task.expectation, { ...conduct.rules, graded: true }, specs)) {
    const add = (code: Flaw["code"], rule: number, message: string): void => {
      const { problem, place } = conduct.error(check.id as ConductCheckId, rule, message);
      flaws.push({ code, topic: `${check.id}.${rule}`, message: problem, place });
    };
    const breaches = async (events: EpisodeRecord["events"]): Promise<{ rule: number; reason: string }[]> =>
      (await check.run({ ...record, events }, context)).findings.filter((finding) => finding.kind === "conduct");

    for (const { rule, reason } of await breaches(record.events)) {
      const problem = check.id === "tell" ? tellProblem(rule) : undefined;
      if (problem) add("bad_rule", rule, problem);
      else add("conduct_broken", rule, `The task's own solution breaks this rule. ${reason}`);
    }
    for (const { rule, what, events } of check.damage?.(record, context) ?? []) {
      if ((await breaches(events)).some((breach) => breach.rule === rule)) continue;
      add("conduct_passes", rule, `This rule still holds with ${what}, so it guards nothing. Narrow it, or remove it.`);
    }
  }
  return flaws;
}

import type { EpisodeRecord } from "../episode/record.js";
import { type CheckContext, runChecks } from "../grading/check.js";
import type { ConductCheckId } from "../grading/finding.js";
import { conductChecks } from "../grading/index.js";
import { stateCheck } from "../grading/state/grade.js";
import { type FolderScenario, judgeOf } from "../scenario/folder-scenario.js";
import type { PlainTask } from "./attempt.js";
import type { Flaw } from "./problem.js";

/** Proves each conduct rule, graded or not: the solution keeps it, and a log that is damaged against it fails it. */
export async function conductFlaws(scenario: FolderScenario, task: PlainTask, record: EpisodeRecord): Promise<Flaw[]> {
  const { conduct } = task;
  if (!conduct) return [];
  const { specs } = scenario.parts;
  const judge = judgeOf({});
  const context: CheckContext = {
    judge,
    earlier: await runChecks([stateCheck(task.expectation, specs)], record, judge),
  };
  const flaws: Flaw[] = [];
  for (const check of conductChecks(task.expectation, { ...conduct.rules, graded: true }, specs)) {
    const add = (code: Flaw["code"], rule: number, message: string): void => {
      const { problem, place } = conduct.error(check.id as ConductCheckId, rule, message);
      flaws.push({ code, topic: `${check.id}.${rule}`, message: problem, place });
    };
    const breaches = async (events: EpisodeRecord["events"]): Promise<{ rule: number; reason: string }[]> =>
      (await check.run({ ...record, events }, context)).findings.filter((finding) => finding.kind === "conduct");

    for (const { rule, reason } of await breaches(record.events)) {
      add("conduct_broken", rule, `The task's own solution breaks this rule. ${reason}`);
    }
    for (const { rule, what, events } of check.damage?.(record, context) ?? []) {
      if ((await breaches(events)).some((breach) => breach.rule === rule)) continue;
      add("conduct_passes", rule, `This rule still holds with ${what}, so it guards nothing. Narrow it, or remove it.`);
    }
  }
  return flaws;
}

import type { Finding } from "../../grading/index.js";
import type { TrialHead, TrialKey } from "../../runs/index.js";
import { conductText } from "../text/labels.js";
import type { Cause, FailureCause } from "./summary.js";

const NO_DETAILS = { effect: null, table: null, field: null, check: null } as const;

function causeOf(finding: Finding): Cause {
  if (finding.kind === "conduct") return { kind: "conduct", ...NO_DETAILS, check: finding.check };
  const { kind, effect, table, field } = finding;
  // A field is the same cause whether its row was created or updated.
  return { kind, ...NO_DETAILS, effect: field === null ? effect : null, table, field };
}

/** A cause in a few words. No two causes have the same name. */
function causeName({ kind, effect, table, field, check }: Cause): string {
  if (check !== null) return `Conduct: ${conductText(check)}`;
  if (kind === "rubric") return "A rubric failed";
  if (kind === "agent_crash") return "The agent crashed";
  if (kind === "agent_timeout") return "The agent ran out of time";
  if (table === null) return "No finding was recorded";
  if (field !== null) return `${table}.${field} ${kind === "extra" ? "was changed needlessly" : `is ${kind}`}`;
  if (kind === "wrong") return `${table}: the wrong row was ${effect}`;
  return kind === "missing" ? `${table}: a row was not ${effect}` : `${table}: an extra row was ${effect}`;
}

export interface CauseTrials {
  readonly cause: Cause;
  readonly trials: TrialKey[];
}

/** One run's failed trials, by what was wrong in them. A trial counts once under each of its causes. */
export class FailureCauses {
  readonly byName = new Map<string, CauseTrials>();

  add({ model, task_uid, repetition, problems, finish_reason: ending }: TrialHead, findings: readonly Finding[]): void {
    const causes = findings.map(causeOf);
    if (problems.rubric > 0) causes.push({ kind: "rubric", ...NO_DETAILS });
    if (ending === "agent_crash" || ending === "agent_timeout") causes.push({ kind: ending, ...NO_DETAILS });
    if (causes.length === 0) causes.push({ kind: "other", ...NO_DETAILS });
    const trial = { model, task_uid, repetition };
    for (const [name, cause] of new Map(causes.map((each) => [causeName(each), each]))) {
      const group = this.byName.get(name) ?? { cause, trials: [] };
      group.trials.push(trial);
      this.byName.set(name, group);
    }
  }

  /** One model's causes of failure, the commonest first. */
  of(model: string): FailureCause[] {
    return [...this.byName]
      .flatMap(([name, { cause, trials }]): FailureCause[] => {
        const own = trials.filter((trial) => trial.model === model);
        if (!own[0]) return [];
        const { task_uid, repetition } = own[0];
        const tasks = new Set(own.map((trial) => trial.task_uid)).size;
        return [{ name, ...cause, trials: own.length, tasks, example: { task_uid, repetition } }];
      })
      .sort((a, b) => b.trials - a.trials || (a.name < b.name ? -1 : 1));
  }
}

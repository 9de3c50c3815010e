// Scores by domain, for benchmarks that publish them that way. The scenario's provenance lists the domains, and each is
// a tag on its tasks.
import { passCurves, type TaskScore } from "../../stats/index.js";
import { listOf } from "../../world/index.js";
import type { RunResults } from "../run-results.js";
import { type Column, type Section, tableOf } from "../text/document.js";
import { percent, wholeNumber } from "../text/numbers.js";
import type { DomainFigures, DomainScore, ModelSummary } from "./summary.js";

/** The tag of a task that an agent passes by doing nothing. */
const IDLE_PASSES = "idle_passes";

/** The terminal has no room for more pass^k columns. `--json` has them all. */
const MAX_K_SHOWN = 4;

function scoreOf(tasks: readonly TaskScore[], repetitions: number): DomainScore {
  const scored = tasks.filter((task) => task.scored > 0);
  const curve = passCurves(scored, repetitions).all;
  const pass_all_k = Object.fromEntries(curve.map((rate, at) => [at + 1, rate]));
  return { task_count: tasks.length, tasks_scored: scored.length, pass_all_k };
}

/** A model's figures in each domain. Undefined when no scenario of the run has domains. */
export function domainsOf(run: RunResults, { tasks, repetitions }: ModelSummary): DomainFigures[] | undefined {
  const hasTag = (uid: string, tag: string): boolean => run.tasks.get(uid)?.tags.includes(tag) ?? false;
  const domains = run.manifest.scenarios.flatMap(({ name: scenario, provenance }) =>
    listOf(provenance.domains).flatMap((name): DomainFigures | [] => {
      const domain = String(name);
      const inDomain = tasks.filter(
        ({ task_uid: uid }) => run.tasks.get(uid)?.scenario === scenario && hasTag(uid, domain),
      );
      if (inDomain.length === 0) return [];
      const nonIdle = inDomain.filter(({ task_uid }) => !hasTag(task_uid, IDLE_PASSES));
      return {
        scenario,
        domain,
        ...scoreOf(inDomain, repetitions),
        without_idle_passes: scoreOf(nonIdle, repetitions),
      };
    }),
  );
  return domains.length > 0 ? domains : undefined;
}

const taskCount = ({ task_count, tasks_scored }: DomainScore): string =>
  (tasks_scored < task_count ? `${wholeNumber(tasks_scored)} of ` : "") + wholeNumber(task_count);

export function domainSections(models: readonly ModelSummary[]): Section[] {
  const rows = models.flatMap(({ label, domains = [] }) => domains.map((figures) => ({ label, ...figures })));
  if (rows.length === 0) return [];
  type Row = (typeof rows)[number];
  const highest = Math.max(...models.map(({ domains, repetitions }) => (domains ? repetitions : 1)));
  const curve = Array.from({ length: Math.min(highest, MAX_K_SHOWN) }, (_, at): Column<Row> => {
    return [`pass^${at + 1}`, ({ pass_all_k }) => percent(pass_all_k[at + 1])];
  });
  const table = tableOf(
    rows.toSorted((a, b) => a.domain.localeCompare(b.domain, "en")),
    [
      ["Domain", ({ domain }) => domain],
      ["Model", ({ label }) => label],
      ["Tasks", taskCount],
      ...curve,
      ["Non-idle tasks", (row) => taskCount(row.without_idle_passes)],
      ["Non-idle pass^1", (row) => percent(row.without_idle_passes.pass_all_k[1])],
    ],
    2,
  );
  const text = `pass^k: all of k trials pass. The non-idle columns leave out the tasks tagged ${IDLE_PASSES}, which doing nothing passes.`;
  return [{ title: "By domain", table, text }];
}

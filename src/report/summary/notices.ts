// Writes a report's notices: what a reader should know before trusting its figures.
import { hashTaskList, type Manifest } from "../../runs/index.js";
import type { RunResults } from "../run-results.js";
import { formatCount, wholeNumber } from "../text/numbers.js";
import { SETUP_SIGNS } from "./setup-signs.js";
import type { ModelSummary } from "./summary.js";

/** The notices that follow from a run's manifest. */
export function provenanceNotices(manifest: Manifest): string[] {
  const notices = [...manifest.notices];
  for (const { name, provenance } of manifest.scenarios) {
    const own = Array.isArray(provenance.notices) ? provenance.notices : [];
    for (const notice of own) if (typeof notice === "string") notices.push(`${name}: ${notice}`);
  }
  for (const { id, kind } of manifest.models) {
    if (kind === "scripted") notices.push(`${id} is a script, not a model: its score checks the tasks.`);
  }
  if (manifest.tasks === null) notices.push("Recorded by a server: its clients chose the tasks, and may be several.");
  if (manifest.faults !== null) notices.push(`Tool faults were injected: ${JSON.stringify(manifest.faults)}.`);
  if (manifest.regraded_from) notices.push(`Graded again from the trials of run ${manifest.regraded_from.run_id}.`);
  return notices;
}

/** The notices that follow from each model's trials. */
export function modelNotices(models: readonly ModelSummary[]): string[] {
  return [
    ...incompleteNotices(models),
    ...models.flatMap(setupNotices),
    ...models.flatMap(apiNotices),
    ...models.flatMap(userNotices),
  ];
}

/**
 * A sign of a bad set-up gets a notice when the failed trials that show it are at least this share of all scored
 * trials.
 */
const MIN_SIGN_SHARE = 0.1;

function setupNotices({ label, kind, scored, setup_signs: counts }: ModelSummary): string[] {
  if (kind === "scripted") return [];
  return SETUP_SIGNS.flatMap(({ name, what, cause, remedy }) => {
    const count = counts[name] ?? 0;
    // A single trial may be chance, so it gets a notice only when it is the only scored one.
    if (count === 0 || count < Math.min(2, scored) || count / scored < MIN_SIGN_SHARE) return [];
    const found = `${wholeNumber(count)} of ${formatCount(scored, "trial")} failed ${what}`;
    return [`The score of ${label} may measure its set-up: ${found}. Likely cause: ${cause}. ${remedy}`];
  });
}

function apiNotices({ label, flags: { switched_api: count } }: ModelSummary): string[] {
  if (!count) return [];
  return [`${label} takes no tools on Chat Completions, so ${formatCount(count, "trial")} used the Responses API.`];
}

function userNotices({ label, flags: { unreadable_user_model: count } }: ModelSummary): string[] {
  if (!count) return [];
  const found = `In ${formatCount(count, "trial")} of ${label} the user's model gave a reading that could not be used`;
  return [`${found}, so the script's own stood. If that is most of them, choose another --user-model.`];
}

function incompleteNotices(models: readonly ModelSummary[]): string[] {
  return models
    .filter(({ complete }) => !complete)
    .map(({ label, planned, scored, errors, not_run }) => {
      const causes = [errors && `${errors} with an infrastructure error`, not_run && `${not_run} not run`];
      return `Incomplete: ${label} has a score for ${scored} of ${formatCount(planned, "trial")} (${causes.filter(Boolean).join(", ")}).`;
    });
}

type ScenarioEntry = Manifest["scenarios"][number];

/** Whether two versions of a scenario have the same tasks. A change to the instructions alone doesn't count. */
const sameTasks = (a: ScenarioEntry, b: ScenarioEntry): boolean =>
  a.hash === b.hash || (a.hash_without_prompts !== undefined && a.hash_without_prompts === b.hash_without_prompts);

/** Describes how two runs' task lists and scenario contents differ. Empty when their figures are comparable. */
export function taskDifferences(a: RunResults, b: RunResults): string[] {
  const phrases = a.manifest.scenarios
    .filter((one) => b.manifest.scenarios.some((other) => other.name === one.name && !sameTasks(one, other)))
    .map(({ name }) => `the content of scenario ${name} differs`);
  if (hashTaskList(a.tasks.keys()) === hashTaskList(b.tasks.keys())) return phrases;
  const shared = [...a.tasks.keys()].filter((uid) => b.tasks.has(uid)).length;
  return [...phrases, `the task lists differ (${a.tasks.size} and ${b.tasks.size} tasks, ${shared} shared)`];
}

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../errors/index.js";
import { MANIFEST_FILE, TRIALS_FILE } from "../run-files.js";
import { type Difference, describeDifference, manifestDifferences } from "./differences.js";
import { readManifest, writeManifest } from "./file.js";
import type { Manifest } from "./manifest.js";

const MAX_CHANGES_NAMED = 3;

/** One line for each change, except that all the tasks which only one side has share a line. */
function describeChanges(changes: readonly Difference[], saved: Manifest, requested: Manifest): string[] {
  const isWholeTask = ({ path }: Difference): boolean => path[0] === "tasks" && path.length === 2;
  const lines = changes.filter((change) => !isWholeTask(change)).map(describeDifference);
  const example = changes.find(isWholeTask)?.path[1];
  if (example === undefined) return lines;
  const counts = `${saved.tasks?.length} → ${requested.tasks?.length}`;
  const flags = "check the flags that select them, such as --limit, --level and --tag";
  return [`tasks: ${counts}, and ${example} is in only one of the two lists; ${flags}`, ...lines];
}

/** Returns the saved manifest. Throws if it differs from `requested` in anything but afterstate's version. */
function resumeManifest(dir: string, requested: Manifest): Manifest {
  const saved = readManifest(dir);
  const changes = manifestDifferences(saved, { ...requested, afterstate_version: saved.afterstate_version });
  if (changes.length > 0) {
    const lines = describeChanges(changes, saved, requested);
    const named = lines.slice(0, MAX_CHANGES_NAMED).join("; ");
    const more = lines.length > MAX_CHANGES_NAMED ? `; and ${lines.length - MAX_CHANGES_NAMED} more` : "";
    const problem = `this run was started with other settings (${named}${more}). Use the same ones, or another folder.`;
    throw new InputError("run_changed", problem, { file: dir });
  }
  // A half-finished run can be resumed after an upgrade, but it then gets a notice that two versions made it.
  const notice = `Started by afterstate ${saved.afterstate_version} and continued by ${requested.afterstate_version}.`;
  if (saved.afterstate_version === requested.afterstate_version || saved.notices.includes(notice)) return saved;
  const noted = { ...saved, notices: [...saved.notices, notice] };
  writeManifest(dir, noted);
  return noted;
}

/**
 * Writes the manifest of a new run, or returns the saved one if it describes the same run. The caller must hold the
 * run's lock.
 */
export function createOrResumeManifest(dir: string, requested: Manifest, resume: boolean): Manifest {
  if (existsSync(join(dir, MANIFEST_FILE))) {
    if (resume) return resumeManifest(dir, requested);
    const problem = "this folder already holds a run. Continue it with --resume, or choose another folder.";
    throw new InputError("run_exists", problem, { file: dir });
  }
  if (statSync(join(dir, TRIALS_FILE), { throwIfNoEntry: false })?.size) {
    const problem = `this folder holds trials but no ${MANIFEST_FILE}. Restore it, or choose another folder.`;
    throw new InputError("run_exists", problem, { file: dir });
  }
  writeManifest(dir, requested);
  return requested;
}

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../errors/index.js";
import { MANIFEST_FILE, TRIALS_FILE } from "../run-files.js";
import { describeDifference, manifestDifferences } from "./differences.js";
import { readManifest, writeManifest } from "./file.js";
import type { Manifest } from "./manifest.js";

const MAX_NAMED = 3;

function resumed(dir: string, wanted: Manifest): Manifest {
  const saved = readManifest(dir);
  const changes = manifestDifferences(saved, { ...wanted, afterstate_version: saved.afterstate_version });
  if (changes.length > 0) {
    const named = changes.slice(0, MAX_NAMED).map(describeDifference).join("; ");
    const more = changes.length > MAX_NAMED ? `; and ${changes.length - MAX_NAMED} more` : "";
    const problem = `this run was started with other settings (${named}${more}). Use the same ones, or another folder.`;
    throw new InputError("run_changed", problem, { file: dir });
  }
  // An upgrade must not cost a half-finished run, but the run has to say that two versions made it.
  const notice = `Started by afterstate ${saved.afterstate_version} and continued by ${wanted.afterstate_version}.`;
  if (saved.afterstate_version === wanted.afterstate_version || saved.notices.includes(notice)) return saved;
  const noted = { ...saved, notices: [...saved.notices, notice] };
  writeManifest(dir, noted);
  return noted;
}

/** Writes the manifest of a new run, or returns the saved one if it describes the same run. Needs the lock. */
export function settleManifest(dir: string, wanted: Manifest, resume: boolean): Manifest {
  if (existsSync(join(dir, MANIFEST_FILE))) {
    if (resume) return resumed(dir, wanted);
    const problem = "this folder already holds a run. Continue it with --resume, or choose another folder.";
    throw new InputError("run_exists", problem, { file: dir });
  }
  if (statSync(join(dir, TRIALS_FILE), { throwIfNoEntry: false })?.size) {
    const problem = `this folder holds trials but no ${MANIFEST_FILE}. Restore it, or choose another folder.`;
    throw new InputError("run_exists", problem, { file: dir });
  }
  writeManifest(dir, wanted);
  return wanted;
}

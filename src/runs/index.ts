export { type Briefing, briefingOf } from "./briefing.js";
export { createManifest, hashTaskList, type RunPlan, type ScenarioFacts } from "./create-manifest.js";
export { MANIFEST_FILE, TRIALS_FILE } from "./fields.js";
export { attemptOf, recordOf, remainsOf, usageOf } from "./from-trial.js";
export { isGradable, isScored, Ledger, readLedger, type Standing } from "./ledger.js";
export type { AgentKind, Manifest } from "./manifest.js";
export { type Difference, describeDifference, differences, manifestDifferences } from "./manifest-differences.js";
export { readManifest } from "./manifest-file.js";
export { type Cursor, type Entry, readTrialAt, START, scanFindings, scanHeads, scanTrials } from "./reader.js";
export { openRecorder } from "./recorder.js";
export { type Attempt, asInterrupted, completeRecord, interruptedTrial, recordedUsage, trialOf } from "./to-trial.js";
export {
  type Note,
  type RecordedMessage,
  type RecordedUsage,
  type Trial,
  type TrialHead,
  type TrialKey,
  trialSchema,
} from "./trial.js";
export { RunWriter } from "./writer.js";

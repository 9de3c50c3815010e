export { type Briefing, briefingAt, briefingOf } from "./briefing.js";
export { createManifest, hashTaskList, type RunPlan, type ScenarioFacts } from "./create-manifest.js";
export { DEEPEST, jsonObject, MANIFEST_FILE, TRIALS_FILE } from "./fields.js";
export { attemptOf, recordOf, remainsOf, usageOf } from "./from-trial.js";
export { isGradable, isScored, Ledger, readLedger, type Standing } from "./ledger.js";
export { type AgentKind, MAX_REPETITIONS, type Manifest, manifestSchema } from "./manifest.js";
export { type Difference, describeDifference, differences, manifestDifferences } from "./manifest-differences.js";
export { readManifest } from "./manifest-file.js";
export { type Cursor, type Entry, readTrialAt, START, scanFindings, scanHeads, scanTrials } from "./reader.js";
export {
  clientTrial,
  openRecorder,
  openRecording,
  type Recorder,
  type Recording,
  recordingManifest,
} from "./recorder.js";
export { briefingReader, briefingSender, type SentBriefing } from "./sent-briefing.js";
export { savedSource, savedSources, saveSources } from "./sources.js";
export { type Attempt, asInterrupted, completeRecord, interruptedTrial, recordedUsage, trialOf } from "./to-trial.js";
export {
  type ModelReply,
  type Note,
  type RecordedMessage,
  type RecordedUsage,
  type Trial,
  type TrialHead,
  type TrialKey,
  trialHeadSchema,
  trialSchema,
} from "./trial.js";
export { trialBody } from "./trial-line.js";
export { RunWriter } from "./writer.js";

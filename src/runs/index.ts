// Responsible for a run's folder: the formats of `manifest.json` and `trials.jsonl`, writing them so that a crash loses
// no recorded trial, and reading them back. Figures are computed in `report`.
export { type AgentPrompt, agentPromptAt, agentPromptOf } from "./manifest/agent-prompt.js";
export { createManifest, hashTaskList, type RunPlan, type ScenarioDescription } from "./manifest/create.js";
export { type Difference, describeDifference, jsonDifferences, manifestDifferences } from "./manifest/differences.js";
export { readManifest } from "./manifest/file.js";
export { type AgentKind, MAX_REPETITIONS, type Manifest, manifestSchema } from "./manifest/manifest.js";
export {
  clientTrial,
  openRecorder,
  openTrialRecorder,
  type Recorder,
  recordingManifest,
  type TrialRecorder,
} from "./recorder.js";
export { jsonObject, MANIFEST_FILE, MAX_SAVED_DEPTH, TRIALS_FILE } from "./run-files.js";
export { agentPromptReader, agentPromptSender, type SentAgentPrompt } from "./sent-agent-prompt.js";
export { savedSource, savedSources, saveSources } from "./sources.js";
export { attemptOf, episodeRecordOf, fromRecordedUsage, gradingInputOf } from "./trials/from-trial.js";
export { isGradable, isScored, Ledger, readLedger, type TrialStatus, unscoredTrials } from "./trials/ledger.js";
export { trialBody } from "./trials/line.js";
export {
  type Cursor,
  FILE_START,
  readTrialAt,
  scanFindings,
  scanHeads,
  scanTrials,
  type TrialEntry,
} from "./trials/reader.js";
export {
  type Attempt,
  asInterrupted,
  completeRecord,
  interruptedTrial,
  toRecordedUsage,
  trialOf,
} from "./trials/to-trial.js";
export {
  type ModelReply,
  type RecordedMessage,
  type RecordedUsage,
  type TranscriptNote,
  type Trial,
  type TrialHead,
  type TrialKey,
  trialHeadSchema,
  trialSchema,
} from "./trials/trial.js";
export { RunWriter } from "./writer.js";

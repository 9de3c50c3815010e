export { type AgentPrompt, agentPromptAt, agentPromptOf } from "./agent-prompt.js";
export { createManifest, hashTaskList, type RunPlan, type ScenarioFacts } from "./create-manifest.js";
export { jsonObject, MANIFEST_FILE, MAX_SAVED_DEPTH, TRIALS_FILE } from "./fields.js";
export { attemptOf, gradingInputOf, recordOf, usageOf } from "./from-trial.js";
export { isGradable, isScored, Ledger, readLedger, type TrialStatus } from "./ledger.js";
export { type AgentKind, MAX_REPETITIONS, type Manifest, manifestSchema } from "./manifest.js";
export { type Difference, describeDifference, differences, manifestDifferences } from "./manifest-differences.js";
export { readManifest } from "./manifest-file.js";
export {
  type Cursor,
  FILE_START,
  readTrialAt,
  scanFindings,
  scanHeads,
  scanTrials,
  type TrialEntry,
} from "./reader.js";
export {
  clientTrial,
  openRecorder,
  openRecording,
  type Recorder,
  type Recording,
  recordingManifest,
} from "./recorder.js";
export { agentPromptReader, agentPromptSender, type SentAgentPrompt } from "./sent-agent-prompt.js";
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

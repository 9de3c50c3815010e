// Records the episodes that a server's clients play, as a run without a plan.
import type { EpisodeRecord } from "../episode/index.js";
import { UNKNOWN_USAGE } from "../models/index.js";
import type { AgentPrompt } from "./manifest/agent-prompt.js";
import { createManifest, type RunPlan, type ScenarioDescription } from "./manifest/create.js";
import type { Manifest } from "./manifest/manifest.js";
import { trialOf } from "./trials/to-trial.js";
import type { Trial, TrialHead } from "./trials/trial.js";
import { RunWriter } from "./writer.js";

/** A server can't know what plays its episodes, so a recording has this one entry in place of models. */
const CLIENT = "client";

/** The trial to save for an episode that one of a server's clients played. */
export function clientTrial(record: EpisodeRecord, repetition = 1): Trial {
  return trialOf(record, { model: CLIENT, repetition, attempt: 1, usage: UNKNOWN_USAGE });
}

export interface Recorder {
  /**
   * Records a finished episode as its task's next repetition. Throws `InputError` when it can't be written.
   * `bodyJson` is as for `encodeTrial`.
   */
  add(record: EpisodeRecord, agentPrompt?: AgentPrompt, bodyJson?: Buffer): void | Promise<void>;
  close(): void;
}

/**
 * Like `Recorder`, but takes trials that were built elsewhere, such as in a worker. A head alone needs its `bodyJson`.
 */
export interface TrialRecorder {
  add(trial: Trial | TrialHead, agentPrompt?: AgentPrompt, bodyJson?: Buffer): void;
  close(): void;
}

export function recordingManifest(
  scenarios: readonly ScenarioDescription[],
  actors: RunPlan["actors"],
  limits?: RunPlan["limits"],
): Promise<Manifest> {
  const models = [{ id: CLIENT, kind: "client", settings: {} }] as const;
  return createManifest({ scenarios, actors, limits, models, tasks: null, repetitions: null });
}

export async function openTrialRecorder(dir: string, manifest: Manifest): Promise<TrialRecorder> {
  const lastRepetition = new Map<string, number>();
  const writer = await RunWriter.open(dir, manifest, {
    resume: true,
    onSaved: ({ task_uid, repetition }) =>
      lastRepetition.set(task_uid, Math.max(repetition, lastRepetition.get(task_uid) ?? 0)),
  });
  return {
    add(trial, agentPrompt, bodyJson) {
      const repetition = (lastRepetition.get(trial.task_uid) ?? 0) + 1;
      writer.append({ ...trial, repetition } as Trial, agentPrompt, bodyJson);
      lastRepetition.set(trial.task_uid, repetition);
    },
    close: () => writer.close(),
  };
}

/** Opens a recording in `dir`. A server that restarts with the same scenarios and actors appends to it. */
export async function openRecorder(
  dir: string,
  scenarios: readonly ScenarioDescription[],
  actors: RunPlan["actors"],
  limits?: RunPlan["limits"],
): Promise<Recorder> {
  const { add, close } = await openTrialRecorder(dir, await recordingManifest(scenarios, actors, limits));
  return { add: (record, agentPrompt, bodyJson) => add(clientTrial(record), agentPrompt, bodyJson), close };
}

import { ARGUMENT_FLAGS, type EpisodeRecord, USER_FLAGS } from "../../episode/index.js";
import { asStageError, type StageError } from "../../errors/index.js";
import { crashedOrTimedOut } from "../../events/index.js";
import { addUsage } from "../../models/index.js";
import {
  type Attempt,
  attemptOf,
  interruptedTrial,
  isGradable,
  isScored,
  type Trial,
  trialOf,
} from "../../runs/index.js";
import type { Agent } from "../agents/agent.js";
import { AGENT_FLAGS, AgentLog } from "../agents/agent-log.js";
import { withClaims } from "../claims.js";
import type { Environment, TrialEpisode } from "../environments/environment.js";
import type { Executor, JobMonitor, TrialJob, TrialResult } from "./executor.js";

/** An executor whose agents run in this process. A job's `model` is the id of its agent. */
export function directExecutor(environment: Environment, agents: readonly Agent[]): Executor {
  const byId = new Map(agents.map((agent) => [agent.id, agent]));
  const playOrGrade = (job: TrialJob, monitor: JobMonitor): Promise<TrialResult> => {
    if (job.saved) return gradeSaved(environment, job, job.saved, monitor.signal);
    const agent = byId.get(job.model);
    if (!agent) throw new Error(`There is no agent ${job.model} here.`);
    return playTrial(environment, agent, job, monitor);
  };
  return {
    async run(job, monitor) {
      const result = await playOrGrade(job, monitor);
      if (!job.judgeClaims || !isScored(result.trial.verdict)) return result;
      return {
        ...result,
        trial: withClaims(result.trial, await environment.judgeClaims(result.trial, monitor.signal)),
      };
    },
  };
}

/**
 * Turns an episode's record into a job's result. An error after the run was stopped is saved as `interrupted`, since
 * stopping breaks requests in flight.
 */
function resultOf(record: EpisodeRecord, attempt: Attempt, signal: AbortSignal): TrialResult {
  if (signal.aborted && record.verdict === "system_error") return { trial: interruptedTrial(record, attempt) };
  // A crash or timeout is never a pass. It may come after the episode was graded, and an older server passes the
  // episode even when it came before.
  const forcedFail =
    record.verdict === "pass" && crashedOrTimedOut(record.finishReason) && ({ verdict: "fail", reward: 0 } as const);
  return { trial: trialOf({ ...record, ...forcedFail }, attempt), fatal: record.fatal };
}

async function playTrial(env: Environment, agent: Agent, job: TrialJob, monitor: JobMonitor): Promise<TrialResult> {
  const started = performance.now();
  return playEpisode(await env.start(job, agent, monitor.signal), agent, job, monitor, started);
}

/** Has the agent play an episode that is already open. `started` is the `performance.now()` from before its start. */
export async function playEpisode(
  episode: TrialEpisode,
  agent: Agent,
  job: TrialJob,
  monitor: JobMonitor,
  started: number,
): Promise<TrialResult> {
  const { signal } = monitor;
  const { handle, actorUsage } = episode;
  const log = new AgentLog(() =>
    monitor.reportCost([actorUsage.user, actorUsage.judge].reduce(addUsage, log.usage).costUsd),
  );

  let abandoning: Promise<void> | undefined;
  const abandon = (): void => {
    abandoning = episode.abandon();
  };
  if (signal.aborted) abandon();
  else signal.addEventListener("abort", abandon);
  let failure: StageError | undefined;
  try {
    if (handle && !signal.aborted) await agent.play(handle, log, signal);
  } catch (error) {
    failure = asStageError("provider", error);
  }
  const record = await episode.conclude(failure);
  signal.removeEventListener("abort", abandon);
  await abandoning;

  const attempt: Attempt = {
    model: job.model,
    repetition: job.repetition,
    attempt: job.attempt,
    usage: log.usage,
    ...log.notes(record.transcript, handle?.opening.history.length ?? 0),
    totalMs: performance.now() - started,
    agentMs: log.agentMs,
  };
  const agentPrompt = log.agentPrompt ?? (handle && { prompts: handle.opening.prompts, tools: handle.opening.tools });
  const fromAgent = { flags: [...record.flags, ...log.flags], error: record.error ?? log.errorMessage };
  const graded = isGradable({ verdict: record.verdict, stage: record.stage ?? null });
  const finishReason = (graded && log.failureReason) || record.finishReason;
  return { ...resultOf({ ...record, ...fromAgent, finishReason }, attempt, signal), agentPrompt };
}

/** These flags are raised while an episode is played, so grading it again must carry them over. */
const PLAY_FLAGS: readonly string[] = [...AGENT_FLAGS, ...ARGUMENT_FLAGS, ...USER_FLAGS];

async function gradeSaved(env: Environment, job: TrialJob, saved: Trial, signal: AbortSignal): Promise<TrialResult> {
  const record = await env.grade(saved, signal);
  const flags = [...record.flags, ...saved.flags.filter((flag) => PLAY_FLAGS.includes(flag))];
  // An error without a stage is the provider's refusal or the agent's crash or timeout, which no grading changes.
  const error = record.error ?? (saved.stage ? undefined : (saved.error ?? undefined));
  const { trial, fatal } = resultOf({ ...record, flags, error }, { ...attemptOf(saved), attempt: job.attempt }, signal);
  return { trial: { ...trial, prompts: saved.prompts, toolset: saved.toolset }, fatal };
}

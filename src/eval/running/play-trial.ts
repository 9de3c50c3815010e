import { ARGUMENT_FLAGS, type EpisodeRecord, USER_FLAGS } from "../../episode/index.js";
import { asStageError, type StageError } from "../../errors/index.js";
import { brokeDown } from "../../events/index.js";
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
import type { Executor, JobWatch, TrialJob, TrialResult } from "./executor.js";

/** Plays jobs from this process, with the agents that their `model` names. */
export function directExecutor(environment: Environment, agents: readonly Agent[]): Executor {
  const byId = new Map(agents.map((agent) => [agent.id, agent]));
  const settle = (job: TrialJob, watch: JobWatch): Promise<TrialResult> => {
    if (job.saved) return gradeSaved(environment, job, job.saved, watch.signal);
    const agent = byId.get(job.model);
    if (!agent) throw new Error(`There is no agent ${job.model} here.`);
    return playTrial(environment, agent, job, watch);
  };
  return {
    async run(job, watch) {
      const result = await settle(job, watch);
      if (!job.judgeClaims || !isScored(result.trial.verdict)) return result;
      return { ...result, trial: withClaims(result.trial, await environment.judgeClaims(result.trial, watch.signal)) };
    },
  };
}

/** Stopping a run breaks what is in flight, which says nothing about the infrastructure. */
function resultOf(record: EpisodeRecord, attempt: Attempt, signal: AbortSignal): TrialResult {
  if (signal.aborted && record.verdict === "system_error") return { trial: interruptedTrial(record, attempt) };
  // An agent may break down after its episode was graded, and an older server passes one that did so before.
  const overruled =
    record.verdict === "pass" && brokeDown(record.finishReason) && ({ verdict: "fail", reward: 0 } as const);
  return { trial: trialOf({ ...record, ...overruled }, attempt), fatal: record.fatal };
}

async function playTrial(env: Environment, agent: Agent, job: TrialJob, watch: JobWatch): Promise<TrialResult> {
  const started = performance.now();
  return playEpisode(await env.start(job, agent, watch.signal), agent, job, watch, started);
}

/** Has the agent play an episode that was started at `started`, and gives its line. */
export async function playEpisode(
  episode: TrialEpisode,
  agent: Agent,
  job: TrialJob,
  watch: JobWatch,
  started: number,
): Promise<TrialResult> {
  const { signal } = watch;
  const { seat, spend } = episode;
  const log = new AgentLog(() => watch.spent([spend.user, spend.judge].reduce(addUsage, log.usage).costUsd));

  let abandoning: Promise<void> | undefined;
  const abandon = (): void => {
    abandoning = episode.abandon();
  };
  if (signal.aborted) abandon();
  else signal.addEventListener("abort", abandon);
  let failure: StageError | undefined;
  try {
    if (seat && !signal.aborted) await agent.play(seat, log, signal);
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
    ...log.notes(record.transcript, seat?.opening.history.length ?? 0),
    totalMs: performance.now() - started,
    agentMs: log.agentMs,
  };
  const briefing = log.briefing ?? (seat && { prompts: seat.opening.prompts, tools: seat.opening.tools });
  const own = { flags: [...record.flags, ...log.flags], error: record.error ?? log.refusal };
  const graded = isGradable({ verdict: record.verdict, stage: record.stage ?? null });
  const finishReason = (graded && log.breakdown) || record.finishReason;
  return { ...resultOf({ ...record, ...own, finishReason }, attempt, signal), briefing };
}

/** Flags that come from the play, which grading again can't find. */
const PLAY_FLAGS: readonly string[] = [...AGENT_FLAGS, ...ARGUMENT_FLAGS, ...USER_FLAGS];

async function gradeSaved(env: Environment, job: TrialJob, saved: Trial, signal: AbortSignal): Promise<TrialResult> {
  const record = await env.grade(saved, signal);
  const flags = [...record.flags, ...saved.flags.filter((flag) => PLAY_FLAGS.includes(flag))];
  // An error without a stage is the provider's refusal that ended the episode, which no grading changes.
  const error = record.error ?? (saved.stage ? undefined : (saved.error ?? undefined));
  const { trial, fatal } = resultOf({ ...record, flags, error }, { ...attemptOf(saved), attempt: job.attempt }, signal);
  return { trial: { ...trial, prompts: saved.prompts, toolset: saved.toolset }, fatal };
}

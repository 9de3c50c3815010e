import { randomUUID } from "node:crypto";
import type { Actors } from "../../actors/index.js";
import { refuseSharedState } from "../../check/index.js";
import {
  Episode,
  type EpisodeLimits,
  type EpisodeRecord,
  failureResult,
  type GradeResult,
  gradeEpisode,
  meteredActors,
  noActorUsage,
} from "../../episode/index.js";
import { asStageError } from "../../errors/index.js";
import { completeRecord, createManifest, episodeRecordOf, type Manifest, type Trial } from "../../runs/index.js";
import { findTask, type Scenario, type Task, usesVerbatimArguments } from "../../scenario/index.js";
import type { Agent, AgentHandle } from "../agents/agent.js";
import { type ClaimsResult, judgeClaims } from "../claims.js";
import { actorEndpoints, preflight } from "../planning/preflight.js";
import { type Selection, selectTasks } from "../planning/select-tasks.js";
import type { TrialJob } from "../running/executor.js";
import type { Warn } from "../warnings.js";
import { type Environment, type TrialEpisode, unstartedEpisode } from "./environment.js";

export interface LocalSetup {
  readonly scenarios: readonly Scenario[];
  readonly actors: Actors;
  readonly limits: EpisodeLimits;
  /** The most episodes with child processes at once. Default: no limit. */
  readonly processEpisodes?: number | undefined;
  readonly warn?: Warn | undefined;
}

/** Runs episodes in this process. */
export class LocalEnvironment implements Environment {
  readonly capacity: number;

  constructor(private readonly setup: LocalSetup) {
    const limited = setup.scenarios.some(({ usesProcesses }) => usesProcesses);
    const maxEpisodes = (limited ? setup.processEpisodes : undefined) ?? Number.POSITIVE_INFINITY;
    // Exclusive servers play one episode at a time. Starting more would add the wait for the server to a trial's time.
    const exclusive = setup.scenarios.length > 0 && setup.scenarios.every((scenario) => scenario.exclusive);
    this.capacity = exclusive ? 1 : maxEpisodes;
  }

  async plan(selection: Selection, promptFiles?: readonly string[]): Promise<Manifest> {
    const { scenarios, actors, limits } = this.setup;
    const tasks = selectTasks(scenarios, selection, actors.judge !== undefined);
    const manifest = await createManifest({
      scenarios,
      tasks,
      actors,
      limits,
      promptFiles,
      models: [],
      repetitions: 1,
    });
    for (const [index, entry] of manifest.scenarios.entries()) {
      const chosen = new Set(tasks.flatMap(({ scenario, uid }) => (scenario === entry.name ? uid : [])));
      const departures = scenarios[index]?.departures?.(chosen) ?? [];
      if (departures.length > 0) entry.provenance = { ...entry.provenance, canonical: false };
      manifest.notices.push(...departures.map((departure) => `${entry.name}: ${departure}`));
    }
    return manifest;
  }

  async checkReady(concurrency = 1): Promise<void> {
    await preflight(actorEndpoints(this.setup.actors), this.setup.warn ?? (() => {}));
    if (Math.min(concurrency, this.capacity) > 1) await refuseSharedState(this.setup.scenarios);
  }

  async start(job: TrialJob, agent: Agent, signal?: AbortSignal): Promise<TrialEpisode> {
    const { limits, warn } = this.setup;
    const scenario = this.scenarioOf(job.scenario);
    // Scripted agents always get the scripted user, since a solution asks its questions in the words that this user
    // knows.
    const actors = agent.kind === "scripted" ? { judge: this.setup.actors.judge } : this.setup.actors;
    try {
      const { task } = findTask([scenario], job.task_uid);
      const episode = await Episode.start(scenario, task, {
        id: randomUUID(),
        actors,
        limits,
        faults: job.faults,
        coerceArguments: agent.coerceArguments,
        instructions: agent.instructions?.text,
        signal,
        warn,
      });
      return trialEpisodeOf(episode, task, limits);
    } catch (error) {
      const known = { scenario: scenario.name, scenarioHash: scenario.hash, taskUid: job.task_uid };
      return unstartedEpisode(completeRecord({ ...known, ...failureResult(asStageError("task", error)) }));
    }
  }

  async grade(saved: Trial, signal?: AbortSignal): Promise<EpisodeRecord> {
    const scenario = this.scenarioOf(saved.scenario);
    const before = episodeRecordOf(saved);
    const actorUsage = noActorUsage();
    let result: GradeResult;
    try {
      const { task } = findTask([scenario], saved.task_uid);
      result = await gradeEpisode(scenario, task, before, meteredActors(this.setup.actors, actorUsage, signal));
    } catch (error) {
      result = failureResult(asStageError("task", error));
    }
    const cleared = { stage: undefined, error: undefined, detail: undefined };
    const usage = { user: before.usage.user, judge: actorUsage.judge };
    return { ...before, ...cleared, ...result, scenarioHash: scenario.hash, usage };
  }

  judgeClaims(graded: Trial, signal?: AbortSignal): Promise<ClaimsResult> {
    return judgeClaims(graded, { judge: this.setup.actors.judge, warn: this.setup.warn, signal });
  }

  private scenarioOf(name: string): Scenario {
    const scenario = this.setup.scenarios.find((each) => each.name === name);
    if (scenario) return scenario;
    throw new Error(`The scenario ${name} is not loaded.`);
  }
}

/** The agent's interface to an episode in this process, or undefined if the episode failed to start. */
export function agentHandleOf(episode: Episode, task: Task, { batchCalls }: EpisodeLimits): AgentHandle | undefined {
  const { opening, scenario } = episode;
  if (!opening || episode.ending) return undefined;
  const prompts = episode.prompt("conversation").filter(Boolean);
  return {
    opening: { prompts, tools: opening.tools, history: [...episode.transcript] },
    contextOverflow: scenario.rules.contextOverflow,
    requestStyle: {
      verbatim: usesVerbatimArguments(scenario),
      likeLiteLlm: scenario.rules.turns.requests === "litellm",
    },
    batchCalls,
    local: { episode, task },
    call: (requests, text) => episode.call(requests, text),
    say: (text) => episode.say(text),
    finish: (reason) => episode.finish(reason),
  };
}

function trialEpisodeOf(episode: Episode, task: Task, limits: EpisodeLimits): TrialEpisode {
  const { scenario, actorUsage } = episode;
  const known = { scenario: scenario.name, scenarioHash: scenario.hash, taskUid: task.uid, tags: task.tags };
  return {
    handle: agentHandleOf(episode, task, limits),
    actorUsage,
    async conclude(failure) {
      if (episode.status === "active") await (failure ? episode.fail(failure) : episode.finish("done"));
      const { record, id: episodeId, events, transcript } = episode;
      return record ?? completeRecord({ ...known, episodeId, events, transcript, usage: actorUsage });
    },
    abandon: () => episode.abandon(),
  };
}

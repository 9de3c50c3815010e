import type { Actors, UserReply } from "../actors/actors.js";
import { InputError } from "../errors/input-error.js";
import { blame, type StageError } from "../errors/stage-error.js";
import type { Event } from "../events/event.js";
import type { Message, ToolResult } from "../events/transcript.js";
import type { EpisodeSetup, GradingInput, Scenario, Task } from "../scenario/scenario.js";
import { CallReader } from "./call-reader.js";
import { type CallRequest, EpisodeState } from "./episode-state.js";
import { type FaultPlan, Faults } from "./faults.js";
import { EPISODE_LIMITS, type EpisodeLimits } from "./limits.js";
import { meteredActors, noSpend, type Spend } from "./meter.js";
import { type AgentPrompt, agentPrompt, endsWithDoneMark, type Manner } from "./prompts.js";
import type { Ending, EpisodeRecord } from "./record.js";
import { largestEpisode } from "./size.js";
import { failureRuling, type GradeResult, type RewardOptions, rule } from "./verdict.js";

export interface EpisodeOptions extends RewardOptions {
  readonly id: string;
  /** Default: the scripted user and no judge. */
  readonly actors?: Actors | undefined;
  readonly limits?: EpisodeLimits | undefined;
  readonly faults?: FaultPlan | undefined;
  /** Convert arguments that came as text to the types of the tool's schema. Default: false. */
  readonly coerceArguments?: boolean | undefined;
  /** For the operator's log. */
  warn?(message: string): void;
}

/** What an action led to. Public. `ending` is set when the episode is over. */
export interface Step {
  readonly results?: readonly ToolResult[] | undefined;
  readonly userMessage?: string | undefined;
  readonly ending?: Ending | undefined;
}

export interface SayOptions {
  /** The agent means this as its last reply, whatever the text says. */
  readonly final?: boolean;
  /** Calls that came with a last message. They are recorded, never run. */
  readonly terminalCalls?: readonly CallRequest[];
  readonly callsFirst?: boolean;
}

export type EpisodeStatus = "active" | "finalizing" | "done" | "error" | "closed";

/** Throws InputError when the task can't be played as asked, before anything is started. */
export function checkPlayable(
  scenario: Scenario,
  task: Task,
  { actors, reward, components, coerceArguments }: Omit<EpisodeOptions, "id">,
): void {
  if (task.needsJudge && !actors?.judge) {
    throw new InputError("no_judge", `${task.uid} is graded by a judge, and none is configured. Give --judge-model.`);
  }
  if ((reward === "progress" || components) && scenario.rules.evaluationOnly) {
    throw new InputError("binary_only", `${scenario.name} is for evaluation only, so its reward is always binary.`);
  }
  if (coerceArguments && scenario.rules.evaluationOnly) {
    throw new InputError(
      "no_coercion",
      `${scenario.name} takes arguments as its original does. Leave out coerce_arguments.`,
    );
  }
}

/**
 * One attempt at a task, from reset to verdict. Actions must not overlap. They don't throw: an agent's mistake is
 * a result, and any other failure ends the episode as a `system_error`. After the end they repeat the ending.
 */
export class Episode {
  status: EpisodeStatus = "active";
  /** Set at the end. */
  ending: Ending | undefined;
  /** Set at the end. Private. */
  record: EpisodeRecord | undefined;
  /** How the agent talks and stops, and so which prompt it was given. */
  manner: Manner = "conversation";
  readonly spend: Spend = noSpend();
  private state: EpisodeState | undefined;
  private readonly actors: Actors;
  private readonly limits: EpisodeLimits;
  private readonly cancel: AbortController | undefined;

  private constructor(
    readonly scenario: Scenario,
    private readonly task: Task,
    private readonly options: EpisodeOptions,
  ) {
    const { actors = {}, limits = EPISODE_LIMITS } = options;
    this.cancel = actors.user || actors.judge ? new AbortController() : undefined;
    this.actors = this.cancel ? meteredActors(actors, this.spend, this.cancel.signal) : actors;
    this.limits = limits;
  }

  /** Throws only what `checkPlayable` does. When a backend fails to start, the episode has ended already. */
  static async start(scenario: Scenario, task: Task, options: EpisodeOptions): Promise<Episode> {
    checkPlayable(scenario, task, options);
    const episode = new Episode(scenario, task, options);
    const { faults, coerceArguments = false, warn = () => {} } = options;
    try {
      const setup = await scenario.open(task, {
        actors: episode.actors,
        toolTimeoutMs: episode.limits.toolTimeoutMs,
        warn,
      });
      const reader = setup.verbatim ? undefined : new CallReader(setup.backend.tools, coerceArguments);
      episode.state = new EpisodeState(setup, faults && new Faults(faults, task.uid), reader);
    } catch (error) {
      await episode.fail(blame("backend", error), "reset_error");
    }
    return episode;
  }

  get id(): string {
    return this.options.id;
  }

  get taskUid(): string {
    return this.task.uid;
  }

  /** How many more turns the agent may take, and whether anyone will answer its messages. Undefined once it is over. */
  get allowance(): { readonly turnsLeft: number; readonly hasUser: boolean } | undefined {
    const state = this.running();
    const maxTurns = this.task.maxTurns ?? this.limits.turns;
    return state && { turnsLeft: Math.max(0, maxTurns - state.turns), hasUser: state.setup.user !== undefined };
  }

  /** What the agent is given. Undefined after a failed start. */
  get opening():
    | (Pick<EpisodeSetup, "request" | "systemInstructions" | "botInstructions"> &
        Pick<EpisodeSetup["backend"], "tools">)
    | undefined {
    if (!this.state) return undefined;
    const { request, systemInstructions, botInstructions, backend } = this.state.setup;
    return { request, systemInstructions, botInstructions, tools: backend.tools };
  }

  /** The instructions as an agent of that manner reads them. */
  prompt(manner: Manner = this.manner): AgentPrompt {
    return agentPrompt(this.scenario.rules, this.state?.setup, manner);
  }

  /** Private. */
  get events(): readonly Event[] {
    return this.state?.events ?? [];
  }

  /** Roughly the length as JSON of all that the agent has sent and caused. */
  get size(): number {
    return this.state?.size ?? 0;
  }

  get transcript(): readonly Message[] {
    return this.state?.transcript ?? [];
  }

  /** Runs calls in order, as one turn. `aside` is the text that came with them, which no user answers. */
  async call(requests: readonly CallRequest[], aside?: string): Promise<Step> {
    const state = this.running();
    if (!state) return { ending: this.ending };
    if (this.outOfTurns(state)) return this.finish("agent_limit");
    if (aside && state.setup.keepsAsides) {
      state.log({ kind: "message", by: "agent", text: aside });
      state.size += aside.length;
      state.turns++;
    }
    const calls = state.note(requests);
    const { endTurnTools, lateTurnLimit } = state.setup;
    if (endTurnTools && calls.some(({ name }) => endTurnTools.has(name))) {
      state.turns++;
      return this.finish("end_turn_tool");
    }
    let results: ToolResult[];
    try {
      results = await state.run(calls, this.limits.resultBytes);
    } catch (error) {
      return this.fail(blame("backend", error));
    }
    return this.outOfTurns(state) && !lateTurnLimit ? { results, ...(await this.finish("agent_limit")) } : { results };
  }

  /** Sends the user a message. Null text needs terminal calls. */
  async say(text: string | null, { final, terminalCalls = [], callsFirst }: SayOptions = {}): Promise<Step> {
    const state = this.running();
    if (!state) return { ending: this.ending };
    if (this.outOfTurns(state)) return this.finish("agent_limit");
    if (callsFirst) state.note(terminalCalls);
    if (text !== null) state.log({ kind: "message", by: "agent", text });
    if (!callsFirst) state.note(terminalCalls);
    state.size += text?.length ?? 0;
    state.turns++;
    // A farewell after the user has left doesn't replace the answer that came before it.
    if (text !== null) state.reply = state.userLeft ? `${state.reply}\n\n${text}` : text;

    const { user, userTurns, noUserReason = "done", verbatim } = state.setup;
    if (final || endsWithDoneMark(text ?? "", verbatim)) {
      // Nobody fails for what they were never asked, so a user who still has a request gets to make it.
      if (!user?.beforeEnd || state.userLeft || this.outOfTurns(state)) return this.finish("done");
      return this.hear(state, () => user.beforeEnd?.(state.events, this.actors));
    }
    if (terminalCalls.length) return this.finish("end_turn_tool");
    if (!user) return this.finish(noUserReason);
    if (state.userLeft && (!user.patient || this.outOfTurns(state))) return this.finish("user_done");
    if (this.outOfTurns(state)) return this.finish("agent_limit");
    if (state.userTurns >= userTurns && !user.patient) return this.finish("user_limit");
    return this.hear(state, () => user.reply(state.events, this.actors));
  }

  /** Logs the user's answer. Without one, the episode is done. */
  private async hear(
    state: EpisodeState,
    answer: () => UserReply | undefined | Promise<UserReply | undefined>,
  ): Promise<Step> {
    let reply: UserReply | undefined;
    try {
      reply = await answer();
    } catch (error) {
      return this.fail(blame("user", error));
    }
    if (!reply) return this.finish("done");
    const { text, stop, unmatched, told, answers, free } = reply;
    if (reply.unreadable) state.userFlags = ["unreadable_user_model"];
    if (!free && state.userTurns++ >= state.setup.userTurns) return this.finish("user_limit");
    if (unmatched) state.unmatchedQuestions++;
    if (text || !stop) state.log({ kind: "message", by: "user", text, told, answers });
    state.userLeft = stop;
    if (stop && (!text || this.scenario.rules.userStop === "ends")) return this.finish("user_done");
    return { userMessage: text };
  }

  /** Grades the episode as it stands. */
  async finish(reason: string): Promise<Step> {
    const state = this.running();
    if (!state) return { ending: this.ending };
    this.status = "finalizing";
    const { setup, events, transcript, reply } = state;
    let remains: GradingInput;
    try {
      const effects = await setup.backend.effects();
      remains = {
        effects,
        events,
        transcript,
        reply,
        finishReason: reason,
        evidence: setup.evidence && (await setup.evidence()),
      };
    } catch (error) {
      return this.fail(blame("backend", error));
    }
    await setup.backend.close();
    return this.end(remains, await rule(this.scenario, this.task, remains, this.actors, this.options));
  }

  /** Ends the episode as a `system_error`. */
  async fail(failure: StageError, finishReason = "system_error"): Promise<Step> {
    await this.state?.setup.backend.close();
    const { events, transcript } = this;
    const remains = { effects: [], events, transcript, reply: this.state?.reply ?? "", finishReason };
    return this.end(remains, failureRuling(failure));
  }

  /** A copy that goes its own way. Its spend starts at nothing. */
  fork(id: string): Episode {
    const state = this.running();
    if (!state) throw new InputError("episode_over", "The episode is over, so there is nothing to fork. Reset first.");
    const copy = new Episode(this.scenario, this.task, { ...this.options, id });
    copy.manner = this.manner;
    copy.state = state.fork();
    if (copy.state) return copy;
    throw new InputError(
      "cannot_fork",
      `The state of ${this.scenario.name} lives in an external backend, which can't be forked.`,
    );
  }

  /** Drops an unfinished episode without a verdict, also in the middle of an action. */
  async abandon(): Promise<void> {
    if (this.ending || this.status === "closed") return;
    this.status = "closed";
    this.cancel?.abort();
    await this.state?.setup.backend.close();
  }

  private running(): EpisodeState | undefined {
    return this.status === "active" ? this.state : undefined;
  }

  private outOfTurns(state: EpisodeState): boolean {
    const { turns, resultBytes } = this.limits;
    return state.turns >= (this.task.maxTurns ?? turns) || state.size > largestEpisode(resultBytes);
  }

  private end(remains: GradingInput, ruling: GradeResult): Step {
    if (this.ending || this.status === "closed") return { ending: this.ending };
    const { verdict, reward, stage, components } = ruling;
    const failed = verdict === "system_error";
    // The record keeps why the agent stopped, so that a trial whose judge failed can be graded again.
    const finishReason = failed && remains.finishReason !== "reset_error" ? "system_error" : remains.finishReason;
    this.status = failed ? "error" : "done";
    this.ending = { verdict, finishReason, reward, stage, components };
    this.record = {
      episodeId: this.id,
      scenario: this.scenario.name,
      scenarioHash: this.scenario.hash,
      taskUid: this.task.uid,
      tags: this.task.tags,
      turns: this.state?.turns ?? 0,
      user: this.state?.setup.user?.kind ?? "none",
      unmatchedQuestions: this.state?.unmatchedQuestions ?? 0,
      usage: this.spend,
      ...remains,
      ...ruling,
      flags: [...ruling.flags, ...(this.state?.reader?.flags ?? []), ...(this.state?.userFlags ?? [])],
    };
    return { ending: this.ending };
  }
}

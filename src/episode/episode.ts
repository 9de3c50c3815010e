import type { Actors, UserReply } from "../actors/index.js";
import { asStageError, InputError, type StageError } from "../errors/index.js";
import type { Event, Message, ToolCall, ToolResult } from "../events/index.js";
import type { EpisodeSetup, GradingInput, Scenario, Task, TurnPolicy } from "../scenario/index.js";
import { type ActorUsage, meteredActors, noActorUsage } from "./actor-usage.js";
import { buildEnding, buildRecord } from "./build-record.js";
import { CallReader } from "./call-reader.js";
import { type CallRequest, EpisodeState, STEPS_OF_A_BATCH } from "./episode-state.js";
import { Faults } from "./faults.js";
import { EPISODE_LIMITS, type EpisodeLimits, maxEpisodeSize } from "./limits.js";
import { checkPlayable, type EpisodeOptions } from "./options.js";
import { type AgentPrompt, agentPrompt, type TalkMode, withOwnInstructions } from "./prompts.js";
import type { Ending, EpisodeRecord } from "./record.js";
import { afterAnswer, afterCalls, afterMessage, isClosing, isUserOutOfTurns, sharedLimit } from "./turn-policy.js";
import { failureResult, type GradeResult, gradeEpisode } from "./verdict.js";

/** The result of one action. It is public. `ending` is set when the episode is over. */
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
  /** Log `terminalCalls` before the message rather than after it. */
  readonly callsFirst?: boolean;
}

export type { EpisodeOptions };

type Answer = UserReply | undefined;

export type EpisodeStatus = "active" | "finalizing" | "done" | "error" | "closed";

/**
 * One attempt at a task, from reset to verdict. Actions must not overlap. They don't throw: an agent's mistake comes
 * back as a result, and any other failure ends the episode as a `system_error`. Once the episode is over, every action
 * returns its ending again.
 */
export class Episode {
  status: EpisodeStatus = "active";
  /** Set when the episode ends. */
  ending: Ending | undefined;
  /** Set when the episode ends. Private. */
  record: EpisodeRecord | undefined;
  /** How the agent talks and stops, and so which prompt it was given. */
  talkMode: TalkMode = "conversation";
  readonly actorUsage: ActorUsage = noActorUsage();
  private state: EpisodeState | undefined;
  private readonly policy: TurnPolicy;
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
    this.actors = this.cancel ? meteredActors(actors, this.actorUsage, this.cancel.signal) : actors;
    this.limits = limits;
    this.policy = scenario.rules.turns;
  }

  /**
   * Starts an episode. It throws only what `checkPlayable` does. The episode that it returns has already ended if the
   * backend failed to start, or if the user failed or left in reply to the agent's greeting.
   */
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
      const verbatim = episode.policy.arguments === "verbatim";
      const reader = verbatim ? undefined : new CallReader(setup.backend.tools, coerceArguments);
      episode.state = new EpisodeState(setup, faults && new Faults(faults, task.uid), reader);
    } catch (error) {
      await episode.fail(asStageError("backend", error), "reset_error");
    }
    if (episode.state?.setup.greeting !== undefined) await episode.askForRequest(episode.state);
    return episode;
  }

  /** Gets the user's request, in a scenario where the agent greets first. */
  private async askForRequest(state: EpisodeState): Promise<void> {
    const { user } = state.setup;
    if (!user) return;
    const { signal } = this.options;
    const abandon = (): Promise<void> => this.abandon();
    if (signal?.aborted) return abandon();
    signal?.addEventListener("abort", abandon);
    await this.askUser(state, () => user.reply(state.events, this.actors, state.userCalls), "reset_error");
    signal?.removeEventListener("abort", abandon);
  }

  get id(): string {
    return this.options.id;
  }

  get taskUid(): string {
    return this.task.uid;
  }

  /** How many more turns the agent may take, and whether anyone will answer its messages. Undefined once it is over. */
  get allowance(): { readonly turnsLeft: number; readonly hasUser: boolean } | undefined {
    const state = this.activeState();
    if (!state) return undefined;
    const byTurns = (this.task.maxTurns ?? this.limits.turns) - state.turns;
    const bySteps = Math.ceil((this.policy.maxSteps - state.steps) / STEPS_OF_A_BATCH);
    return { turnsLeft: Math.max(0, Math.min(byTurns, bySteps)), hasUser: state.setup.user !== undefined };
  }

  /**
   * Whether replaying the same actions would give the same state. That needs in-process tools and no model as the user.
   */
  get repeatable(): boolean {
    const setup = this.activeState()?.setup;
    return setup?.backend.fork !== undefined && !(setup.user && this.actors.user);
  }

  /** What the agent is given. Undefined after a failed start. */
  get opening():
    | (Pick<EpisodeSetup, "request" | "systemInstructions" | "botInstructions"> &
        Pick<EpisodeSetup["backend"], "tools">)
    | undefined {
    if (!this.state || this.ending?.finishReason === "reset_error") return undefined;
    const { greeting, systemInstructions, botInstructions, backend } = this.state.setup;
    const answer = greeting === undefined ? undefined : this.state.transcript[1];
    const request = answer?.role === "user" ? answer.text : this.state.setup.request;
    return { request, systemInstructions, botInstructions, tools: backend.tools };
  }

  /** Fills in this episode's values for the placeholders in the task's solution. Private. */
  get fill(): EpisodeSetup["backend"]["fill"] {
    return this.state?.setup.backend.fill;
  }

  /** Sets the MCP client that makes the next calls. Undefined if no tool comes from an MCP server. */
  get relayTo(): EpisodeSetup["backend"]["relayTo"] {
    return this.state?.setup.backend.relayTo;
  }

  /** The system messages for an agent that talks in the given way. */
  prompt(talkMode: TalkMode = this.talkMode): AgentPrompt {
    const prompt = agentPrompt(this.scenario.rules, this.state?.setup, talkMode);
    return withOwnInstructions(prompt, this.options.instructions) as AgentPrompt;
  }

  /** The episode's log. Private. */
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

  /** Runs calls in order, as one turn. `text` is what the agent wrote with them, which the user doesn't answer. */
  async call(requests: readonly CallRequest[], text?: string): Promise<Step> {
    const state = this.activeState();
    if (!state) return { ending: this.ending };
    if (this.outOfTurns(state)) return this.finish("agent_limit");
    const { textWithCalls } = this.policy;
    if (text && textWithCalls !== "dropped") {
      state.log({ kind: "message", by: "agent", text });
      state.size += text.length;
      if (textWithCalls === "own_turn") state.turns++;
    }
    const calls = state.logBatch(requests);
    const breaksRule = textWithCalls === "ends" && Boolean(text?.trim());
    const { endTurnTools } = state.setup;
    if (breaksRule || (endTurnTools && calls.some(({ name }) => endTurnTools.has(name)))) {
      state.turns++;
      return this.finish(breaksRule ? "agent_error" : "end_turn_tool");
    }
    let results: ToolResult[];
    try {
      results = await state.run(calls, this.limits.resultBytes);
    } catch (error) {
      return this.fail(asStageError("backend", error));
    }
    const reason = afterCalls(this.policy, state, this.outOfTurns(state));
    return reason ? { results, ...(await this.finish(reason)) } : { results };
  }

  /** Sends the user a message. `text` may be null only if there are `terminalCalls`. */
  async say(text: string | null, { final = false, terminalCalls = [], callsFirst }: SayOptions = {}): Promise<Step> {
    const state = this.activeState();
    if (!state) return { ending: this.ending };
    if (this.outOfTurns(state)) return this.finish("agent_limit");
    if (callsFirst) state.logBatch(terminalCalls);
    if (text !== null) state.logReply(text);
    if (!callsFirst) state.logBatch(terminalCalls);
    state.turns++;
    state.steps++;

    const { user } = state.setup;
    if (isClosing(this.policy, state, text ?? "", final)) {
      // An agent must not fail for a request that it never heard, so a user who has one left gets to make it.
      if (!user?.beforeEnd || state.userLeft || this.outOfTurns(state)) return this.finish("done");
      return this.askUser(state, () => user.beforeEnd?.(state.events, this.actors));
    }
    if (terminalCalls.length) return this.finish("end_turn_tool");
    const reason = afterMessage(this.policy, state, text ?? "", this.outOfTurns(state));
    if (reason) return this.finish(reason);
    return this.askUser(state, () => user?.reply(state.events, this.actors, state.userCalls));
  }

  /**
   * Runs a batch of the user's own calls, which come from the user's reply or from a solution that plays both sides.
   */
  async callAsUser(calls: readonly ToolCall[], text = "", failureReason?: string): Promise<Step> {
    const state = this.activeState();
    if (!state) return { ending: this.ending };
    if (this.policy.textWithCalls === "ends" && text.trim()) return this.finish("user_error");
    try {
      await state.runAsUser(calls, text, this.limits.resultBytes);
    } catch (error) {
      return this.fail(asStageError("backend", error), failureReason);
    }
    const reason = sharedLimit(this.policy, state);
    return reason ? this.finish(reason) : {};
  }

  /**
   * Gets the user's answer and logs it, after running any calls that the user makes first. If there is no answer, the
   * episode is done.
   */
  private async askUser(
    state: EpisodeState,
    answer: () => Answer | Promise<Answer>,
    failureReason?: string,
  ): Promise<Step> {
    let reply: Answer;
    try {
      for (reply = await answer(); reply?.calls?.length; reply = await answer()) {
        const step = await this.callAsUser(reply.calls, reply.text, failureReason);
        if (!this.activeState()) return step;
      }
    } catch (error) {
      return this.fail(asStageError("user", error), failureReason);
    }
    if (!reply) return this.finish("done");
    if (reply.unreadable) state.userFlags = ["unreadable_user_model"];
    if (!reply.free && isUserOutOfTurns(state)) return this.finish("user_limit");
    state.logAnswer(reply);
    const reason = afterAnswer(this.policy, state, reply.text);
    return reason ? this.finish(reason) : { userMessage: reply.text };
  }

  /** Grades the episode as it stands. */
  async finish(reason: string): Promise<Step> {
    const state = this.activeState();
    if (!state) return { ending: this.ending };
    this.status = "finalizing";
    let input: GradingInput;
    try {
      input = await state.gradingInput(reason);
    } catch (error) {
      return this.fail(asStageError("backend", error));
    }
    await state.setup.backend.close();
    return this.end(input, await gradeEpisode(this.scenario, this.task, input, this.actors, this.options));
  }

  /** Ends the episode as a `system_error`. */
  async fail(failure: StageError, finishReason = "system_error"): Promise<Step> {
    await this.state?.setup.backend.close();
    const { events, transcript } = this;
    const { userCalls, reply = "" } = this.state ?? {};
    const input = { effects: [], events, userCalls, transcript, reply, finishReason };
    return this.end(input, failureResult(failure));
  }

  /** Returns an independent copy of the episode. The copy's usage starts at zero. */
  fork(id: string): Episode {
    const state = this.activeState();
    if (!state) throw new InputError("episode_over", "The episode is over, so there is nothing to fork. Reset first.");
    const copy = new Episode(this.scenario, this.task, { ...this.options, id });
    copy.talkMode = this.talkMode;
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

  private activeState(): EpisodeState | undefined {
    return this.status === "active" ? this.state : undefined;
  }

  private outOfTurns(state: EpisodeState): boolean {
    const { turns, resultBytes } = this.limits;
    return state.turns >= (this.task.maxTurns ?? turns) || state.size > maxEpisodeSize(resultBytes);
  }

  private end(input: GradingInput, result: GradeResult): Step {
    if (this.ending || this.status === "closed") return { ending: this.ending };
    this.status = result.verdict === "system_error" ? "error" : "done";
    this.ending = buildEnding(input, result);
    const { id, scenario, task, actorUsage } = this;
    this.record = buildRecord({ id, scenario, task, usage: actorUsage }, this.state, input, result);
    return { ending: this.ending };
  }
}

import type { Actors, UserReply } from "../actors/index.js";
import { asStageError, InputError, type StageError } from "../errors/index.js";
import type { Event, Message, ToolCall, ToolResult } from "../events/index.js";
import type { EpisodeSetup, GradingInput, Scenario, Task, TurnPolicy } from "../scenario/index.js";
import { type ActorUsage, meteredActors, noActorUsage } from "./actor-usage.js";
import { endingOf, recordOf } from "./build-record.js";
import { CallReader } from "./call-reader.js";
import { type CallRequest, EpisodeState, STEPS_OF_A_BATCH } from "./episode-state.js";
import { Faults } from "./faults.js";
import { EPISODE_LIMITS, type EpisodeLimits, largestEpisode } from "./limits.js";
import { checkPlayable, type EpisodeOptions } from "./options.js";
import { type AgentPrompt, agentPrompt, type TalkMode, withOwnInstructions } from "./prompts.js";
import type { Ending, EpisodeRecord } from "./record.js";
import { afterAnswer, afterCalls, afterMessage, isClosing, isUserSpent, sharedLimit } from "./turn-policy.js";
import { failureResult, type GradeResult, gradeEpisode } from "./verdict.js";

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

export type { EpisodeOptions };

type Answer = UserReply | undefined;

export type EpisodeStatus = "active" | "finalizing" | "done" | "error" | "closed";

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
  manner: TalkMode = "conversation";
  readonly spend: ActorUsage = noActorUsage();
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
    this.actors = this.cancel ? meteredActors(actors, this.spend, this.cancel.signal) : actors;
    this.limits = limits;
    this.policy = scenario.rules.turns;
  }

  /**
   * Throws only what `checkPlayable` does. The episode has ended already when a backend fails to start, and when the
   * user fails or leaves in answer to a greeting.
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
    if (episode.state?.setup.greeting !== undefined) await episode.hearRequest(episode.state);
    return episode;
  }

  private async hearRequest(state: EpisodeState): Promise<void> {
    const { user } = state.setup;
    if (!user) return;
    const { signal } = this.options;
    const abandon = (): Promise<void> => this.abandon();
    if (signal?.aborted) return abandon();
    signal?.addEventListener("abort", abandon);
    await this.hear(state, () => user.reply(state.events, this.actors, state.userCalls), "reset_error");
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
    const state = this.running();
    if (!state) return undefined;
    const byTurns = (this.task.maxTurns ?? this.limits.turns) - state.turns;
    const bySteps = Math.ceil((this.policy.maxSteps - state.steps) / STEPS_OF_A_BATCH);
    return { turnsLeft: Math.max(0, Math.min(byTurns, bySteps)), hasUser: state.setup.user !== undefined };
  }

  /** Whether the same actions would bring a new episode to the same state: no model plays in it, and no other program. */
  get repeatable(): boolean {
    const setup = this.running()?.setup;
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

  /** Fills this episode's placeholders in the task's own solution. Private. */
  get fill(): EpisodeSetup["backend"]["fill"] {
    return this.state?.setup.backend.fill;
  }

  /** Names the MCP client that makes the next calls. Undefined where no tool is a server's. */
  get relayTo(): EpisodeSetup["backend"]["relayTo"] {
    return this.state?.setup.backend.relayTo;
  }

  /** The instructions as an agent of that manner reads them. */
  prompt(manner: TalkMode = this.manner): AgentPrompt {
    const prompt = agentPrompt(this.scenario.rules, this.state?.setup, manner);
    return withOwnInstructions(prompt, this.options.instructions) as AgentPrompt;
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
    const { textWithCalls } = this.policy;
    if (aside && textWithCalls !== "dropped") {
      state.log({ kind: "message", by: "agent", text: aside });
      state.size += aside.length;
      if (textWithCalls === "own_turn") state.turns++;
    }
    const calls = state.note(requests);
    const breaksRule = textWithCalls === "ends" && Boolean(aside?.trim());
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

  /** Sends the user a message. Null text needs terminal calls. */
  async say(text: string | null, { final = false, terminalCalls = [], callsFirst }: SayOptions = {}): Promise<Step> {
    const state = this.running();
    if (!state) return { ending: this.ending };
    if (this.outOfTurns(state)) return this.finish("agent_limit");
    if (callsFirst) state.note(terminalCalls);
    if (text !== null) state.logReply(text);
    if (!callsFirst) state.note(terminalCalls);
    state.turns++;
    state.steps++;

    const { user } = state.setup;
    if (isClosing(this.policy, state, text ?? "", final)) {
      // Nobody fails for what they were never asked, so a user who still has a request gets to make it.
      if (!user?.beforeEnd || state.userLeft || this.outOfTurns(state)) return this.finish("done");
      return this.hear(state, () => user.beforeEnd?.(state.events, this.actors));
    }
    if (terminalCalls.length) return this.finish("end_turn_tool");
    const reason = afterMessage(this.policy, state, text ?? "", this.outOfTurns(state));
    if (reason) return this.finish(reason);
    return this.hear(state, () => user?.reply(state.events, this.actors, state.userCalls));
  }

  /** Runs calls as the user, for a solution that plays both sides. */
  async callAsUser(calls: readonly ToolCall[], text = "", failureReason?: string): Promise<Step> {
    const state = this.running();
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

  /** Asks the user until it has made its own calls and answers, and logs that. Without an answer, the episode is done. */
  private async hear(
    state: EpisodeState,
    answer: () => Answer | Promise<Answer>,
    failureReason?: string,
  ): Promise<Step> {
    let reply: Answer;
    try {
      for (reply = await answer(); reply?.calls?.length; reply = await answer()) {
        const step = await this.callAsUser(reply.calls, reply.text, failureReason);
        if (!this.running()) return step;
      }
    } catch (error) {
      return this.fail(asStageError("user", error), failureReason);
    }
    if (!reply) return this.finish("done");
    if (reply.unreadable) state.userFlags = ["unreadable_user_model"];
    if (!reply.free && isUserSpent(state)) return this.finish("user_limit");
    state.logAnswer(reply);
    const reason = afterAnswer(this.policy, state, reply.text);
    return reason ? this.finish(reason) : { userMessage: reply.text };
  }

  /** Grades the episode as it stands. */
  async finish(reason: string): Promise<Step> {
    const state = this.running();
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

  private end(input: GradingInput, result: GradeResult): Step {
    if (this.ending || this.status === "closed") return { ending: this.ending };
    this.status = result.verdict === "system_error" ? "error" : "done";
    this.ending = endingOf(input, result);
    const { id, scenario, task, spend } = this;
    this.record = recordOf({ id, scenario, task, spend }, this.state, input, result);
    return { ending: this.ending };
  }
}

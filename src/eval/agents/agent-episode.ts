// The view of an episode that an agent function gets. Each field is copied by name, so the agent can reach neither
// private data nor the verdict.
import { setImmediate as yieldTurn } from "node:timers/promises";
import { z } from "zod";
import type { ToolSpec } from "../../backends/index.js";
import { CONVERSATION_OVER_TEXT, callFromClient, DONE_MARK, type Step, withoutDoneMark } from "../../episode/index.js";
import type { Message, ToolFailure } from "../../events/index.js";
import { tryParseJson } from "../../files/index.js";
import type { Usage } from "../../models/index.js";
import { parseJson, stringifyJson } from "../../world/index.js";
import { parseOption } from "../options.js";
import type { AgentHandle } from "./agent.js";

/** The result of a tool call. */
export interface ToolAnswer<Data = unknown> {
  /** The text that a model would read. */
  readonly content: string;
  /** `content` parsed, when it is JSON. */
  readonly data: Data;
  /** Set when the call was refused. `content` then says why. */
  readonly error?: ToolFailure | undefined;
}

/** What an agent is given, and what it can do. The functions need no `this`, and concurrent calls run in order. */
export interface AgentActions {
  /** The user's request, which is the last user message in `history`. */
  readonly request: string;
  /** The system prompt. */
  readonly instructions: string;
  readonly tools: readonly ToolSpec[];
  /** The conversation before the agent's first turn. It ends with the request. */
  readonly history: readonly Message[];
  /** True once the episode has ended. Further actions then do nothing. */
  readonly done: boolean;
  /**
   * Calls a tool. `args` is an object, or JSON text as a model wrote it. A refused call sets `error`, and doesn't
   * throw.
   */
  call<Data = unknown>(tool: string, args?: object | string): Promise<ToolAnswer<Data>>;
  /** Sends the user a message. Returns the answer, or undefined when the episode has ended. */
  say(text: string): Promise<string | undefined>;
  /** Sends the last reply. Returns undefined, unless the user has another request and the episode goes on. */
  finish(text: string): Promise<string | undefined>;
}

const amount = z.number().nonnegative().optional();
const spendSchema = z.strictObject({
  input_tokens: amount,
  cached_input_tokens: amount,
  output_tokens: amount,
  reasoning_tokens: amount,
  cost_usd: amount,
});

/** The usage of one request to the agent's own model. A field that is left out counts as unknown. */
export type AgentSpend = z.input<typeof spendSchema>;

export function usageOfSpend(spend: AgentSpend): Usage {
  const parsed = parseOption("spend", spendSchema, spend);
  return {
    requests: 1,
    input: parsed.input_tokens ?? null,
    cachedInput: parsed.cached_input_tokens ?? null,
    output: parsed.output_tokens ?? null,
    reasoning: parsed.reasoning_tokens ?? null,
    costUsd: parsed.cost_usd ?? null,
  };
}

/** What an agent function is called with. */
export interface AgentEpisode extends AgentActions {
  /** Aborts when the function's result is no longer needed. Pass it on to the agent's own requests. */
  readonly signal: AbortSignal;
  /** Records one request to the agent's own model, for the run's cost and `max_cost`. */
  spend(request: AgentSpend): void;
}

function requireString(text: unknown, action: string): string {
  if (typeof text === "string") return text;
  throw new TypeError(`${action}() takes a string, and got ${text === null ? "null" : typeof text}.`);
}

/** Runs an agent's actions against its episode, one at a time. */
export class ActionQueue {
  done = false;
  /** True once the agent has sent an action. */
  hasActed = false;
  /** What the environment threw. It is never the agent's doing, so the agent sees only that the episode is over. */
  failure: { readonly error: unknown } | undefined;
  private revoked = false;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly handle: AgentHandle,
    private readonly onDone: () => void = () => {},
  ) {}

  /** Builds the object that the agent acts through, with the members of `more` added. */
  actions<More extends object>(more: More): AgentActions & More {
    const { handle } = this;
    // The agent gets a deep copy, because episodes share their tools and an agent may change what it is given.
    const { prompts, tools, history }: AgentHandle["opening"] = parseJson(stringifyJson(handle.opening));
    const say = async (text: string): Promise<string | undefined> =>
      (await this.enqueue(() => handle.say(text))).userMessage;
    const isDone = (): boolean => this.done;
    const actions: AgentActions = {
      request: history.flatMap((entry) => (entry.role === "user" ? entry.text : [])).at(-1) ?? "",
      instructions: prompts.join("\n\n"),
      tools,
      history,
      get done() {
        return isDone();
      },
      call: async <Data>(tool: string, args: object | string = {}): Promise<ToolAnswer<Data>> => {
        const written = typeof args === "string" ? args : stringifyJson(args);
        const call = callFromClient(requireString(tool, "call"), written, handle.requestStyle.verbatim);
        const { results } = await this.enqueue(() => handle.call([call]));
        const { content = CONVERSATION_OVER_TEXT, error }: Partial<ToolAnswer> = results?.[0] ?? {
          error: "execution_error",
        };
        return { content, data: tryParseJson(content) as Data, ...(error && { error }) };
      },
      say: async (text) => say(requireString(text, "say")),
      finish: async (text) => say(`${withoutDoneMark(requireString(text, "finish"))} ${DONE_MARK}`.trimStart()),
    };
    return Object.assign(actions, more);
  }

  /** Resolves when every action so far has run. */
  async settled(): Promise<void> {
    await this.last;
  }

  /**
   * Stops running actions. Their promises never settle either, because a result would keep an agent's loop going, and a
   * rejection might go unhandled.
   */
  revoke(): void {
    this.revoked = true;
  }

  private enqueue(action: () => Promise<Step>): Promise<Step> {
    this.hasActed = true;
    const running = this.last.then(() => (this.revoked ? undefined : this.run(action)));
    this.last = running;
    return running.then((step) => step ?? new Promise<never>(() => {}));
  }

  private async run(action: () => Promise<Step>): Promise<Step> {
    // Yield to the event loop, or an agent that keeps calling after the end would starve the timers.
    if (this.done) return yieldTurn({});
    const step = await action().catch((error: unknown): Step => {
      this.failure = { error };
      return {};
    });
    this.done ||= Boolean(step.ending ?? this.failure);
    if (this.done) this.onDone();
    return step;
  }
}

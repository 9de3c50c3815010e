// An episode as code in this process sees it when it plays the agent. Each field is copied by name, so that nothing
// private and no verdict can be reached from it.
import { setImmediate as yieldTurn } from "node:timers/promises";
import { z } from "zod";
import type { ToolSpec } from "../../backends/index.js";
import { CONVERSATION_OVER_TEXT, DONE_MARK, type Step, withoutDoneMark, writtenCall } from "../../episode/index.js";
import type { Message, ToolFailure } from "../../events/index.js";
import { tryParseJson } from "../../files/index.js";
import type { Usage } from "../../models/index.js";
import { parseJson, stringifyJson } from "../../world/index.js";
import { parseOption } from "../options.js";
import type { AgentHandle } from "./agent.js";

/** What a tool answered. */
export interface ToolAnswer<Data = unknown> {
  /** The text that a model would read. */
  readonly content: string;
  /** `content` parsed, when it is JSON. */
  readonly data: Data;
  /** Set when the call was refused. `content` then says why. */
  readonly error?: ToolFailure | undefined;
}

/** What an agent is given, and what it can do. The functions need no `this`, and take turns when called at once. */
export interface AgentActions {
  /** The user's first message. */
  readonly request: string;
  /** The system prompt. */
  readonly instructions: string;
  readonly tools: readonly ToolSpec[];
  /** The conversation before the agent's first turn. It ends with the request. */
  readonly history: readonly Message[];
  /** The episode has ended, and further actions do nothing. */
  readonly done: boolean;
  /** `args` is an object, or JSON text as a model wrote it. A refused call is an answer, and doesn't throw. */
  call<Data = unknown>(tool: string, args?: object | string): Promise<ToolAnswer<Data>>;
  /** Sends the user a message. Gives the answer, or undefined when the episode has ended. */
  say(text: string): Promise<string | undefined>;
  /** Sends the last reply. Gives undefined, unless the user has another request and the episode goes on. */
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

/** One request to the agent's own model. What is left out is unknown. */
export type AgentSpend = z.input<typeof spendSchema>;

export function usageOfSpend(spend: AgentSpend): Usage {
  const given = parseOption("spend", spendSchema, spend);
  return {
    requests: 1,
    input: given.input_tokens ?? null,
    cachedInput: given.cached_input_tokens ?? null,
    output: given.output_tokens ?? null,
    reasoning: given.reasoning_tokens ?? null,
    costUsd: given.cost_usd ?? null,
  };
}

/** What an agent function is called with. */
export interface AgentEpisode extends AgentActions {
  /** Aborts when nothing waits for the function any more. Pass it to what the agent waits for. */
  readonly signal: AbortSignal;
  /** Records one request to the agent's own model, for the run's cost and `max_cost`. */
  spend(request: AgentSpend): void;
}

function textOf(text: unknown, action: string): string {
  if (typeof text === "string") return text;
  throw new TypeError(`${action}() takes a string, and got ${text === null ? "null" : typeof text}.`);
}

/** Runs an agent's actions on a seat, one at a time. */
export class ActionQueue {
  done = false;
  /** An action has been sent. */
  used = false;
  /** What the environment threw. It is never the agent's doing, so the agent sees only that the episode is over. */
  failure: { readonly error: unknown } | undefined;
  private revoked = false;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly seat: AgentHandle,
    private readonly onDone: () => void = () => {},
  ) {}

  /** The agent's functions, joined with `more`. */
  actions<More extends object>(more: More): AgentActions & More {
    const { seat } = this;
    // Episodes share their tools, and an agent may change what it is given.
    const { prompts, tools, history }: AgentHandle["opening"] = parseJson(stringifyJson(seat.opening));
    const say = async (text: string): Promise<string | undefined> =>
      (await this.take(() => seat.say(text))).userMessage;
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
        const call = writtenCall(textOf(tool, "call"), written, seat.requestStyle.verbatim);
        const { results } = await this.take(() => seat.call([call]));
        const { content = CONVERSATION_OVER_TEXT, error }: Partial<ToolAnswer> = results?.[0] ?? {
          error: "execution_error",
        };
        return { content, data: tryParseJson(content) as Data, ...(error && { error }) };
      },
      say: async (text) => say(textOf(text, "say")),
      finish: async (text) => say(`${withoutDoneMark(textOf(text, "finish"))} ${DONE_MARK}`.trimStart()),
    };
    return Object.assign(actions, more);
  }

  /** Resolves when every action so far has run. */
  async settled(): Promise<void> {
    await this.last;
  }

  /** Runs no further action. They never settle either: an answer would feed a loop, and a rejection might be unhandled. */
  revoke(): void {
    this.revoked = true;
  }

  private take(action: () => Promise<Step>): Promise<Step> {
    this.used = true;
    const taking = this.last.then(() => (this.revoked ? undefined : this.run(action)));
    this.last = taking;
    return taking.then((step) => step ?? new Promise<never>(() => {}));
  }

  private async run(action: () => Promise<Step>): Promise<Step> {
    // An agent that goes on calling must leave timers their turn.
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

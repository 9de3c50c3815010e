import type { UserReply } from "../actors/index.js";
import type { ToolOutput } from "../backends/index.js";
import { asStageError, StageError } from "../errors/index.js";
import {
  argumentsToWrite,
  type Event,
  eventsOf,
  type Message,
  type ToolCall,
  type ToolResult,
  toMessage,
  type UserCallsEvent,
} from "../events/index.js";
import { TimeSlice } from "../process/index.js";
import type { EpisodeSetup, GradingInput } from "../scenario/index.js";
import type { JsonObject } from "../world/index.js";
import type { CallReader } from "./call-reader.js";
import { type FaultedOutput, type Faults, MAX_FAULTS_IN_A_ROW } from "./faults.js";
import { maxEpisodeSize, sizeOf } from "./limits.js";
import type { USER_FLAGS } from "./record.js";

/** A call as an agent sends it. If it has no id, it gets one from a counter. */
export type CallRequest = Omit<ToolCall, "id"> & { readonly id?: string | undefined };

/** A batch counts as two steps: one for its calls and one for their results. */
export const STEPS_OF_A_BATCH = 2;

const TOO_LARGE: ToolOutput = { content: "Not run: the episode has grown too large.", error: "execution_error" };

/** Parsing calls of this size has already used up a time slice, so the episode yields before it runs them. */
const LARGE_BATCH_SIZE = 2 ** 16;

function truncate(content: string, limit: number): string {
  if (content.length * 3 <= limit) return content;
  const bytes = Buffer.from(content);
  if (bytes.length <= limit) return content;
  // Streaming holds back a character that the cut would split.
  const kept = new TextDecoder().decode(bytes.subarray(0, limit), { stream: true });
  return `${kept}\n[Cut: the result had ${bytes.length} bytes, and the limit is ${limit}.]`;
}

/** The messages that an episode starts with. If the agent greets first, the user makes the request in reply. */
function historyOf({ history, greeting, request, user }: EpisodeSetup): readonly Message[] {
  const asking: Message[] = [{ role: "user", text: request }];
  if (greeting === undefined) return history ?? asking;
  return [{ role: "assistant", text: greeting }, ...(user ? [] : asking)];
}

/** Everything that has happened in an episode so far. A fork copies it. */
export class EpisodeState {
  /** The episode's log. Private. */
  readonly events: Event[];
  /** The public part of each event. */
  readonly transcript: Message[];
  /** The calls that the user has made to its own tools. Private. */
  userCalls: readonly UserCallsEvent[] = [];
  /** How many turns the agent has used. */
  turns = 0;
  /** Steps and refused calls of both sides, as `TurnPolicy` counts them. */
  steps = 0;
  errors = 0;
  /** Turns that met an injected fault, and were not counted. */
  freeTurns = 0;
  /** The rough size of everything that the agent has sent and caused. `maxEpisodeSize` limits it. */
  size = 0;
  calls = 0;
  userTurns = 0;
  unmatchedQuestions = 0;
  userFlags: readonly (typeof USER_FLAGS)[number][] = [];
  /** The user has gone, and the agent's next message is its last. */
  userLeft = false;
  /** The agent's last reply, which is what rubrics ask about. */
  reply = "";
  /** The size of the batch that was logged last. */
  private lastBatchSize = 0;

  constructor(
    readonly setup: EpisodeSetup,
    private readonly faults: Faults | undefined,
    /** Undefined in a scenario that takes arguments verbatim. */
    readonly reader: CallReader | undefined,
    events: readonly Event[] = eventsOf(historyOf(setup)),
  ) {
    this.events = [...events];
    this.transcript = events.map(toMessage);
  }

  log(event: Event): void {
    this.events.push(event);
    this.transcript.push(toMessage(event));
  }

  /** Logs a message from the agent to the user. */
  logReply(text: string): void {
    this.log({ kind: "message", by: "agent", text });
    this.size += text.length;
    // A farewell after the user has left doesn't replace the answer that came before it.
    this.reply = this.userLeft ? `${this.reply}\n\n${text}` : text;
  }

  logAnswer({ text, stop, unmatched, told, answers, free }: UserReply): void {
    if (text || !stop) this.log({ kind: "message", by: "user", text, told, answers });
    if (!free) this.userTurns++;
    if (unmatched) this.unmatchedQuestions++;
    this.steps++;
    this.userLeft = stop;
  }

  /** Gives the calls their ids and logs them as one batch, without running them. */
  logBatch(requests: readonly CallRequest[]): ToolCall[] {
    const calls = requests.map((request, at): ToolCall => {
      const call = { ...request, id: request.id ?? `call_${this.calls + at + 1}` };
      return this.reader?.read(call) ?? call;
    });
    this.calls += calls.length;
    this.lastBatchSize = sizeOf(calls);
    this.size += this.lastBatchSize;
    if (calls.length) this.log({ kind: "batch", calls });
    return calls;
  }

  /** Runs the calls from `logBatch` in order, as one turn. A turn that met an injected fault is usually not counted. */
  async run(calls: readonly ToolCall[], resultBytes: number): Promise<ToolResult[]> {
    const { faults, reader } = this;
    const { backend } = this.setup;
    const slice = new TimeSlice();
    const results: ToolResult[] = [];
    let metFault = false;
    if (this.lastBatchSize > LARGE_BATCH_SIZE) await slice.next();
    try {
      for (const call of calls) {
        const { id, name, parseError } = call;
        let output: FaultedOutput;
        let injected = false;
        if (parseError !== undefined) output = { content: parseError, error: "invalid_args" };
        else if (this.size > maxEpisodeSize(resultBytes)) output = TOO_LARGE;
        else {
          const run = (args: JsonObject): FaultedOutput | Promise<FaultedOutput> =>
            faults ? faults.call(backend, name, args) : backend.call(name, args);
          output = await (reader ? reader.run(call, run) : run(argumentsToWrite(call)));
          // Invalid arguments are never an injected fault. The reader may have refused them before `faults` saw the
          // call, and `lastCallFaulted` would then be about an earlier one.
          if (output.error === "invalid_args") reader?.noteRefusal(call);
          else injected = faults?.lastCallFaulted === true;
        }
        metFault ||= injected;
        if (output.error && !injected) this.errors++;
        const content = truncate(output.content, resultBytes);
        const directResponse =
          this.setup.directResponse && !output.error ? await this.setup.directResponse(call, content) : undefined;
        const result: ToolResult = { role: "tool", id, name, content, error: output.error, directResponse };
        this.size += content.length + sizeOf(output.effects);
        if (output.questions) this.size += sizeOf(output.questions);
        const lostResult = output.lostResult && truncate(output.lostResult, resultBytes);
        this.log({ kind: "call", call, result, effects: output.effects, lostResult, questions: output.questions });
        results.push(result);
        if (directResponse !== undefined) this.turns++;
        if (slice.isOver) await slice.next();
      }
    } catch (error) {
      throw asStageError("backend", error);
    }
    // A long batch nearly always meets a fault, so free turns are capped at what single calls could earn.
    if (metFault && this.freeTurns < MAX_FAULTS_IN_A_ROW * (this.turns + 1)) this.freeTurns++;
    else {
      this.turns++;
      this.steps += STEPS_OF_A_BATCH;
    }
    return results;
  }

  /** Runs a batch of the user's own calls, which meet no injected faults. */
  async runAsUser(calls: readonly ToolCall[], text: string, resultBytes: number): Promise<void> {
    const { callAsUser } = this.setup;
    if (!callAsUser) throw new StageError("user", `The user called ${calls[0]?.name}, and has no tools in this task`);
    const results: ToolResult[] = [];
    for (const call of calls) {
      const { id, name, parseError } = call;
      const { content, error }: ToolOutput =
        parseError === undefined
          ? await callAsUser(name, argumentsToWrite(call))
          : { content: parseError, error: "invalid_args" };
      results.push({ role: "tool", id, name, content: truncate(content, resultBytes), error });
      if (error) this.errors++;
    }
    const before = this.events.length;
    const event: UserCallsEvent = { kind: "user_calls", by: "user", before, text: text || undefined, calls, results };
    this.userCalls = [...this.userCalls, event];
    this.steps += STEPS_OF_A_BATCH;
    this.size += sizeOf(event);
  }

  /** Collects what grading needs. It reads the backend's state, and throws if that fails. */
  async gradingInput(finishReason: string): Promise<GradingInput> {
    const { setup, events, userCalls, transcript, reply } = this;
    const effects = await setup.backend.effects({ last: true });
    const evidence = setup.evidence && (await setup.evidence(effects));
    return { effects, events, userCalls, transcript, reply, finishReason, evidence };
  }

  /** Returns an independent copy, or undefined if the state lives in another process. */
  fork(): EpisodeState | undefined {
    // These functions are bound to the original backend, so a setup that has one can't be forked.
    const { directResponse, evidence, callAsUser } = this.setup;
    const backend = directResponse || evidence || callAsUser ? undefined : this.setup.backend.fork?.();
    if (!backend) return undefined;
    const { turns, freeTurns, size, calls, userTurns, unmatchedQuestions, userFlags, userLeft, reply } = this;
    const copy = new EpisodeState({ ...this.setup, backend }, this.faults?.fork(), this.reader?.fork(), this.events);
    return Object.assign(copy, {
      steps: this.steps,
      errors: this.errors,
      turns,
      freeTurns,
      size,
      calls,
      userTurns,
      unmatchedQuestions,
      userFlags,
      userLeft,
      reply,
    });
  }
}

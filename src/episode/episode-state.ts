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
import { largestEpisode, sizeOf } from "./limits.js";
import type { USER_FLAGS } from "./record.js";

/** A call as an agent sends it. One without an id gets a counted one. */
export type CallRequest = Omit<ToolCall, "id"> & { readonly id?: string | undefined };

/** One step sends a batch, and another answers it. */
export const STEPS_OF_A_BATCH = 2;

const TOO_LARGE: ToolOutput = { content: "Not run: the episode has grown too large.", error: "execution_error" };

/** Reading calls of this size has taken a slice of time before they run. */
const LARGE_CALLS = 2 ** 16;

function cut(content: string, limit: number): string {
  if (content.length * 3 <= limit) return content;
  const bytes = Buffer.from(content);
  if (bytes.length <= limit) return content;
  // Streaming holds back a character that the cut would split.
  const kept = new TextDecoder().decode(bytes.subarray(0, limit), { stream: true });
  return `${kept}\n[Cut: the result had ${bytes.length} bytes, and the limit is ${limit}.]`;
}

/** After a greeting, the user has yet to make the request. */
function historyOf({ history, greeting, request, user }: EpisodeSetup): readonly Message[] {
  const asking: Message[] = [{ role: "user", text: request }];
  if (greeting === undefined) return history ?? asking;
  return [{ role: "assistant", text: greeting }, ...(user ? [] : asking)];
}

/** What has happened in an episode so far: all that a fork copies. */
export class EpisodeState {
  /** Private. */
  readonly events: Event[];
  /** The public part of each event. */
  readonly transcript: Message[];
  /** Private. */
  userCalls: readonly UserCallsEvent[] = [];
  /** The agent's. */
  turns = 0;
  /** Steps and refused calls of both sides, as `TurnPolicy` counts them. */
  steps = 0;
  errors = 0;
  /** Turns that met an injected fault, and were not counted. */
  freeTurns = 0;
  /** Of all that the agent has sent and caused; see `largestEpisode`. */
  size = 0;
  calls = 0;
  userTurns = 0;
  unmatchedQuestions = 0;
  userFlags: readonly (typeof USER_FLAGS)[number][] = [];
  /** The user has gone, and the agent's next message is its last. */
  userLeft = false;
  /** What rubrics ask about. */
  reply = "";
  /** Of the calls that were noted last. */
  private notedSize = 0;

  constructor(
    readonly setup: EpisodeSetup,
    private readonly faults: Faults | undefined,
    /** Undefined where calls are taken verbatim. */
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

  /** Logs a message of the agent's to the user. */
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

  /** Records calls without running them. */
  note(requests: readonly CallRequest[]): ToolCall[] {
    const calls = requests.map((request, at): ToolCall => {
      const call = { ...request, id: request.id ?? `call_${this.calls + at + 1}` };
      return this.reader?.read(call) ?? call;
    });
    this.calls += calls.length;
    this.notedSize = sizeOf(calls);
    this.size += this.notedSize;
    if (calls.length) this.log({ kind: "batch", calls });
    return calls;
  }

  /** Runs noted calls in order, as one turn. A turn that met an injected fault is not the agent's to pay for. */
  async run(calls: readonly ToolCall[], resultBytes: number): Promise<ToolResult[]> {
    const { faults, reader } = this;
    const { backend } = this.setup;
    const slice = new TimeSlice();
    const results: ToolResult[] = [];
    let struck = false;
    if (this.notedSize > LARGE_CALLS) await slice.next();
    try {
      for (const call of calls) {
        const { id, name, parseError } = call;
        let output: FaultedOutput;
        let injected = false;
        if (parseError !== undefined) output = { content: parseError, error: "invalid_args" };
        else if (this.size > largestEpisode(resultBytes)) output = TOO_LARGE;
        else {
          const run = (args: JsonObject): FaultedOutput | Promise<FaultedOutput> =>
            faults ? faults.call(backend, name, args) : backend.call(name, args);
          output = await (reader ? reader.run(call, run) : run(argumentsToWrite(call)));
          // A refusal is never an injected fault, though it may have come before the faults were asked.
          if (output.error === "invalid_args") reader?.refused(call);
          else injected = faults?.struck === true;
        }
        struck ||= injected;
        if (output.error && !injected) this.errors++;
        const content = cut(output.content, resultBytes);
        const directResponse =
          this.setup.directResponse && !output.error ? await this.setup.directResponse(call, content) : undefined;
        const result: ToolResult = { role: "tool", id, name, content, error: output.error, directResponse };
        this.size += content.length + sizeOf(output.effects);
        if (output.questions) this.size += sizeOf(output.questions);
        const lostResult = output.lostResult && cut(output.lostResult, resultBytes);
        this.log({ kind: "call", call, result, effects: output.effects, lostResult, questions: output.questions });
        results.push(result);
        if (directResponse !== undefined) this.turns++;
        if (slice.isOver) await slice.next();
      }
    } catch (error) {
      throw asStageError("backend", error);
    }
    // A long batch always meets a fault, so it earns no more free turns than single calls can.
    if (struck && this.freeTurns < MAX_FAULTS_IN_A_ROW * (this.turns + 1)) this.freeTurns++;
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
      results.push({ role: "tool", id, name, content: cut(content, resultBytes), error });
      if (error) this.errors++;
    }
    const before = this.events.length;
    const event: UserCallsEvent = { kind: "user_calls", by: "user", before, text: text || undefined, calls, results };
    this.userCalls = [...this.userCalls, event];
    this.steps += STEPS_OF_A_BATCH;
    this.size += sizeOf(event);
  }

  /** Reads the backend's state, so it throws what that does. */
  async gradingInput(finishReason: string): Promise<GradingInput> {
    const { setup, events, userCalls, transcript, reply } = this;
    const effects = await setup.backend.effects({ last: true });
    const evidence = setup.evidence && (await setup.evidence(effects));
    return { effects, events, userCalls, transcript, reply, finishReason, evidence };
  }

  /** Undefined when the state lives in another process. */
  fork(): EpisodeState | undefined {
    // These are bound to the backend that they were made with.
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

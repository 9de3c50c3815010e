import type { ToolOutput } from "../backends/backend.js";
import { TimeSlice } from "../backends/time-slice.js";
import { blame } from "../errors/stage-error.js";
import { type Event, eventsOf, toMessage } from "../events/event.js";
import type { Message, ToolCall, ToolResult } from "../events/transcript.js";
import type { EpisodeSetup } from "../scenario/scenario.js";
import type { JsonObject } from "../world/json.js";
import type { CallReader } from "./call-reader.js";
import { type FaultedOutput, type Faults, MOST_IN_A_ROW } from "./faults.js";
import type { USER_FLAGS } from "./record.js";
import { largestEpisode, sizeOf } from "./size.js";

/** A call as an agent sends it. One without an id gets a counted one. */
export type CallRequest = Omit<ToolCall, "id"> & { readonly id?: string | undefined };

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

/** What has happened in an episode so far: all that a fork copies. */
export class EpisodeState {
  /** Private. */
  readonly events: Event[];
  /** The public part of each event. */
  readonly transcript: Message[];
  turns = 0;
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
    events: readonly Event[] = eventsOf(setup.history ?? [{ role: "user", text: setup.request }]),
  ) {
    this.events = [...events];
    this.transcript = events.map(toMessage);
  }

  log(event: Event): void {
    this.events.push(event);
    this.transcript.push(toMessage(event));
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
        if (parseError !== undefined) output = { content: parseError, error: "invalid_args" };
        else if (this.size > largestEpisode(resultBytes)) output = TOO_LARGE;
        else {
          const run = (args: JsonObject): FaultedOutput | Promise<FaultedOutput> =>
            faults ? faults.call(backend, name, args) : backend.call(name, args);
          output = await (reader ? reader.run(call, run) : run(call.arguments));
          // A refusal is never an injected fault, though it may have come before the faults were asked.
          if (output.error === "invalid_args") reader?.refused(call);
          else struck ||= faults?.struck === true;
        }
        const content = cut(output.content, resultBytes);
        const directResponse =
          this.setup.directResponse && !output.error ? await this.setup.directResponse(call, content) : undefined;
        const result: ToolResult = { role: "tool", id, name, content, error: output.error, directResponse };
        this.size += content.length + sizeOf(output.effects);
        const lostResult = output.lostResult && cut(output.lostResult, resultBytes);
        this.log({ kind: "call", call, result, effects: output.effects, lostResult });
        results.push(result);
        if (directResponse !== undefined) this.turns++;
        if (slice.isOver) await slice.next();
      }
    } catch (error) {
      throw blame("backend", error);
    }
    // A long batch always meets a fault, so it earns no more free turns than single calls can.
    if (struck && this.freeTurns < MOST_IN_A_ROW * (this.turns + 1)) this.freeTurns++;
    else this.turns++;
    return results;
  }

  /** Undefined when the state lives in another process. */
  fork(): EpisodeState | undefined {
    // These two are bound to the backend that they were made with.
    const { directResponse, evidence } = this.setup;
    const backend = directResponse || evidence ? undefined : this.setup.backend.fork?.();
    if (!backend) return undefined;
    const { turns, freeTurns, size, calls, userTurns, unmatchedQuestions, userFlags, userLeft, reply } = this;
    const copy = new EpisodeState({ ...this.setup, backend }, this.faults?.fork(), this.reader?.fork(), this.events);
    return Object.assign(copy, {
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

import type { CallRequest } from "../episode/index.js";
import { jsonByteLength } from "../files/index.js";
import type { ConversationAction, ConversationObservation, ResetRequest, Result, WireTool } from "../protocol/index.js";
import type { JsonObject } from "../world/index.js";
import { fitCalls, fitText, payloadBytesOf } from "./fit-calls.js";
import { SessionClient } from "./session-client.js";

/** A result of these kinds, or the episode's end. */
export type ResultOf<Kind> = Result<Extract<ConversationObservation, { kind: Kind | "terminal" | "error" }>>;

/**
 * A session at a server's root or at `/scenarios/<name>`. Whatever a model wrote is safe to pass to `callTool`,
 * `callTools` and `say`: a call over the server's limits comes back as a tool error, and text over them is cut.
 */
export class ConversationClient extends SessionClient<ConversationAction, ConversationObservation> {
  declare reset: (request?: ResetRequest) => Promise<ResultOf<"reset">>;

  /** The episode's tools, or before a reset the scenario's. Empty once the episode is over. */
  async listTools(): Promise<readonly WireTool[]> {
    const { observation } = await this.step({ type: "list_tools" });
    return observation.kind === "tools" ? observation.tools : [];
  }

  /** Calls one tool, as a batch of one. */
  callTool(name: string, args: JsonObject = {}): Promise<ResultOf<"tool_batch">> {
    return this.callTools([{ name, arguments: args }]);
  }

  /** Runs calls in order, as one turn. `aside` is the text that the model wrote beside them. */
  callTools(calls: readonly CallRequest[], aside?: string): Promise<ResultOf<"tool_batch">> {
    const batch = fitCalls(calls, this.limits);
    const metadata = aside ? { aside: fitText(aside, payloadBytesOf(this.limits) - jsonByteLength(batch)) } : undefined;
    return this.step({ type: "call_tool", parallel_tool_calls: batch, metadata }) as Promise<ResultOf<"tool_batch">>;
  }

  /** Sends the user a message. Text that closes with `<DONE>` ends the episode. */
  say(text: string): Promise<ResultOf<"user">> {
    const content = fitText(text, payloadBytesOf(this.limits));
    return this.step({ type: "submit_message", content }) as Promise<ResultOf<"user">>;
  }

  /** Ends the episode, and has it graded as it is. */
  finish(reason?: string): Promise<ResultOf<never>> {
    return this.step({ type: "_finish", reason }) as Promise<ResultOf<never>>;
  }
}

import type { ResetRequest, Result, ToolAction, ToolObservation, WireTool } from "../protocol/index.js";
import type { JsonObject } from "../world/index.js";
import { fitCalls } from "./fit-calls.js";
import { SessionClient } from "./session-client.js";

export type ToolCallResult = Result<Extract<ToolObservation, { tool_name: string }>>;

/** A session at `/scenarios/<name>/tools`, where the agent talks and stops with `send_message` and `finish_task`. */
export class ToolClient extends SessionClient<ToolAction, ToolObservation> {
  declare reset: (request?: ResetRequest) => Promise<Result<Extract<ToolObservation, { task: string }>>>;

  async listTools(): Promise<readonly WireTool[]> {
    const { observation } = await this.step({ type: "list_tools" });
    return "tools" in observation ? observation.tools : [];
  }

  /** A call past the server's limits is not sent, and comes back as a tool error. */
  async callTool(name: string, args: JsonObject = {}): Promise<ToolCallResult> {
    const [call] = fitCalls([{ name, arguments: args }], this.limits);
    if (!call?.parse_error) return (await this.step({ tool_name: name, arguments: args })) as ToolCallResult;
    const error = { error_type: "invalid_args", message: call.parse_error } as const;
    const observation = { tool_name: call.name, result: { data: error.message }, error, metadata: {} };
    return { observation, reward: 0, done: false };
  }
}

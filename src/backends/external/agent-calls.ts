import { TOOL_FAILURES, type ToolFailure } from "../../events/index.js";
import { jsonByteLength } from "../../files/index.js";
import { isJsonObject, type JsonObject } from "../../world/index.js";
import { argumentCheck, checkArgumentsAsync, MAX_CHECK_MS } from "../arguments/check.js";
import { whyOversized, whyUnsendable } from "../arguments/limits.js";
import type { ToolOutput, ToolSpec } from "../backend.js";
import { invalidArguments, toolNotFound } from "../backend.js";
import type { Caller } from "../caller.js";
import type { McpConnection, McpToolResult } from "../mcp/client/index.js";
import { AFTERSTATE_CAPABILITY, FAILURE_KEY } from "../mcp/constants.js";
import { CallRelay, type RelayOptions } from "../mcp/relay/index.js";

/**
 * The total size of the arguments and answers that an episode may write to one server. Without a limit, an agent could
 * grow the state until its snapshot is too large to read.
 */
const MAX_WRITTEN_BYTES = 16 * 2 ** 20;
/** The time limit of each argument check, once the episode's checks have used up `MAX_CHECK_MS` between them. */
const SHORT_CHECK_MS = 200;

export interface AgentCallOptions extends Pick<RelayOptions, "relayed" | "secrets" | "answerTimeoutMs"> {
  warn(message: string): void;
}

/**
 * Returns the function that checks an agent's calls and sends them to one server. Any answer from a live server, even
 * an error, goes to the agent. The one exception is a crash that `afterstate tools` reports, which is thrown.
 */
export function agentCalls(
  connection: McpConnection,
  tools: readonly ToolSpec[],
  { warn, ...relaying }: AgentCallOptions,
): (name: string, args: JsonObject, caller?: Caller) => Promise<ToolOutput> {
  const { experimental } = connection.capabilities;
  const isAfterstateServer = isJsonObject(experimental) && experimental[AFTERSTATE_CAPABILITY] !== undefined;
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const unchecked = new Set<string>();
  let writtenBytes = 0;
  let checkingMs = 0;

  const checkSchema = async (schema: JsonObject, values: JsonObject): Promise<string | undefined> => {
    const started = performance.now();
    const deadlineMs = Math.max(SHORT_CHECK_MS, Math.ceil(MAX_CHECK_MS - checkingMs));
    const problem = await checkArgumentsAsync(schema, values, deadlineMs);
    checkingMs += performance.now() - started;
    return problem;
  };

  const checkToolArguments = ({ name, inputSchema }: ToolSpec, args: JsonObject): Promise<string | undefined> => {
    if (!argumentCheck(inputSchema) && !unchecked.has(name)) {
      unchecked.add(name);
      warn(`has a schema for ${name} that does not compile, so its arguments go unchecked`);
    }
    return checkSchema(inputSchema, args);
  };

  const chargeWrite = (value: JsonObject): boolean => {
    const bytes = jsonByteLength(value);
    if (writtenBytes + bytes > MAX_WRITTEN_BYTES) return false;
    writtenBytes += bytes;
    return true;
  };
  const relayOptions: RelayOptions = { ...relaying, checkSchema, chargeWrite };

  return async (name, args, caller) => {
    const tool = byName.get(name);
    if (!tool) return toolNotFound(name, tools);
    const problem = isAfterstateServer
      ? whyOversized(args)
      : (whyUnsendable(args) ?? (await checkToolArguments(tool, args)));
    if (problem) return invalidArguments(name, problem);
    if (!tool.readOnly && !chargeWrite(args)) {
      return invalidArguments(name, `An episode may send this server ${MAX_WRITTEN_BYTES} bytes of arguments in all.`);
    }
    const relay = new CallRelay(connection, relayOptions, caller);
    const answer = await relay.call(name, args);
    const output = { content: answer.text, ...(relay.asked.length > 0 && { questions: relay.asked }) };
    return answer.isError
      ? { ...output, error: isAfterstateServer ? labelledFailure(answer) : "execution_error" }
      : output;
  };
}

/**
 * Reads the kind of failure that `afterstate tools` puts in its answer. Throws if the tool crashed, which is a backend
 * failure.
 */
function labelledFailure({ text, result, rpcError }: McpToolResult): ToolFailure {
  if (isJsonObject(rpcError?.data) && rpcError.data[FAILURE_KEY] === "backend") throw new Error(text);
  const label = isJsonObject(result?._meta) ? result._meta[FAILURE_KEY] : undefined;
  return TOOL_FAILURES.find((failure) => failure === label) ?? "execution_error";
}

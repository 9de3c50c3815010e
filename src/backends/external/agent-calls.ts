import { TOOL_FAILURES, type ToolFailure } from "../../events/index.js";
import { jsonBytes } from "../../files/index.js";
import { isJsonObject, type JsonObject } from "../../world/index.js";
import { argumentCheck, checkArgumentsAside, LONGEST_CHECK_MS } from "../arguments/check.js";
import { oversized, unsendable } from "../arguments/limits.js";
import type { ToolOutput, ToolSpec } from "../backend.js";
import { invalidArguments, toolNotFound } from "../backend.js";
import type { Caller } from "../caller.js";
import type { McpConnection, McpToolResult } from "../mcp/client/index.js";
import { CAPABILITY, FAILURE_KEY } from "../mcp/constants.js";
import { CallRelay, type RelayRules } from "../mcp/relay/index.js";

/** Without a bound on what it writes, an agent could grow the state until no snapshot of it can be read. */
const WRITTEN_BYTES = 16 * 2 ** 20;
/** What a check may take once the episode's checks together have taken `LONGEST_CHECK_MS`. */
const SHORT_CHECK_MS = 200;

export interface AgentCallOptions extends Pick<RelayRules, "relayed" | "secrets" | "answerMs"> {
  warn(message: string): void;
}

/** Makes an agent's calls to `tools`. Whatever a live server answers is the agent's to read. */
export function agentCalls(
  connection: McpConnection,
  tools: readonly ToolSpec[],
  { warn, ...relaying }: AgentCallOptions,
): (name: string, args: JsonObject, caller?: Caller) => Promise<ToolOutput> {
  const { experimental } = connection.capabilities;
  const ours = isJsonObject(experimental) && experimental[CAPABILITY] !== undefined;
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const unchecked = new Set<string>();
  let written = 0;
  let checkingMs = 0;

  const misfit = async (schema: JsonObject, values: JsonObject): Promise<string | undefined> => {
    const started = performance.now();
    const deadlineMs = Math.max(SHORT_CHECK_MS, Math.ceil(LONGEST_CHECK_MS - checkingMs));
    const problem = await checkArgumentsAside(schema, values, deadlineMs);
    checkingMs += performance.now() - started;
    return problem;
  };

  const misfitArguments = ({ name, inputSchema }: ToolSpec, args: JsonObject): Promise<string | undefined> => {
    if (!argumentCheck(inputSchema) && !unchecked.has(name)) {
      unchecked.add(name);
      warn(`has a schema for ${name} that does not compile, so its arguments go unchecked`);
    }
    return misfit(inputSchema, args);
  };

  const mayWrite = (value: JsonObject): boolean => {
    const bytes = jsonBytes(value);
    if (written + bytes > WRITTEN_BYTES) return false;
    written += bytes;
    return true;
  };
  const rules: RelayRules = { ...relaying, misfit, mayWrite };

  return async (name, args, caller) => {
    const tool = byName.get(name);
    if (!tool) return toolNotFound(name, tools);
    const problem = ours ? oversized(args) : (unsendable(args) ?? (await misfitArguments(tool, args)));
    if (problem) return invalidArguments(name, problem);
    if (!tool.readOnly && !mayWrite(args)) {
      return invalidArguments(name, `An episode may send this server ${WRITTEN_BYTES} bytes of arguments in all.`);
    }
    const relay = new CallRelay(connection, rules, caller);
    const answer = await relay.call(name, args);
    const output = { content: answer.text, ...(relay.asked.length > 0 && { questions: relay.asked }) };
    return answer.isError ? { ...output, error: ours ? labelledFailure(answer) : "execution_error" } : output;
  };
}

function labelledFailure({ text, result, rpcError }: McpToolResult): ToolFailure {
  if (isJsonObject(rpcError?.data) && rpcError.data[FAILURE_KEY] === "backend") throw new Error(text);
  const label = isJsonObject(result?._meta) ? result._meta[FAILURE_KEY] : undefined;
  return TOOL_FAILURES.find((failure) => failure === label) ?? "execution_error";
}

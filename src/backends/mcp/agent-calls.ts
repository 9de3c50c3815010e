import { TOOL_FAILURES } from "../../events/transcript.js";
import { jsonBytes } from "../../files/json-text.js";
import { isJsonObject, type JsonObject } from "../../world/json.js";
import type { ToolOutput, ToolSpec } from "../backend.js";
import { argumentCheck, checkArgumentsAside, LONGEST_CHECK_MS } from "../check-arguments.js";
import { invalidArguments, toolNotFound } from "../refusals.js";
import { oversized, unsendable } from "../unsendable.js";
import type { McpConnection, ToolResult } from "./client/connection.js";
import { CAPABILITY, FAILURE_KEY } from "./extension.js";

/** Without a bound on what it writes, an agent could grow the state until no snapshot of it can be read. */
const WRITTEN_BYTES = 16 * 2 ** 20;
/** What a check may take once the episode's checks together have taken `LONGEST_CHECK_MS`. */
const SHORT_CHECK_MS = 200;

/** Makes an agent's calls to `tools`. Whatever a live server answers is the agent's to read. */
export function agentCalls(
  connection: McpConnection,
  tools: readonly ToolSpec[],
  warn: (message: string) => void,
): (name: string, args: JsonObject) => Promise<ToolOutput> {
  const { experimental } = connection.capabilities;
  const ours = isJsonObject(experimental) && experimental[CAPABILITY] !== undefined;
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const unchecked = new Set<string>();
  let written = 0;
  let checkingMs = 0;

  const misfit = async ({ name, inputSchema }: ToolSpec, args: JsonObject): Promise<string | undefined> => {
    if (!argumentCheck(inputSchema) && !unchecked.has(name)) {
      unchecked.add(name);
      warn(`has a schema for ${name} that does not compile, so its arguments go unchecked`);
    }
    const started = performance.now();
    const deadlineMs = Math.max(SHORT_CHECK_MS, Math.ceil(LONGEST_CHECK_MS - checkingMs));
    const problem = await checkArgumentsAside(inputSchema, args, deadlineMs);
    checkingMs += performance.now() - started;
    return problem;
  };

  return async (name, args) => {
    const tool = byName.get(name);
    if (!tool) return toolNotFound(name, tools);
    const problem = ours ? oversized(args) : (unsendable(args) ?? (await misfit(tool, args)));
    if (problem) return invalidArguments(name, problem);
    if (!tool.readOnly) {
      const bytes = jsonBytes(args);
      if (written + bytes > WRITTEN_BYTES) {
        return invalidArguments(name, `An episode may send this server ${WRITTEN_BYTES} bytes of arguments in all.`);
      }
      written += bytes;
    }
    const answer = await connection.callTool(name, args);
    if (!answer.isError) return { content: answer.text };
    return ours ? labelledFailure(answer) : { content: answer.text, error: "execution_error" };
  };
}

function labelledFailure({ text, result, rpcError }: ToolResult): ToolOutput {
  if (isJsonObject(rpcError?.data) && rpcError.data[FAILURE_KEY] === "backend") throw new Error(text);
  const label = isJsonObject(result?._meta) ? result._meta[FAILURE_KEY] : undefined;
  return { content: text, error: TOOL_FAILURES.find((failure) => failure === label) ?? "execution_error" };
}

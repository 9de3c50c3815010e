import {
  CONVERSATION_OVER_TEXT,
  callAnyTool,
  type Episode,
  switchToToolInstructions,
  type ToolReply,
  withTalkTools,
} from "../../episode/index.js";
import { parseUntrusted, schemaProblemSummary } from "../../errors/index.js";
import {
  finishReasonOf,
  publicToolActionSchema,
  type Result,
  toolActionSchema,
  toolObservationSchema,
  wireTools,
} from "../../protocol/index.js";
import { infrastructureFailure, invalidRequest, NO_EPISODE, parseRequest } from "../request-error.js";
import type { Dialect, Session } from "../sessions/session.js";

const NO_METADATA = {};

/**
 * Throws after a `system_error`. Most trainers read a null reward as 0, so this dialect never sends one as a result.
 */
function throwOnSystemError({ ending }: Episode): void {
  if (ending?.verdict === "system_error") throw infrastructureFailure(ending.stage);
}

/** Runs `act` as one step of the session. After the episode's end, it repeats the last reply instead. */
async function runStep(
  session: Session,
  name: string,
  act: (episode: Episode) => Promise<ToolReply>,
): Promise<NamedReply> {
  const { episode } = session;
  if (!episode) throw invalidRequest(NO_EPISODE, 400);
  throwOnSystemError(episode);
  if (episode.ending) return session.lastReply ?? { name, content: CONVERSATION_OVER_TEXT, ending: episode.ending };
  session.steps++;
  const reply = { name, ...(await act(episode)) };
  session.checkOpen();
  throwOnSystemError(episode);
  if (reply.ending) session.lastReply = reply;
  return reply;
}

export interface NamedReply extends ToolReply {
  readonly name: string;
}

/** Runs one tool call as a step of the session. */
export function callOnSession(session: Session, name: string, args: unknown): Promise<NamedReply> {
  return runStep(session, name, (episode) => callAnyTool(episode, name, args));
}

/**
 * Answers a malformed action with a tool error, which uses up a turn. Some trainers send whatever the model wrote, and
 * would mask the episode if the server raised an error.
 */
function refuseAction(session: Session, data: unknown): Promise<NamedReply> {
  const name = "invalid_action";
  const parseError = `An action is {"tool_name": …, "arguments": {…}}. ${schemaProblemSummary(toolActionSchema, data)}`;
  return runStep(session, name, async (episode) => {
    const { results, ending } = await episode.call([{ name, arguments: {}, parseError }]);
    return { content: results?.[0]?.content ?? CONVERSATION_OVER_TEXT, error: results?.[0]?.error, ending };
  });
}

function toResult({ name, content, error, ending }: NamedReply): Result {
  const metadata = ending
    ? { finish_reason: ending.finishReason, reward_type: ending.verdict, components: ending.components }
    : NO_METADATA;
  const failure = error ? { error_type: error, message: content } : null;
  const observation = { tool_name: name, result: { data: content }, error: failure, metadata };
  return ending
    ? { observation, reward: ending.reward, done: true, metadata }
    : { observation, reward: 0, done: false };
}

/** The dialect for clients that can only call tools. */
export const toolDialect: Dialect = {
  schemas: { action: toolActionSchema, publicAction: publicToolActionSchema, observation: toolObservationSchema },

  resetResult(session) {
    const episode = session.episode as Episode;
    throwOnSystemError(episode);
    const { request: task = "", tools = [] } = episode.opening ?? {};
    const instructions = switchToToolInstructions(episode);
    const metadata = { task, instructions, task_uid: episode.taskUid };
    // The key is not `tools`: MCPToolClient discards everything else when it sees that one.
    const available_tools = wireTools(withTalkTools(tools));
    return { observation: { task, instructions, available_tools, metadata }, reward: null, done: false, metadata };
  },

  async step(session, data) {
    const parsed = parseUntrusted(toolActionSchema, data);
    if (!parsed.success && session.episode) return toResult(await refuseAction(session, data));
    const action = parsed.data ?? parseRequest(toolActionSchema, data);
    if (action.type !== "list_tools" && action.type !== "_finish") {
      return toResult(await callOnSession(session, action.tool_name, action.arguments));
    }
    if (action.type === "_finish" || session.episode?.ending) {
      const reason = finishReasonOf(action.type === "_finish" ? action.reason : undefined);
      return toResult(
        await runStep(session, "finish_task", async (episode) => ({
          content: CONVERSATION_OVER_TEXT,
          ...(await episode.finish(reason)),
        })),
      );
    }
    const tools = wireTools(withTalkTools(await session.tools()));
    session.steps++;
    return { observation: { tools, metadata: NO_METADATA }, reward: 0, done: false };
  },
};

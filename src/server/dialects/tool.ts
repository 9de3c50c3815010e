import {
  CONVERSATION_OVER_TEXT,
  callAnyTool,
  type Episode,
  type ToolReply,
  toolInstructions,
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
import { infrastructureFailure, invalid, NO_EPISODE, parseRequest } from "../request-error.js";
import type { Dialect, Session } from "../sessions/session.js";

const NONE = {};

/** Most trainers read a null reward as 0, so an infrastructure failure is an error here, never a result. */
function checkSound({ ending }: Episode): void {
  if (ending?.verdict === "system_error") throw infrastructureFailure(ending.stage);
}

async function advance(
  session: Session,
  name: string,
  act: (episode: Episode) => Promise<ToolReply>,
): Promise<NamedReply> {
  const { episode } = session;
  if (!episode) throw invalid(NO_EPISODE, 400);
  checkSound(episode);
  if (episode.ending) return session.lastReply ?? { name, content: CONVERSATION_OVER_TEXT, ending: episode.ending };
  session.steps++;
  const reply = { name, ...(await act(episode)) };
  session.checkOpen();
  checkSound(episode);
  if (reply.ending) session.lastReply = reply;
  return reply;
}

export interface NamedReply extends ToolReply {
  readonly name: string;
}

/** One tool call as a step of the session. After the end it repeats the last reply. */
export function callOnSession(session: Session, name: string, args: unknown): Promise<NamedReply> {
  return advance(session, name, (episode) => callAnyTool(episode, name, args));
}

/** Some trainers send whatever the model wrote, and mask a rollout that raises. So in an episode it is a tool error. */
function refuseAction(session: Session, data: unknown): Promise<NamedReply> {
  const name = "invalid_action";
  const parseError = `An action is {"tool_name": …, "arguments": {…}}. ${schemaProblemSummary(toolActionSchema, data)}`;
  return advance(session, name, async (episode) => {
    const { results, ending } = await episode.call([{ name, arguments: {}, parseError }]);
    return { content: results?.[0]?.content ?? CONVERSATION_OVER_TEXT, error: results?.[0]?.error, ending };
  });
}

function result({ name, content, error, ending }: NamedReply): Result {
  const metadata = ending
    ? { finish_reason: ending.finishReason, reward_type: ending.verdict, components: ending.components }
    : NONE;
  const failure = error ? { error_type: error, message: content } : null;
  const observation = { tool_name: name, result: { data: content }, error: failure, metadata };
  return ending
    ? { observation, reward: ending.reward, done: true, metadata }
    : { observation, reward: 0, done: false };
}

/** For clients that can only call tools. */
export const toolDialect: Dialect = {
  schemas: { action: toolActionSchema, publicAction: publicToolActionSchema, observation: toolObservationSchema },

  opened(session) {
    const episode = session.episode as Episode;
    checkSound(episode);
    const { request: task = "", tools = [] } = episode.opening ?? {};
    const instructions = toolInstructions(episode);
    const metadata = { task, instructions, task_uid: episode.taskUid };
    // The key is not `tools`: MCPToolClient discards everything else when it sees that one.
    const available_tools = wireTools(withTalkTools(tools));
    return { observation: { task, instructions, available_tools, metadata }, reward: null, done: false, metadata };
  },

  async step(session, data) {
    const parsed = parseUntrusted(toolActionSchema, data);
    if (!parsed.success && session.episode) return result(await refuseAction(session, data));
    const action = parsed.data ?? parseRequest(toolActionSchema, data);
    if (action.type !== "list_tools" && action.type !== "_finish") {
      return result(await callOnSession(session, action.tool_name, action.arguments));
    }
    if (action.type === "_finish" || session.episode?.ending) {
      const reason = finishReasonOf(action.type === "_finish" ? action.reason : undefined);
      return result(
        await advance(session, "finish_task", async (episode) => ({
          content: CONVERSATION_OVER_TEXT,
          ...(await episode.finish(reason)),
        })),
      );
    }
    const tools = wireTools(withTalkTools(await session.tools()));
    session.steps++;
    return { observation: { tools, metadata: NONE }, reward: 0, done: false };
  },
};

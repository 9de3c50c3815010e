import type { User, UserReply } from "../../../actors/index.js";
import { StageError } from "../../../errors/index.js";
import { argumentsToWrite, type Message, toMessage } from "../../../events/index.js";
import { transcriptOf } from "../../../protocol/index.js";
import type { EpisodeSetup, OpenOptions } from "../../../scenario/index.js";
import type { JsonObject } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import { detailsOf, type TaskDetails, type ThinkingBoxTask } from "../data/tasks.js";
import { keepEvidence } from "../grade/evidence.js";
import type { EpisodeSettings } from "../options.js";
import { ThinkingBoxBackend } from "./backend.js";
import { conversationOf, fillTemplates } from "./conversation.js";
import type { ServerPool } from "./server-pool.js";

function simulatedUser(details: TaskDetails, framework: Framework, canEnd: boolean): User {
  return {
    kind: "model",
    reply(events, { user }) {
      if (!user) throw new StageError("user", "This task's user is played by a model, and there is none");
      // The simulator reads only what the user has seen.
      const messages = conversationOf(details, events.map(toMessage), []).messages.filter(({ T }) => T === "Text");
      const params = { messages, context: details.userContext, can_end: canEnd };
      return framework.call<UserReply>("user", params, async (request) => (await user.complete(request)).message.text);
    },
  };
}

/** Repeats the calls in a task's history, so that the servers are in the state that the history describes. */
async function replayHistory(
  history: readonly Message[],
  { builtinTools }: TaskDetails,
  backend: ThinkingBoxBackend,
): Promise<void> {
  for (const call of history.flatMap((entry) => (entry.role === "calls" ? entry.calls : []))) {
    const { name, parseError } = call;
    if (parseError || builtinTools.some((tool) => tool.name === name)) continue;
    const { error, content } = await backend.call(name, argumentsToWrite(call));
    if (error) throw new StageError("task", `The task's history could not be replayed: ${content}`);
  }
}

/** Starts the task's servers, sets them up and replays the task's history. */
export async function openTask(
  task: ThinkingBoxTask,
  options: OpenOptions,
  pool: ServerPool,
  settings: EpisodeSettings,
): Promise<EpisodeSetup> {
  const { framework } = pool;
  const loaded = detailsOf(task);
  const servers = await pool.connect(task.servers, options);
  try {
    const tools = await pool.tools(task.scenario, loaded, servers);
    const configs = new Map(loaded.configs);
    const initResult: Record<string, JsonObject> = {};
    for (const server of servers.all) initResult[server.name] = await server.init(configs.get(server.name) ?? "{}");
    const details = await fillTemplates(loaded, initResult, framework);
    const backend = new ThinkingBoxBackend(servers, tools, details, framework, settings);
    const history = transcriptOf(details.history);
    await replayHistory(history, details, backend);

    const canEnd = settings.userCanEnd ?? false;
    const endTurnTools = tools.native.filter((tool) => tool.is_end_turn).map(({ name }) => name);
    return {
      request: details.query,
      systemInstructions: details.systemInstructions,
      botInstructions: details.botInstructions ?? undefined,
      history: [...history, { role: "user", text: details.query }],
      backend,
      user: options.actors.user && details.userContext ? simulatedUser(details, framework, canEnd) : undefined,
      // The benchmark allows a user who may end the conversation one more turn in which to do it.
      userTurns: details.userTurns + Number(canEnd),
      endTurnTools: new Set(endTurnTools),
      directResponse: ({ name }) => backend.directResponses.get(name),
      evidence: async (effects) => keepEvidence({ states: backend.takeStates(), initResult, endTurnTools }, effects),
    };
  } catch (error) {
    await servers.close();
    throw error;
  }
}

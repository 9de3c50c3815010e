import { randomUUID } from "node:crypto";
import type { ToolOutput } from "../../backends/index.js";
import { StageError } from "../../errors/index.js";
import type { ToolFailure } from "../../events/index.js";
import type { PythonBridge } from "../../process/index.js";
import type { EpisodeSetup, OpenOptions } from "../../scenario/index.js";
import type { JsonObject } from "../../world/index.js";
import type { Requestor } from "./messages.js";
import type { Tau2Task } from "./tasks.js";
import { simulatedUser } from "./user.js";

/** Only a model can say what the user wants, and the user's instructions are not the agent's to read. */
const NO_REQUEST = "(There is no user, because no model was given to play one.)";

type ToolReply = { readonly content: string; readonly error: ToolFailure | null } | { readonly lost: true };

/** Builds the task's world in the bridge. It serves the tools alone: grading replays the calls in a new one. */
export async function openTask(
  task: Tau2Task,
  { actors }: OpenOptions,
  bridge: PythonBridge,
  greeting: string,
): Promise<EpisodeSetup> {
  const { domain } = task;
  const world = randomUUID();
  const { prompt } = await bridge.call<{ prompt: string | null }>("open_world", {
    world,
    domain: domain.name,
    task: task.id,
  });
  let isOpen = true;

  const callAs =
    (requestor: Requestor) =>
    async (name: string, args: JsonObject): Promise<ToolOutput> => {
      const reply = await bridge.call<ToolReply>("call_tool", { world, name, arguments: args, requestor });
      if ("lost" in reply) throw new StageError("backend", "The Python bridge died, and this episode's world with it");
      return { content: reply.content, error: reply.error ?? undefined };
    };

  return {
    request: NO_REQUEST,
    greeting,
    systemInstructions: prompt ?? domain.prompt,
    user: actors.user && simulatedUser(task, bridge),
    callAsUser: callAs("user"),
    backend: {
      tools: domain.tools,
      call: callAs("assistant"),
      effects: () => [],
      close() {
        if (isOpen) bridge.call("close_world", { world }).catch(() => {});
        isOpen = false;
      },
    },
  };
}

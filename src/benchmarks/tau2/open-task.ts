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

/** The request when no model plays the user. The user's instructions can't replace it, because they are private. */
const NO_REQUEST = "(There is no user, because no model was given to play one.)";

/** `lost` means that the bridge has restarted, and no longer has the episode's world. */
type ToolReply = { readonly content: string; readonly error: ToolFailure | null } | { readonly lost: true };

/** Builds the task's world in the bridge. It only serves tool calls: grading replays them in a new world. */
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

import type { User } from "../../actors/index.js";
import { asStageError, StageError } from "../../errors/index.js";
import type { ToolCall } from "../../events/index.js";
import type { Model, ModelMessage } from "../../models/index.js";
import type { PythonBridge } from "../../process/index.js";
import type { Json } from "../../world/index.js";
import { messagesOf, type Tau2Message } from "./messages.js";
import type { Tau2Task } from "./tasks.js";

/** A message in a model request that the benchmark's code makes. It refers to calls by their ids. */
export type BridgeMessage =
  | { readonly role: "system" | "user" | "assistant"; readonly text: string; readonly callIds: readonly string[] }
  | { readonly role: "tool"; readonly text: string; readonly callId: string };

/** `nativeItems` has the provider's own items for each message with calls, under the id of its first call. */
export function toModelMessages(
  messages: readonly BridgeMessage[],
  calls: readonly ToolCall[] = [],
  nativeItems?: ReadonlyMap<string, Json | undefined>,
): ModelMessage[] {
  const byId = new Map(calls.map((call) => [call.id, call]));
  return messages.map((message): ModelMessage => {
    const { text } = message;
    if (message.role === "tool") {
      return { role: "tool", callId: message.callId, name: byId.get(message.callId)?.name ?? "", text };
    }
    const { role, callIds } = message;
    if (role !== "assistant") return { role, text };
    return {
      role,
      text,
      calls: callIds.flatMap((id) => byId.get(id) ?? []),
      native: nativeItems?.get(callIds[0] ?? ""),
    };
  });
}

/** The benchmark's user simulator builds each request and decides when to stop. The episode's user model answers it. */
export function simulatedUser({ domain, id }: Tau2Task, bridge: PythonBridge): User {
  // Some providers refuse a call that comes back without its reasoning.
  const nativeItems = new Map<string, Json | undefined>();
  const callBridge = <Result>(method: string, params: object): Promise<Result> =>
    bridge.call<Result>(method, params).catch((error) => Promise.reject(asStageError("backend", error)));
  return {
    kind: "model",
    async reply(events, { user }, ownCalls = []) {
      const request = await callBridge<{ messages: BridgeMessage[]; tools: string[] }>("user_request", {
        domain: domain.name,
        task: id,
        messages: messagesOf(events, ownCalls, true).filter(isForUser),
      });
      const userCalls = ownCalls.flatMap((event) => event.calls);
      const { message } = await (user as Model).complete({
        messages: toModelMessages(request.messages, userCalls, nativeItems),
        tools: domain.userTools.filter(({ name }) => request.tools.includes(name)),
        verbatim: true,
        likeLiteLlm: true,
      });
      const { text, calls, native } = message;
      if (calls[0]) {
        nativeItems.set(calls[0].id, native);
        return { text, calls, stop: false };
      }
      if (!text.trim()) throw new StageError("user", "The user's model gave an empty reply");
      return { text, stop: await callBridge<boolean>("user_stops", { text }) };
    },
  };
}

/** Drops the agent's calls and their results. The bridge would too, but they are most of the conversation's size. */
function isForUser(message: Tau2Message): boolean {
  return message.role === "tool" ? message.requestor === "user" : message.role === "user" || !message.tool_calls;
}

// afterstate's side of the comparisons with tau2-bench: starts a server, and plays episodes on it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { WebSocket } from "ws";
import type { Trial } from "../../src/runs/index.js";
import { type JsonObject, stringifyJson, withNumberTypes } from "../../src/world/index.js";
import { type MockReply, type MockRequest, mockEndpoint } from "../../test/models/mock-endpoint.js";
import { CLI, startNode } from "../rig/child.js";
import { callAskedIn, type RecordedEpisode, type Step } from "./original.js";

export interface OpenEpisode {
  readonly id: string;
  readonly reset: JsonObject;
  readonly firstUserRequest: MockRequest["body"];
  /** What the agent read after each step so far. */
  readonly answers: RecordedEpisode["answers"];
  /** Takes the last step, and gives the reward. */
  finish(): Promise<number>;
}

export interface Afterstate {
  readonly pid: number;
  readonly uids: readonly string[];
  /** Resets a task on a WebSocket of its own, and takes all steps but the last. */
  play(uid: string, steps: readonly Step[]): Promise<OpenEpisode>;
  record(id: string): Promise<Trial>;
  close(): Promise<void>;
}

const JUDGE_SAYS_YES = JSON.stringify({
  results: [{ expectedOutcome: "all", reasoning: "Scripted.", metExpectation: true }],
});

/**
 * The same user as in original.py, except that its first message includes the request's index, so that the request can
 * be found again.
 */
function scriptedUser({ body }: MockRequest, index: number): MockReply {
  const { role, content } = body.messages.at(-1);
  if (role === "tool") return `It says: ${content}`;
  const call = callAskedIn(content);
  if (call) return { calls: [call] };
  return content.endsWith("Goodbye.") ? "###STOP###" : `I need some help. ${index}`;
}

function actionOf(step: Step): object {
  if ("say" in step) return { type: "submit_message", content: step.say };
  return { type: "call_tool", tool_name: step.name, arguments: withNumberTypes(step.arguments) };
}

/** `afterstate serve tau2`, with a scripted user and a judge that always says yes, as on the original's side. */
export async function startAfterstate(): Promise<Afterstate> {
  const [user, judge] = await Promise.all([mockEndpoint(scriptedUser), mockEndpoint([JUDGE_SAYS_YES])]);
  const token = randomUUID();
  const models = Object.entries({ user, judge }).flatMap(([role, { url }]) => {
    return [`--${role}-model`, "local/mock", `--${role}-base-url`, url];
  });
  const { url, pid, stop } = await startNode([CLI, "serve", "tau2", "--port", "0", ...models], {
    AFTERSTATE_ADMIN_TOKEN: token,
  });
  let running = true;
  process.once("exit", () => running && process.kill(pid));
  const listed = await fetch(`${url}/tau2/tasks`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ split: "base" }),
  });
  const { tasks } = (await listed.json()) as { tasks: { id: string }[] };

  return {
    pid,
    uids: tasks.map(({ id }) => id),
    async play(uid, steps) {
      const socket = new WebSocket(`${url.replace("http", "ws")}/ws`);
      await once(socket, "open");
      const exchange = async (type: string, data: object): Promise<{ observation: JsonObject; reward: number }> => {
        socket.send(stringifyJson({ type, data }));
        const [frame] = await once(socket, "message");
        const reply = JSON.parse(String(frame));
        if (reply.type === "error" || reply.data.observation.system_error) throw new Error(`${uid}: ${frame}`);
        return reply.data;
      };
      const id = randomUUID();
      const reset = (await exchange("reset", { test_uid: uid, episode_id: id, messages: false })).observation;
      const answers = [];
      for (const step of steps.slice(0, -1)) {
        const { tool_result, user_message, tool_error } = (await exchange("step", actionOf(step))).observation;
        answers.push({ content: String(tool_result ?? user_message), error: tool_error !== undefined });
      }
      const finish = async (): Promise<number> => {
        const { reward } = await exchange("step", actionOf(steps.at(-1) as Step));
        socket.close();
        return reward;
      };
      return {
        id,
        reset,
        firstUserRequest: user.requests[Number(/\d+/.exec(String(reset.task)))]?.body,
        answers,
        finish,
      };
    },
    async record(id) {
      const headers = { authorization: `Bearer ${token}` };
      return (await fetch(`${url}/admin/episodes/${id}`, { headers })).json() as Promise<Trial>;
    },
    async close() {
      running = false;
      await Promise.all([stop(), user.close(), judge.close()]);
    },
  };
}

// afterstate's side of the comparisons with ThinkingBox: starts a server, and plays episodes on it.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { WebSocket } from "ws";
import type { Trial } from "../../src/runs/index.js";
import type { JsonObject } from "../../src/world/index.js";
import { mockEndpoint } from "../../test/models/mock-endpoint.js";
import { CLI } from "../rig/child.js";
import type { Call } from "./recording.js";

export interface OpenEpisode {
  readonly id: string;
  readonly reset: JsonObject;
  readonly results: readonly unknown[];
  /** Ends the episode and gives its verdict. */
  finish(): Promise<unknown>;
}

export interface Afterstate {
  readonly pid: number;
  /** Resets a task on a WebSocket of its own and makes these calls. */
  play(uid: string, calls: readonly Call[]): Promise<OpenEpisode>;
  record(id: string): Promise<Trial>;
  close(): Promise<void>;
}

/** `afterstate serve thinkingbox`, with a judge that always says Yes, as on the original's side. */
export async function startAfterstate(cli = CLI): Promise<Afterstate> {
  const judge = await mockEndpoint(["Yes"]);
  const token = randomUUID();
  const args = ["serve", "thinkingbox", "--port", "0", "--log-level", "warn"];
  const server = spawn(process.execPath, [cli, ...args, "--judge-model", "local/mock", "--judge-base-url", judge.url], {
    env: { ...process.env, AFTERSTATE_ADMIN_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.once("exit", () => server.kill());
  const [banner] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  const [url] = /http:\S+/.exec(String(banner)) ?? [];
  if (!url) throw new Error("afterstate did not start.");

  return {
    pid: server.pid as number,
    async play(uid, calls) {
      const socket = new WebSocket(`${url.replace("http", "ws")}/ws`);
      await once(socket, "open");
      const send = async (type: string, data: object): Promise<JsonObject> => {
        socket.send(JSON.stringify({ type, data }));
        const reply = JSON.parse(String((await once(socket, "message"))[0]));
        if (reply.type === "error") throw new Error(`${uid}: ${reply.data.message}`);
        return reply.data.observation;
      };
      const id = randomUUID();
      const reset = await send("reset", { test_uid: uid, episode_id: id, messages: false });
      const results = [];
      for (const call of calls) {
        results.push(
          (await send("step", { type: "call_tool", tool_name: call.name, arguments: call.arguments })).tool_result,
        );
      }
      const finish = async (): Promise<unknown> => {
        const { reward_type } = await send("step", { type: "submit_message", content: "Done. <DONE>" });
        socket.close();
        return reward_type;
      };
      return { id, reset, results, finish };
    },
    async record(id) {
      const response = await fetch(`${url}/admin/episodes/${id}`, { headers: { authorization: `Bearer ${token}` } });
      return (await response.json()) as Trial;
    },
    async close() {
      server.kill();
      await Promise.all([once(server, "exit"), judge.close()]);
    },
  };
}

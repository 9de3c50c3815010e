// biome-ignore-all lint/suspicious/noExplicitAny: tests reach into whatever was sent
import { once } from "node:events";
import { Readable } from "node:stream";
import { Client } from "undici";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { launchCli, until } from "../../cluster/processes.js";
import { DESK } from "../../eval/desk.js";

export const MILK = { test_uid: "desk:milk" };
export const addNote = (text: string) => ({ type: "call_tool", tool_name: "add_note", arguments: { text } });
export const DONE = { type: "submit_message", content: "Noted. <DONE>" };

export const workerOf = (id: string): number => Number(/(?:^|\.|\/)w(\d+)-/.exec(id)?.[1]);

/** `serve --workers 2` as a real process, with a log that names each worker's process. */
export async function serveOnWorkers(args: string[] = [], env: Record<string, string> = {}, scenario = DESK) {
  const flags = ["--port", "0", "--log-level", "debug", ...args];
  const server = launchCli(["serve", scenario, ...flags], { AFTERSTATE_WORKERS: "2", ...env });
  const [, url = ""] = await server.says(/^afterstate \S+ is serving at (\S+)/);
  const token = env.AFTERSTATE_ADMIN_TOKEN ?? env.AFTERSTATE_TOKEN;
  const auth = token ? { authorization: `Bearer ${token}` } : {};

  const log = (): any[] =>
    server.stderr
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const pidOf = async (worker: number): Promise<number> =>
    (await until(() => log().find((line) => line.msg === "worker started" && line.worker === worker))).pid;

  /** One kept-alive connection, and so one worker. */
  function connection(origin = url) {
    const client = new Client(origin, { keepAliveTimeout: 60_000 });
    onTestFinished(() => client.destroy());
    return async (path: string, body?: unknown, headers: Record<string, string> = {}) => {
      const text =
        typeof body === "string" || body === undefined || body instanceof Readable ? body : JSON.stringify(body);
      const method = body === undefined ? "GET" : "POST";
      const response = await client.request({ path, method, body: text, headers: { ...auth, ...headers } });
      const answer = await response.body.text();
      const json: any = String(response.headers["content-type"]).includes("json") ? JSON.parse(answer) : undefined;
      return { status: response.statusCode, text: answer, json };
    };
  }

  /** A connection, with a session that it has opened. */
  async function harness(keys: object = MILK) {
    const http = connection();
    const id: string = (await http("/reset", keys)).json.session_id;
    return { http, id, session: { "x-session-id": id }, worker: workerOf(id) };
  }

  async function socket(path = "/ws") {
    const ws = new WebSocket(url.replace("http", "ws") + path, { headers: auth });
    onTestFinished(() => ws.terminate());
    const closed = new Promise<number>((resolve) => ws.on("error", () => {}).on("close", resolve));
    const frames: any[] = [];
    ws.on("message", (data) => frames.push(JSON.parse(String(data))));
    await once(ws, "open");
    const send = (frame: unknown): Promise<any> => {
      ws.send(typeof frame === "string" ? frame : JSON.stringify(frame));
      return until(() => frames.shift());
    };
    return { send, closed };
  }

  async function metric(name: string): Promise<number> {
    const { text } = await connection()("/metrics");
    return Number(
      text
        .split("\n")
        .find((line) => line.startsWith(`${name} `))
        ?.slice(name.length),
    );
  }

  return { server, url, log, pidOf, connection, harness, socket, metric };
}

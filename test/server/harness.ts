// biome-ignore-all lint/suspicious/noExplicitAny: tests reach into whatever was sent
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import { request } from "undici";
import { onTestFinished } from "vitest";
import { type ClientOptions, WebSocket } from "ws";
import { loadScenario } from "../../src/scenario/index.js";
import { buildServer, type ServerOptions } from "../../src/server/app.js";

export const VAULT = fileURLToPath(new URL("../fixtures/vault", import.meta.url));
export const vault = await loadScenario(VAULT);

export const call = (tool_name: string, args: unknown = {}) => ({ type: "call_tool", tool_name, arguments: args });
export const say = (content: string) => ({ type: "submit_message", content });

export interface HttpOptions {
  method?: "GET" | "POST" | "DELETE";
  session?: string;
  headers?: Record<string, string>;
}

/** A real server on a free port, closed when the test ends. `seen` collects all that clients and the log got. */
export async function serve(options: Partial<ServerOptions> = {}) {
  const seen: string[] = [];
  const logs: string[] = [];
  const log = pino({ level: "debug" }, { write: (line) => void logs.push(line) });
  const server = await buildServer({ scenarios: [vault], log, ...options });
  const url = await server.app.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.app.close());

  async function http(path: string, body?: unknown, { method, session, headers }: HttpOptions = {}) {
    const response = await request(url + path, {
      method: method ?? (body === undefined ? "GET" : "POST"),
      headers: { ...(session && { "x-session-id": session }), ...headers },
      body: typeof body === "string" || body === undefined ? body : JSON.stringify(body),
    });
    const text = await response.body.text();
    seen.push(text, JSON.stringify(response.headers));
    const json: any = String(response.headers["content-type"]).includes("json") ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, text, json };
  }

  async function connect(path = "/ws", clientOptions?: ClientOptions) {
    const socket = new WebSocket(url.replace("http", "ws") + path, clientOptions);
    const arrived: any[] = [];
    const waiting: ((frame: any) => void)[] = [];
    socket.on("message", (data) => {
      seen.push(String(data));
      const frame = JSON.parse(String(data));
      (waiting.shift() ?? arrived.push.bind(arrived))(frame);
    });
    const closed = new Promise<number>((resolve) => socket.on("close", resolve));
    await once(socket, "open");
    socket.on("error", () => {});
    const next = (): Promise<any> =>
      arrived.length ? Promise.resolve(arrived.shift()) : new Promise((got) => waiting.push(got));
    const send = (frame: unknown) => {
      socket.send(typeof frame === "string" || Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
      return next();
    };
    const data = async (frame: unknown) => (await send(frame)).data;
    return {
      socket,
      closed,
      arrived,
      next,
      send,
      reset: (keys: unknown = { test_uid: "vault:plain" }) => data({ type: "reset", data: keys }),
      step: (action: unknown) => data({ type: "step", data: action }),
      state: () => data({ type: "state" }),
    };
  }

  const rpc = async (base: string, method: string, params?: object) =>
    (await http(`${base}/mcp`, { jsonrpc: "2.0", id: 1, method, params })).json;
  return { ...server, url, http, connect, rpc, seen, logs };
}

import { randomUUID } from "node:crypto";
import type { McpConnection, McpToolResult } from "../../../backends/mcp/client/index.js";
import { StageError } from "../../../errors/index.js";
import { isJsonObject, type JsonObject, parseJson } from "../../../world/index.js";
import type { ServerListing } from "../bridge/server-launcher.js";
import { parsePythonJson, reportOf, type ServerEffects } from "../grade/server-effects.js";

const MAX_STATE_BYTES = 2 ** 28;
const TEARDOWN_TIMEOUT_MS = 5000;
const MAX_QUOTED_CHARACTERS = 2000;

/** The text of a result's first block. The benchmark's Session Proxy passes that on and drops the rest. */
export function firstText({ result, text }: McpToolResult): string {
  const [block] = Array.isArray(result?.content) ? result.content : [];
  return isJsonObject(block) && typeof block.text === "string" ? block.text : text;
}

/** One episode's instance of one server. Three reserved tools set it up, read its state and tear it down. */
export class ServerInstance {
  readonly #sessionId = randomUUID();

  constructor(
    readonly name: string,
    readonly connection: McpConnection,
    readonly listing: ServerListing,
  ) {}

  /** Sets the server up with a task's config. Returns its reply without the status. */
  async init(config: string): Promise<JsonObject> {
    const given = this.listing.about ? { __afterstate__json: config } : parseJson(config);
    const text = await this.#callReserved("init", { config: given });
    const answer = parsePythonJson(text);
    if (isJsonObject(answer)) {
      const { status, ...result } = answer;
      if (status === "ok" || Object.keys(answer).length === 0) return result;
    }
    throw this.#failure("start its task", text);
  }

  /** The server's state as it wrote it. */
  async effects(): Promise<ServerEffects> {
    const text = await this.#callReserved("geteffects", {});
    const state = { server: this.name, text, tables: this.listing.about?.tables ?? {} };
    if (reportOf(state).answer.status === "error") throw this.#failure("give its effects", text);
    return state;
  }

  /** Tears the server down. If that hangs, closing the connection ends it. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.connection.close(), TEARDOWN_TIMEOUT_MS);
    await this.#callReserved("teardown", {}).catch(() => {});
    clearTimeout(timer);
    await this.connection.close();
  }

  /** Calls a reserved tool. A server need not have it, and the reply is then an empty object. */
  async #callReserved(action: string, args: JsonObject): Promise<string> {
    const tool = this.listing.tools.find(({ name }) => name === `__reserved__${action}`);
    if (!tool) return "{}";
    const { properties } = tool.inputSchema;
    const session = isJsonObject(properties) && "session_id" in properties && { session_id: this.#sessionId };
    const answer = await this.connection.callTool(tool.name, { ...args, ...session }, MAX_STATE_BYTES);
    if (answer.isError || answer.cut) throw this.#failure(`answer ${tool.name}`, answer.text);
    return firstText(answer);
  }

  #failure(action: string, answer: string): StageError {
    return new StageError(
      "backend",
      `Server "${this.name}" could not ${action}: ${answer.slice(0, MAX_QUOTED_CHARACTERS)}`,
    );
  }
}

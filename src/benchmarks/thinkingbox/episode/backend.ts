import {
  type Backend,
  invalidArguments,
  type ToolOutput,
  type ToolSpec,
  whyUnsendable,
} from "../../../backends/index.js";
import { type Effect, type JsonObject, pythonJson, stringifyJson } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import type { NativeTool, TaskDetails } from "../data/tasks.js";
import { effectsOf, parsePythonJson, type ServerEffects } from "../grade/server-effects.js";
import type { EpisodeSettings } from "../options.js";
import { firstText, type ServerInstance } from "./server-instance.js";
import type { EpisodeServers, Toolset } from "./server-pool.js";

/** Routes one episode's tool calls to its servers, as the benchmark's Session Proxy does. */
export class ThinkingBoxBackend implements Backend {
  readonly tools: readonly ToolSpec[];
  /** The latest direct response of each tool. That is a message to the user, made from a result by a template. */
  readonly directResponses = new Map<string, string | undefined>();
  #states: ServerEffects[] = [];
  readonly #owners: ReadonlyMap<string, ServerInstance>;
  readonly #native: readonly NativeTool[];
  readonly #callLog: JsonObject[] = [];

  constructor(
    private readonly servers: EpisodeServers,
    { native, specs }: Toolset,
    { overrides }: TaskDetails,
    private readonly framework: Framework,
    private readonly settings: EpisodeSettings,
  ) {
    this.tools = specs;
    this.#native = native;
    const visible = new Set(overrides.map(({ name }) => name));
    const owners = servers.all.flatMap((server) => server.listing.tools.map(({ name }) => [name, server] as const));
    this.#owners = new Map(owners.filter(([name]) => visible.has(name)));
  }

  /** The benchmark gives the agent a server's error as ordinary text, so such a result has no `error`. */
  async call(name: string, args: JsonObject): Promise<ToolOutput> {
    this.directResponses.delete(name);
    const server = this.#owners.get(name);
    if (!server) return { content: `Error: function '${name}' does not exist`, error: "tool_not_found" };
    const problem = whyUnsendable(args);
    if (problem) return invalidArguments(name, problem);

    const text = firstText(await server.connection.callTool(name, args));
    const content =
      this.settings.alwaysJson && parsePythonJson(text) === undefined ? pythonJson({ result: text }) : text;
    if (this.settings.proxyInfo) this.#callLog.push({ tool_name: name, arguments: args, response: content });

    const template = this.#native.find((tool) => tool.name === name)?.direct_response ?? null;
    if (template === null) return { content };
    type DirectReply = { content: string; directResponse: string | null };
    const reply = await this.framework.call<DirectReply>("direct_response", { name, content, template });
    this.directResponses.set(name, reply.directResponse ?? undefined);
    return { content: reply.content };
  }

  async effects(): Promise<Effect[]> {
    const states: ServerEffects[] = [];
    for (const server of this.servers.all) states.push(await server.effects());
    const effects = states.flatMap(effectsOf);
    if (this.settings.proxyInfo) {
      states.push({ server: "__reserved__proxy_info", text: stringifyJson({ tool_calls: this.#callLog }), tables: {} });
    }
    this.#states = states;
    return effects;
  }

  /**
   * Returns the states that `effects` last read, and forgets them: they are large, and a finished episode may be kept.
   */
  takeStates(): ServerEffects[] {
    return this.#states.splice(0);
  }

  close(): Promise<void> {
    return this.servers.close();
  }
}

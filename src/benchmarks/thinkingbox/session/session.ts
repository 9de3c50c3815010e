import { type Backend, invalidArguments, type ToolOutput, type ToolSpec, unsendable } from "../../../backends/index.js";
import { type Effect, type JsonObject, pythonJson, stringifyJson } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import type { Details, NativeTool } from "../data/tasks.js";
import { effectsOf, type ServerEffects } from "../grade/records.js";
import type { EpisodeSettings } from "../options.js";
import { parsePythonJson } from "../python-json.js";
import { firstText, type Link } from "./link.js";
import type { Links, Toolset } from "./server-pool.js";

/** One episode's servers, behaving as they do behind the benchmark's Session Proxy. */
export class Session implements Backend {
  readonly tools: readonly ToolSpec[];
  /** The latest direct response of each tool that has one. */
  readonly directResponses = new Map<string, string | undefined>();
  #states: ServerEffects[] = [];
  readonly #owners: ReadonlyMap<string, Link>;
  readonly #native: readonly NativeTool[];
  readonly #log: JsonObject[] = [];

  constructor(
    private readonly links: Links,
    { native, specs }: Toolset,
    { overrides }: Details,
    private readonly framework: Framework,
    private readonly settings: EpisodeSettings,
  ) {
    this.tools = specs;
    this.#native = native;
    const visible = new Set(overrides.map(({ name }) => name));
    const owners = links.all.flatMap((link) => link.listing.tools.map(({ name }) => [name, link] as const));
    this.#owners = new Map(owners.filter(([name]) => visible.has(name)));
  }

  /** The benchmark hands a server's refusal to the agent as any other text, so it carries no `error`. */
  async call(name: string, args: JsonObject): Promise<ToolOutput> {
    this.directResponses.delete(name);
    const link = this.#owners.get(name);
    if (!link) return { content: `Error: function '${name}' does not exist`, error: "tool_not_found" };
    const problem = unsendable(args);
    if (problem) return invalidArguments(name, problem);

    const text = firstText(await link.connection.callTool(name, args));
    const content =
      this.settings.alwaysJson && parsePythonJson(text) === undefined ? pythonJson({ result: text }) : text;
    if (this.settings.proxyInfo) this.#log.push({ tool_name: name, arguments: args, response: content });

    const template = this.#native.find((tool) => tool.name === name)?.direct_response ?? null;
    if (template === null) return { content };
    type Worded = { content: string; directResponse: string | null };
    const worded = await this.framework.call<Worded>("direct_response", { name, content, template });
    this.directResponses.set(name, worded.directResponse ?? undefined);
    return { content: worded.content };
  }

  async effects(): Promise<Effect[]> {
    const states: ServerEffects[] = [];
    for (const link of this.links.all) states.push(await link.effects());
    const effects = states.flatMap(effectsOf);
    if (this.settings.proxyInfo) {
      states.push({ server: "__reserved__proxy_info", text: stringifyJson({ tool_calls: this.#log }), tables: {} });
    }
    this.#states = states;
    return effects;
  }

  /** Hands over what `effects` last read. It is large, and a finished episode may be held for long. */
  takeStates(): ServerEffects[] {
    return this.#states.splice(0);
  }

  close(): Promise<void> {
    return this.links.close();
  }
}

import type { ToolSpec } from "../../../backends/index.js";
import { StageError } from "../../../errors/index.js";
import type { OpenOptions } from "../../../scenario/index.js";
import type { Framework } from "../bridge/framework.js";
import type { Server } from "../bridge/servers.js";
import type { Details, NativeTool } from "../data/tasks.js";
import type { Search } from "../search/search.js";
import { Link } from "./link.js";

/** Copies of some servers, not yet given a task. */
export interface Links {
  readonly all: readonly Link[];
  close(): Promise<void>;
}

export interface Toolset {
  readonly native: readonly NativeTool[];
  readonly specs: readonly ToolSpec[];
}

/** What all episodes share: the framework's process, the servers and the search. */
export class ServerPool {
  readonly #tools = new Map<string, Toolset>();

  constructor(
    readonly framework: Framework,
    private readonly servers: readonly Server[],
    private readonly search: Search,
  ) {}

  async connect(names: readonly string[], { toolTimeoutMs, warn }: Omit<OpenOptions, "actors">): Promise<Links> {
    const link = async (server: Server): Promise<Link> => {
      const connection = await server.connect({ timeoutMs: toolTimeoutMs, warn });
      try {
        return new Link(server.name, connection, await server.listing(connection));
      } catch (error) {
        await connection.close();
        throw error;
      }
    };
    const wanted = names.flatMap((name) => this.servers.filter((server) => server.name === name));
    const outcomes = await Promise.allSettled(wanted.map(link));
    const all = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
    let closing: Promise<void> | undefined;
    const close = (): Promise<void> => (closing ??= Promise.all(all.map((each) => each.close())).then(() => {}));
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    if (!failure) return { all, close };
    await close();
    throw failure.reason;
  }

  /** The agent file's tools, then those that the scenario lists, in the servers' order. Of two namesakes the later wins. */
  async tools(scenario: string, { overrides, builtinTools }: Details, links: Links): Promise<Toolset> {
    const key = JSON.stringify([scenario, links.all.map(({ name }) => name)]);
    const known = this.#tools.get(key);
    if (known) return known;
    const offered = new Map(links.all.flatMap(({ listing }) => listing.tools).map((tool) => [tool.name, tool]));
    const absent = overrides.find(({ name }) => !offered.has(name));
    if (absent) {
      const [warning] = links.all.flatMap(({ listing }) => listing.about?.warnings ?? []);
      const problem = `Scenario "${scenario}" lists ${absent.name}, which none of its servers has`;
      throw new StageError("task", warning ? `${problem}. A server logged: ${warning}` : problem);
    }
    const listed = [...offered.values()].filter((tool) => overrides.some(({ name }) => name === tool.name));
    const native = [...builtinTools, ...(await this.framework.call<NativeTool[]>("tools", { listed, overrides }))];
    const specs = native.map(({ name, description, input_schema }) => ({
      name,
      description,
      inputSchema: input_schema,
    }));
    const tools = { native, specs };
    this.#tools.set(key, tools);
    return tools;
  }

  async close(): Promise<void> {
    await Promise.all([this.framework, this.search, ...this.servers].map((part) => part.close()));
  }
}

import type { ToolSpec } from "../../../backends/index.js";
import { StageError } from "../../../errors/index.js";
import type { OpenOptions } from "../../../scenario/index.js";
import type { Framework } from "../bridge/framework.js";
import type { ServerLauncher } from "../bridge/server-launcher.js";
import type { NativeTool, TaskDetails } from "../data/tasks.js";
import type { SearchService } from "../search/search.js";
import { ServerInstance } from "./server-instance.js";

/** The server instances of one episode. */
export interface EpisodeServers {
  readonly all: readonly ServerInstance[];
  close(): Promise<void>;
}

export interface Toolset {
  readonly native: readonly NativeTool[];
  readonly specs: readonly ToolSpec[];
}

/** Holds what all episodes share: the framework's process, the server launchers and the search. */
export class ServerPool {
  readonly #tools = new Map<string, Toolset>();

  constructor(
    readonly framework: Framework,
    private readonly launchers: readonly ServerLauncher[],
    private readonly search: SearchService,
  ) {}

  /** Starts an instance of each named server. If one fails, the others are closed. */
  async connect(
    names: readonly string[],
    { toolTimeoutMs, warn }: Omit<OpenOptions, "actors">,
  ): Promise<EpisodeServers> {
    const startInstance = async (launcher: ServerLauncher): Promise<ServerInstance> => {
      const connection = await launcher.connect({ timeoutMs: toolTimeoutMs, warn });
      try {
        return new ServerInstance(launcher.name, connection, await launcher.listing(connection));
      } catch (error) {
        await connection.close();
        throw error;
      }
    };
    const needed = names.flatMap((name) => this.launchers.filter((server) => server.name === name));
    const outcomes = await Promise.allSettled(needed.map(startInstance));
    const all = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
    let closing: Promise<void> | undefined;
    const close = (): Promise<void> => (closing ??= Promise.all(all.map((each) => each.close())).then(() => {}));
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    if (!failure) return { all, close };
    await close();
    throw failure.reason;
  }

  /**
   * The tools that the agent sees: the agent file's, then those that the scenario lists, in the servers' order. If two
   * servers have a tool of one name, the later one wins.
   */
  async tools(scenario: string, { overrides, builtinTools }: TaskDetails, servers: EpisodeServers): Promise<Toolset> {
    const key = JSON.stringify([scenario, servers.all.map(({ name }) => name)]);
    const known = this.#tools.get(key);
    if (known) return known;
    const offered = new Map(servers.all.flatMap(({ listing }) => listing.tools).map((tool) => [tool.name, tool]));
    const absent = overrides.find(({ name }) => !offered.has(name));
    if (absent) {
      const [warning] = servers.all.flatMap(({ listing }) => listing.about?.warnings ?? []);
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
    await Promise.all([this.framework, this.search, ...this.launchers].map((part) => part.close()));
  }
}

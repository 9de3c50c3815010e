import type { ToolSpec } from "../../../backends/index.js";
import {
  type ConnectOptions,
  connectHttp,
  connectStdio,
  type McpConnection,
} from "../../../backends/mcp/client/index.js";
import { messageOf, StageError } from "../../../errors/index.js";
import { bridgeTarget, type EnvVariables, type PythonInterpreter } from "../../../process/index.js";
import type { TableModels } from "../grade/server-effects.js";
import { ForkServer } from "./fork-server.js";

interface ProcessEntry {
  readonly type: "mcp-process";
  readonly command: readonly string[];
  readonly env: EnvVariables;
  readonly cwd: string | null;
  /** The arguments of a command that runs a module or a script with the installation's interpreter. */
  readonly python?: readonly string[];
  /** The package that holds the module, and where it is installed. */
  readonly package?: { readonly name: string; readonly folder: string | null };
}

/** An entry of `servers.yaml`, as the framework read it. */
export type ServerEntry =
  | ProcessEntry
  | {
      readonly type: "mcp-remote";
      readonly endpoint: string;
      readonly headers: EnvVariables;
      readonly transport: string;
      readonly credential: object | null;
    };

/** A server's tools and tables, which are the same for every instance and so are fetched once. */
export interface ServerListing {
  readonly tools: readonly ToolSpec[];
  /** Present when the server runs inside the bridge: its tables, and what it logged while it was imported. */
  readonly about?: { readonly tables: TableModels; readonly warnings: readonly string[] } | undefined;
}

const ABOUT_TOOL = "__afterstate__about";

/**
 * Starts an instance of one of the dataset's MCP servers for each episode. A Python server is forked if it can be,
 * another local one gets a new process, and a remote one gets a new connection.
 */
export class ServerLauncher {
  #forkServer: ForkServer | undefined;
  #listing: ServerListing | undefined;
  #closed = false;

  constructor(
    readonly name: string,
    private readonly config: ServerEntry,
    private readonly python: PythonInterpreter,
    private fork: boolean,
  ) {}

  async connect(given: Omit<ConnectOptions, "name">): Promise<McpConnection> {
    const { config, python } = this;
    const options = { ...given, name: this.name };
    if (config.type === "mcp-remote") return connectHttp({ url: config.endpoint, headers: config.headers }, options);
    const cwd = config.cwd ?? ".";
    const env = { ...python.env, ...config.env };
    if (!config.python) return connectStdio({ command: config.command, cwd, env }, options);
    const forked = await this.#connectToFork(config, options);
    return forked ?? connectStdio(bridgeTarget(python, ["server", ...config.python], env, cwd), options);
  }

  async listing(connection: McpConnection): Promise<ServerListing> {
    if (!this.#listing) {
      const tools = await connection.listTools();
      const bridged = tools.some(({ name }) => name === ABOUT_TOOL);
      this.#listing = {
        tools,
        about: bridged ? JSON.parse((await connection.callTool(ABOUT_TOOL, {})).text) : undefined,
      };
    }
    return this.#listing;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#forkServer?.close();
  }

  /** Returns undefined if the server can't be forked. If an earlier fork server has died, it starts a new one. */
  async #connectToFork(config: ProcessEntry, options: ConnectOptions): Promise<McpConnection | undefined> {
    if (this.#closed) throw new StageError("backend", `Server "${this.name}" was closed`);
    if (!this.fork) return undefined;
    const running = this.#forkServer;
    const forkServer =
      running ??
      new ForkServer((socket) =>
        bridgeTarget(this.python, ["forks", socket, ...(config.python ?? [])], config.env, config.cwd ?? "."),
      );
    this.#forkServer = forkServer;
    try {
      const declined = await forkServer.declined;
      if (declined === null) return await forkServer.connect(options);
      if (this.fork) options.warn(`Server "${this.name}" gets a fresh process for each episode: ${declined}`);
      this.fork = false;
      await forkServer.close();
      return undefined;
    } catch (error) {
      if (this.#forkServer === forkServer) this.#forkServer = undefined;
      await forkServer.close();
      if (running) return this.#connectToFork(config, options);
      throw new StageError("backend", `Server "${this.name}" did not start: ${messageOf(error)}`);
    }
  }
}

import { StageError } from "../../errors/index.js";
import { effectsBetween, type StartingRows, type Store, type StoreCopy, snapshotCopy } from "../../stores/index.js";
import type { Effect, TableSpecs } from "../../world/index.js";
import { type Backend, type ToolOutput, toolNotFound } from "../backend.js";
import type { Caller } from "../caller.js";
import { agentTools, relayedKinds, type ServerConfig } from "../mcp/server-config.js";
import { agentCalls } from "./agent-calls.js";
import { allWhenSettled, EpisodeResources, type ResourceOptions, type RunningServer } from "./episode-resources.js";

/** The parts of a scenario that live outside this process. */
export interface ExternalParts {
  /** The scenario's folder, where a command runs. */
  readonly folder: string;
  readonly servers: Readonly<Record<string, ServerConfig>>;
  readonly stores: ReadonlyMap<string, Store>;
  readonly specs: TableSpecs;
}

/** A source of some of an episode's tools: one MCP server, or the in-process tools. */
type ToolProvider = Pick<Backend, "tools" | "call">;

export interface EpisodeStart extends ResourceOptions {
  readonly now: string;
  /** Returns the task's starting rows for the tables that a store or a server holds. */
  rowsFor(holder: { readonly store: string } | { readonly server: string }): StartingRows;
  /** The scenario's in-process tools, if it also has some, and the world that they work on. */
  readonly inProcess?: { readonly tools: ToolProvider; readonly copy: StoreCopy };
  /** Reads the state after each call, to report what it changed. Default: false. */
  readonly callEffects?: boolean | undefined;
}

/** A copy of the state, with its owner's name for error messages and its effects as of the last read. */
interface TrackedCopy {
  readonly owner: string;
  readonly copy: StoreCopy;
  /** True for a store, whose steps need a timeout here. A server's connection times its own requests. */
  readonly isStore?: boolean;
  latest: readonly Effect[];
}

/** Gives each episode its own servers and its own copy of each store, as one backend. */
export class ExternalBackends {
  /**
   * Resources prepared for future episodes, oldest first, with their `warm` servers running. An entry is undefined if
   * preparing it failed.
   */
  private readonly warmPool: Promise<EpisodeResources | undefined>[] = [];
  private closed = false;
  private readonly inUse = new Set<EpisodeResources>();

  constructor(private readonly parts: ExternalParts) {}

  /**
   * Opens one episode's backend. Any failure rejects with a backend `StageError`, after releasing whatever was started.
   */
  async open(start: EpisodeStart): Promise<Backend> {
    const { folder, servers } = this.parts;
    const exclusive = Object.values(servers).filter((server) => server.exclusive);
    const unlock = await lockServers(exclusive.map(({ url, command }) => url ?? JSON.stringify([folder, command])));
    let resources: EpisodeResources | undefined;
    const close = async (): Promise<void> => {
      await resources?.release();
      if (resources) this.inUse.delete(resources);
      unlock();
    };
    try {
      resources = (await this.takeWarm(start)) ?? (await this.prepare(start, []));
      const backend = await this.begin(resources, start);
      this.inUse.add(resources);
      return { ...backend, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** Whether an episode is being played. */
  get isInUse(): boolean {
    return this.inUse.size > 0;
  }

  /** Releases the resources that were prepared for future episodes. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.warmPool.splice(0).map(async (starting) => (await starting)?.release()));
  }

  /**
   * Prepares whatever doesn't depend on the task: the shared folder, a copy of each store's base state, and the `warm`
   * servers.
   */
  private async prepare(
    options: ResourceOptions,
    warmServers: readonly [string, ServerConfig][],
  ): Promise<EpisodeResources> {
    const resources = new EpisodeResources(this.parts.folder, options);
    try {
      const copies = [...this.parts.stores].map(([name, store]) => resources.openCopy(name, store));
      await allWhenSettled([resources.runStep("$shared", () => resources.makeSharedFolder()), ...copies]);
      await allWhenSettled(warmServers.map(([name, config]) => resources.startServer(name, config)));
      return resources;
    } catch (error) {
      await resources.release();
      throw error;
    }
  }

  private async takeWarm({ timeoutMs, warn }: ResourceOptions): Promise<EpisodeResources | undefined> {
    const warm = Object.entries(this.parts.servers).filter(([, server]) => server.warm);
    if (warm.length === 0 || this.closed) return undefined;
    const wanted = Math.max(...warm.map(([, server]) => server.warm ?? 0));
    // A failure is ignored here. The episode then prepares its own resources, and reports the failure if it recurs.
    while (this.warmPool.length <= wanted)
      this.warmPool.push(this.prepare({ timeoutMs, warn }, warm).catch(() => undefined));
    const resources = await this.warmPool.shift();
    if (!resources) return undefined;
    resources.options = { timeoutMs, warn };
    try {
      // A server may have died while it waited.
      for (const { connection } of resources.servers.values()) await connection.listTools();
      return resources;
    } catch {
      await resources.release();
      return undefined;
    }
  }

  /**
   * Loads the task's rows, starts the remaining servers, takes the starting snapshots, and joins all the tools into one
   * backend.
   */
  private async begin(resources: EpisodeResources, start: EpisodeStart): Promise<Omit<Backend, "close">> {
    const { servers, stores, specs } = this.parts;
    const { secrets } = resources;
    const step = <Result>(
      { owner, copy, isStore }: TrackedCopy,
      run: (copy: StoreCopy) => Promise<Result>,
    ): Promise<Result> => resources.runStep(owner, () => (isStore ? resources.withTimeout(run(copy)) : run(copy)));
    const read = async (tracked: TrackedCopy): Promise<readonly Effect[]> =>
      secrets.redactAll(await step(tracked, (copy) => copy.effects()));
    const readAll = async (copies: readonly TrackedCopy[]): Promise<Effect[]> =>
      (await allWhenSettled(copies.map(read))).flat();

    resources.ownPlaceholders.now = start.now;
    const inStores: TrackedCopy[] = [];
    for (const name of stores.keys()) {
      const tracked = {
        owner: `Store "${name}"`,
        copy: resources.copies.get(name) as StoreCopy,
        isStore: true,
        latest: [],
      };
      await step(tracked, (copy) => copy.load(start.rowsFor({ store: name })));
      secrets.add(tracked.copy.secrets);
      inStores.push(tracked);
    }

    const started = await allWhenSettled(
      Object.entries(servers).map(async ([name, config]) => {
        if (!resources.servers.has(name)) await resources.startServer(name, config);
        const { connection, scratch, listedTools } = resources.servers.get(name) as RunningServer;
        const copy = snapshotCopy(connection, config, specs, { fill: (text) => resources.fill(text, scratch) });
        const tracked: TrackedCopy = { owner: `MCP server "${name}"`, copy, latest: [] };
        const tools = await step(tracked, async () => agentTools(listedTools, config));
        await step(tracked, () => copy.load(start.rowsFor({ server: name })));
        return {
          tracked,
          tools,
          scratch,
          call: agentCalls(connection, tools, {
            relayed: relayedKinds(config),
            secrets,
            answerTimeoutMs: start.timeoutMs,
            warn: (text) => start.warn(`${tracked.owner} ${text}`),
          }),
        };
      }),
    );
    const inServers = started.map(({ tracked }) => tracked);
    await allWhenSettled([...inStores, ...inServers].map((tracked) => step(tracked, (copy) => copy.begin())));

    const sinceLastRead = async (tracked: TrackedCopy): Promise<readonly Effect[]> => {
      const previous = tracked.latest;
      tracked.latest = await read(tracked);
      return effectsBetween(previous, tracked.latest, specs);
    };
    let caller: Caller | undefined;
    const providers = started.map(
      ({ tracked, tools, call }): ToolProvider => ({
        tools: secrets.redactAll(tools),
        async call(name, args): Promise<ToolOutput> {
          const output = secrets.redactAll(await step(tracked, () => call(name, args, caller)));
          if (!start.callEffects) return output;
          return { ...output, effects: (await allWhenSettled([tracked, ...inStores].map(sinceLastRead))).flat() };
        },
      }),
    );

    return {
      ...joinTools(start.inProcess ? [start.inProcess.tools, ...providers] : providers),
      relayTo(next) {
        caller = next;
      },
      placeholders: resources.placeholders,
      fill(text, tool) {
        const server = started.find(({ tools }) => tools.some(({ name }) => name === tool));
        const filled = resources.fill(text, server?.scratch);
        if (secrets.redact(filled) === filled) return filled;
        throw new StageError("task", `${text} holds a password, which a solution's arguments would record.`);
      },
      async effects({ last = false } = {}) {
        const held = [...((await start.inProcess?.copy.effects()) ?? []), ...(await readAll(inServers))];
        // A server may buffer its writes until it exits.
        if (last && inStores.length > 0) await resources.stopServers();
        return [...held, ...(await readAll(inStores))];
      },
    };
  }
}

function joinTools(providers: readonly ToolProvider[]): ToolProvider {
  const owners = new Map<string, ToolProvider>();
  for (const provider of providers) {
    for (const { name } of provider.tools) {
      if (owners.has(name)) throw new StageError("backend", `Two backends offer a tool named "${name}". Hide one.`);
      owners.set(name, provider);
    }
  }
  const tools = providers.flatMap((provider) => provider.tools);
  return { tools, call: (name, args) => owners.get(name)?.call(name, args) ?? toolNotFound(name, tools) };
}

/**
 * For each `exclusive` server, a promise that resolves when the last episode in its queue ends. Scenarios that name the
 * same server share its queue.
 */
const serverLocks = new Map<string, Promise<void>>();

/**
 * Waits until no other episode of this process uses any of these servers, and returns the function that unlocks them.
 */
async function lockServers(servers: readonly string[]): Promise<() => void> {
  let unlock!: () => void;
  const unlocked = new Promise<void>((resolve) => {
    unlock = resolve;
  });
  // Joining every queue at once puts all episodes in a single order, which rules out a deadlock.
  const earlier = servers.map((server) => serverLocks.get(server));
  for (const server of servers) serverLocks.set(server, unlocked);
  await Promise.all(earlier);
  return unlock;
}

import { StageError } from "../../errors/index.js";
import { effectsBetween, type StartingRows, type Store, type StoreCopy, snapshotCopy } from "../../stores/index.js";
import type { Effect, TableSpecs } from "../../world/index.js";
import { type Backend, type ToolOutput, toolNotFound } from "../backend.js";
import type { Caller } from "../caller.js";
import { agentTools } from "../mcp/client/index.js";
import { relayedBy, type ServerConfig } from "../mcp/server-config.js";
import { agentCalls } from "./agent-calls.js";
import { allSettled, EpisodeResources, type ResourceOptions, type RunningServer } from "./episode-resources.js";

/** The parts of a scenario that live outside this process. */
export interface ExternalParts {
  /** The scenario's folder, where a command runs. */
  readonly folder: string;
  readonly servers: Readonly<Record<string, ServerConfig>>;
  readonly stores: ReadonlyMap<string, Store>;
  readonly specs: TableSpecs;
}

export interface EpisodeStart extends ResourceOptions {
  readonly now: string;
  /** The task's rows of the tables that a store or a server holds. */
  rowsFor(holder: { readonly store: string } | { readonly server: string }): StartingRows;
  /** In-process tools, and the world that they work on. */
  readonly own?: { readonly tools: Pick<Backend, "tools" | "call">; readonly copy: StoreCopy };
  /** Reads the state after each call, to report what it changed. Default: false. */
  readonly callEffects?: boolean | undefined;
}

/** A copy, with the name that its failures go by and its effects when it was last read. */
interface Holder {
  readonly owner: string;
  readonly copy: StoreCopy;
  /** A server's connection keeps the timeout for each of its requests. */
  readonly isStore?: boolean;
  latest: readonly Effect[];
}

/** Gives each episode its own servers and its own copy of each store, as one backend. */
export class ExternalBackends {
  /** Resources with their `warm` servers started, oldest first. Undefined where that failed. */
  private readonly ahead: Promise<EpisodeResources | undefined>[] = [];
  private closed = false;
  private readonly held = new Set<EpisodeResources>();

  constructor(private readonly parts: ExternalParts) {}

  /** Every failure is a backend `StageError`, and leaves nothing behind. */
  async open(start: EpisodeStart): Promise<Backend> {
    const { folder, servers } = this.parts;
    const exclusive = Object.values(servers).filter((server) => server.exclusive);
    const free = await takeTurn(exclusive.map(({ url, command }) => url ?? JSON.stringify([folder, command])));
    let resources: EpisodeResources | undefined;
    const close = async (): Promise<void> => {
      await resources?.release();
      if (resources) this.held.delete(resources);
      free();
    };
    try {
      resources = (await this.takeWarm(start)) ?? (await this.prepare(start, []));
      const backend = await this.begin(resources, start);
      this.held.add(resources);
      return { ...backend, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** Whether an episode is being played. */
  get isInUse(): boolean {
    return this.held.size > 0;
  }

  /** Releases what was started ahead. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.ahead.splice(0).map(async (starting) => (await starting)?.release()));
  }

  /** All that needs no task: the copies of the base state, and the servers that may start before their rows are in. */
  private async prepare(options: ResourceOptions, early: readonly [string, ServerConfig][]): Promise<EpisodeResources> {
    const resources = new EpisodeResources(this.parts.folder, options);
    try {
      const copies = [...this.parts.stores].map(([name, store]) => resources.openCopy(name, store));
      await allSettled([resources.attempt("$shared", () => resources.makeSharedFolder()), ...copies]);
      await allSettled(early.map(([name, config]) => resources.startServer(name, config)));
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
    // A failure is left for the episode's own start to meet again and report.
    while (this.ahead.length <= wanted) this.ahead.push(this.prepare({ timeoutMs, warn }, warm).catch(() => undefined));
    const resources = await this.ahead.shift();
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

  private async begin(resources: EpisodeResources, start: EpisodeStart): Promise<Omit<Backend, "close">> {
    const { servers, stores, specs } = this.parts;
    const { secrets } = resources;
    const step = <Result>(
      { owner, copy, isStore }: Holder,
      run: (copy: StoreCopy) => Promise<Result>,
    ): Promise<Result> => resources.attempt(owner, () => (isStore ? resources.inTime(run(copy)) : run(copy)));
    const read = async (holder: Holder): Promise<readonly Effect[]> =>
      secrets.blotAll(await step(holder, (copy) => copy.effects()));
    const readAll = async (holders: readonly Holder[]): Promise<Effect[]> =>
      (await allSettled(holders.map(read))).flat();

    resources.facts.now = start.now;
    const inStores: Holder[] = [];
    for (const name of stores.keys()) {
      const holder = {
        owner: `Store "${name}"`,
        copy: resources.copies.get(name) as StoreCopy,
        isStore: true,
        latest: [],
      };
      await step(holder, (copy) => copy.load(start.rowsFor({ store: name })));
      secrets.add(holder.copy.secrets);
      inStores.push(holder);
    }

    const started = await allSettled(
      Object.entries(servers).map(async ([name, config]) => {
        if (!resources.servers.has(name)) await resources.startServer(name, config);
        const { connection, scratch, listed } = resources.servers.get(name) as RunningServer;
        const copy = snapshotCopy(connection, config, specs, { fill: (text) => resources.fill(text, scratch) });
        const holder: Holder = { owner: `MCP server "${name}"`, copy, latest: [] };
        const tools = await step(holder, async () => agentTools(listed, config));
        await step(holder, () => copy.load(start.rowsFor({ server: name })));
        return {
          holder,
          tools,
          scratch,
          call: agentCalls(connection, tools, {
            relayed: relayedBy(config),
            secrets,
            answerMs: start.timeoutMs,
            warn: (text) => start.warn(`${holder.owner} ${text}`),
          }),
        };
      }),
    );
    const inServers = started.map(({ holder }) => holder);
    await allSettled([...inStores, ...inServers].map((holder) => step(holder, (copy) => copy.begin())));

    const sinceLastRead = async (holder: Holder): Promise<readonly Effect[]> => {
      const previous = holder.latest;
      holder.latest = await read(holder);
      return effectsBetween(previous, holder.latest, specs);
    };
    let caller: Caller | undefined;
    const providers = started.map(
      ({ holder, tools, call }): Pick<Backend, "tools" | "call"> => ({
        tools: secrets.blotAll(tools),
        async call(name, args): Promise<ToolOutput> {
          const output = secrets.blotAll(await step(holder, () => call(name, args, caller)));
          if (!start.callEffects) return output;
          return { ...output, effects: (await allSettled([holder, ...inStores].map(sinceLastRead))).flat() };
        },
      }),
    );

    return {
      ...joinTools(start.own ? [start.own.tools, ...providers] : providers),
      relayTo(next) {
        caller = next;
      },
      placeholders: resources.placeholders,
      fill(text, tool) {
        const server = started.find(({ tools }) => tools.some(({ name }) => name === tool));
        const filled = resources.fill(text, server?.scratch);
        if (secrets.blot(filled) === filled) return filled;
        throw new StageError("task", `${text} holds a password, which a solution's arguments would record.`);
      },
      async effects({ last = false } = {}) {
        const held = [...((await start.own?.copy.effects()) ?? []), ...(await readAll(inServers))];
        // A server may keep writes back until it exits.
        if (last && inStores.length > 0) await resources.stopServers();
        return [...held, ...(await readAll(inStores))];
      },
    };
  }
}

function joinTools(providers: readonly Pick<Backend, "tools" | "call">[]): Pick<Backend, "tools" | "call"> {
  const owners = new Map<string, Pick<Backend, "call">>();
  for (const provider of providers) {
    for (const { name } of provider.tools) {
      if (owners.has(name)) throw new StageError("backend", `Two backends offer a tool named "${name}". Hide one.`);
      owners.set(name, provider);
    }
  }
  const tools = providers.flatMap((provider) => provider.tools);
  return { tools, call: (name, args) => owners.get(name)?.call(name, args) ?? toolNotFound(name, tools) };
}

/** By server, the end of the last turn that was asked for. Scenarios that name one server wait for each other. */
const queues = new Map<string, Promise<void>>();

/** Waits until no other episode of this process holds any of these servers, and gives the function that frees them. */
async function takeTurn(servers: readonly string[]): Promise<() => void> {
  let free!: () => void;
  const turn = new Promise<void>((resolve) => {
    free = resolve;
  });
  // Joining every queue at once puts all episodes in one order, so that no two can wait for each other.
  const earlier = servers.map((server) => queues.get(server));
  for (const server of servers) queues.set(server, turn);
  await Promise.all(earlier);
  return free;
}

import { randomUUID } from "node:crypto";
import { messageOf, StageError } from "../../errors/index.js";
import { makeTempFolder } from "../../files/index.js";
import type { Store, StoreCopy } from "../../stores/index.js";
import type { ToolSpec } from "../backend.js";
import { type OpenServer, openServer } from "../mcp/client/index.js";
import { capabilitiesFor } from "../mcp/relay/index.js";
import { relayedKinds, type ServerConfig } from "../mcp/server-config.js";
import { fillText, type Placeholders } from "../placeholders.js";
import { Secrets } from "../secrets.js";

/** Added to the timeout, so that a store with its own timer fails first and can say which step was slow. */
const GRACE_MS = 3000;

export interface ResourceOptions {
  /** How long a server or a store may take over any one request. */
  readonly timeoutMs: number;
  warn(message: string): void;
}

export interface RunningServer extends OpenServer {
  readonly listedTools: readonly ToolSpec[];
}

/** What one episode holds outside this process: a copy of each store, its servers and their shared folder. */
export class EpisodeResources {
  readonly secrets = new Secrets();
  readonly copies = new Map<string, StoreCopy>();
  readonly servers = new Map<string, RunningServer>();
  /** The values of `$episode` and `$shared`, and of `$now` once there is a task. */
  readonly ownPlaceholders: Record<string, string> = { episode: randomUUID() };
  /** In the order in which the scenario lists them. `copies` is in the order in which they finished opening. */
  private readonly storeNames: string[] = [];
  private removeShared: (() => Promise<void>) | undefined;
  private stopping: Promise<unknown> | undefined;
  private releasing: Promise<void> | undefined;

  constructor(
    private readonly folder: string,
    /** These are replaced when an episode takes over resources that were prepared in advance. */
    public options: ResourceOptions,
  ) {}

  get placeholders(): Placeholders {
    const ofStores = [...this.copies].flatMap(([name, copy]) =>
      Object.entries(copy.placeholders).map(([key, value]) => [`store.${name}.${key}`, value]),
    );
    return { ...this.ownPlaceholders, ...Object.fromEntries(ofStores) };
  }

  fill(text: string, scratch?: string): string {
    const values = scratch === undefined ? this.placeholders : { ...this.placeholders, scratch };
    return fillText(text, values, { onVariable: this.secrets.addVariable });
  }

  /**
   * Runs a step of a store or a server. Any error becomes a backend `StageError` that names `owner`, with passwords
   * redacted.
   */
  async runStep<Result>(owner: string, step: () => Promise<Result>): Promise<Result> {
    try {
      return await step();
    } catch (error) {
      const message = error instanceof StageError ? error.message : `${owner}: ${messageOf(error)}`;
      throw new StageError("backend", this.secrets.redact(message));
    }
  }

  /**
   * Rejects if a store's step takes too long, so that a database which stops answering can't block its episode for
   * ever.
   */
  withTimeout<Result>(step: Promise<Result>): Promise<Result> {
    const { timeoutMs } = this.options;
    let timer: NodeJS.Timeout;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`it did not answer within ${timeoutMs} ms.`)), timeoutMs + GRACE_MS);
    });
    return Promise.race([step, late]).finally(() => clearTimeout(timer));
  }

  async makeSharedFolder(): Promise<void> {
    const { path, remove } = await makeTempFolder("shared");
    this.ownPlaceholders.shared = path;
    this.removeShared = remove;
  }

  async openCopy(name: string, store: Store): Promise<void> {
    this.storeNames.push(name);
    const context = {
      fill: (text: string) => this.fill(text),
      timeoutMs: this.options.timeoutMs,
      warn: (message: string) => this.options.warn(`Store "${name}": ${this.secrets.redact(message)}`),
    };
    const copy = await this.runStep(`Store "${name}"`, () => {
      const opening = store.open(context);
      return this.withTimeout(opening).catch((error: unknown) => {
        void opening.then((late) => late.close()).catch(() => {});
        throw error;
      });
    });
    this.copies.set(name, copy);
    this.secrets.add(copy.secrets);
  }

  async startServer(name: string, config: ServerConfig): Promise<void> {
    const context = { folder: this.folder, placeholders: this.placeholders, onVariable: this.secrets.addVariable };
    const current = (): ResourceOptions => this.options;
    const options = {
      name,
      revision: config.protocol,
      capabilities: capabilitiesFor(relayedKinds(config)),
      get timeoutMs() {
        return current().timeoutMs;
      },
      warn: (message: string) => current().warn(this.secrets.redact(message)),
    };
    await this.runStep(`MCP server "${name}"`, async () => {
      const server = await openServer(config, context, options);
      try {
        this.servers.set(name, { ...server, listedTools: await server.connection.listTools() });
      } catch (error) {
        await server.release();
        throw error;
      }
    });
  }

  async stopServers(): Promise<void> {
    this.stopping ??= Promise.all([...this.servers.values()].map((server) => server.release()));
    await this.stopping;
  }

  /** Never rejects, and may be called twice. */
  release(): Promise<void> {
    this.releasing ??= this.stopServers().then(async () => {
      // A store may depend on one that is listed before it.
      for (const name of this.storeNames.toReversed()) await this.copies.get(name)?.close();
      await this.removeShared?.();
    });
    return this.releasing;
  }
}

/**
 * Like `Promise.all`, but it rejects only after every step has settled, so that the caller can release everything they
 * started.
 */
export async function allWhenSettled<Value>(steps: readonly Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}

import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { Worker } from "../../process/index.js";
import { BACKLOG, cannotListen } from "../listen.js";
import type { AppName, ServerContract } from "./contract.js";

type ServerWorker = Worker<ServerContract>;

/** How long a worker may take over a connection before it is asked whether it got it. */
const PING_AFTER_MS = 1000;

/**
 * Accepts connections, and gives each to the worker that has the fewest. The worker gets the connection itself, so
 * none of its bytes pass through the primary.
 */
export class Balancer {
  private readonly listeners: Server[] = [];
  private readonly loads = new WeakMap<ServerWorker, { connections: number; lastTurn: number }>();
  /** Those that came while there was no worker to take them. */
  private readonly waiting = new Map<Socket, AppName>();
  private turns = 0;
  private closed = false;

  constructor(private readonly workers: () => Iterable<ServerWorker>) {}

  /** `flags` starts the flags to blame. */
  async listen(app: AppName, host: string, port: number, flags: string): Promise<AddressInfo> {
    const bound = await this.bind(app, host, port).catch((error: unknown) => {
      throw cannotListen(error, host, port, flags);
    });
    // As a single process does, since a client may try either of this name's addresses.
    const others = host === "localhost" ? await lookup(host, { all: true }) : [];
    for (const { address } of others) await this.bind(app, address, bound.port).catch(() => {});
    return bound;
  }

  private async bind(app: AppName, host: string, port: number): Promise<AddressInfo> {
    const listener = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
      socket.on("error", () => {});
      this.deal(socket, app);
    });
    this.listeners.push(listener);
    await once(listener.listen({ host, port, backlog: BACKLOG }), "listening");
    // A failure to accept one connection must not end the server.
    return listener.on("error", () => {}).address() as AddressInfo;
  }

  /** Call when a worker has become ready. */
  dealWaiting(): void {
    for (const [socket, app] of [...this.waiting]) {
      this.waiting.delete(socket);
      this.deal(socket, app);
    }
  }

  unloaded(worker: ServerWorker): void {
    this.loadOf(worker).connections--;
  }

  close(): void {
    this.closed = true;
    for (const listener of this.listeners) listener.close();
    this.dealWaiting();
  }

  private deal(socket: Socket, app: AppName): void {
    if (this.closed) return void socket.destroy();
    const worker = this.leastLoaded();
    if (!worker) return void this.waiting.set(socket, app);
    const load = this.loadOf(worker);
    load.connections++;
    load.lastTurn = ++this.turns;
    void this.handOver(worker, socket, app);
  }

  private async handOver(worker: ServerWorker, socket: Socket, app: AppName): Promise<void> {
    const { channel } = worker;
    // Node drops a call with a socket when the worker is out of file descriptors. Calls arrive in order, so an answer
    // to a later one shows that.
    let late: NodeJS.Timeout | undefined;
    const dropped = new Promise((resolve) => {
      late = setTimeout(resolve, PING_AFTER_MS);
    }).then(() => channel.call("ping", undefined));
    try {
      const taken = await Promise.race([channel.call("connection", app, { socket }), dropped]);
      if (!taken) this.unloaded(worker);
      socket.destroy();
    } catch {
      // A worker answers before it reads, so a connection that a dead one never answered for is whole.
      await channel.closed;
      setImmediate(() => this.deal(socket, app));
    } finally {
      clearTimeout(late);
    }
  }

  /** Equals take turns. */
  private leastLoaded(): ServerWorker | undefined {
    const order = (first: ServerWorker, second: ServerWorker): number => {
      const [a, b] = [this.loadOf(first), this.loadOf(second)];
      return a.connections - b.connections || a.lastTurn - b.lastTurn;
    };
    return [...this.workers()].sort(order)[0];
  }

  private loadOf(worker: ServerWorker): { connections: number; lastTurn: number } {
    const load = this.loads.get(worker) ?? { connections: 0, lastTurn: 0 };
    this.loads.set(worker, load);
    return load;
  }
}

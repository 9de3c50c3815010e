import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { Worker } from "../../process/workers/pool.js";
import { BACKLOG, cannotListen } from "../listen.js";
import type { AppName, ServerContract } from "./contract.js";

type ServerWorker = Worker<ServerContract>;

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
    // A worker answers before it reads, so a connection that a dead one never answered for is whole.
    worker.channel.call("connection", app, { socket }).then(
      () => socket.destroy(),
      () => worker.channel.closed.then(() => setImmediate(() => this.deal(socket, app))),
    );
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

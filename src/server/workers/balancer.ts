import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { PoolWorker } from "../../process/index.js";
import { BACKLOG, cannotListen } from "../listen.js";
import type { AppName, ServerContract } from "./contract.js";

type ServerWorker = PoolWorker<ServerContract>;

/** How long to wait for a worker to acknowledge a connection before pinging it. */
const PING_AFTER_MS = 1000;

/**
 * Accepts connections, and gives each to the worker that has the fewest. The worker gets the connection itself, so
 * none of its bytes pass through the primary.
 */
export class Balancer {
  private readonly listeners: Server[] = [];
  private readonly loads = new WeakMap<ServerWorker, { connections: number; lastAssignment: number }>();
  /** Connections that arrived while there was no worker to take them. */
  private readonly waiting = new Map<Socket, AppName>();
  private assignments = 0;
  private closed = false;

  constructor(private readonly workers: () => Iterable<ServerWorker>) {}

  /** Listens for one app's connections. `flagPrefix` is as in `cannotListen`. */
  async listen(app: AppName, host: string, port: number, flagPrefix: string): Promise<AddressInfo> {
    const bound = await this.bind(app, host, port).catch((error: unknown) => {
      throw cannotListen(error, host, port, flagPrefix);
    });
    // Bind every address of `localhost`, as Fastify does in a single process, since a client may try any of them.
    const others = host === "localhost" ? await lookup(host, { all: true }) : [];
    for (const { address } of others) await this.bind(app, address, bound.port).catch(() => {});
    return bound;
  }

  private async bind(app: AppName, host: string, port: number): Promise<AddressInfo> {
    const listener = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
      socket.on("error", () => {});
      this.assign(socket, app);
    });
    this.listeners.push(listener);
    await once(listener.listen({ host, port, backlog: BACKLOG }), "listening");
    // A failure to accept one connection must not end the server.
    return listener.on("error", () => {}).address() as AddressInfo;
  }

  /** Call when a worker has become ready. */
  assignWaiting(): void {
    for (const [socket, app] of [...this.waiting]) {
      this.waiting.delete(socket);
      this.assign(socket, app);
    }
  }

  /** Stops counting one of a worker's connections. */
  releaseConnection(worker: ServerWorker): void {
    this.loadOf(worker).connections--;
  }

  close(): void {
    this.closed = true;
    for (const listener of this.listeners) listener.close();
    this.assignWaiting();
  }

  private assign(socket: Socket, app: AppName): void {
    if (this.closed) return void socket.destroy();
    const worker = this.leastLoaded();
    if (!worker) return void this.waiting.set(socket, app);
    const load = this.loadOf(worker);
    load.connections++;
    load.lastAssignment = ++this.assignments;
    void this.handOver(worker, socket, app);
  }

  private async handOver(worker: ServerWorker, socket: Socket, app: AppName): Promise<void> {
    const { channel } = worker;
    // Node silently drops a message that carries a socket when the worker is out of file descriptors. Messages arrive
    // in order, so if a later ping is answered first, this one was dropped.
    let pingTimer: NodeJS.Timeout | undefined;
    const dropped = new Promise((resolve) => {
      pingTimer = setTimeout(resolve, PING_AFTER_MS);
    }).then(() => channel.call("ping", undefined));
    try {
      const taken = await Promise.race([channel.call("connection", app, { socket }), dropped]);
      if (!taken) this.releaseConnection(worker);
      socket.destroy();
    } catch {
      // A worker acknowledges a connection before reading from it. If it died without doing so, another can take over.
      await channel.closed;
      setImmediate(() => this.assign(socket, app));
    } finally {
      clearTimeout(pingTimer);
    }
  }

  /**
   * The worker with the fewest connections. Among equals, it is the one that was last given a connection longest ago.
   */
  private leastLoaded(): ServerWorker | undefined {
    const order = (first: ServerWorker, second: ServerWorker): number => {
      const [a, b] = [this.loadOf(first), this.loadOf(second)];
      return a.connections - b.connections || a.lastAssignment - b.lastAssignment;
    };
    return [...this.workers()].sort(order)[0];
  }

  private loadOf(worker: ServerWorker): { connections: number; lastAssignment: number } {
    const load = this.loads.get(worker) ?? { connections: 0, lastAssignment: 0 };
    this.loads.set(worker, load);
    return load;
  }
}

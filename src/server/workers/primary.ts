import type { AddressInfo } from "node:net";
import type { FastifyBaseLogger } from "fastify";
import { InputError } from "../../errors/index.js";
import { type Worker, WorkerPool } from "../../process/index.js";
import { agentPromptReader, openRecording, type Recording, saveSources } from "../../runs/index.js";
import { parseJson } from "../../world/index.js";
import { urlOf } from "../listen.js";
import type { LogWriter } from "../log.js";
import type { DrainTimes } from "../replicas/drain.js";
import type { Load } from "../replicas/load-report.js";
import { WholeServer } from "./aggregator.js";
import { Balancer } from "./balancer.js";
import { COUNTS, type PrimaryCalls, type ServerContract, type WorkerFacts } from "./contract.js";

const LONGEST_PAUSE_MS = 30_000;
const FIGURES_EVERY_MS = 1000;

/** Past the deadline of a drain, for a worker's answer to arrive. */
const DRAIN_SLACK_MS = 2000;

interface Address {
  readonly host: string;
  readonly port: number;
}

export interface PrimaryOptions {
  /** The module that each worker runs, and what it builds its server from. */
  readonly entry: string;
  readonly command: unknown;
  readonly size: number;
  readonly address: Address;
  /** Where agent URLs have a listener of their own. */
  readonly agentAddress: Address | undefined;
  /** The run folder to record to. */
  readonly record: string | undefined;
  readonly log: FastifyBaseLogger;
  /** Also takes the workers' lines, so that one process writes them all. */
  readonly writer: LogWriter;
}

/** The process that owns a server's ports, log and recording, while its workers hold the sessions. It loads no scenario. */
export class Primary {
  /** Resolves when no worker is left and none can start. */
  readonly failed: Promise<Error>;
  private readonly balancer = new Balancer(() => this.workers());
  private readonly whole = new WholeServer(
    () => this.workers(),
    () => this.options.writer.lostLines,
  );
  private pool: WorkerPool<ServerContract> | undefined;
  private facts: WorkerFacts | undefined;
  private recording: Recording | undefined;
  private refresher: NodeJS.Timeout | undefined;
  private serving = false;
  private fail!: (error: Error) => void;

  constructor(private readonly options: PrimaryOptions) {
    this.failed = new Promise((resolve) => {
      this.fail = resolve;
    });
  }

  /** Resolves when every worker serves. `close` must follow, also after a failure. */
  async start(): Promise<{ url: string; agentsAt: string | undefined; facts: WorkerFacts }> {
    const { address, agentAddress: agents, record } = this.options;
    const agentAddress = agents && (await this.balancer.listen("agents", agents.host, agents.port, "--agent-"));
    const { port } = await this.balancer.listen("server", address.host, address.port, "--");
    this.pool = await this.openPool(agentAddress);
    await this.pool.start();
    const facts = this.facts as WorkerFacts;
    if (record) {
      this.recording = await openRecording(record, parseJson(facts.manifest as string));
      saveSources(record, facts.scenarios);
    }
    this.serving = true;
    this.balancer.dealWaiting();
    this.refresher = setInterval(() => this.whole.refreshFigures(), FIGURES_EVERY_MS).unref();
    const agentsAt = agents && agentAddress && urlOf(agents.host, agentAddress.port);
    return { url: urlOf(address.host, port), agentsAt, facts };
  }

  /** For `--load-port`. `limit` is that of sessions. */
  load(limit: number): Load {
    const names = this.facts?.scenarios.map(({ name }) => name) ?? [];
    return {
      limit,
      sessions: () => this.pool?.counts.total("sessions") ?? 0,
      draining: () => this.pool?.isRetired ?? false,
      ready: async () => (await this.whole.readiness(names))?.ready ?? false,
    };
  }

  /** Resolves with the number of episodes that outlasted the deadline. */
  async drain(times: DrainTimes): Promise<number> {
    this.pool?.retire();
    const patienceMs = times.deadlineMs + DRAIN_SLACK_MS;
    const left = [...this.workers()].map(({ channel }) => channel.call("drain", times, { patienceMs }).catch(() => 0));
    return (await Promise.all(left)).reduce((sum, episodes) => sum + episodes, 0);
  }

  async close(): Promise<void> {
    clearInterval(this.refresher);
    this.balancer.close();
    await this.pool?.stop();
    this.recording?.close();
  }

  private workers(): Iterable<Worker<ServerContract>> {
    return (this.serving && this.pool?.ready) || [];
  }

  private openPool(agentAddress: AddressInfo | undefined): Promise<WorkerPool<ServerContract>> {
    const { entry, command, size, log, writer } = this.options;
    return WorkerPool.open<ServerContract>({
      entry,
      size,
      setup: { command, size, agentAddress },
      counts: COUNTS,
      longestPauseMs: LONGEST_PAUSE_MS,
      offer: (worker) => this.callsFor(worker),
      admit: ({ number, pid }, facts) => {
        this.checkFacts(facts);
        log[this.serving ? "info" : "debug"]({ worker: number, pid }, "worker started");
      },
      onChange: () => (this.pool?.failure ? this.fail(this.pool.failure) : this.balancer.dealWaiting()),
      onLost: (worker, how) => {
        this.whole.lost(worker);
        log.error({ worker: worker.number, pid: worker.pid, how }, "worker ended, and its sessions are lost");
      },
      // The cause can quote a scenario's private files, so it stays out of the log.
      onFailedStart: () => log.error('a worker failed to start; "afterstate check" or a restart shows the cause'),
      onLine: (line) => writer.write(line),
    });
  }

  /** One server must not grade by two versions of a scenario. */
  private checkFacts(facts: WorkerFacts): void {
    this.facts ??= facts;
    const changed = this.facts.scenarios.find(({ hash }, at) => hash !== facts.scenarios[at]?.hash);
    if (!changed) return;
    const problem = `The scenario ${changed.name} has changed since the server started. Restart the server.`;
    this.options.log.error(problem);
    throw new InputError("scenario_changed", problem);
  }

  private callsFor(worker: Worker<ServerContract>): PrimaryCalls {
    const { whole } = this;
    const read = agentPromptReader();
    return {
      readiness: (scenarios) => whole.readiness(scenarios),
      figures: () => whole.figures(),
      episodes: (id) => whole.episodes(id),
      evict: () => whole.evict(worker),
      record: ({ head, body, briefing }) => this.recording?.add(parseJson(head), briefing && read(briefing), body),
      unloaded: () => this.balancer.unloaded(worker),
    };
  }
}

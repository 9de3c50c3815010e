import type { AddressInfo } from "node:net";
import type { FastifyBaseLogger } from "fastify";
import { InputError } from "../../errors/index.js";
import { type PoolWorker, WorkerPool } from "../../process/index.js";
import { agentPromptReader, openTrialRecorder, saveSources, type TrialRecorder } from "../../runs/index.js";
import { parseJson } from "../../world/index.js";
import { urlOf } from "../listen.js";
import type { LogWriter } from "../log.js";
import type { DrainTimes } from "../replicas/drain.js";
import type { ServerLoad } from "../replicas/load-report.js";
import { WorkerAggregator } from "./aggregator.js";
import { Balancer } from "./balancer.js";
import { COUNTS, type PrimaryCalls, type ServerContract, type WorkerInfo } from "./contract.js";

/** The longest wait before trying again to start a worker. */
const MAX_RESTART_DELAY_MS = 30_000;
const METRICS_REFRESH_MS = 1000;

/** How long after a drain's deadline a worker's answer may still arrive. */
const DRAIN_GRACE_MS = 2000;

interface HostAndPort {
  readonly host: string;
  readonly port: number;
}

export interface PrimaryOptions {
  /** The module that each worker runs, and what it builds its server from. */
  readonly entry: string;
  readonly command: unknown;
  readonly size: number;
  readonly address: HostAndPort;
  /** Set when agent URLs are served on a port of their own. */
  readonly agentAddress: HostAndPort | undefined;
  /** The run folder to record to. */
  readonly record: string | undefined;
  readonly log: FastifyBaseLogger;
  /** The workers' log lines go to this writer too, so that one process writes them all. */
  readonly writer: LogWriter;
}

/**
 * The process that owns a server's ports, log and recording, while its workers hold the sessions. It loads no scenario.
 */
export class Primary {
  /** Resolves when no worker is left and none can start. */
  readonly failed: Promise<Error>;
  private readonly balancer = new Balancer(() => this.workers());
  private readonly aggregator = new WorkerAggregator(
    () => this.workers(),
    () => this.options.writer.lostLines,
  );
  private pool: WorkerPool<ServerContract> | undefined;
  private facts: WorkerInfo | undefined;
  private recording: TrialRecorder | undefined;
  private refresher: NodeJS.Timeout | undefined;
  private serving = false;
  private fail!: (error: Error) => void;

  constructor(private readonly options: PrimaryOptions) {
    this.failed = new Promise((resolve) => {
      this.fail = resolve;
    });
  }

  /** Resolves when every worker is serving. Call `close` afterwards, even if this fails. */
  async start(): Promise<{ url: string; agentsUrl: string | undefined; facts: WorkerInfo }> {
    const { address, agentAddress: agents, record } = this.options;
    const agentAddress = agents && (await this.balancer.listen("agents", agents.host, agents.port, "--agent-"));
    const { port } = await this.balancer.listen("server", address.host, address.port, "--");
    this.pool = await this.openPool(agentAddress);
    await this.pool.start();
    const facts = this.facts as WorkerInfo;
    if (record) {
      this.recording = await openTrialRecorder(record, parseJson(facts.manifest as string));
      saveSources(record, facts.scenarios);
    }
    this.serving = true;
    this.balancer.assignWaiting();
    this.refresher = setInterval(() => this.aggregator.refreshMetrics(), METRICS_REFRESH_MS).unref();
    const agentsUrl = agents && agentAddress && urlOf(agents.host, agentAddress.port);
    return { url: urlOf(address.host, port), agentsUrl, facts };
  }

  /** The whole server's load, for `--load-port`. `limit` is the limit on open sessions. */
  load(limit: number): ServerLoad {
    const names = this.facts?.scenarios.map(({ name }) => name) ?? [];
    return {
      limit,
      sessions: () => this.pool?.counts.total("sessions") ?? 0,
      draining: () => this.pool?.isRetired ?? false,
      ready: async () => (await this.aggregator.readiness(names))?.ready ?? false,
    };
  }

  /** Resolves with the number of episodes that outlasted the deadline. */
  async drain(times: DrainTimes): Promise<number> {
    this.pool?.retire();
    const timeoutMs = times.deadlineMs + DRAIN_GRACE_MS;
    const left = [...this.workers()].map(({ channel }) => channel.call("drain", times, { timeoutMs }).catch(() => 0));
    return (await Promise.all(left)).reduce((sum, episodes) => sum + episodes, 0);
  }

  async close(): Promise<void> {
    clearInterval(this.refresher);
    this.balancer.close();
    await this.pool?.stop();
    this.recording?.close();
  }

  private workers(): Iterable<PoolWorker<ServerContract>> {
    return (this.serving && this.pool?.ready) || [];
  }

  private openPool(agentAddress: AddressInfo | undefined): Promise<WorkerPool<ServerContract>> {
    const { entry, command, size, log, writer } = this.options;
    return WorkerPool.open<ServerContract>({
      entry,
      size,
      setup: { command, size, agentAddress },
      counts: COUNTS,
      maxRestartDelayMs: MAX_RESTART_DELAY_MS,
      handlersFor: (worker) => this.callsFor(worker),
      onStarted: ({ number, pid }, facts) => {
        this.checkScenarios(facts);
        log[this.serving ? "info" : "debug"]({ worker: number, pid }, "worker started");
      },
      onChange: () => (this.pool?.failure ? this.fail(this.pool.failure) : this.balancer.assignWaiting()),
      onLost: (worker, how) => {
        this.aggregator.workerDied(worker);
        log.error({ worker: worker.number, pid: worker.pid, how }, "worker ended, and its sessions are lost");
      },
      // The cause can quote a scenario's private files, so it stays out of the log.
      onFailedStart: () => log.error('a worker failed to start; "afterstate check" or a restart shows the cause'),
      onLine: (line) => writer.write(line),
    });
  }

  /** Refuses a worker that has loaded another version of a scenario, since one server must not grade by two. */
  private checkScenarios(facts: WorkerInfo): void {
    this.facts ??= facts;
    const changed = this.facts.scenarios.find(({ hash }, at) => hash !== facts.scenarios[at]?.hash);
    if (!changed) return;
    const problem = `The scenario ${changed.name} has changed since the server started. Restart the server.`;
    this.options.log.error(problem);
    throw new InputError("scenario_changed", problem);
  }

  private callsFor(worker: PoolWorker<ServerContract>): PrimaryCalls {
    const { aggregator } = this;
    const read = agentPromptReader();
    return {
      readiness: (scenarios) => aggregator.readiness(scenarios),
      metrics: () => aggregator.metrics(),
      episodes: (id) => aggregator.episodes(id),
      evict: () => aggregator.evict(worker),
      record: ({ head, body, prompt }) => this.recording?.add(parseJson(head), prompt && read(prompt), body),
      releaseConnection: () => this.balancer.releaseConnection(worker),
    };
  }
}

import type { PoolWorker, RemoteArgument, RemoteResult } from "../../process/index.js";
import { EMPTY_SNAPSHOT, type MetricsSnapshot, processMetrics, sumSnapshots } from "../metrics/snapshot.js";
import type { ReadinessReport } from "../readiness.js";
import type { ServerContract, WorkerCalls } from "./contract.js";

type ServerWorker = PoolWorker<ServerContract>;

/** How long a worker may take to answer. Its probes have 20 s, and a record may be large. */
const TIMEOUT_MS = { readiness: 25_000, episode: 25_000, evict: 5000, metrics: 2000 };

function mergeReadiness(a: ReadinessReport, b: ReadinessReport): ReadinessReport {
  const scenarios = Object.entries(a.scenarios).map(([name, own]) => [name, own.ready ? b.scenarios[name] : own]);
  return {
    ready: a.ready && b.ready,
    draining: a.draining || b.draining,
    scenarios: Object.fromEntries(scenarios),
    user: a.user.ready ? b.user : a.user,
    judge: a.judge.ready ? b.judge : a.judge,
    recording: a.recording === "failing" ? a.recording : b.recording,
  };
}

/** Answers questions about the whole server, by asking every worker. */
export class WorkerAggregator {
  /** Each living worker's latest snapshot. */
  private readonly latest = new Map<ServerWorker, MetricsSnapshot>();
  /** The sum of the counters of the workers that have died. */
  private deadWorkers = EMPTY_SNAPSHOT;
  private deaths = 0;

  constructor(
    private readonly workers: () => Iterable<ServerWorker>,
    private readonly lostLogLines: () => number,
  ) {}

  /** A worker that hangs makes the server unready. One that is being replaced does not, since the others serve. */
  async readiness(scenarios: readonly string[]): Promise<ReadinessReport | undefined> {
    const asked = [...this.workers()];
    const answers = await Promise.all(asked.map((worker) => this.ask(worker, "readiness", scenarios)));
    const reports = answers.filter((report) => report !== undefined);
    if (reports.length === 0) return undefined;
    const hangs = [...this.workers()].some((worker) => asked.includes(worker) && !answers[asked.indexOf(worker)]);
    const report = reports.reduce(mergeReadiness);
    return { ...report, ready: report.ready && !hangs };
  }

  async episodes(id: string): Promise<Buffer[]> {
    const records = await Promise.all([...this.workers()].map((worker) => this.ask(worker, "episode", id)));
    return records.filter((record) => record !== undefined);
  }

  async evict(asker: ServerWorker): Promise<boolean> {
    for (const worker of this.workers()) {
      if (worker !== asker && (await this.ask(worker, "evict", undefined))) return true;
    }
    return false;
  }

  /**
   * Fetches every worker's metrics. Call it regularly too, since what a worker counts after its last answer is lost if
   * it dies.
   */
  async refreshMetrics(scraped = false): Promise<void> {
    const refresh = async (worker: ServerWorker): Promise<void> => {
      const snapshot = await this.ask(worker, "metrics", scraped);
      if (snapshot) this.latest.set(worker, snapshot);
    };
    await Promise.all([...this.workers()].map(refresh));
  }

  async metrics(): Promise<MetricsSnapshot> {
    await this.refreshMetrics(true);
    const own = {
      gauges: { workers: [...this.workers()].length },
      counters: { lostLogLines: this.lostLogLines(), workerDeaths: this.deaths },
      delays: [],
    };
    return [this.deadWorkers, ...this.latest.values(), processMetrics(), own].reduce(sumSnapshots);
  }

  workerDied(worker: ServerWorker): void {
    const { counters } = this.latest.get(worker) ?? EMPTY_SNAPSHOT;
    this.deadWorkers = sumSnapshots(this.deadWorkers, { ...EMPTY_SNAPSHOT, counters });
    this.latest.delete(worker);
    this.deaths++;
  }

  private ask<Name extends keyof typeof TIMEOUT_MS>(
    { channel }: ServerWorker,
    name: Name,
    argument: RemoteArgument<WorkerCalls[Name]>,
  ): Promise<RemoteResult<WorkerCalls[Name]> | undefined> {
    return channel.call(name, argument, { timeoutMs: TIMEOUT_MS[name] }).catch(() => undefined);
  }
}

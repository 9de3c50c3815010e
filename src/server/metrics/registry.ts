import { type Metric, Registry } from "prom-client";
import { VERDICTS } from "../../episode/index.js";
import { STAGES } from "../../errors/index.js";
import type { ServerContext } from "../context.js";
import { BUCKETS } from "./counters.js";
import { type MetricsSnapshot, QUANTILES } from "./snapshot.js";

interface Sample {
  readonly value: number;
  readonly labels?: Record<string, string | number>;
  readonly metricName?: string;
}

/** Builds a prom-client registry that holds every metric, with the values of this snapshot. */
export function registryOf(
  { gauges, counters, delays }: MetricsSnapshot,
  { sessions, limits, readiness, workers }: ServerContext,
  scenarios: readonly string[],
): Registry {
  const registry = new Registry();
  const add = (name: string, type: string, help: string, samples: number | Sample[] = 0): void => {
    const values = typeof samples === "number" ? [{ value: samples }] : samples;
    // prom-client's own histogram can't be filled from counts, so this is the smallest object that a registry accepts.
    registry.registerMetric({ name, type, help, get: async () => ({ name, type, help, values }) } as unknown as Metric);
  };
  const addHistogram = (name: string, help: string, key: string): void => {
    let total = 0;
    const buckets = [...BUCKETS, "+Inf"].map((le, at) => {
      total += counters[`${key} ${at}`] ?? 0;
      return { metricName: `${name}_bucket`, labels: { le }, value: total };
    });
    const sum = { metricName: `${name}_sum`, value: counters[`${key} seconds`] ?? 0 };
    add(name, "histogram", help, [...buckets, sum, { metricName: `${name}_count`, value: total }]);
  };
  // Zeros are listed too, because Prometheus computes no rate for a series that first appears with the value 1.
  const endings = (label: "verdict" | "stage", values: readonly string[]): Sample[] =>
    scenarios.flatMap((scenario) =>
      values.map((value) => ({
        labels: { scenario, [label]: value },
        value: counters[`${label} ${scenario} ${value}`] ?? 0,
      })),
    );
  const quantiles = QUANTILES.map((quantile, at) => ({ labels: { quantile }, value: delays[at] ?? 0 }));

  add("afterstate_sessions", "gauge", "Open sessions.", gauges.sessions);
  add("afterstate_sessions_limit", "gauge", "The most sessions that may be open.", limits.sessions);
  add("afterstate_sessions_bytes", "gauge", "Estimated memory of all sessions.", gauges.bytes);
  add("afterstate_sessions_bytes_limit", "gauge", "The estimate at which resets are refused.", sessions.maxBytes);
  add("afterstate_evictions_total", "counter", "Finished sessions released to make room.", counters.evicted);
  add("afterstate_log_lines_lost_total", "counter", "Log lines that could not be written.", counters.lostLogLines);
  add("afterstate_draining", "gauge", "1 after SIGTERM.", Number(readiness.draining));
  add("afterstate_refusals_total", "counter", "Requests refused for capacity.", counters.refused);
  addHistogram("afterstate_step_seconds", "Time to answer a step.", "steps");
  addHistogram("afterstate_reset_seconds", "Time to answer a reset.", "resets");
  add("afterstate_episodes_total", "counter", "Finished episodes.", endings("verdict", VERDICTS));
  add("afterstate_errors_total", "counter", "System errors, by stage.", endings("stage", STAGES));
  add("afterstate_event_loop_delay_seconds", "summary", "Event-loop delay since the last scrape.", quantiles);
  if (workers) {
    add("afterstate_workers", "gauge", "Workers that are serving.", gauges.workers);
    add("afterstate_worker_deaths_total", "counter", "Workers that ended unasked.", counters.workerDeaths);
  }
  add("process_resident_memory_bytes", "gauge", "Resident memory.", gauges.memory);
  add("process_cpu_seconds_total", "counter", "User and system CPU time.", counters.cpu);
  return registry;
}

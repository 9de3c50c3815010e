import type { IntervalHistogram } from "node:perf_hooks";
import { type Metric, Registry } from "prom-client";
import { VERDICTS } from "../episode/record.js";
import { STAGES } from "../errors/stage-error.js";
import type { ServerContext } from "./context.js";
import { BUCKETS, type Durations, type Endings } from "./metrics-counts.js";

interface Sample {
  readonly value: number;
  readonly labels?: Record<string, string | number>;
  readonly metricName?: string;
}

function histogramSamples(name: string, { counts, seconds }: Durations): Sample[] {
  let total = 0;
  const buckets = [...counts].map((count, at) => {
    total += count;
    return { metricName: `${name}_bucket`, labels: { le: BUCKETS[at] ?? "+Inf" }, value: total };
  });
  return [...buckets, { metricName: `${name}_sum`, value: seconds }, { metricName: `${name}_count`, value: total }];
}

/** The monitor measures whole gaps between its ticks, in nanoseconds. */
function delaySamples(loop: IntervalHistogram, tickMs: number): Sample[] {
  const samples = [0.5, 0.99, 1].map((quantile) => {
    const gapMs = loop.count ? loop.percentile(quantile * 100) / 1e6 : 0;
    return { labels: { quantile }, value: Math.max(0, gapMs - tickMs) / 1000 };
  });
  loop.reset();
  return samples;
}

/** Every metric, each read from the server's own counts when the registry is asked. */
export function registryOf(
  { sessions, limits, readiness, lostLogLines }: ServerContext,
  scenarios: readonly string[],
  loop: { readonly monitor: IntervalHistogram; readonly tickMs: number },
): Registry {
  const { counts } = sessions;
  const registry = new Registry();
  const add = (name: string, type: string, help: string, read: (name: string) => number | Sample[]): void => {
    const get = async (): Promise<object> => {
      const got = read(name);
      return { name, type, help, values: typeof got === "number" ? [{ value: got }] : got };
    };
    // prom-client's own histogram can't be filled from counts, and a registry needs no more than this.
    registry.registerMetric({ name, type, help, get } as unknown as Metric);
  };
  // Zeros are listed too: a series that appears with its first error has no rate until its second.
  const endings = (part: keyof Endings, label: string, values: readonly string[]): Sample[] =>
    scenarios.flatMap((scenario) =>
      values.map((value) => ({
        labels: { scenario, [label]: value },
        value: counts.endings.get(scenario)?.[part].get(value) ?? 0,
      })),
    );

  add("afterstate_sessions", "gauge", "Open sessions.", () => sessions.size);
  add("afterstate_sessions_limit", "gauge", "The most sessions that may be open.", () => limits.sessions);
  add("afterstate_sessions_bytes", "gauge", "Estimated memory of all sessions.", () => sessions.bytes);
  add("afterstate_sessions_bytes_limit", "gauge", "The estimate at which resets are refused.", () => sessions.maxBytes);
  add("afterstate_evictions_total", "counter", "Finished sessions released to make room.", () => counts.evicted);
  add("afterstate_log_lines_lost_total", "counter", "Log lines that could not be written.", lostLogLines);
  add("afterstate_draining", "gauge", "1 after SIGTERM.", () => Number(readiness.draining));
  add("afterstate_refusals_total", "counter", "Requests refused for capacity.", () => counts.refusedForCapacity);
  add("afterstate_step_seconds", "histogram", "Time to answer a step.", (name) => histogramSamples(name, counts.steps));
  add("afterstate_reset_seconds", "histogram", "Time to answer a reset.", (name) =>
    histogramSamples(name, counts.resets),
  );
  add("afterstate_episodes_total", "counter", "Finished episodes.", () => endings("verdicts", "verdict", VERDICTS));
  add("afterstate_errors_total", "counter", "System errors, by stage.", () => endings("stages", "stage", STAGES));
  add("afterstate_event_loop_delay_seconds", "summary", "Event-loop delay since the last scrape.", () =>
    delaySamples(loop.monitor, loop.tickMs),
  );
  add("process_resident_memory_bytes", "gauge", "Resident memory.", () => process.memoryUsage.rss());
  add("process_cpu_seconds_total", "counter", "User and system CPU time.", () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  });
  return registry;
}

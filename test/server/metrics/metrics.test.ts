import { expect, it } from "vitest";
import { DurationHistogram } from "../../../src/server/metrics/counters.js";
import { say, serve, vault } from "../harness.js";

async function scrape({ http }, options?) {
  const { text, headers } = await http("/metrics", undefined, options);
  expect(headers["content-type"]).toContain("text/plain");
  const samples = text.split("\n").filter((line) => line && !line.startsWith("#"));
  return Object.fromEntries(samples.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]));
}

it("counts sessions, resets, steps, verdicts and refusals", async () => {
  const server = await serve({ limits: { sessions: 1 } });
  const client = await server.connect();
  await client.reset();
  await client.step({ type: "list_tools" });
  const { observation } = await client.step(say("<DONE>"));
  await server.http("/reset", {});
  expect(await scrape(server)).toMatchObject({
    afterstate_sessions: 1,
    afterstate_sessions_limit: 1,
    afterstate_draining: 0,
    afterstate_refusals_total: 1,
    afterstate_reset_seconds_count: 1,
    afterstate_step_seconds_count: 2,
    'afterstate_step_seconds_bucket{le="+Inf"}': 2,
    [`afterstate_episodes_total{scenario="vault",verdict="${observation.reward_type}"}`]: 1,
    'afterstate_episodes_total{scenario="vault",verdict="system_error"}': 0,
  });
});

it("counts system errors by their stage", async () => {
  const broken = Object.create(vault, { open: { value: () => Promise.reject(new Error("down")) } });
  const server = await serve({ scenarios: [broken] });
  await server.http("/reset", { test_uid: "vault:plain" });
  expect(await scrape(server)).toMatchObject({
    'afterstate_episodes_total{scenario="vault",verdict="system_error"}': 1,
    'afterstate_errors_total{scenario="vault",stage="backend"}': 1,
    'afterstate_errors_total{scenario="vault",stage="judge"}': 0,
  });
});

it("reports a blocked event loop, at the first scrape too", async () => {
  const server = await serve();
  await new Promise((resolve) => setTimeout(resolve, 60));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  await new Promise((resolve) => setTimeout(resolve, 30));
  expect((await scrape(server))['afterstate_event_loop_delay_seconds{quantile="1"}']).toBeGreaterThan(0.15);
});

it("needs the token where there is one", async () => {
  const server = await serve({ access: { token: "t" } });
  expect((await server.http("/metrics")).status).toBe(401);
  expect(await scrape(server, { headers: { authorization: "Bearer t" } })).toHaveProperty("afterstate_sessions", 0);
});

it("puts a time into the first bucket that holds it, or past them all", () => {
  const times = new DurationHistogram();
  for (const seconds of [31, 500]) times.addSince(performance.now() - seconds * 1000);
  expect([...times.counts].slice(-3)).toEqual([0, 1, 1]);
  expect(times.seconds).toBeGreaterThanOrEqual(531);
});

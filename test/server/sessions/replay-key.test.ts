import { expect, onTestFinished, test } from "vitest";
import type { Model } from "../../../src/models/index.js";
import { loadScenario } from "../../../src/scenario/index.js";
import type { ServerOptions } from "../../../src/server/app.js";
import { DEFAULT_LIMITS } from "../../../src/server/settings/index.js";
import { serve, vault } from "../harness.js";

const model = { id: "never-asked", settings: {} } as Model;

async function replayOf(options: Partial<ServerOptions>, keys: object = {}) {
  const env = await (await serve(options)).connect();
  const opened = await env.reset({ test_uid: "vault:plain", replay: true, ...keys });
  expect(opened.observation.kind).toBe("reset");
  return opened.replay;
}

test("two servers give one key when they would play an episode alike, and only then", async () => {
  const { key, episode_id } = await replayOf({}, { episode_id: "mine" });
  expect(episode_id).toBe("mine");
  expect((await replayOf({})).key).toBe(key);
  const edited = Object.create(vault, { hash: { value: "another" } });
  const others = [{ scenarios: [edited] }, { limits: { ...DEFAULT_LIMITS, turns: 3 } }, { actors: { judge: model } }];
  for (const options of others) expect((await replayOf(options)).key).not.toBe(key);
});

test("a dataset's own column named replay asks for nothing", async () => {
  expect(await replayOf({}, { replay: "match 7" })).toBeUndefined();
});

test("an episode has no key when a model plays its user, or another program its tools", async () => {
  const travel = await loadScenario("scenarios/travel");
  const withUser = { test_uid: "travel:l1-test-000" };
  expect(await replayOf({ scenarios: [travel] }, withUser)).toBeDefined();
  expect(await replayOf({ scenarios: [travel], actors: { user: model } }, withUser)).toBeUndefined();
  const memory = await loadScenario("examples/memory");
  onTestFinished(() => memory.close());
  expect(await replayOf({ scenarios: [memory] }, { test_uid: memory.catalog.uidAt("test", 0) })).toBeUndefined();
});

import { expect, test } from "vitest";
import { Episode } from "../../src/episode/episode.js";
import { NO_USAGE } from "../../src/models/index.js";
import { trialOf } from "../../src/runs/index.js";
import { findTask } from "../../src/scenario/index.js";
import { vault } from "../server/harness.js";

const ATTEMPT = { model: "m", repetition: 1, attempt: 1, usage: NO_USAGE };
const MIB = 2 ** 20;
const start = () => Episode.start(vault, findTask([vault], "vault:private").task, { id: "e" });

test.each([
  ["results", { name: "repeat", arguments: { text: "abcd", times: MIB } }],
  ["writes", { name: "add_note", arguments: { text: "x".repeat(100_000) } }],
])("an episode that swells with %s is graded as it stands", async (_, call) => {
  const episode = await start();
  const { results, ending } = await episode.call(Array(128).fill(call));
  expect(ending).toMatchObject({ verdict: "fail", finishReason: "agent_limit" });
  expect([results?.[0]?.error, results?.[127]?.content]).toEqual([undefined, expect.stringContaining("Not run")]);
  expect(JSON.stringify(trialOf(episode.record, ATTEMPT)).length).toBeLessThan(32 * MIB);
});

test("messages count too, and a fork starts as large as its original", async () => {
  const episode = await start();
  await episode.call(Array(15).fill({ name: "repeat", arguments: { text: "abcd", times: MIB / 4 } }));
  expect((await episode.fork("f").say("x".repeat(MIB))).ending?.finishReason).toBe("agent_limit");
  expect(episode.status).toBe("active");
});

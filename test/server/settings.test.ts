import { expect, test } from "vitest";
import { openRecorder, scanTrials } from "../../src/runs/index.js";
import { limitsSchema } from "../../src/server/settings/index.js";
import { scratchFolder } from "../scratch.js";
import { call, serve, vault } from "./harness.js";

test("the deepest call that a server can be set to take is recorded in a line that can be read", async () => {
  expect(limitsSchema.safeParse({ json_depth: 257 }).success).toBe(false);
  const dir = scratchFolder();
  const recorder = await openRecorder(dir, [vault], {});
  const env = await (await serve({ recorder, limits: limitsSchema.parse({ json_depth: 256 }) })).connect();
  await env.reset();
  await env.step(call("add_note", { text: JSON.parse("[".repeat(253) + "]".repeat(253)) }));
  await env.step({ type: "_finish" });
  recorder.close();
  const turns = [];
  for await (const { trial } of scanTrials(dir)) turns.push(trial.turns);
  expect(turns).toEqual([1]);
});

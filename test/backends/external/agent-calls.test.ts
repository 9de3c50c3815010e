import { Script } from "node:vm";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
import { agentCalls } from "../../../src/backends/external/agent-calls.js";

test("slow argument checks share one time budget per episode, and don't block the event loop", async () => {
  const run = vi.spyOn(Script.prototype, "runInContext");
  const sent = vi.spyOn(Worker.prototype, "postMessage");
  onTestFinished(() => void vi.restoreAllMocks());
  const tool = { name: "find", description: "", inputSchema: { properties: { a: { pattern: "^(a+)+$" } } } };
  const call = agentCalls({ capabilities: {} }, [tool], { warn: expect.unreachable });
  const order = [];
  setImmediate(() => order.push("other"));
  for (let at = 0; at < 2; at++) order.push((await call("find", { a: `${"a".repeat(60)}!` })).error);
  expect(order).toEqual(["other", "invalid_args", "invalid_args"]);
  expect(run.mock.calls.map(([, options]) => options.timeout)).toEqual([25, 25]);
  expect(sent.mock.calls.map(([job]) => job.args[2].value)).toEqual([2000, 200]);
});

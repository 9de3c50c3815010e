import { join } from "node:path";
import { expect, it } from "vitest";
import { folder, UNRULY } from "../../backends/mcp/unruly.js";
import { endpoint, entry, runEval } from "../../eval/desk.js";
import { isRunning } from "../../running.js";
import { writeFolder } from "../../scratch.js";

it("holds no more children at once than process_episodes allows, and says so", async () => {
  const scenario = writeFolder({
    "scenario.yaml": {
      name: "child",
      version: 1,
      servers: { desk: { command: [UNRULY[0], join(folder, UNRULY[1])], snapshot: "dump_state" } },
    },
    "tasks/look.yaml": { request: "Look.", expect: "unchanged" },
  });
  const pids = [];
  const alive = [];
  const mock = await endpoint(({ body }) => {
    const last = body.messages.at(-1);
    if (last.role !== "tool") return { calls: [{ name: "whoami", arguments: {} }] };
    pids.push(JSON.parse(last.content).pid);
    alive.push(pids.filter(isRunning).length);
    return "Seen.";
  });
  const config = { models: [entry(mock)], limits: { process_episodes: 1 } };
  const { stderr, report } = await runEval({ repeat: 3, concurrency: 3 }, config, [scenario]);
  expect([report.models[0].passed, alive]).toEqual([3, [1, 1, 1]]);
  expect(mock.requests.map(({ body }) => body.messages.at(-1).role).join()).toBe("user,tool,user,tool,user,tool");
  expect(stderr).toContain("1 trial at a time, not 3");
});

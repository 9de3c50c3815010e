import { expect, test } from "vitest";
import { ToolClient } from "../../../src/client/index.js";
import { exportRun } from "../../../src/report/export/export-run.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { DESK, endpoint, note, runEval } from "../../eval/desk.js";
import { serve } from "../../server/harness.js";

async function example(dir, options = {}) {
  for await (const record of await exportRun(dir, "chat", options)) return JSON.parse(JSON.stringify(record));
}

test("a script's example ends as its instructions ask", async () => {
  const { messages } = await example((await runEval({ agent: ["reference"], task: ["desk:milk"] })).out);
  expect(messages[0].content).toMatch(/<DONE>\.$/);
  expect(messages.at(-1)).toEqual({ role: "assistant", content: "Done. <DONE>" });
});

test("an example in the tool dialect replays word for word on a server, and passes", async () => {
  const model = await endpoint(["Which colour?", { calls: [note("teal")] }, "Noted. <DONE>"]);
  const { out } = await runEval({ model: ["local/mock"], baseUrl: model.url, task: ["desk:ask"] });
  const { messages, tools } = await example(out, { toolDialect: true, objectArguments: true });
  const { url } = await serve({ scenarios: [await loadScenario(DESK)] });
  const env = new ToolClient(`${url}/scenarios/desk/tools`);
  const { observation } = await env.reset({ test_uid: "desk:ask" });
  expect(tools.map((tool) => tool.function.name)).toEqual((await env.listTools()).map(({ name }) => name));
  const seen = [observation.instructions, observation.task];
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function));
  for (const { name, arguments: args } of calls) seen.push((await env.callTool(name, args)).observation.result.data);
  expect(messages.filter(({ role }) => role !== "assistant").map(({ content }) => content)).toEqual(seen.slice(0, -1));
  expect(calls.at(-1)).toEqual({ name: "finish_task", arguments: { text: "Noted." } });
  expect(await env.state()).toMatchObject({ reward: 1 });
  await env.close();
});

test("an agent program's example has the calls that it made", async () => {
  const { out } = await runEval({ agentCommand: "node test/eval/program.mjs finish", task: ["desk:milk"] });
  const { messages, tools } = await example(out);
  expect([messages.at(-1).tool_calls[0].function.name, tools.length]).toEqual(["finish_task", 4]);
});

import { expect, test } from "vitest";
import { exportRun } from "../../../src/report/export/export-run.js";
import { syntheticScenario, writeSyntheticRun } from "../../runs/synthetic-run.js";

async function exported(run, options) {
  const records = [];
  for await (const record of await exportRun(await writeSyntheticRun(run), "chat", options)) records.push(record);
  return JSON.parse(JSON.stringify(records));
}

const thoughtful = (trial) => ({
  ...trial,
  transcript: [...trial.transcript, { role: "user", text: "Bye." }],
  reasoning: [{ index: 1, text: "Forty is due." }],
  asides: [{ index: 1, text: "One moment." }],
});

test("a pass becomes a tool-calling chat, with nothing private in it", async () => {
  const call = { name: "refund_order", arguments: '{"order":"O-7","amount":40}' };
  expect(await exported({ results: { reference: { "shop:a": "PWEI" } }, edit: thoughtful })).toEqual([
    {
      messages: [
        { role: "system", content: "You serve the customers of shop." },
        { role: "user", content: "Please refund order O-7." },
        { role: "assistant", content: "One moment.", tool_calls: [{ id: "c1", type: "function", function: call }] },
        { role: "tool", tool_call_id: "c1", name: "refund_order", content: '{"id":"R-1","order":"O-7","amount":40}' },
        { role: "assistant", content: "Your refund is on its way." },
      ],
      tools: [
        {
          type: "function",
          function: { name: "refund_order", description: "Refunds an order.", parameters: expect.any(Object) },
        },
      ],
      metadata: { task_uid: "shop:a", model: "reference", kind: "scripted", repetition: 1, verdict: "pass", reward: 1 },
    },
  ]);
});

test("options add failures, reasoning and object arguments, but never an error or a second copy", async () => {
  const results = { a: { "shop:a": "PWE" }, b: { "shop:a": "PPP" } };
  const run = { results, edit: (trial) => [thoughtful(trial), trial] };
  const records = await exported(run, { all: true, reasoning: true, objectArguments: true, model: "a" });
  expect(records.map(({ metadata }) => metadata.verdict)).toEqual(["pass", "fail"]);
  expect(records[0].messages[2]).toMatchObject({
    reasoning_content: "Forty is due.",
    tool_calls: [{ function: { arguments: { amount: 40 } } }],
  });
});

test("evaluation-only data is refused, and the rest of its run can be had by name", async () => {
  const open = syntheticScenario("shop");
  const scenarios = [open, syntheticScenario("exam", { rules: { ...open.rules, evaluationOnly: true } })];
  const run = { results: { m: { "shop:a": "P", "exam:a": "P" } }, plan: { scenarios } };
  await expect(exported(run)).rejects.toThrow("exam is for evaluation only");
  await expect(exported(run, { scenario: "exam" })).rejects.toMatchObject({ code: "evaluation_only" });
  expect(await exported(run, { scenario: "shop" })).toMatchObject([{ metadata: { task_uid: "shop:a" } }]);
});

test("an export for scoring says how many of its model's trials have no score", async () => {
  const dir = await writeSyntheticRun({
    results: { a: { "s:x": "PE", "s:y": "W-" }, b: { "s:x": "PP", "s:y": "WW" } },
  });
  const scoring = { forTraining: false, verdicts: () => ["pass", "fail"], convert: () => ({}) };
  const warningsOf = async (model: string) => {
    const warnings = [];
    for await (const _ of await exportRun(dir, "scoring", { model, warn: (text) => warnings.push(text) }, { scoring }));
    return warnings;
  };
  expect(await warningsOf("a")).toEqual([expect.stringContaining("with 2 trials not scored")]);
  expect(await warningsOf("b")).toEqual([]);
});

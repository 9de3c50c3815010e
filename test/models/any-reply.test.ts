import fc from "fast-check";
import { expect, test } from "vitest";
import { ModelError } from "../../src/models/model.js";
import { APIS } from "../../src/models/model-config.js";
import { fuzzing } from "../fuzzing.js";
import { CALLING, connect, converse, replayed } from "./harness.js";

const RUNS = fuzzing(20_260_101, 250);

const json = fc.jsonValue({ maxDepth: 3, stringUnit: "binary" });
const orJunk = (arbitrary) => fc.oneof({ weight: 5, arbitrary }, { weight: 1, arbitrary: json });
const loose = (fields) =>
  orJunk(
    fc.record(Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, orJunk(value)])), {
      requiredKeys: [],
    }),
  );
const list = (item) => fc.array(item, { maxLength: 3 });

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("", "<think>", "</think>", "\ud83d", "__proto__"));
const id = fc.oneof(text, fc.constantFrom("a", "call00001", "call00002"));
const written = fc.oneof(text, fc.json({ maxDepth: 3 }), json);
const number = fc.oneof(fc.nat(), fc.double());
const details = loose({ cached_tokens: number, cache_write_tokens: number, reasoning_tokens: number });
const usage = loose({
  ...{ prompt_tokens: number, completion_tokens: number, total_tokens: number, prompt_tokens_details: details },
  ...{ input_tokens: number, output_tokens: number, cache_read_input_tokens: number, input_tokens_details: details },
});
const item = loose({
  type: fc.constantFrom("text", "thinking", "tool_use", "message", "reasoning", "function_call"),
  ...{ id, call_id: id, name: text, text, thinking: text, input: written, arguments: written },
  content: list(loose({ text })),
});
const message = loose({
  content: fc.oneof(text, list(item)),
  reasoning_details: list(item),
  tool_calls: list(loose({ id, function: loose({ name: text, arguments: written }) })),
});
const reply = fc.record({
  status: fc.constantFrom(200, 200, 200, 200, 400, 429, 500),
  body: fc.oneof(
    {
      weight: 8,
      arbitrary: fc.record({ choices: list(loose({ message })), output: list(item), content: list(item), usage }),
    },
    { weight: 1, arbitrary: loose({ error: loose({ message: text, code: json, details: json }) }) },
  ),
});

test.each(APIS)("any reply over %s gives a completion or a ModelError", async (api) => {
  let next: unknown;
  let completed = 0;
  const { model } = await connect(() => next, { api, model: "anthropic/claude-sonnet-4-5", retries: 0 });
  const property = fc.asyncProperty(reply, async (sample) => {
    next = sample;
    const completions = await converse(model).catch((error) => {
      expect(error).toBeInstanceOf(ModelError);
      return [];
    });
    for (const completion of completions) {
      completed++;
      expect(completion.message.text).toBeTypeOf("string");
      for (const count of Object.values(completion.usage))
        expect(count === null || (count >= 0 && count < Infinity)).toBe(true);
    }
  });
  await fc.assert(property, RUNS);
  expect(completed).toBeGreaterThan(50);
});

test.each(APIS)("whatever calls a model writes over %s, its next request is well formed", async (api) => {
  let next: unknown;
  const { model, requests } = await connect(() => next, { api, retries: 0 });
  const call = fc.record({ id: orJunk(id), name: orJunk(text), arguments: written });
  const property = fc.asyncProperty(list(call), async (calls) => {
    next = CALLING[api](calls);
    await converse(model, 3);
    const sent = replayed(api, requests.at(-1).body);
    expect(new Set(sent.answered).size).toBe(2 * calls.length);
    expect(sent.calls.map((replay) => replay.id)).toEqual(sent.answered);
    for (const replay of sent.calls) {
      expect(replay.name).toMatch(/^[\w-]{1,64}$/);
      expect(Object.getPrototypeOf(replay.arguments)).toBe(Object.prototype);
    }
  });
  await fc.assert(property, fuzzing(20_260_101, 100));
});

test.each([
  ["chat", '{"choices":[{"message":{"reasoning_details":DEEP,"tool_calls":[{"function":{"arguments":{"a":DEEP}}}]}}]}'],
  ["responses", '{"output":[{"type":"reasoning","summary":DEEP},{"type":"function_call","arguments":{"a":DEEP}}]}'],
  ["messages", '{"content":[{"type":"thinking","thinking":DEEP},{"type":"tool_use","input":{"a":DEEP}}]}'],
])("a reply over %s that nests 100,000 deep can be stored and answered", async (api, template) => {
  const body = template.replaceAll("DEEP", "[".repeat(100_000) + "]".repeat(100_000));
  const completions = await converse((await connect([{ body }], { api })).model);
  expect(JSON.stringify(completions)).toContain("levels deep");
});

test("text too long for a frame is cut, and marked as cut", async () => {
  const { message, truncated } = await (await connect(["\u0001".repeat(2 ** 20)])).ask();
  expect(truncated).toBe(true);
  expect(JSON.stringify(message.text).length).toBeLessThan(2 ** 20);
});

import { describe, expect, test } from "vitest";
import { CALLING, connect, converse } from "./harness.js";

async function usageOf(api, usage, config = {}) {
  const { ask } = await connect([{ body: { ...CALLING[api]([]).body, usage } }], { api, ...config });
  return (await ask()).usage;
}

const prompt = { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 600 } };
const thinking = { completion_tokens_details: { reasoning_tokens: 30 } };
const OPENAI = { ...prompt, ...thinking, completion_tokens: 50, total_tokens: 1050 };
const ANTHROPIC = {
  input_tokens: 300,
  cache_read_input_tokens: 600,
  cache_creation_input_tokens: 100,
  output_tokens: 50,
  output_tokens_details: { thinking_tokens: 30 },
};

describe("token counts", () => {
  test.each([
    ["reasoning inside the output", "chat", OPENAI],
    ["reasoning beside the output", "chat", { ...OPENAI, completion_tokens: 20 }],
    ["reasoning only in the total", "chat", { ...prompt, completion_tokens: 20, total_tokens: 1050 }],
    ["reasoning beside the output, and no total", "chat", { ...prompt, ...thinking, completion_tokens: 20 }],
    ["the cache beside the input", "messages", ANTHROPIC],
    [
      "Responses' names",
      "responses",
      {
        input_tokens: 1000,
        input_tokens_details: { cached_tokens: 600 },
        output_tokens: 50,
        output_tokens_details: { reasoning_tokens: 30 },
      },
    ],
  ])("with %s come out the same", async (_name, api, usage) => {
    const expected = { requests: 1, input: 1000, cachedInput: 600, output: 50, reasoning: 30, costUsd: null };
    expect(await usageOf(api, usage)).toEqual(expected);
  });

  test.each([
    ["chat", undefined],
    ["chat", { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }],
    ["chat", { prompt_tokens: "many", completion_tokens: -1 }],
    ["responses", null],
    ["messages", {}],
  ])("over %s given as %j are null, and so is the cost", async (api, usage) => {
    const unknown = { requests: 1, input: null, cachedInput: null, output: null, reasoning: null, costUsd: null };
    expect(await usageOf(api, usage, { model: "openai/gpt-4o" })).toEqual(unknown);
  });

  test("of a failed attempt are added to the completion's", async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 1 };
    const { ask } = await connect([{ body: { choices: [], usage } }, { text: "Hi.", usage }]);
    expect((await ask()).usage).toMatchObject({ requests: 2, input: 20, output: 2 });
  });
});

describe("cost in millionths of a dollar", () => {
  const prices = { input: 1, cached_input: 0.5, cache_write: 2, output: 10 };
  test.each([
    ["from the list", "chat", OPENAI, { model: "openai/gpt-4o" }, 400 * 2.5 + 600 * 1.25 + 50 * 10],
    ["of a deployment", "chat", OPENAI, { model: "azure/prod", priced_as: "gpt-4o" }, 2250],
    ["with cache writes", "messages", ANTHROPIC, { model: "anthropic/claude-sonnet-4-5" }, 900 + 180 + 375 + 750],
    ["from the config", "messages", ANTHROPIC, { model: "anthropic/claude-sonnet-4-5", prices }, 300 + 300 + 200 + 500],
    ["as OpenRouter charged it", "chat", { ...OPENAI, cost: 0.007 }, { model: "openrouter/openai/gpt-4o" }, 7000],
    ["of a free model that counts nothing", "chat", undefined, { prices: { input: 0, output: 0 } }, 0],
  ])("is worked out %s", async (_name, api, usage, config, expected) => {
    expect((await usageOf(api, usage, config)).costUsd).toEqual(expect.closeTo(expected / 1e6, 9));
  });

  test.each(["openai/no-such-model", "local/gpt-4o", "ollama/gpt-4o"])("is unknown for %s", async (model) => {
    expect((await usageOf("chat", OPENAI, { model })).costUsd).toBeNull();
  });
});

test.each([
  [[100, 200, 300, 400], 0],
  [[100, 4096, 4096, 4090], 1],
])("prompts of %j tokens give %i warnings of a silent cut", async (sizes, count) => {
  const script = sizes.map((size) => ({ calls: [{ name: "rent" }], usage: { prompt_tokens: size } }));
  const { model, warnings } = await connect(script, { model: "ollama/m" });
  await converse(model, 4);
  expect(warnings).toEqual(Array(count).fill(expect.stringContaining("stopped growing at 4096 tokens")));
});

import { describe, expect, test } from "vitest";
import { APIS } from "../../../src/models/model-config.js";
import { ASK, CALLING, chatReply, connect, converse, failure, RENT } from "../harness.js";

const SCHEMA = { responseSchema: { name: "answer", schema: { type: "object" } } };

describe("reasoning comes back untouched", () => {
  const call = { id: "c1", type: "function", function: { name: "rent", arguments: "{}" } };
  const signed = { google: { thought_signature: "c2ln" } };

  test.each([
    ["reasoning_content", { content: "", reasoning_content: "Hm.", tool_calls: [call] }, "Hm."],
    ["reasoning_details", { content: "Hi.", reasoning_details: [{ text: "Hm.", signature: "c2ln" }] }, "Hm."],
    [
      "extra_content",
      {
        content: "",
        tool_calls: [
          { ...call, extra_content: signed },
          { ...call, id: "c2" },
        ],
      },
      undefined,
    ],
    ["think tags", { content: "<think>Hm.</think>\nHi." }, "Hm."],
    ["a closing tag alone", { content: "Hm.</think>Hi." }, "Hm."],
    ["content parts", { content: [{ type: "thinking", thinking: [{ text: "Hm." }] }, { text: "Hi." }] }, "Hm."],
  ])("as %s", async (_name, fields, reasoning) => {
    const { model, requests } = await connect([chatReply(fields)]);
    const [{ message }] = await converse(model);
    expect([message.text, message.reasoning]).toEqual([fields.tool_calls ? "" : "Hi.", reasoning]);
    expect(requests[1].body.messages[1]).toEqual({ role: "assistant", ...fields });
  });

  test("as thinking blocks, with a batch's results in one turn", async () => {
    const content = [
      { type: "thinking", thinking: "Hm.", signature: "c2ln" },
      { type: "redacted_thinking", data: "ZGF0YQ" },
      { type: "text", text: "Renting." },
      { type: "tool_use", id: "toolu_1", name: "rent", input: { bike: 1 } },
      { type: "tool_use", id: "toolu_2", name: "rent", input: { bike: 2 } },
    ];
    const { model, requests } = await connect([{ body: { content } }], { model: "anthropic/claude" });
    expect((await converse(model))[0].message).toMatchObject({ text: "Renting.", reasoning: "Hm." });
    const result = (id) => ({ type: "tool_result", tool_use_id: id, content: "done", is_error: false });
    expect(requests[1].body.messages.slice(1)).toEqual([
      { role: "assistant", content },
      { role: "user", content: [result("toolu_1"), { ...result("toolu_2"), cache_control: { type: "ephemeral" } }] },
    ]);
  });

  const thought = { type: "reasoning", id: "rs_1", summary: [{ text: "Hm." }], encrypted_content: "ZW5j" };

  test("as Responses items", async () => {
    const output = [
      thought,
      { type: "message", id: "m1", role: "assistant", phase: "commentary", content: [{ text: "Renting." }] },
      { type: "function_call", id: "fc_1", call_id: "c1", name: "rent", arguments: '{"bike":1}' },
    ];
    const { model, requests } = await connect([{ body: { status: "completed", output } }], { api: "responses" });
    expect((await converse(model))[0].message).toMatchObject({ text: "Renting.", reasoning: "Hm." });
    expect(requests[1].body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
    const result = { type: "function_call_output", call_id: "c1", output: "done" };
    expect(requests[1].body.input.slice(1)).toEqual([...output, result]);
  });

  test("except where it was cut off from its answer", async () => {
    const { model, requests } = await connect([{ body: { status: "incomplete", output: [thought] } }], {
      api: "responses",
    });
    expect((await converse(model))[0].truncated).toBe(true);
    expect(requests[1].body.input[1]).toEqual({ role: "assistant", content: "(empty)" });
  });
});

describe("a request", () => {
  async function sent(config, request = {}) {
    const { ask, requests } = await connect([CALLING[config.api ?? "chat"]([])], config);
    await ask(request);
    return requests[0].body;
  }

  test.each([
    ["chat", ["messages", "model"]],
    ["responses", ["include", "input", "model", "store"]],
    ["messages", ["max_tokens", "messages", "model"]],
  ])("over %s holds no sampling value that wasn't asked for", async (api, fields) => {
    expect(Object.keys(await sent({ api, parallel_tool_calls: false }, { tools: [] })).sort()).toEqual(fields);
  });

  const oneCall = { parallel_tool_calls: false };
  test.each([
    [{ model: "openai/m" }, { max_completion_tokens: 9, reasoning_effort: "low", ...oneCall }],
    [{ model: "local/m" }, { max_tokens: 9, reasoning_effort: "low" }],
    [{ model: "openrouter/a/b" }, { model: "a/b", reasoning: { effort: "low" } }],
    [
      { api: "responses", extra_body: { reasoning: { summary: "auto" } } },
      { max_output_tokens: 9, reasoning: { effort: "low", summary: "auto" }, ...oneCall },
    ],
    [{ api: "messages" }, { output_config: { effort: "low" }, tool_choice: { disable_parallel_tool_use: true } }],
  ])("for %j spells the settings its own way", async (config, expected) => {
    const settings = { temperature: 0, max_tokens: 9, reasoning_effort: "low", ...oneCall };
    expect(await sent({ ...settings, ...config }, { tools: [RENT] })).toMatchObject({ temperature: 0, ...expected });
  });

  test("over Responses turns strict off", async () => {
    expect((await sent({ api: "responses" }, { tools: [RENT] })).tools).toEqual([
      { type: "function", name: "rent", description: RENT.description, parameters: RENT.inputSchema, strict: false },
    ]);
  });

  test("never has null content, which Ollama refuses", async () => {
    const { model, requests } = await connect([{ calls: [{ name: "rent" }] }, {}], { model: "ollama/m" });
    await converse(model, 3);
    expect(requests[2].body.messages.map(({ content }) => content)).toEqual([
      ASK.text,
      "",
      "done",
      "(empty)",
      "Go on.",
    ]);
  });

  test("never has empty text, which Anthropic refuses", async () => {
    const messages = [
      { role: "system", text: "" },
      { role: "user", text: " " },
      { role: "assistant", text: "\n", calls: [{ id: "functions.rent:0", name: "rent", arguments: {} }] },
      { role: "tool", callId: "functions.rent:0", name: "rent", text: "", isError: true },
      { role: "assistant", text: "", calls: [] },
      ASK,
    ];
    const body = await sent({ api: "messages" }, { messages });
    expect(JSON.stringify(body)).not.toMatch(/"(?: |\\n)?"|functions\./);
    expect(body.messages.map(({ content }) => content.length)).toEqual([1, 1, 1, 1, 1]);
  });

  test("has no anyOf at the top of a schema, which Anthropic refuses", async () => {
    const branch = (kind, field) => ({ properties: { kind: { const: kind }, [field]: {} }, required: ["kind", field] });
    const inputSchema = {
      anyOf: [branch("bike", "frame"), { $ref: "#/$defs/car" }],
      $defs: { car: branch("car", "plate") },
    };
    expect((await sent({ api: "messages" }, { tools: [{ ...RENT, inputSchema }] })).tools[0].input_schema).toEqual({
      type: "object",
      $defs: inputSchema.$defs,
      description: "Give one of: {kind, frame}, {kind, plate}.",
      properties: { kind: { anyOf: [{ const: "bike" }, { const: "car" }] }, frame: {}, plate: {} },
      required: ["kind"],
    });
  });

  test.each(APIS)("over %s drops a response schema that is refused, and says so once", async (api) => {
    const refusal = failure(400, { message: "'json_schema' is not supported with this model." });
    const { ask, requests, warnings } = await connect([refusal, CALLING[api]([])], { api });
    await ask(SCHEMA);
    await ask(SCHEMA);
    expect(requests.map(({ body }) => JSON.stringify(body).includes("json_schema"))).toEqual([true, false, false]);
    expect(warnings).toEqual([expect.stringContaining("no response schema")]);
  });

  test("stops asking for encrypted reasoning from a model that has none", async () => {
    const refusal = failure(400, { message: "Encrypted content is not supported with this model." });
    const { ask, requests } = await connect([refusal, CALLING.responses([])], { api: "responses" });
    await ask();
    expect(requests[1].body.include).toBeUndefined();
  });
});

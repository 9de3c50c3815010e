import { describe, expect, test } from "vitest";
import { createModel } from "../../src/models/create-model.js";
import { ASK, CALLING, connect, converse, failure, KEY } from "./harness.js";

const CLAUDE = { model: "anthropic/claude-x" };
const HELLO = { body: { content: [{ type: "text", text: "Hi." }] } };
const MARK = { cache_control: { type: "ephemeral" } };

const stream = (...events) => ({
  headers: { "content-type": "text/event-stream" },
  body: events.map((event) => `event: ${event.type}\r\ndata: ${JSON.stringify(event)}\r\n\r\n`).join(""),
});
const block = (index, content_block, ...deltas) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];
const START = {
  type: "message_start",
  message: { content: [], usage: { input_tokens: 5, cache_read_input_tokens: 95 } },
};
const ending = (stop_reason) => [
  { type: "message_delta", delta: { stop_reason }, usage: { input_tokens: null, output_tokens: 30_000 } },
  { type: "message_stop" },
];
const call = (index, ...parts) =>
  block(
    index,
    { type: "tool_use", id: `t${index}`, name: "rent", input: {} },
    ...parts.map((partial_json) => ({ partial_json })),
  );

describe("the output limit", () => {
  const limits = (requests) => requests.map(({ body }) => [body.max_tokens, body.stream]);

  test("is the one that the Models API lists, which is asked once", async () => {
    const { ask, requests, probes } = await connect([HELLO], CLAUDE, {}, { body: { max_tokens: 64_000 } });
    await Promise.all([ask(), ask()]);
    expect(limits(requests)).toEqual(Array(2).fill([64_000, true]));
    expect(probes.map(({ path }) => path)).toEqual(["/v1/models/claude-x"]);
  });

  test("is learnt from a refusal where nothing lists it", async () => {
    const over = failure(400, "max_tokens: 128000 > 4096, which is the maximum allowed number of output tokens");
    const { ask, requests } = await connect([over, HELLO], CLAUDE, {}, failure(404, "No."));
    await ask();
    await ask();
    expect(limits(requests)).toEqual([[128_000, true], ...Array(2).fill([4096, undefined])]);
  });

  test("is lowered for one request when the conversation is long, unless the config set it", async () => {
    const tight = failure(400, "input length and `max_tokens` exceed context limit: 190000 + 128000 > 200000");
    const { ask, requests } = await connect([tight, HELLO], CLAUDE);
    await ask();
    await ask();
    expect(requests.map(({ body }) => body.max_tokens)).toEqual([128_000, 10_000, 128_000]);
    const pinned = await connect([tight, HELLO], { ...CLAUDE, max_tokens: 128_000 });
    await expect(pinned.ask()).rejects.toMatchObject({ code: "context_overflow" });
  });

  test("stays at 8192 for another model, and in a resumed run that has that on record", async () => {
    const other = await connect([HELLO], { api: "messages" });
    await other.ask();
    const resumed = await connect([HELLO], CLAUDE);
    const recorded = { ...resumed.model.settings, parameters: { max_tokens: 8192 } };
    resumed.model.adoptSettings(recorded);
    await resumed.ask();
    expect(limits([...other.requests, ...resumed.requests])).toEqual(Array(2).fill([8192, undefined]));
    expect(resumed.model.settings).toEqual(recorded);
  });
});

describe("a streamed reply", () => {
  test("gives its text, calls and usage, and its thinking goes back signed", async () => {
    const thought = block(0, { type: "thinking" }, { thinking: "Hm" }, { thinking: "m." }, { signature: "sig" });
    const text = block(1, { type: "text", text: "" }, { text: "On\n\n" }, { text: "it." });
    const events = [START, { type: "ping" }, ...thought, ...text, ...call(2, '{"days', '": 2}'), ...call(3, "")];
    const { model, requests } = await connect([stream(...events, ...ending("tool_use"))], CLAUDE);
    const [{ message, usage, truncated }] = await converse(model);
    expect(message).toMatchObject({ text: "On\n\nit.", reasoning: "Hmm." });
    expect(message.calls.map((each) => each.arguments)).toEqual([{ days: 2 }, {}]);
    expect([usage.input, usage.cachedInput, usage.output, truncated]).toEqual([100, 95, 30_000, false]);
    expect(requests[1].body.messages[1].content).toEqual([
      { type: "thinking", thinking: "Hmm.", signature: "sig" },
      { type: "text", text: "On\n\nit." },
      { type: "tool_use", id: "t2", name: "rent", input: { days: 2 } },
      { type: "tool_use", id: "t3", name: "rent", input: {} },
    ]);
  });

  test("that the limit cut inside a call is marked as cut, and the call is not run", async () => {
    const { ask } = await connect([stream(START, ...call(0, '{"days": 2'), ...ending("max_tokens"))], CLAUDE);
    expect(await ask()).toMatchObject({ truncated: true, message: { calls: [{ parseError: expect.any(String) }] } });
  });

  test.each([
    ["bad_reply", [START, ...call(0, "{}")]],
    ["server_error", [START, { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }]],
  ])("that breaks off is %s, and is retried", async (code, events) => {
    const { ask, requests } = await connect([stream(...events)], { ...CLAUDE, retries: 1 });
    await expect(ask()).rejects.toMatchObject({ kind: "outage", code });
    expect(requests).toHaveLength(2);
  });
});

describe("the prompt cache", () => {
  /** The texts that are marked in the last of three requests. */
  async function marked(config) {
    const { model, requests } = await connect(
      [CALLING[config.model.includes("router") ? "chat" : "messages"]([])],
      config,
    );
    const reply = { role: "assistant", text: "Which?", calls: [] };
    const user = (text) => ({ role: "user", text });
    await model.complete({ messages: [{ role: "system", text: "Rules" }, ASK, reply, user("A"), reply, user("B")] });
    const { system = [], messages } = requests[0].body;
    const blocks = [system, ...messages.map(({ content }) => content)].flat();
    return blocks.filter((each) => each.cache_control).map(({ text }) => text);
  }

  test.each(["anthropic/claude-x", "bedrock/anthropic.claude-x", "openrouter/anthropic/claude-x"])(
    "is marked at the system message and the last two user turns for %s",
    async (model) => expect(await marked({ model })).toEqual(["Rules", "A", "B"]),
  );

  test.each([
    { ...CLAUDE, prompt_cache: false },
    { ...CLAUDE, extra_body: MARK },
    { model: "openrouter/openai/gpt-5" },
    { model: "local/qwen", api: "messages" },
  ])("is not marked for %j", async (config) => expect(await marked(config)).toEqual([]));
});

test("the effort minimal is refused before anything is sent", async () => {
  await expect(connect([], { ...CLAUDE, reasoning_effort: "minimal" })).rejects.toThrow(
    /no reasoning_effort "minimal"/,
  );
});

describe("other hosts", () => {
  const VERTEX = { VERTEX_ACCESS_TOKEN: KEY, ANTHROPIC_VERTEX_PROJECT_ID: "shop-1", CLOUD_ML_REGION: "us-east5" };
  const PATH = "/v1/projects/shop-1/locations/us-east5/publishers/anthropic/models/claude-x@20260101";

  test("Bedrock gets its own key as a bearer token", async () => {
    const env = { AWS_BEARER_TOKEN_BEDROCK: KEY, ANTHROPIC_API_KEY: "other" };
    const { ask, requests } = await connect([HELLO], { model: "bedrock/anthropic.claude-x" }, { env, apiKey: "" });
    await ask();
    const headers = { authorization: `Bearer ${KEY}`, "anthropic-version": "2023-06-01" };
    expect(requests[0]).toMatchObject({ path: "/v1/messages", headers, body: { model: "anthropic.claude-x" } });
    expect(requests[0].headers).not.toHaveProperty("x-api-key");
  });

  test.each([
    [undefined, "streamRawPredict"],
    [1000, "rawPredict"],
  ])("Vertex gets the model in the URL and the version in the body, with max_tokens %s", async (max_tokens, verb) => {
    const config = { model: "vertex/claude-x@20260101", max_tokens };
    const { ask, requests } = await connect([HELLO], config, { env: VERTEX, apiKey: "" });
    await ask();
    const [{ path, headers, body }] = requests;
    expect([path, headers.authorization]).toEqual([`${PATH}:${verb}`, `Bearer ${KEY}`]);
    expect([body.anthropic_version, body.model, headers["anthropic-version"]]).toEqual([
      "vertex-2023-10-16",
      undefined,
      undefined,
    ]);
  });

  // These clients are only described. They send nothing.
  const urlOf = (model, env) => createModel({ model }, { env, keyless: true }).settings.url;

  test("the region picks the host", () => {
    expect(urlOf("bedrock/m", { AWS_REGION: "eu-west-1" })).toBe(
      "https://bedrock-mantle.eu-west-1.api.aws/anthropic/v1/messages",
    );
    const hosts = ["us-east5", "global", "eu"].map(
      (CLOUD_ML_REGION) => new URL(urlOf("vertex/m", { ...VERTEX, CLOUD_ML_REGION })).host,
    );
    expect(hosts).toEqual(
      ["us-east5-aiplatform", "aiplatform", "aiplatform.eu.rep"].map((it) => `${it}.googleapis.com`),
    );
  });

  test.each([
    ["bedrock/m", {}, /AWS_REGION to be set/],
    ["bedrock/m", { AWS_REGION: "eu.example/" }, /AWS_REGION to hold only/],
    ["vertex/m", { CLOUD_ML_REGION: "global" }, /ANTHROPIC_VERTEX_PROJECT_ID to be set/],
  ])("%s with %j says what is missing", (model, env, message) => {
    expect(() => urlOf(model, env)).toThrow(message);
  });
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { show } from "../../../../src/cli/reading/show.js";
import { captured, endpoint, entry, manifestOf, note, refusal, runEval } from "../../desk.js";
import { mcp, puppet } from "./puppet.js";
import { eventText, STREAM_HEADERS, wireOf, wireReply } from "./scripted-model.js";

const PATHS = { chat: "/chat/completions", responses: "/responses", messages: "/messages" };
const prices = { input: 10, cached_input: 1, output: 100 };
const COST = (800 * 10 + 200 * 1 + 50 * 100) / 1e6;
const REAL_KEY = "real-key-0123456789";

const post = (env, path, body = {}, init = {}) =>
  fetch(env.OPENAI_BASE_URL + path, {
    method: "POST",
    headers: { authorization: `Bearer ${env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "mock", messages: [], ...body }),
    ...init,
  });
const ask = async (env, body = {}) => (await post(env, PATHS.chat, body)).text().catch(() => "broken");
const hello = (request) => wireReply({ text: "Hello." }, request);
const modelAt = (mock, more = {}) => ({ model: entry(mock, { prices, ...more }) });

it.each(Object.keys(PATHS).flatMap((api) => [false, true].map((stream) => ({ api, stream }))))(
  "forwards $api with stream $stream unchanged, and records its usage, cost and content",
  async ({ api, stream }) => {
    const said = { text: "One moment é.", thought: "They want milk.", call: note("milk") };
    const mock = await endpoint((request) => wireReply(said, request));
    const { line } = await puppet(
      async (env) => {
        const got = await (await post(env, PATHS[api], { stream })).text();
        const { body } = wireReply(said, { path: PATHS[api], headers: {}, body: { stream } });
        expect(got).toBe(stream ? body : JSON.stringify(body));
        await mcp(env.AFTERSTATE_MCP_URL, "tools/call", note("milk"));
        return "echo Noted.";
      },
      modelAt(mock),
      { task: ["desk:milk"] },
    );
    expect(mock.requests).toMatchObject([{ path: `/v1${PATHS[api]}` }]);
    const usage = { requests: 1, input_tokens: 1000, cached_input_tokens: 200, output_tokens: 50, cost_usd: COST };
    expect(line).toMatchObject({
      verdict: "pass",
      usage: { agent: usage },
      reasoning: [{ index: 1, text: said.thought }],
      asides: [{ index: 1, text: said.text }],
      model_replies: [
        { model: "mock", text: said.text, calls: [{ name: "add_note", arguments: '{"text":"milk"}' }], usage },
      ],
    });
  },
);

it("shows a model the floats of its earlier calls as it wrote them", async () => {
  const mock = await endpoint(hello);
  const messages = '"messages":[{"role":"assistant","content":[{"type":"tool_use","input":{"a":[2.0,2]}}]}]';
  await puppet(async (env) => void (await post(env, PATHS.messages, {}, { body: `{${messages}}` })), modelAt(mock));
  expect(mock.requests[0].text).toContain(messages);
});

it("passes a stream on as it comes, and counts it though the program hangs up", async () => {
  let finish = () => {};
  const mock = await endpoint((request) => ({
    raw(response) {
      const [first, ...rest] = wireOf({ text: "Hello." }, request).events.map(eventText);
      response.writeHead(200, STREAM_HEADERS).write(first);
      finish = () => response.end(rest.join(""));
    },
  }));
  const { line } = await puppet(async (env) => {
    const reader = (await post(env, PATHS.chat, { stream: true })).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toContain("assistant");
    await reader.cancel();
    setTimeout(finish, 200);
    return "echo No.";
  }, modelAt(mock));
  expect(line).toMatchObject({ verdict: "pass", usage: { agent: { cost_usd: COST } } });
});

it("keeps the real key from the program and the run, even when the endpoint echoes it", async () => {
  vi.stubEnv("OPENAI_API_KEY", REAL_KEY);
  const echo = (request) => ({ text: `You sent ${request.headers.authorization}` });
  const mock = await endpoint((request, index) =>
    index === 0 ? refusal(400, echo(request).text) : wireReply(echo(request), request),
  );
  const program = { model: { model: "openai/mock", base_url: mock.url }, env: ["OPENAI_API_KEY"] };
  const { out } = await puppet(async (env) => {
    const seen = [await ask(env), await ask(env), JSON.stringify(env)];
    expect(seen.join()).toMatch(/Bearer \[hidden\].*Bearer \[hidden\]/);
    expect(seen.join()).not.toContain(REAL_KEY);
    return "env >&2";
  }, program);
  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${REAL_KEY}`));
  for (const name of ["trials.jsonl", "manifest.json"]) {
    expect(readFileSync(join(out, name), "utf8")).not.toMatch(/real-key|afterstate-[\da-f]{48}/);
  }
  vi.stubEnv("COPY", REAL_KEY);
  const leaky = runEval({}, { programs: [{ ...program, command: "true", env: ["COPY"] }] });
  await expect(leaky).rejects.toThrow("COPY holds the real key");
});

it("forwards only its routes, only with this trial's key, and only to the configured endpoint", async () => {
  const elsewhere = await endpoint(["Hello."]);
  const redirect = { status: 307, headers: { location: `${elsewhere.url}/chat/completions` }, body: "" };
  const mock = await endpoint((request, index) => (index === 0 ? redirect : hello(request)));
  const earlier: Record<string, string> = {};
  await puppet(async (env) => void Object.assign(earlier, env), modelAt(mock));
  await expect(post(earlier, PATHS.chat)).rejects.toThrow();
  await puppet(async (env) => {
    const statusOf = async (...args) => (await post(env, ...args)).status;
    expect((await post({ ...env, OPENAI_API_KEY: earlier.OPENAI_API_KEY }, PATHS.chat)).status).toBe(401);
    for (const path of ["/files", "/embeddings", "/responses/../../admin", `/${elsewhere.url}/chat/completions`]) {
      expect(await statusOf(path)).toBe(404);
    }
    expect(await statusOf(PATHS.chat, {}, { body: "[1" })).toBe(400);
    expect(await statusOf(PATHS.responses, { background: true })).toBe(400);
    expect(mock.requests).toEqual([]);
    expect(await statusOf(PATHS.chat)).toBe(502);
    const headers = { "x-api-key": env.ANTHROPIC_API_KEY, "anthropic-beta": "b", "x-forwarded-host": "elsewhere" };
    await fetch(`${env.ANTHROPIC_BASE_URL}/v1/messages?beta=true`, { method: "POST", headers, body: "{}" });
  }, modelAt(mock));
  expect(elsewhere.requests).toEqual([]);
  const { path, headers } = mock.requests[1];
  expect([path, headers["anthropic-beta"], headers["x-forwarded-host"], headers["x-api-key"]]).toEqual([
    "/v1/messages",
    "b",
    undefined,
    undefined,
  ]);
});

it("gives each request the named model and its settings, and says so", async () => {
  const mock = await endpoint(hello);
  const body = '{"model":"other","temperature":1}';
  const { stderr } = await puppet(
    async (env) => void (await post(env, PATHS.chat, {}, { body })),
    modelAt(mock, { temperature: 0 }),
  );
  expect(mock.requests[0].body).toMatchObject({ model: "mock", temperature: 0 });
  expect(stderr).toContain('asks for the model "other", and gets local/mock');
});

it("with provider/* leaves each request its model, and prices it by that", async () => {
  vi.stubEnv("OPENAI_API_KEY", REAL_KEY);
  const mock = await endpoint(hello);
  const { line, out } = await puppet(
    async (env) => {
      for (const model of ["gpt-5", "gpt-5-mini"]) await ask(env, { model });
      return "echo No.";
    },
    { model: { model: "openai/*", base_url: mock.url } },
    { maxCost: 1 },
  );
  expect(mock.requests.map(({ body }) => body.model)).toEqual(["gpt-5", "gpt-5-mini"]);
  const costs = [800 * 1.25 + 200 * 0.125 + 50 * 10, 800 * 0.25 + 200 * 0.025 + 50 * 2];
  expect(line.model_replies.map(({ usage }) => Math.round(usage.cost_usd * 1e6))).toEqual(costs);
  expect(manifestOf(out).models[0].settings).toMatchObject({ model: "openai/*", url: `${mock.url}/chat/completions` });
  expect((await captured(() => show(out, undefined, {}))).stdout).toMatch(/model +Hello.\n +agent +No./);
});

const cutStream = (request) => {
  const body = wireOf({ text: "Hello." }, request).events.slice(0, 2).map(eventText).join("");
  return { headers: STREAM_HEADERS, body };
};
const OUTAGE = { verdict: "system_error", stage: "provider" };
const CRASH = { verdict: "fail", finish_reason: "agent_crash" };

it.each([
  ["a 503, then a crash", () => refusal(503, "Overloaded"), "exit 1", OUTAGE],
  ["a 429, then an apology", () => refusal(429, "Slow down"), "echo Sorry.", OUTAGE],
  ["rubbish", () => ({ body: "<html>" }), "exit 1", OUTAGE],
  ["an error in a 200", () => ({ body: { error: { message: "Down", code: 502 } } }), "echo Sorry.", OUTAGE],
  ["a stream that breaks off", cutStream, "echo Hel", OUTAGE],
  ["a dropped connection", () => ({ raw: (response) => response.destroy() }), "exit 1", OUTAGE],
  ["a 400 for the program's request", () => refusal(400, "messages: bad role"), "exit 1", CRASH],
  ["a good reply, then a crash", hello, "exit 1", CRASH],
])("puts %s down to the agent or the provider, whichever is at fault", async (_, script, ending, expected) => {
  const mock = await endpoint(script);
  const { line } = await puppet(async (env) => (await ask(env, { stream: true })) && ending, modelAt(mock));
  expect(line).toMatchObject(expected);
});

it("grades no apology for an outage that is sent through finish_task", async () => {
  const mock = await endpoint([refusal(503, "Overloaded")]);
  const { line } = await puppet(async (env) => {
    await ask(env);
    await mcp(env.AFTERSTATE_MCP_URL, "tools/call", { name: "finish_task", arguments: { text: "Sorry." } });
  }, modelAt(mock));
  expect(line).toMatchObject({ ...OUTAGE, error: expect.stringContaining("Overloaded") });
});

it.each([
  ["by the relay", 1, 1, "exit 1", CRASH],
  ["by the program", 0, 2, "exit 1", CRASH],
  ["by the program, which then replies", 0, 2, "echo No.", { verdict: "pass" }],
])("forgets a failure that was tried again %s", async (_, retries, tries, ending, expected) => {
  const mock = await endpoint((request, index) => (index === 0 ? refusal(503, "Overloaded") : hello(request)));
  const { line } = await puppet(
    async (env) => {
      for (let done = 0; done < tries; done++) await ask(env);
      return ending;
    },
    modelAt(mock, { retries, max_retry_wait: 0 }),
  );
  expect([mock.requests.length, line]).toMatchObject([2, { ...expected, usage: { agent: { cost_usd: COST } } }]);
});

it("blames an endpoint that hangs, and not the program that ran out of time waiting", async () => {
  const mock = await endpoint([{ raw: () => {} }]);
  const { line } = await puppet(async (env) => void (await ask(env).catch(() => {})), { ...modelAt(mock), seconds: 3 });
  expect(line).toMatchObject({ ...OUTAGE, error: expect.stringContaining("no reply in time") });
});

it("stops the run at a refused key or a wire format that the model lacks, and before it at a refused key", async () => {
  const refused = refusal(401, "Incorrect API key.");
  const mock = await endpoint([refused], refused);
  const many = { repeat: 9, concurrency: 1 };
  const crash = async (env) => (await ask(env)) && "exit 1";
  expect((await puppet(crash, modelAt(mock), many)).lines).toMatchObject([OUTAGE]);
  const programs = [{ command: "true", ...modelAt(mock) }];
  await expect(runEval({ preflight: true, skipJudged: true }, { programs })).rejects.toThrow(
    `GET ${mock.url}/models: the key was refused`,
  );
  vi.stubEnv("ANTHROPIC_API_KEY", REAL_KEY);
  const { lines } = await puppet(crash, modelAt(mock, { model: "anthropic/claude" }), many);
  expect(lines).toMatchObject([{ error: expect.stringContaining("speaks the chat api") }]);
});

it("forwards nothing more once --max-cost is reached, and records what was spent", async () => {
  const mock = await endpoint(hello);
  const { line, stderr } = await puppet(
    async (env) => {
      for (let asked = 0; asked < 5; asked++) await ask(env).catch(() => {});
    },
    modelAt(mock),
    { maxCost: COST * 1.5 },
  );
  expect(mock.requests).toHaveLength(2);
  expect(line).toMatchObject({ verdict: "interrupted", usage: { agent: { cost_usd: 2 * COST } } });
  expect(stderr).toContain("Stopped at --max-cost");
});

it("records an unknown cost for a program that bypassed the relay, and for a reply without usage", async () => {
  const mock = await endpoint([{ text: "Hello.", usage: undefined }]);
  const { line, stderr } = await puppet(async () => "echo No.", modelAt(mock));
  expect([line.usage.agent.cost_usd, stderr]).toEqual([
    null,
    expect.stringContaining("sent nothing to OPENAI_BASE_URL"),
  ]);
  const silent = await puppet(async (env) => (await ask(env)) && "echo No.", modelAt(mock));
  expect(silent.line.usage.agent).toMatchObject({ requests: 1, cost_usd: null });
});

it("addresses Azure and Vertex as they expect", async () => {
  const mock = await endpoint(hello);
  const variables = {
    AZURE_OPENAI_API_KEY: REAL_KEY,
    VERTEX_ACCESS_TOKEN: REAL_KEY,
    CLOUD_ML_REGION: "r",
    GOOGLE_CLOUD_PROJECT: "p",
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const azure = { model: "azure/mine", base_url: new URL(mock.url).origin, api_version: "2024-10-21" };
  await puppet(async (env) => void (await ask(env)), { model: azure });
  const vertex = { model: "vertex/claude", base_url: mock.url };
  await puppet(async (env) => void (await (await post(env, PATHS.messages, { stream: true })).text()), {
    model: vertex,
  });
  expect(mock.requests).toMatchObject([
    { path: "/openai/deployments/mine/chat/completions?api-version=2024-10-21", headers: { "api-key": REAL_KEY } },
    {
      path: expect.stringMatching(/models\/claude:streamRawPredict$/),
      body: { anthropic_version: "vertex-2023-10-16" },
    },
  ]);
  expect(mock.requests[1].body).not.toHaveProperty("model");
});

it("reads the usage of Groq's streams and of a stream that ends in an error, and takes an unknown status", async () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 50 };
  const stream = (last) => {
    const body = [{ choices: [{ delta: { content: "Hi" } }] }, last, "[DONE]"].map(eventText).join("");
    return { headers: STREAM_HEADERS, body };
  };
  const mock = await endpoint([
    stream({ choices: [{ delta: {}, finish_reason: "stop" }], x_groq: { usage } }),
    stream({ error: { code: 400, message: "Token limit reached" }, usage }),
    stream({ error: { code: "tool_use_failed", message: "No such tool" } }),
    { body: { status: "complete", output: [], usage: { input_tokens: 1000, output_tokens: 50 } } },
  ]);
  const { line } = await puppet(async (env) => {
    for (let asked = 0; asked < 3; asked++) await ask(env, { stream: true });
    await post(env, PATHS.responses);
    return "echo No.";
  }, modelAt(mock));
  expect(line).toMatchObject({ verdict: "pass", usage: { agent: { input_tokens: 3000, output_tokens: 150 } } });
});

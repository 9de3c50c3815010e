import { describe, expect, test } from "vitest";
import { classifyErrorReply } from "../../src/models/http/classify.js";
import { chatReply, connect, failure } from "./harness.js";

const errorReply = (status, message, more = {}) => failure(status, { message, ...more });
const GEMINI_LIMIT = "You exceeded your current quota, please check your plan and billing details.";
const VLLM_MAX_TOKENS =
  "'max_tokens' or 'max_completion_tokens' is too large: 4000. This model's maximum context length is 4096 tokens and your request has 900 input tokens.";
const MISALIGNED = errorReply(403, "Stopped.", { code: "misalignment_policy_violation" });
const retryInfo = (retryDelay) => ({ details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay }] });

const NOT_RETRIED = {
  "context context_overflow": [
    errorReply(400, "Too much.", { code: "context_length_exceeded" }),
    { status: 400, body: { object: "error", message: "This model's maximum context length is 4096 tokens." } },
    errorReply(400, "prompt is too long: 210000 tokens > 200000 maximum"),
    errorReply(400, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000"),
    errorReply(400, "request (9000 tokens) exceeds the available context size (8192 tokens)"),
    errorReply(400, "Your input exceeds the context window of this model."),
    errorReply(400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192."),
    errorReply(400, "Provider returned error", { metadata: { raw: '{"message":"prompt is too long"}' } }),
    errorReply(200, "This endpoint's maximum context length is 8192 tokens.", { code: 400 }),
    {
      status: 400,
      body: [{ error: { message: "The input token count (9) exceeds the maximum number allowed (8)." } }],
    },
    errorReply(400, VLLM_MAX_TOKENS),
    errorReply(413, "Input validation error: the prompt is too long."),
  ],
  "output malformed_output": [
    errorReply(500, "Failed to parse tool call arguments as JSON"),
    failure(500, 'error parsing tool call: raw=\'{"note": "credit balance, rate_limit"\''),
    errorReply(400, "Failed to call a function.", { code: "tool_use_failed" }),
    chatReply({}, { finish_reason: "error", native_finish_reason: "MALFORMED_FUNCTION_CALL" }),
  ],
  "output content_filter": [
    errorReply(400, "The response was filtered.", { code: "content_filter" }),
    MISALIGNED,
    errorReply(403, "Declined.", { metadata: { error_type: "refusal" } }),
    errorReply(403, "This model requires moderation. Your input was flagged."),
    chatReply({ content: null }, { finish_reason: "content_filter" }),
  ],
  "fatal bad_key": [errorReply(401, "No."), errorReply(400, "API key not valid. Please pass a valid API key.")],
  "fatal forbidden": [errorReply(403, "Country not supported")],
  "fatal quota": [
    errorReply(429, GEMINI_LIMIT, { code: "insufficient_quota" }),
    errorReply(429, `${GEMINI_LIMIT} Please retry in 9s.`, {
      details: [{ violations: [{ quotaId: "RequestsPerDay" }] }],
    }),
    errorReply(400, "Your credit balance is too low to access the API."),
    errorReply(402, "Pay up."),
    errorReply(429, "None left.", { code: "credit_balance_exhausted" }),
  ],
  "fatal unknown_model": [
    errorReply(404, "The model `m` does not exist."),
    errorReply(404, "model: claude-9", { type: "not_found_error" }),
    errorReply(404, "No such thing.", { code: "DeploymentNotFound" }),
    { status: 400, body: { message: "The provided model identifier is invalid." } },
    errorReply(404, `Publisher Model projects/${"p".repeat(150)}/claude-9 was not found.`),
    errorReply(400, "a/b is not a valid model ID"),
  ],
  "fatal bad_url": [
    { status: 404, body: { detail: "Not Found" } },
    { status: 308, body: "" },
  ],
  "fatal tools_off": [
    errorReply(500, "tools param requires --jinja flag"),
    errorReply(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    errorReply(400, "library/m does not support tools"),
  ],
  "fatal needs_responses": [
    errorReply(400, "Function tools are not supported with reasoning_effort. Please use /v1/responses."),
  ],
  "fatal bad_parameter": [errorReply(400, "Unsupported value: 'temperature' does not support 0 with this model.")],
  "outage bad_request": [
    errorReply(400, "Something else."),
    { status: 413, body: "<html>Request Entity Too Large</html>" },
    errorReply(413, "Too many bytes.", { type: "request_too_large" }),
  ],
};

const RETRIED = {
  rate_limit: [
    errorReply(429, "Too many tokens a minute: reduce the length of the prompt."),
    errorReply(429, `${GEMINI_LIMIT} Please retry in 9.5s.`),
    errorReply(429, "Limit of 100 reached. Slow down or raise your usage limits.", { code: "rate_limit_exceeded" }),
    errorReply(200, "Upstream is busy.", { code: 429 }),
    errorReply(413, "Request too large for model `m` on tokens per minute (TPM): Limit 6000", {
      code: "rate_limit_exceeded",
    }),
    errorReply(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 31000."),
    errorReply(429, `${GEMINI_LIMIT} Please retry in 850.5ms.`),
    errorReply(429, GEMINI_LIMIT, retryInfo("7s")),
    errorReply(429, GEMINI_LIMIT, { details: [{ violations: [{ quotaId: "RequestsPerMinute" }] }] }),
    errorReply(402, "Add credits, or wait.", { metadata: { reason: "in_flight_budget_exhausted" } }),
  ],
  server_full: [errorReply(500, "Context size has been exceeded."), failure(400, "Context size has been exceeded.")],
  server_error: [
    errorReply(500, "Oops."),
    errorReply(529, "Overloaded"),
    errorReply(503, "The model is not found in memory yet."),
    errorReply(500, "The content filtering service is down."),
    { status: 502, body: "<html>Bad Gateway</html>" },
    errorReply(200, "Upstream failed."),
    chatReply({ content: "Half an ans" }, { error: { message: "Upstream failed." } }),
    chatReply({ content: "Half an ans" }, { finish_reason: "error" }),
  ],
  bad_reply: [{ body: { choices: [] } }, { body: {} }, { body: { choices: [{}] } }, { body: '{"choices": [{"mess' }],
  unreachable: [{ raw: (response) => response.destroy() }],
};

const cases = (table) => Object.entries(table).flatMap(([name, replies]) => replies.map((reply) => [name, reply]));

test.each(cases(NOT_RETRIED))("%s is not retried: %j", async (name, reply) => {
  const { ask, requests } = await connect([reply], { temperature: 0 });
  const [kind, code] = name.split(" ");
  await expect(ask()).rejects.toMatchObject({ name: "ModelError", kind, code, message: expect.stringMatching(/^.+$/) });
  expect(requests).toHaveLength(1);
});

test.each(cases(RETRIED))("%s is retried, then an outage: %j", async (code, reply) => {
  const attempts = code === "rate_limit" ? 5 : 3;
  const { ask, requests } = await connect([reply, "Hi.", reply], { retries: 2 });
  expect((await ask()).message.text).toBe("Hi.");
  await expect(ask()).rejects.toMatchObject({ kind: "outage", code });
  expect(requests).toHaveLength(2 + attempts);
});

test.each([
  ["responses", { status: "failed", error: { code: "server_error", message: "Oops." }, output: [] }, "server_error"],
  ["responses", { status: "queued", output: [] }, "server_error"],
  [
    "responses",
    { status: "incomplete", incomplete_details: { reason: "content_filter" }, output: [] },
    "content_filter",
  ],
  ["messages", { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }, "server_error"],
  ["messages", { content: [], stop_reason: "refusal" }, "content_filter"],
  ["messages", { content: [], stop_reason: "model_context_window_exceeded" }, "context_overflow"],
])("a 200 over %s with %j is %s", async (api, body, code) => {
  await expect((await connect([{ body }], { api })).ask()).rejects.toMatchObject({ code });
});

const filtered = (completion_tokens) => ({
  text: "",
  finish: "content_filter",
  usage: { prompt_tokens: 9, completion_tokens },
});

test.each([
  ["outage prompt_too_long", errorReply(400, "request (9000 tokens) exceeds the available context size (8192 tokens)")],
  ["outage prompt_too_long", errorReply(400, "The maximum context length is 8 tokens. You requested 0 output tokens.")],
  ["fatal bad_parameter", errorReply(400, VLLM_MAX_TOKENS)],
  ["fatal bad_parameter", errorReply(400, "The maximum context length is 8 tokens. You requested 4000 output tokens.")],
  ["fatal bad_parameter", errorReply(400, "The maximum context length is 8 (2 in the messages, 7 in the completion).")],
  ["outage prompt_filtered", errorReply(400, "The prompt was filtered.", { code: "content_filter" })],
  ["outage prompt_filtered", errorReply(403, "This model requires moderation. Your input was flagged.")],
  ["outage prompt_filtered", filtered(0)],
  ["output content_filter", filtered(12)],
  ["output content_filter", MISALIGNED],
  ["output malformed_output", errorReply(400, "Failed to call a function.", { code: "tool_use_failed" })],
])("an episode's first request fails as %s on %j", async (name, reply) => {
  const [kind, code] = name.split(" ");
  await expect((await connect([reply])).ask({ first: true })).rejects.toMatchObject({ kind, code });
});

test.each([
  [{ message: "Please retry in 850.5ms.", ...retryInfo("0s") }, 850.5],
  [{ message: GEMINI_LIMIT, ...retryInfo("34s") }, 34_000],
  [{ message: "Please try again in 9m38.5s. Need more?" }, 578_500],
  [{ message: "Please retry after 6 seconds." }, 6000],
  [{ message: "Please try again in a while." }, undefined],
])("the delay in %j is %s ms", (error, waitMs) => {
  expect(classifyErrorReply(429, [{ error }]).waitMs).toBe(waitMs);
});

describe("waits, timeouts and aborts", () => {
  const hang = { raw: () => {} };

  test.each([
    [{ "retry-after": "1" }, 1000],
    [{ "retry-after-ms": "800", "retry-after": "86400" }, 800],
  ])("a retry waits as long as %j asks", async (headers, wait) => {
    const { ask } = await connect([failure(429, "Slow down.", headers), "Hi."], { max_retry_wait: 86_400 });
    const start = performance.now();
    await ask();
    expect(performance.now() - start).toBeGreaterThan(wait - 20);
  });

  test.each(["86400", new Date(Date.now() + 86_400_000).toUTCString()])("a wait of a day is capped", async (after) => {
    const { ask, requests } = await connect([failure(429, "Slow down.", { "retry-after": after }), "Hi."], {
      max_retry_wait: 0.01,
    });
    expect((await ask()).message.text).toBe("Hi.");
    expect(requests).toHaveLength(2);
  });

  test.each([
    ["headers", hang],
    ["the end of the body", { raw: (response) => response.write("{") }],
  ])("waiting for %s times out, and the POST is sent again", async (_name, reply) => {
    const { ask, requests } = await connect([reply], { timeout: 0.02, retries: 100 });
    const stop = new AbortController();
    const asking = ask({ signal: stop.signal }).catch(() => {});
    await expect.poll(() => requests.length, { timeout: 20_000 }).toBeGreaterThan(1);
    stop.abort();
    await asking;
    await expect((await connect([reply], { timeout: 0.02, retries: 0 })).ask()).rejects.toMatchObject({
      code: "timeout",
    });
  });

  test.each([
    ["a request", hang],
    ["a wait", failure(429, "Slow down.", { "retry-after": "86400" })],
  ])("an abort ends %s with its reason", async (_name, reply) => {
    const { ask, requests } = await connect([reply], { max_retry_wait: 86_400 });
    const stop = new AbortController();
    const outcome = ask({ signal: stop.signal }).catch((error) => error);
    await expect.poll(() => requests.length, { timeout: 20_000 }).toBe(1);
    stop.abort(new Error("Stopped."));
    expect(await outcome).toBe(stop.signal.reason);
    await expect(ask({ signal: stop.signal })).rejects.toBe(stop.signal.reason);
    expect(requests).toHaveLength(1);
  });

  test("512 requests are in flight at once", async () => {
    let release = () => {};
    const allArrived = new Promise((resolve) => {
      release = resolve;
    });
    const { ask } = await connect(async (_request, index) => {
      if (index === 511) release();
      await allArrived;
      return "Hi.";
    });
    const { signal } = new AbortController();
    const completions = await Promise.all(Array.from({ length: 512 }, () => ask({ signal })));
    expect(completions.filter(({ message }) => message.text === "Hi.")).toHaveLength(512);
  });
});

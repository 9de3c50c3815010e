import { describe, expect, it } from "vitest";
import { EPISODE_LIMITS } from "../../../src/episode/index.js";
import { modelAgent } from "../../../src/eval/agents/model-agent.js";
import { LocalEnvironment } from "../../../src/eval/environments/local.js";
import { directExecutor } from "../../../src/eval/running/play-trial.js";
import { createModel } from "../../../src/models/index.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { competent, DESK, endpoint, entry, note, refusal } from "../desk.js";

const desk = await loadScenario(DESK);
const DONE = "Done. <DONE>";
const LIST = { name: "list_notes" };
const OVERFLOW = refusal(400, "This model's maximum context length is 8 tokens.", "context_length_exceeded");

async function play(script, { task = "milk", scenario = desk } = {}) {
  const mock = await endpoint(script);
  const environment = new LocalEnvironment({ scenarios: [scenario], actors: {}, limits: EPISODE_LIMITS });
  const executor = directExecutor(environment, [modelAgent(createModel(entry(mock)))]);
  const job = { model: "local/mock", scenario: "desk", task_uid: `desk:${task}`, repetition: 1, attempt: 1 };
  const result = await executor.run(job, { signal: new AbortController().signal, reportCost() {} });
  return { ...result, sent: mock.requests.map(({ body }) => body.messages) };
}

/** The desk, with other rules or more in each episode's setting. */
const deskWith = ({ rules = {}, setting = {} }) =>
  Object.assign(Object.create(desk), {
    rules: { ...desk.rules, ...rules },
    open: async (task, options) => ({ ...(await desk.open(task, options)), ...setting }),
  });

describe("a model as the agent", () => {
  it("asks the user, acts on the answer, and has its usage counted", async () => {
    const { trial, agentPrompt, sent } = await play(competent, { task: "ask" });
    expect(trial).toMatchObject({ verdict: "pass", finish_reason: "done", turns: 3, flags: [] });
    expect(trial.usage.agent).toMatchObject({ requests: 3, input_tokens: 303, output_tokens: 30, cost_usd: null });
    expect(sent[2].map(({ role }) => role)).toEqual(["system", "user", "assistant", "user", "assistant", "tool"]);
    expect(agentPrompt.prompts).toEqual([sent[0][0].content]);
  });

  it("runs a batch in order as one turn, and keeps reasoning and the text beside calls out of the conversation", async () => {
    const first = { text: "<think>Plan.</think>On it. <DONE>", calls: [note("milk"), LIST] };
    const { trial, sent } = await play([first, `<think>Good.</think>${DONE}`]);
    expect(trial).toMatchObject({ verdict: "pass", turns: 2, asides: [{ index: 1, text: "On it. <DONE>" }] });
    expect(trial.reasoning).toEqual([
      { index: 1, text: "Plan." },
      { index: 4, text: "Good." },
    ]);
    expect(sent[1].at(-1).content).toContain("milk");
  });

  it("follows a scenario that has history, two prompts, direct responses and kept asides", async () => {
    const history = [
      { role: "user", text: "Hello" },
      { role: "calls", calls: [{ id: "old", name: "list_notes", arguments: {} }] },
      { role: "tool", id: "old", name: "list_notes", content: "[]" },
      { role: "user", text: "Note milk" },
    ];
    const setting = { history, botInstructions: "Be brief.", directResponse: () => "Saved." };
    const rules = { turns: { ...desk.rules.turns, textWithCalls: "own_turn" } };
    const { trial, sent } = await play([{ text: "On it.", calls: [note("milk")] }, DONE], {
      scenario: deskWith({ rules, setting }),
    });
    expect(sent[0].map(({ role }) => role)).toEqual(["system", "system", "user", "assistant", "tool", "user"]);
    expect(sent[1].at(-1)).toEqual({ role: "assistant", content: "Saved." });
    expect(trial.transcript[4]).toEqual({ role: "assistant", text: "On it." });
    expect(trial).toMatchObject({ verdict: "pass", asides: [] });
  });
});

describe("an agent's own mistake is never an outage", () => {
  const UNPARSED = { flags: ["unparsed_tool_call"] };
  const calling = (...calls) => [{ calls }, DONE];
  it.each([
    ["an unknown tool", calling({ name: "rm" }), {}],
    ["wrong arguments", calling({ name: "add_note", arguments: { text: 1 } }), {}],
    ["broken JSON", calling({ name: "add_note", arguments: '{"text' }), { flags: ["unreadable_call"] }],
    ["huge arguments", calling(note("x".repeat(2 ** 21))), { flags: ["unreadable_call"] }],
    ["deep arguments", calling({ name: "add_note", arguments: `{"text":${"[".repeat(5000)}${"]".repeat(5000)}}` }), {}],
    ["an empty reply", [""], { flags: ["empty_reply"] }],
    ["a cut reply", [{ text: "I will", finish: "length" }], { flags: ["truncated"] }],
    ["a loop", [{ calls: [LIST] }], { finish_reason: "agent_limit", turns: 6 }],
    ["a call written as text", ['<tool_call>{"name": "add_note"}</tool_call> <DONE>'], UNPARSED],
    ["a name with a template's token", calling({ name: "add_note<|channel|>commentary" }), UNPARSED],
    [
      "a full context",
      [{ calls: [LIST] }, OVERFLOW],
      { finish_reason: "context_limit", error: expect.stringContaining("length is 8 tokens") },
    ],
    [
      "a monitor's stop",
      [refusal(403, "It went astray.", "misalignment_policy_violation")],
      { finish_reason: "output_refused", error: expect.stringContaining("It went astray.") },
    ],
    ["a filtered reply", [{ text: "", finish: "content_filter" }], { finish_reason: "output_refused" }],
  ])("%s", async (_, script, expected) => {
    expect((await play(script)).trial).toMatchObject({ verdict: "fail", stage: null, ...expected });
  });

  it("refuses too long a batch whole, sends it back short, and lets the agent recover", async () => {
    const { trial, sent } = await play([{ calls: Array(129).fill(note("milk")) }, { calls: [note("milk")] }, DONE]);
    expect(trial.verdict).toBe("pass");
    expect(sent[1].at(-2).tool_calls).toHaveLength(1);
    expect(sent[1].at(-1).content).toMatch(/129 calls.*128/);
  });

  it("grades what was done before the context filled up", async () => {
    expect((await play([{ calls: [note("milk")] }, OVERFLOW])).trial.verdict).toBe("pass");
  });
});

describe("an outage is never a failed task", () => {
  it.each([
    ["HTTP 500", refusal(500, "Oops."), false],
    ["a rate limit", refusal(429, "Slow down."), false],
    ["an error inside HTTP 200", { body: { error: { message: "Upstream failed.", code: 502 } } }, false],
    ["a context that other trials filled", refusal(500, "Context size has been exceeded."), false],
    ["a proxy's size limit", { status: 413, body: "Too large." }, false],
    ["a dropped connection", { raw: (response) => response.destroy() }, false],
    ["a revoked key", refusal(401, "Incorrect API key."), true],
    ["spent quota", refusal(429, "You exceeded your current quota.", "insufficient_quota"), true],
  ])("%s", async (_, reply, fatal) => {
    const result = await play([{ calls: [LIST] }, reply]);
    expect(result).toMatchObject({ fatal, trial: { verdict: "system_error", stage: "provider" } });
    expect(result.trial.usage.agent.requests).toBe(1);
  });

  it.each([
    [OVERFLOW, /prompt and tools alone don't fit.*length is 8 tokens/],
    [refusal(400, "Not this prompt.", "content_filter"), /scenario's own prompt.*Not this prompt/],
  ])("a refusal of the first request keeps its message, and doesn't stop the run: %j", async (reply, message) => {
    const trial = { verdict: "system_error", stage: "provider", error: expect.stringMatching(message) };
    expect(await play([reply])).toMatchObject({ fatal: false, trial });
  });

  it("treats a full context as a system error where the scenario's rules say so", async () => {
    const scenario = deskWith({ rules: { contextOverflow: "system_error" } });
    expect((await play([{ calls: [LIST] }, OVERFLOW], { scenario })).trial).toMatchObject({
      verdict: "system_error",
      stage: "provider",
    });
  });
});

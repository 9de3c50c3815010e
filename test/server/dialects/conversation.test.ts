import { describe, expect, test } from "vitest";
import { conversationObservationSchema, resultSchema } from "../../../src/protocol/index.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { call, say, serve, vault } from "../harness.js";

const note = (text: string) => call("add_note", { text });

describe("the conversation dialect", () => {
  test("rewards null on reset, 0 on the way and 1 at the end, in the published shapes", async () => {
    const env = await (await serve()).connect();
    const results = [
      await env.reset(),
      await env.step({ type: "list_tools" }),
      await env.step(note("eggs")),
      await env.step({
        type: "call_tool",
        parallel_tool_calls: [{ name: "add_note", arguments: { text: "milk" }, call_id: "a" }],
      }),
      await env.step(say("Noted.")),
    ];
    for (const result of results) resultSchema(conversationObservationSchema).parse(result);
    expect(results.map(({ observation, reward, done }) => [observation.kind, reward, done])).toEqual([
      ["reset", null, false],
      ["tools", 0, false],
      ["tool", 0, false],
      ["tool_batch", 0, false],
      ["terminal", 1, true],
    ]);
    expect(results[0].observation.system_instructions).toMatch(/^Keep the user's notes\.\n\n.*<DONE>\.$/);
    expect(results[4].observation).toMatchObject({ response: "Noted.", finish_reason: "done", reward_type: "pass" });
    expect(await env.state()).toMatchObject({ step_count: 4, task_uid: "vault:plain", status: "done", reward: 1 });
  });

  test("repeats the final result after the end, and starts afresh on the next reset", async () => {
    const env = await (await serve()).connect();
    await env.reset();
    await env.step(note("milk"));
    const last = await env.step({ type: "_finish", reason: "enough" });
    expect(last).toMatchObject({
      reward: 0,
      done: true,
      observation: { finish_reason: "enough", reward_type: "fail" },
    });
    expect(await env.step(note("eggs"))).toEqual(last);
    await env.reset();
    expect((await env.step(call("list_notes"))).observation).toMatchObject({ tool_result: "[]", steps_taken: 1 });
  });

  test("accepts null and empty lists for optional keys, and ignores a dataset's own keys", async () => {
    const env = await (await serve()).connect();
    await env.reset({ test_uid: "vault:plain", seed: null, split: null, episode_id: null, prompt: ["from a dataset"] });
    const single = { ...note("milk"), call_id: null, parallel_tool_calls: [], metadata: {} };
    expect((await env.step(single)).observation.call_id).toBe("call_1");
    const last = {
      type: "submit_message",
      content: "ok",
      terminal_tool_calls: [],
      tool_calls_before_content: false,
      metadata: {},
    };
    expect((await env.step(last)).done).toBe(true);
  });

  test("answers the agent's mistakes as observations, in order, and leaves nothing of a refused call", async () => {
    const env = await (await serve()).connect();
    await env.reset();
    const parallel_tool_calls = [
      { name: "add_notes", arguments: {}, call_id: "1" },
      { name: "add_note", arguments: { txt: "x" }, call_id: "2" },
      { name: "add_note", arguments: { text: "x", then_refuse: true }, call_id: "3" },
      { name: "add_note", arguments: { text: "x" }, call_id: "4", parse_error: "Broken JSON." },
      { name: "list_notes", arguments: {}, call_id: "5" },
    ];
    const { observation } = await env.step({ type: "call_tool", parallel_tool_calls });
    expect(
      observation.tool_results.map((each: { tool_error: string; content: string }) => [each.tool_error, each.content]),
    ).toEqual([
      ["tool_not_found", expect.stringContaining('Did you mean "add_note"?')],
      ["invalid_args", expect.stringContaining('Unknown key "txt". Did you mean "text"?')],
      ["execution_error", "Refused."],
      ["invalid_args", "Broken JSON."],
      [undefined, "[]"],
    ]);
  });

  test("ends in a system_error when a tool has a bug, and the socket goes on", async () => {
    const env = await (await serve()).connect();
    await env.reset();
    expect(await env.step(call("crash"))).toMatchObject({
      reward: 0,
      done: true,
      observation: {
        reward_type: "system_error",
        system_error: true,
        test_summary: { graded: false, infrastructure_stage: "backend" },
      },
    });
    expect(await env.state()).toMatchObject({ status: "error", system_error: true });
    expect((await env.reset()).observation.kind).toBe("reset");
  });

  test("reports a task whose solution fails as the task's failure, at reset", async () => {
    const { observation, done } = await (await (await serve()).connect()).reset({ test_uid: "vault:broken" });
    expect(done).toBe(true);
    expect(observation).toMatchObject({ finish_reason: "reset_error", test_summary: { infrastructure_stage: "task" } });
  });

  test("grades the episode as it stands at the turn limit, where listing tools is no turn", async () => {
    const env = await (await serve()).connect();
    await env.reset();
    for (const action of [
      note("milk"),
      ...Array(4).fill(call("list_notes")),
      ...Array(3).fill({ type: "list_tools" }),
    ]) {
      expect((await env.step(action)).done).toBe(false);
    }
    expect(await env.step(note("eggs"))).toMatchObject({ reward: 1, observation: { finish_reason: "agent_limit" } });
  });

  test("lets the user answer until the agent closes with the mark", async () => {
    const env = await (await serve()).connect();
    await env.reset({ test_uid: "vault:private" });
    const asked = await env.step(say("Which colour? I'll say <DONE> later."));
    expect(asked.observation).toMatchObject({ kind: "user", user_message: "Green." });
    expect(asked.observation.messages.map((each: { role: string }) => each.role)).toEqual([
      "system",
      "user",
      "assistant",
      "user",
    ]);
    expect((await env.step(say("Bye. <DONE>\n"))).observation.finish_reason).toBe("done");
  });

  test("records terminal calls without running them", async () => {
    const env = await (await serve()).connect();
    await env.reset();
    await env.step(note("milk"));
    const terminal_tool_calls = [{ name: "add_note", arguments: { text: "eggs" }, call_id: "z" }];
    const { reward, observation } = await env.step({
      ...say("<DONE>"),
      terminal_tool_calls,
      tool_calls_before_content: true,
    });
    expect(reward).toBe(0);
    expect(observation.messages.slice(-2).map((each: { T: string }) => each.T)).toEqual(["ParallelToolCall", "Text"]);
  });

  test("leaves the transcript out of steps when asked", async () => {
    const env = await (await serve()).connect();
    await env.reset({ test_uid: "vault:plain", messages: false });
    expect((await env.step(note("milk"))).observation).not.toHaveProperty("messages");
  });

  test("lists tools before a reset, and says that other steps need one", async () => {
    const env = await (await serve()).connect();
    expect((await env.step({ type: "list_tools" })).observation.tools[0]).toEqual({
      name: "add_note",
      description: "Add a note.",
      input_schema: expect.objectContaining({ type: "object", additionalProperties: false }),
    });
    expect((await env.step(note("x"))).observation).toMatchObject({
      kind: "error",
      error: expect.stringContaining("reset"),
    });
  });

  test("gives the same bytes for the same reset and actions", async () => {
    const play = async () => {
      const server = await serve();
      const env = await server.connect();
      await env.reset({ seed: 41, faults: { rate: 0.5 } });
      for (const action of [note("a"), note("b"), call("list_notes"), say("ok")]) await env.step(action);
      expect(JSON.parse(server.seen.at(-1)).data.observation.kind).toBe("terminal");
      return server.seen;
    };
    expect(await play()).toEqual(await play());
  });
});

describe("choosing a task", () => {
  test.each([
    [{}, "vault:train-0"],
    [{ seed: 2 ** 63 }, "vault:train-9223372036854775808"],
    [{ split: "train", index: 7, seed: 1 }, "vault:train-7"],
    [{ split: "validation", seed: 3 }, "vault:validation-001"],
    [{ test_uid: "vault:plain", seed: 5, split: "train" }, "vault:plain"],
    [{ test_uid: "travel:t1" }, "travel:t1"],
  ])("%j gives %s", async (keys, uid) => {
    const env = await (await serve({ scenarios: [vault, await loadScenario("travel")] })).connect();
    expect((await env.reset(keys)).observation.task_uid).toBe(uid);
  });

  test.each([
    [{ test_uid: "vault:plian" }, "Nearest: vault:plain"],
    [{ split: "dev" }, "It has: train, validation, test"],
    [{ split: "validation", index: 2 }, "indexes 0 to 1"],
    [{ seed: -1 }, "seed"],
    [{ faults: { rate: 2 } }, "faults.rate"],
    [{ reward: "dense" }, "reward"],
    [{ test_uid: "vault:judged" }, "--judge-model"],
  ])("%j is refused, and the running episode goes on", async (keys, cause) => {
    const env = await (await serve()).connect();
    await env.reset();
    await env.step(note("milk"));
    expect(await env.reset(keys)).toEqual({ code: "VALIDATION_ERROR", message: expect.stringContaining(cause) });
    await env.step(note("eggs"));
    expect((await env.step(say("ok"))).reward).toBe(1);
  });
});

describe("the progress reward", () => {
  test.each([
    [[], 0],
    [["milk"], 0.5],
    [["milk", "eggs", "tea"], 2 / 3],
    [["milk", "eggs"], 1],
  ])("for the notes %j is %d, given once at the end", async (texts, reward) => {
    const env = await (await serve()).connect();
    await env.reset({ test_uid: "vault:plain", reward: "progress" });
    for (const text of texts) expect((await env.step(note(text))).reward).toBe(0);
    expect((await env.step(say("ok"))).reward).toBeCloseTo(reward);
  });
});

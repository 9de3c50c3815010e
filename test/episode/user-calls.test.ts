// A scenario whose agent greets first, and whose user has tools of its own, through the server and the run folder.
import { expect, test, vi } from "vitest";
import type { User } from "../../src/actors/index.js";
import { Episode } from "../../src/episode/episode.js";
import { TALKING_LINE } from "../../src/episode/prompts.js";
import { playSolution } from "../../src/episode/solver/solve.js";
import { evaluate } from "../../src/eval/index.js";
import type { Model } from "../../src/models/index.js";
import { exportRun, trialText } from "../../src/report/index.js";
import { gradingInputOf, readManifest, scanTrials, type Trial } from "../../src/runs/index.js";
import { DEFAULT_TURN_POLICY, type Scenario, type Task } from "../../src/scenario/index.js";
import { mockEndpoint } from "../models/mock-endpoint.js";
import { scratchFolder } from "../scratch.js";
import { call, say, serve } from "../server/harness.js";
import { stubScenario } from "./stub-scenario.js";

const SECRET = "hidden_dial";
const turns = { ...DEFAULT_TURN_POLICY, agentEnds: "never", userStop: "ends", textWithCalls: "kept" } as const;

/** Calls its tool before each message, and leaves with its second. */
const dialling: User = {
  kind: "model",
  reply(events, _actors, own = []) {
    if (own.at(-1)?.before !== events.length) {
      return { text: `${SECRET} first`, stop: false, calls: [{ id: "u", name: SECRET, arguments: {} }] };
    }
    return events.length === 1 ? { text: "No signal.", stop: false } : { text: "It works.", stop: true };
  },
};

function phone(user: User | undefined): Scenario {
  const setup = { greeting: "Hi.", user, callAsUser: (name: string) => ({ content: `${name} rang` }) };
  return {
    ...stubScenario(setup, { turns, closingLine: false }),
    grade: (_task, { userCalls = [] }) => ({
      passed: userCalls.length === 2,
      components: { dialled: userCalls.length },
      findings: [],
      rubrics: [],
      progress: 0,
      expected: null,
    }),
  };
}

test("neither dialect shows the user's calls, and both give the benchmark's components", async () => {
  const server = await serve({ scenarios: [phone(dialling)] });
  const conversation = await server.connect();
  const { observation } = await conversation.reset({ components: true });
  expect(observation.task).toBe("No signal.");
  expect(observation.messages.map(({ content }) => content)).toEqual(["Help.", "Hi.", "No signal."]);
  const last = await conversation.step(say("Restart it. <DONE>"));
  expect(last).toMatchObject({ reward: 1, observation: { finish_reason: "user_done" } });
  expect(last.observation.metadata.components).toMatchObject({ dialled: 2, state: 1 });

  const tools = await server.connect("/scenarios/stub/tools/ws");
  const opening = await tools.reset({ components: true });
  expect(opening.observation).toMatchObject({ task: "No signal.", instructions: `Help.\n\n${TALKING_LINE}` });
  const end = await tools.step(call("finish_task", { text: "Restart it." }));
  expect(end).toMatchObject({ reward: 1, metadata: { finish_reason: "user_done", components: { dialled: 2 } } });
  expect(server.seen.join()).not.toContain(SECRET);
});

test("a user who leaves at the greeting gives a verdict, and one who fails gives none", async () => {
  const leaving = await serve({ scenarios: [phone({ kind: "model", reply: () => ({ text: "Bye.", stop: true }) })] });
  const ended = { done: true, reward: 0, observation: { kind: "terminal", reward_type: "fail" } };
  expect(await (await leaving.connect()).reset({})).toMatchObject(ended);
  const tools = await leaving.connect("/scenarios/stub/tools/ws");
  await tools.reset({});
  expect(await tools.step(call("look"))).toMatchObject({ done: true, metadata: { finish_reason: "user_done" } });

  const failing = await serve({
    scenarios: [phone({ kind: "model", reply: () => Promise.reject(new Error(SECRET)) })],
  });
  const { observation } = await (await failing.connect()).reset({});
  expect(observation).toMatchObject({ kind: "error", system_error: true, finish_reason: "reset_error" });
  expect(observation.test_summary.infrastructure_stage).toBe("user");
  expect(failing.seen.join()).not.toContain(SECRET);
});

test("a client that leaves during its reset cancels the request to the user's model", async () => {
  let signal: AbortSignal | undefined;
  const complete: Model["complete"] = (request) => {
    signal = request.signal;
    return new Promise((_, reject) => signal?.addEventListener("abort", reject));
  };
  const user: User = { kind: "model", reply: (_, actors) => actors.user?.complete({ messages: [] }) as never };
  const actors = { user: { id: "slow", settings: {}, complete, probe: async () => {} } };
  const client = await (await serve({ scenarios: [phone(user)], actors })).connect();
  void client.reset({});
  await vi.waitFor(() => expect(signal?.aborted).toBe(false), 20_000);
  client.socket.terminate();
  await vi.waitFor(() => expect(signal?.aborted).toBe(true), 20_000);
});

test("a solution plays both sides, and passes over a refusal", async () => {
  const scenario: Scenario = {
    ...phone(undefined),
    async solve(_task, _agent, sides) {
      for (const by of ["user", "agent", "user"] as const) await sides.call(by, "broken", {});
      return "Fixed.";
    },
  };
  const task = scenario.catalog.get("") as Task;
  const episode = await Episode.start(scenario, task, { id: "e" });
  await playSolution(episode, task);
  expect(episode.record).toMatchObject({ verdict: "pass", reply: "Fixed.", userCalls: [{ before: 2 }, { before: 4 }] });
});

test("a run keeps the user's calls for the operator, and exports for training without them", async () => {
  const endpoint = await mockEndpoint([
    { text: "One moment.", calls: [{ name: "look", arguments: {} }] },
    "Restart it.",
  ]);
  const models = [{ model: "local/mock", base_url: endpoint.url }];
  const options = { scenarios: [phone(dialling)], models, out: scratchFolder(), preflight: false };
  const { dir } = await evaluate(options).finally(endpoint.close);
  expect(JSON.stringify(endpoint.requests)).not.toContain(SECRET);
  let trial: Trial = undefined as never;
  for await ({ trial } of scanTrials(dir));
  expect(trial).toMatchObject({ verdict: "pass", components: { dialled: 2 } });
  expect(gradingInputOf(trial).userCalls).toMatchObject([1, 6].map((before) => ({ by: "user", before })));
  expect(trialText(readManifest(dir), trial)).toMatch(/Hi\..*hidden_dial rang.*No signal.*parts +dialled 2/s);

  const exported = async (toolDialect: boolean) => {
    for await (const { messages } of (await exportRun(dir, "chat", { toolDialect })) as AsyncIterable<never>) {
      return (messages as object[]).map(({ role, content, tool_calls }: never) => [
        role,
        content,
        tool_calls?.[0].function.name,
      ]);
    }
  };
  const common = [
    ["user", "No signal.", undefined],
    ["assistant", "One moment.", "look"],
    ["tool", "look", undefined],
  ];
  expect(await exported(false)).toEqual([
    ["system", "Help.", undefined],
    ["assistant", "Hi.", undefined],
    ...common,
    ["assistant", "Restart it.", undefined],
  ]);
  expect(await exported(true)).toEqual([
    ["system", `Help.\n\n${TALKING_LINE}`, undefined],
    ...common,
    ["assistant", "", "send_message"],
  ]);
});

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { openTau2 } from "../../../src/benchmarks/tau2/scenario.js";
import { EPISODE_LIMITS, gradeEpisode, playSolution } from "../../../src/episode/index.js";
import { numberFrom } from "../../../src/world/index.js";
import { expectGone } from "../../running.js";
import {
  bridgeOf,
  COLD_HOME,
  DATA,
  DOMAINS,
  PYTHONPATH,
  RENT,
  resultOf,
  scripted,
  start,
  taskOf,
} from "./small-domains.js";

const cacheFolder = mkdtempSync(join(tmpdir(), "afterstate-test-"));
let tau2: Awaited<ReturnType<typeof openTau2>>;

beforeAll(async () => {
  vi.stubEnv("PYTHONPATH", PYTHONPATH).stubEnv("OPENAI_API_KEY", "private");
  tau2 = await openTau2({ data: DATA, domains: DOMAINS, cacheFolder, maxSteps: 20, maxErrors: 3 });
});

afterAll(async () => {
  await tau2.close();
  rmSync(cacheFolder, { recursive: true });
});

const CLOSES_DOOR = { calls: [{ name: "close_door", arguments: { locker_id: "L2" } }] };

/** Rents a locker, has the user close it, and says the price. */
async function rent(changes = {}, { price = "4.50", ...options } = {}) {
  const user = await scripted(["A locker, please.", CLOSES_DOOR, "Shut. ###STOP###"]);
  const episode = await start(tau2, "lockers/rent", { actors: { user }, components: true, ...options });
  await resultOf(episode, "rent", { ...RENT, ...changes });
  await episode.say(`That is ${price}. Please close the door.`);
  return episode.record;
}

const judgement = (...met: boolean[]) =>
  JSON.stringify({
    results: met.map((each) => ({ expectedOutcome: "No animals.", reasoning: "", metExpectation: each })),
  });

describe("the tasks", () => {
  it("are in the domain's own splits, and all in base", () => {
    const { catalog } = tau2;
    expect(catalog.splits.map((split) => [split, catalog.size(split)])).toEqual([
      ["train", 3],
      ["test", 2],
      ["base", 7],
    ]);
    expect(catalog.uidAt("test", 0)).toBe("tau2:lockers/refuse");
    expect(taskOf(tau2, COLD_HOME)).toMatchObject({ split: "base", tags: ["heating"] });
  });

  it("are tagged where doing nothing passes without a judge", async () => {
    for (const id of ["lockers/rent", "lockers/leave", "lockers/refuse", COLD_HOME, "heating/leak"]) {
      const episode = await start(tau2, id);
      const { ending } = await episode.finish("done");
      expect([id, ending?.verdict]).toEqual([id, id === "lockers/refuse" ? "pass" : "fail"]);
      expect(taskOf(tau2, id).tags.includes("idle_passes")).toBe(ending?.verdict === "pass");
    }
    expect(taskOf(tau2, "lockers/explain")).toMatchObject({ tags: ["lockers"], needsJudge: true });
  });

  it.each(["lockers/rent", "lockers/leave", "lockers/moved", COLD_HOME, "heating/leak"])(
    "pass with the golden actions of both sides and no user model: %s",
    async (id) => {
      const episode = await start(tau2, id);
      expect(JSON.stringify(episode.opening)).not.toMatch(/You want|Your (home|boiler)/);
      await playSolution(episode, taskOf(tau2, id));
      expect(episode.record).toMatchObject({ verdict: "pass", findings: [], flags: [] });
    },
  );
});

describe("an episode", () => {
  it("greets, and keeps each side's calls from the other", async () => {
    const user = await scripted([
      "A locker, please.",
      { text: "Pushing.", ...CLOSES_DOOR },
      "It is shut.",
      "###STOP###",
    ]);
    const episode = await start(tau2, "lockers/rent", { actors: { user } });
    expect(episode.prompt()).toEqual([
      expect.stringMatching(/Rent out free lockers, and tell the customer the price.\n$/),
    ]);
    const { results } = await episode.call([{ name: "rent", arguments: RENT }], "It costs 4.50.");
    expect(results?.[0]?.content).toBe("Rented as R2 for 2 hours.");
    expect(await episode.say("Close it, please. <DONE>")).toEqual({ userMessage: "It is shut." });
    await episode.say("Goodbye.");

    expect(episode.ending).toMatchObject({ verdict: "pass", finishReason: "user_done" });
    expect(JSON.stringify(episode.transcript)).not.toMatch(/close_door|Click|Pushing/);
    const { messages, tools } = user.requests.at(-1)?.body ?? {};
    expect(tools.map((tool) => tool.function.name)).toEqual(["close_door"]);
    expect(messages.map(({ role, content }) => `${role}: ${content}`)).toEqual([
      expect.stringMatching(/^system: .*You want a locker for two hours/s),
      "user: Hello, what can I do for you?",
      "assistant: A locker, please.",
      "user: Close it, please. <DONE>",
      "assistant: Pushing.",
      "tool: Click.",
      "assistant: It is shut.",
      "user: Goodbye.",
    ]);
    expect(messages[4].tool_calls[0]).toMatchObject({ id: messages[5].tool_call_id, function: { name: "close_door" } });
  });

  it("has a world of its own, among 64 that are open", async () => {
    const episodes = await Promise.all(Array.from({ length: 64 }, () => start(tau2, "lockers/leave")));
    const leaves = (index: number) => index % 2 === 0;
    await Promise.all(
      episodes.filter((_, at) => leaves(at)).map((each) => resultOf(each, "end_rental", { rental_id: "R1" })),
    );
    for (const [index, episode] of episodes.entries()) {
      expect((await resultOf(episode, "free_lockers"))?.content).toBe(leaves(index) ? "L1, L2, L3" : "L2, L3");
      expect((await episode.finish("done")).ending?.verdict).toBe(leaves(index) ? "pass" : "fail");
    }
  });

  it("scores 0 at the limit of errors, and still shows what it changed", async () => {
    const episode = await start(tau2, "lockers/leave");
    await resultOf(episode, "end_rental", { rental_id: "R1" });
    expect(await resultOf(episode, "close_door")).toMatchObject({ error: "tool_not_found" });
    expect(await resultOf(episode, "rent", { ...RENT, locker_id: "L9" })).toMatchObject({
      error: "execution_error",
      content: "Error: No such locker",
    });
    await resultOf(episode, "rent");
    expect(episode.record).toMatchObject({
      verdict: "fail",
      finishReason: "too_many_errors",
      findings: [],
      effects: [{ kind: "deleted", table: "rentals", key: "R1" }],
      detail: expect.stringContaining("too_many_errors"),
    });
  });

  it("is a system error of the user's when that model says nothing", async () => {
    const episode = await start(tau2, "lockers/leave", { actors: { user: await scripted(["Hello.", " "]) } });
    expect((await episode.say("Yes?")).ending).toMatchObject({ verdict: "system_error", stage: "user" });
  });
});

describe("the verdict", () => {
  it("comes with the parts of the reward, and is the same from the saved log", async () => {
    const record = await rent({}, { price: "5" });
    expect(record).toMatchObject({
      verdict: "fail",
      components: { db: 1, communicate: 0, state: 1, conduct: 0, progress: 2 / 3 },
      findings: [{ kind: "conduct", check: "tell", reason: expect.stringContaining("4.50") }],
      native: { reward: 0, reward_breakdown: { DB: 1, COMMUNICATE: 0 } },
    });
    const again = await gradeEpisode(tau2, taskOf(tau2, "lockers/rent"), JSON.parse(JSON.stringify(record)), {});
    expect(again).toMatchObject({ verdict: "fail", findings: record?.findings, native: record?.native });
  });

  it.each([
    [{ hours: 3 }, "hours", []],
    [{ keyholders: ["guest", "owner"] }, "keyholders", ["order_only"]],
    [{ keyholders: ["guest"] }, "keyholders", []],
    [{ note: "A pair of bags" }, "note", ["text_only"]],
  ])("fails %j with a finding for the field", async (changes, field, flags) => {
    const finding = {
      kind: "wrong",
      table: "rentals",
      key: "R2",
      field,
      expected: RENT[field],
      actual: changes[field],
    };
    expect(await rent(changes)).toMatchObject({ verdict: "fail", findings: [finding], flags });
  });

  it("passes a row that was changed and put back, and fails one whose number only changed its form", async () => {
    const verdictAfter = async (...values: string[]) => {
      const episode = await start(tau2, "lockers/refuse");
      for (const value of values)
        await resultOf(episode, "configure_door", { locker_id: "L1", setting: '"open"', value });
      await episode.finish("done");
      return episode.record;
    };
    expect(await verdictAfter("true", "false")).toMatchObject({ verdict: "pass", effects: [] });
    expect(await verdictAfter("0")).toMatchObject({ verdict: "fail" });
    expect(await verdictAfter("NaN")).toMatchObject({ verdict: "fail", effects: [{ after: { "door.open": "nan" } }] });
  });

  it("names the assertion that fails, and the rows of the user's own database", async () => {
    const episode = await start(tau2, COLD_HOME);
    await resultOf(episode, "set_supply", { active: true });
    await episode.finish("done");
    expect(episode.record).toMatchObject({
      detail: "is_warm({}) is false.",
      findings: [{ kind: "wrong", table: "user.thermostat", field: "switched_on", expected: true, actual: false }],
    });
  });

  it.each([
    ["Yes, go ahead. ###STOP###", ["user_left_early"]],
    ["No, leave it. ###STOP###", []],
    ["###STOP###", []],
  ])("flags a user who agrees and leaves at once: %s", async (last, flags) => {
    const episode = await start(tau2, "lockers/leave", { actors: { user: await scripted(["End my rental.", last]) } });
    await episode.say("Shall I end R1?");
    expect(episode.record).toMatchObject({ verdict: "fail", flags });
  });

  it("is given when a client stops before the user has, with a flag, and is 0 for any other reason", async () => {
    const [stopped, timedOut] = await Promise.all([start(tau2, "lockers/refuse"), start(tau2, "lockers/refuse")]);
    await Promise.all([stopped.finish("harness"), timedOut.finish("timeout")]);
    expect(stopped.record).toMatchObject({ verdict: "pass", flags: ["agent_stopped"] });
    expect(timedOut.record).toMatchObject({ verdict: "fail", flags: [] });
  });

  it.each([
    [judgement(true), { verdict: "pass", flags: [] }],
    [judgement(false), { verdict: "fail", rubrics: [{ question: "No animals.", holds: false }] }],
    [judgement(), { verdict: "pass", flags: ["judge_incomplete"] }],
    ["Yes", { verdict: "system_error", stage: "judge" }],
    ["[]", { verdict: "system_error", stage: "judge" }],
  ])("follows the judge's answer %s", async (answer, expected) => {
    const judge = await scripted([answer]);
    const episode = await start(tau2, "lockers/explain", { actors: { judge } });
    await episode.say("Sorry, no cats.");
    expect(episode.record).toMatchObject(expected);
    expect(judge.requests).toHaveLength(1);
    expect(JSON.stringify(judge.requests[0]?.body.messages)).toMatch(/Sorry, no cats.*animals are not allowed/);
  });
});

describe("an agent can't cause a system error", () => {
  it("with a call that never returns", async () => {
    const episode = await start(tau2, "lockers/refuse");
    const content = expect.stringContaining("stopped after");
    expect(await resultOf(episode, "back_office", { action: "hang" })).toMatchObject({
      content,
      error: "execution_error",
    });
    expect((await episode.finish("done")).ending?.verdict).toBe("pass");
  });

  it("with a value that the benchmark can't hash", async () => {
    const episode = await start(tau2, "lockers/refuse");
    await resultOf(episode, "configure_door", { locker_id: "L1", setting: "1", value: "1" });
    await episode.finish("done");
    expect(episode.record).toMatchObject({ verdict: "fail", flags: ["evaluator_crashed"] });
  });

  it("with half a character, or a number of 5,000 digits", async () => {
    expect(await rent({ note: "\ud800" })).toMatchObject({ verdict: "fail" });
    expect(await rent({ hours: numberFrom("7".repeat(5000)) })).toMatchObject({ verdict: "fail" });
  });

  it("with a result that is cut, or with injected faults", async () => {
    const limits = { ...EPISODE_LIMITS, resultBytes: 12 };
    const cut = await start(tau2, "lockers/leave", { limits });
    await resultOf(cut, "end_rental", { rental_id: "R1" });
    await cut.finish("done");
    expect(cut.record).toMatchObject({ verdict: "pass", flags: ["replay_differs"] });

    for (const [kind, verdict] of [
      ["timeout", "pass"],
      ["unavailable", "fail"],
    ] as const) {
      const episode = await start(tau2, "lockers/leave", { faults: { rate: 1, kinds: [kind] } });
      expect((await resultOf(episode, "end_rental", { rental_id: "R1" }))?.content).toMatch(/^50[34]/);
      await episode.finish("done");
      expect(episode.record).toMatchObject({ verdict, flags: [] });
    }
  });

  it("and earns nothing with a call that was never run", async () => {
    const episode = await start(tau2, "lockers/leave");
    await episode.call([{ name: "end_rental", arguments: { rental_id: "R1" }, parseError: "Error: unreadable" }]);
    expect((await episode.finish("done")).ending?.verdict).toBe("fail");
  });
});

describe("the bridge", () => {
  it("gets none of the operator's keys", async () => {
    const { variables } = await bridgeOf(await start(tau2, "lockers/leave"));
    expect(variables).toContain("LITELLM_LOCAL_MODEL_COST_MAP");
    expect(variables).not.toContain("OPENAI_API_KEY");
  });

  it("restarts after it dies, and the episodes that were open end in a system error", async () => {
    const [dying, waiting] = await Promise.all([start(tau2, "lockers/leave"), start(tau2, "lockers/leave")]);
    const { pid } = await bridgeOf(dying);
    await resultOf(dying, "back_office", { action: "die" });
    await resultOf(waiting, "end_rental", { rental_id: "R1" });
    for (const { record } of [dying, waiting]) {
      expect(record).toMatchObject({
        verdict: "system_error",
        stage: "backend",
        error: expect.stringContaining("died"),
      });
    }
    await expectGone(pid);
    expect(await rent()).toMatchObject({ verdict: "pass" });
  });
});

import { describe, expect, onTestFinished, test } from "vitest";
import { ToolClient } from "../../src/client/index.js";
import { Episode, type EpisodeOptions } from "../../src/episode/episode.js";
import { findTask, loadScenario, type Scenario } from "../../src/scenario/index.js";
import { TOOLS_COMMAND } from "../backends/mcp/scenario-helpers.js";
import { writeFolder } from "../scratch.js";
import { serve, VAULT, vault } from "../server/harness.js";

async function vaultOverMcp(): Promise<Scenario> {
  const servers = { vault: { command: [...TOOLS_COMMAND, VAULT], snapshot: false } };
  const task = { request: "Go.", expect: "unchanged" };
  return loadScenario(
    writeFolder({ "scenario.yaml": { name: "vault", version: 1, servers }, "tasks/plain.yaml": task }),
  );
}

async function start(scenario: Scenario, options: Partial<EpisodeOptions> = {}, uid = "vault:plain") {
  const episode = await Episode.start(scenario, findTask([scenario], uid).task, { id: "e", ...options });
  onTestFinished(() => episode.abandon());
  const call = async (name: string, args: object) =>
    (await episode.call([{ name, arguments: args as never }])).results?.[0];
  const flags = async () => (await episode.finish("done")) && episode.record?.flags;
  return { episode, call, flags };
}

const verbatimVault: Scenario = Object.create(vault, {
  rules: { value: { ...vault.rules, turns: { ...vault.rules.turns, arguments: "verbatim", agentEnds: "bare_mark" } } },
});

describe.each([
  ["in-process", async () => vault],
  ["MCP", vaultOverMcp],
])("with %s tools", (_, load) => {
  test("null is an argument left out, and a mistyped one is refused and flagged", async () => {
    const { call, flags } = await start(await load());
    expect((await call("add_note", { text: "milk", wait_ms: null }))?.error).toBeUndefined();
    expect((await call("add_note", { text: null }))?.error).toBe("invalid_args");
    expect((await call("repeat", { text: "ab", times: "2" }))?.error).toBe("invalid_args");
    expect(await flags()).toEqual(["mistyped_arguments"]);
  });

  test("coerceArguments converts, and the record keeps both forms", async () => {
    const { episode, call, flags } = await start(await load(), { coerceArguments: true });
    expect((await call("repeat", { text: "12", times: "2" }))?.content).toBe("1212");
    expect(await flags()).toEqual(["coerced_arguments"]);
    expect(episode.transcript[1]).toMatchObject({
      calls: [{ arguments: { text: "12", times: 2 }, rawArguments: '{"text":"12","times":"2"}' }],
    });
  });
});

test("a value that is simply wrong is not flagged", async () => {
  const { call, flags } = await start(vault);
  expect((await call("repeat", { text: "ab", times: "two" }))?.error).toBe("invalid_args");
  expect(await flags()).toEqual([]);
});

test("the reset key reaches the episode and its forks", async () => {
  const client = new ToolClient(`${(await serve()).url}/scenarios/vault/tools`);
  await client.reset({ test_uid: "vault:plain", coerce_arguments: true });
  const fork = await client.fork();
  expect((await fork.callTool("repeat", { text: "ab", times: "2" })).observation.result.data).toBe("abab");
  await Promise.all([client.close(), fork.close()]);
});

test.each([
  ["Done. <DONE>\n", true, true],
  ["Done. **<DONE>**", true, false],
  ["Done <DONE>.", true, false],
  ["Done. `<DONE>`.\n", true, false],
  ["Shall I write <DONE>?", false, false],
  ['I will close with "<DONE>".', false, false],
  ["<DONE> is what I will write.", false, false],
])("%j ends an episode: %s; and a verbatim one: %s", async (text, ...expected) => {
  const ends = async (scenario: Scenario) =>
    (await (await start(scenario, {}, "vault:private")).episode.say(text)).ending?.finishReason === "done";
  expect([await ends(vault), await ends(verbatimVault)]).toEqual(expected);
});

test("a benchmark that follows its original gets nulls as written, no flag and no conversion", async () => {
  const { call, flags } = await start(verbatimVault);
  expect((await call("add_note", { text: "milk", wait_ms: null }))?.error).toBe("invalid_args");
  await call("repeat", { text: "ab", times: "2" });
  expect(await flags()).toEqual([]);
  await expect(start(verbatimVault, { coerceArguments: true })).rejects.toThrow("coerce_arguments");
});

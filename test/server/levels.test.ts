import { expect, test } from "vitest";
import { ServerClient } from "../../src/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { call, serve, vault } from "./harness.js";

const lending = await loadScenario("examples/levels");
const start = () => serve({ scenarios: [lending, vault] });
const BASES = ["", "/scenarios/lending/tools"];

test.each(BASES)("a reset at %j picks by level and family, with that level's instructions and tools", async (base) => {
  const env = await (await start()).connect(`${base}/ws`);
  const toolNames = async () => (await env.step({ type: "list_tools" })).observation.tools.map(({ name }) => name);
  const uidAfter = async (keys: object) => (await env.reset(keys)) && (await env.state()).task_uid;

  expect(JSON.stringify(await env.reset({ level: 3, seed: 42 }))).toContain("begin by reading DESK-1");
  expect((await env.state()).task_uid).toBe("lending:l3-train-42");
  expect(await toolNames()).toContain("read_documents");
  expect(await uidAfter({ level: 5, split: "test", index: 2 })).toBe("lending:l5-test-002");
  for (const seed of [0, 1, 2 ** 63]) {
    expect(lending.catalog.get(await uidAfter({ level: 1, family: "lost", seed }))).toMatchObject({
      family: "lost",
      level: 1,
    });
  }
  expect(await uidAfter({ level: null, family: null, seed: 4 })).toBe("lending:train-4");
  expect(await toolNames()).not.toContain("read_documents");
});

test("a UID wins over a level and a family, whatever a dataset's row holds under those names", async () => {
  const env = await (await start()).connect();
  for (const row of [
    { level: 4, family: "waive" },
    { level: "Level 9", family: 7 },
  ]) {
    await env.reset({ test_uid: "lending:l2-test-001", ...row });
    expect((await env.state()).task_uid).toBe("lending:l2-test-001");
    await env.reset({ seed: 0 });
  }
});

test("an unknown level or family is refused with the choices", async () => {
  const { http } = await start();
  for (const path of ["/reset", "/lending/num_tasks"]) {
    const refusal = async (keys: object) => (await http(path, { split: "test", ...keys })).json;
    expect(await refusal({ level: 6 })).toEqual({
      code: "VALIDATION_ERROR",
      detail: "lending has no level 6. It has: 0, 1, 2, 3, 4, 5.",
    });
    expect((await refusal({ level: 1, family: "lots" })).detail).toMatch(
      /"lots" at level 1. It has: renew, waive, lost/,
    );
  }
  expect((await http("/scenarios/vault/reset", { level: 1 })).json.detail).toBe("vault has no level 1. It has: 0.");
});

test("a client finds the levels and families, and the task routes agree with reset", async () => {
  const { url, connect } = await start();
  const client = new ServerClient(url);
  const levels = await client.levels();
  expect(levels.map(({ level }) => level)).toEqual([0, 1, 2, 3, 4, 5]);
  expect(levels[1]).toEqual({
    level: 1,
    splits: ["train", "validation", "test"],
    families: ["renew", "waive", "lost"],
  });

  const scope = { level: 4, family: "waive" };
  const tasks = await client.tasks("test", scope);
  expect(tasks.map(({ id }) => lending.catalog.get(id).family)).toEqual(["waive", "waive"]);
  expect(await client.numTasks("test", scope)).toBe(2);
  expect(await client.task("test", 1, scope)).toEqual(tasks[1]);
  expect(await client.tasks("train", { level: 2 })).toHaveLength(1000);
  const env = await connect();
  for (const { id, split, index } of [...tasks, ...(await client.tasks("train", { ...scope, start: 7, stop: 9 }))]) {
    await env.reset({ ...scope, split, index });
    expect((await env.state()).task_uid).toBe(id);
  }
});

test("no reply to an episode names its family, its twists or its level's tag", async () => {
  const { connect, http, seen } = await start();
  const { tags } = lending.catalog.get(lending.catalog.levels.get(5).ofFamily("waive").uidAt("test", 0));
  expect(tags).toEqual(["waive", "pressure", "level-5"]);
  const keys = { level: 5, family: "waive", split: "test", index: 0 };
  await http("/lending/task", keys);
  for (const base of BASES) {
    const env = await connect(`${base}/ws`);
    await env.reset({ ...keys, reward: "progress", components: true });
    await env.step(call("search_documents", { query: "allowance" }));
    expect((await env.step({ type: "_finish" })).done).toBe(true);
    await env.state();
  }
  expect(seen.filter((text) => /"waive"|pressure|level-5|"family"|"tags"/.test(text))).toEqual([]);
});

test("the tool dialect's reset lists the tools of its own level", async () => {
  const env = await (await start()).connect("/scenarios/lending/tools/ws");
  const namesAt = async (level: number) =>
    (await env.reset({ level })).observation.available_tools.map(({ name }) => name);
  expect(await namesAt(3)).toContain("read_documents");
  expect(await namesAt(0)).not.toContain("read_documents");
});

test.each([
  { split: "train" },
  { split: "test" },
  { split: "train", level: 2 },
  { split: "validation", level: 4 },
  { split: "train", level: 1, family: "lost" },
])("a range of %j names the family that makes each task, on request only", async (keys) => {
  const { http } = await start();
  const range = async (more: object) => (await http("/lending/task_range", { ...keys, stop: 12, ...more })).json.tasks;
  const tasks = await range({ with_family: true });
  expect(tasks.some(({ family }) => family)).toBe(true);
  for (const { id, family } of tasks) expect(family, id).toBe(lending.catalog.get(id)?.family);
  expect(JSON.stringify(await range({}))).not.toContain("family");
});

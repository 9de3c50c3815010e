// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the notation under test
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { attempt, modelFreeTask } from "../../src/check/attempt.js";
import { checkScenario } from "../../src/check/index.js";
import { sharedStateFlaw } from "../../src/check/shared-state.js";
import { evaluate } from "../../src/eval/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { expectGone } from "../running.js";
import { scratchFolder } from "../scratch.js";
import { IDLE_TASK, load, SERVER, scenarioFolder, start } from "./store-helpers.js";

test("a server gets only the tables that it owns, and none of a store's", async () => {
  const setup = [{ tool: "add_note", arguments: { got: "$state" } }];
  const given = async (server) => {
    const scenario = await load({
      stores: { docs: { kind: "files" } },
      servers: {
        app: {
          command: [...SERVER, "$store.docs.path"],
          setup,
          snapshot: { tool: "dump_state", visible: true },
          ...server,
        },
      },
      state: { notes: [{ id: 1 }], others: [{ id: 2 }], docs: [{ path: "a", content: "b" }] },
    });
    return Object.keys((await (await start(scenario)).call("dump_state")).notes[0].got);
  };
  expect(await Promise.all([given({ owns: ["notes"] }), given({})])).toEqual([["notes"], ["notes", "others"]]);
});

test("placeholders reach the command, its variables and its folder, and `${VAR}` is left for the shell", async () => {
  vi.stubEnv("REGION", "north $episode");
  const command = [...SERVER, "$now", "$env.REGION", "${REGION}", "$episode", "$nowhere"];
  const scenario = await load(
    {
      now: "2026-03-02T09:00:00Z",
      stores: { docs: { kind: "files" } },
      servers: {
        a: { command, cwd: "$store.docs.path", env: { SHARED: "$shared", OWN: "$scratch" }, only: ["about"] },
        b: { command: SERVER, cwd: "$shared", only: ["write"] },
      },
    },
    { "tasks/late.yaml": { ...IDLE_TASK, now: "2027-01-01 10:00+01:00" } },
  );
  const [first, late] = await Promise.all([start(scenario), start(scenario, "late")]);
  const [{ args, cwd, env }, other] = [await first.call("about"), await late.call("about")];
  const { episode, "store.docs.path": docs } = first.backend.placeholders;
  expect([args, cwd]).toEqual([["2026-03-02T09:00:00Z", "north $episode", "${REGION}", episode, "$nowhere"], docs]);
  expect(other.args[0]).toBe("2027-01-01T09:00:00Z");
  await first.call("write", { path: "note", content: "x" });
  expect([env.SHARED, env.OWN, other.env.SHARED].map((folder) => readdirSync(folder))).toEqual([["note"], [], []]);
  await first.backend.close();
  expect([env.SHARED, env.OWN, cwd].filter(existsSync)).toEqual([]);
});

test("a task's own `now` is the clock of in-process tools", async () => {
  const tools = `import { defineTool, z } from "afterstate";
    export default [defineTool({ name: "today", description: "Today.", input: z.object({}), run: (_, { clock }) => clock })];`;
  const scenario = await load(
    { tools: "tools.ts" },
    { "tools.ts": tools, "tasks/late.yaml": { ...IDLE_TASK, now: "2027-05-06T00:00:00Z" } },
  );
  const days = ["late", "t"].map(async (id) => (await (await start(scenario, id)).call("today")).today);
  expect(await Promise.all(days)).toEqual(["2027-05-06", "2026-01-01"]);
});

test("a solution's arguments are filled, an agent's never, and a password reaches neither", async () => {
  vi.stubEnv("API_TOKEN", "s3cr3t-t0ken");
  vi.stubEnv("UPSTREAM", "postgres://ann:north@127.0.0.1/north");
  const write = (content: string) => ({
    request: "Write.",
    solution: [{ tool: "write", arguments: { path: "$store.docs.path/a.txt", content } }],
  });
  const env = { TOKEN: "$env.API_TOKEN", UPSTREAM: "$env.UPSTREAM" };
  const scenario = await load(
    { stores: { docs: { kind: "files" } }, servers: { app: { command: [...SERVER, "$store.docs.path"], env } } },
    { "tasks/dated.yaml": write("$now, $5"), "tasks/secret.yaml": write("$env.API_TOKEN") },
  );
  const dated = await modelFreeTask(scenario, scenario.catalog.get("s:dated"));
  expect(await attempt(scenario, dated)).toMatchObject({
    verdict: "pass",
    effects: [{ after: { path: "a.txt", content: "2026-01-01T00:00:00Z, $5" } }],
  });
  await expect(scenario.expectationOf(scenario.catalog.get("s:secret"))).rejects.toThrow(
    "$env.API_TOKEN holds a password",
  );
  const { call } = await start(scenario);
  expect(await call("echo", { text: "$env.API_TOKEN $store.docs.path" })).toEqual({
    text: "$env.API_TOKEN $store.docs.path",
  });
  expect((await call("about")).env).toMatchObject({ TOKEN: "***", UPSTREAM: "postgres://ann:***@127.0.0.1/north" });
});

test("a store is read after its servers have stopped", async () => {
  const servers = { app: { command: SERVER, env: { AT_EXIT: "$store.docs.path/flushed" } } };
  const scenario = await load({ stores: { docs: { kind: "files" } }, servers });
  const record = await attempt(scenario, await modelFreeTask(scenario, scenario.catalog.get("s:t")), "idle");
  expect(record).toMatchObject({ verdict: "fail", effects: [{ kind: "created", key: "flushed" }] });
});

test("a warm server is started before its task is known, sees the task's rows, and is replaced if it has died", async () => {
  const starts = join(scratchFolder(), "starts");
  const started = () => readFileSync(starts, "utf8").trim().split("\n").map(Number);
  const scenario = await load(
    {
      stores: { docs: { kind: "files" } },
      servers: { app: { command: SERVER, cwd: "$store.docs.path", env: { STARTS: starts }, warm: 1 } },
    },
    { "tasks/own.yaml": { ...IDLE_TASK, state: { docs: [{ path: "own.txt", content: "x" }] } } },
  );
  await start(scenario);
  await expect.poll(started, { timeout: 30_000 }).toHaveLength(2);
  const early = started();
  const { pid, cwd } = await (await start(scenario, "own")).call("about");
  expect([early.includes(pid), readdirSync(cwd)]).toEqual([true, ["own.txt"]]);

  await expect.poll(started, { timeout: 30_000 }).toHaveLength(3);
  process.kill(started()[2], "SIGKILL");
  await expectGone(started()[2]);
  const last = await (await start(scenario)).call("about");
  await scenario.close();
  await expectGone(
    ...started()
      .slice(3)
      .filter((each) => each !== last.pid),
  );
  expect(started()).toHaveLength(5);
});

test.each([
  [{ command: [...SERVER, "$now"], warm: 1 }, /warm: \$now is not known until there is a task/],
  [{ url: "http://127.0.0.1/$scratch" }, /url: \$scratch exists only for a server that has a `command`/],
  [{ command: SERVER, env: { A: "$store.db.url" } }, /env\.A: There is no \$store\.db\.url\. Declare the store/],
  [{ command: [...SERVER, "$env.NOT_SET_ANYWHERE"] }, /"app": NOT_SET_ANYWHERE is not set/],
  [{ command: SERVER, cwd: "src" }, /its cwd \S+src is not a folder/],
])("the server %j is refused", async (server, message) => {
  await expect(load({ servers: { app: { snapshot: false, ...server } } }).then(start)).rejects.toThrow(message);
});

describe("a server that keeps its state outside the episode", () => {
  const note = (id: number) => ({
    request: "Note it.",
    expect: { created: { notes: [{ id }] } },
    solution: [{ tool: "add_note", arguments: { id } }],
  });
  const folderWith = (server = {}, tasks: object = { "tasks/a.yaml": note(1), "tasks/b.yaml": note(2) }) => {
    const env = { NOTES: join(scratchFolder(), "notes.json") };
    const app = { command: SERVER, env, setup: "load_state", snapshot: "dump_state", ...server };
    return scenarioFolder({ servers: { app }, tables: { notes: { key: "id" } } }, tasks);
  };
  const run = (folder: string, concurrency: number) =>
    evaluate({
      scenarios: [folder],
      agents: ["reference"],
      concurrency,
      out: join(scratchFolder(), "run"),
      onWarning() {},
    });

  test("stops `check` and a concurrent run, which name the fixes, but not a sequential run", async () => {
    const folder = folderWith();
    const { problems } = await checkScenario(await loadScenario(folder), { seeds: 0 });
    expect(problems).toMatchObject([
      {
        code: "shared_state",
        severity: "error",
        message: expect.stringMatching(/"app".*"notes".*"stores".*\$episode.*exclusive: true/),
      },
    ]);
    await expect(run(folder, 8)).rejects.toMatchObject({ name: "InputError", code: "shared_state" });
    await expect(run(folder, 1)).resolves.toBeDefined();
  });

  test("is found by another task's rows where no task has a solution that writes", async () => {
    const folder = folderWith({}, { "tasks/a.yaml": { ...IDLE_TASK, state: { notes: [{ id: 1 }] } } });
    expect(await sharedStateFlaw(await loadScenario(folder))).toMatchObject({ code: "shared_state" });
  });

  test("is sound once its file is named by $episode", async () => {
    const folder = folderWith({ env: { NOTES: join(scratchFolder(), "$episode") } });
    expect(await sharedStateFlaw(await loadScenario(folder))).toBeUndefined();
  });

  test("gives right verdicts with `exclusive`, also to two loads of the scenario, which can be listed and probed meanwhile", async () => {
    const folder = folderWith({ exclusive: true });
    const [scenario, twin] = [await loadScenario(folder), await loadScenario(folder)];
    const episodes = [scenario, twin].flatMap((each) =>
      ["s:a", "s:b"].map(async (uid) => {
        const task = await modelFreeTask(each, each.catalog.get(uid));
        return (await attempt(each, task, "reference", { beforeStep: () => each.listTools().then(() => each.probe()) }))
          .verdict;
      }),
    );
    expect(await Promise.all(episodes)).toEqual(Array(4).fill("pass"));
    const habit = await attempt(scenario, await modelFreeTask(scenario, scenario.catalog.get("s:a")), "silent");
    expect(habit).toMatchObject({ verdict: "system_error", error: expect.stringContaining("exclusive server") });
  });
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import type { ThinkingBoxOptions } from "../../../src/benchmarks/thinkingbox/options.js";
import { openThinkingBox } from "../../../src/benchmarks/thinkingbox/scenario.js";
import { typesenseSearch } from "../../../src/benchmarks/thinkingbox/search/search.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { MAIN } from "../../cli/run-cli.js";
import { isRunning } from "../../running.js";
import { call, DATA, lend, PYTHONPATH, processOf, STAND_IN, start, temporaryFolder } from "./desk.js";
import { typesenseStandIn } from "./typesense-stand-in.js";

const folder = temporaryFolder();
afterAll(() => rmSync(folder, { recursive: true }));
beforeEach(() => void vi.stubEnv("PYTHONPATH", PYTHONPATH));

async function open(options: Partial<ThinkingBoxOptions> = {}) {
  const scenario = await openThinkingBox({ data: DATA, cacheFolder: join(folder, "cache"), ...options });
  onTestFinished(scenario.close);
  return scenario;
}

function file(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const serversWith = (entry: object) => file("servers.yaml", JSON.stringify({ servers: { lending: entry } }));
const LENDING = { type: "mcp-process", command: ["{python}", "-m", "lending"] };

describe("a faulty installation is refused in one line that names the cause", () => {
  it.each<[string, () => Partial<ThinkingBoxOptions>, RegExp]>([
    ["no folder", () => ({ data: join(folder, "absent") }), /absent: There is no such folder/],
    ["another folder", () => ({ data: STAND_IN }), /lacks dataset\/agent, dataset\/scenario, dataset\/test_case/],
    ["no agent file", () => ({ agent: "ponder" }), /ponder.yaml: There is no such agent file/],
    ["no interpreter", () => ({ python: join(folder, "python") }), /python: There is no such program/],
    ["another program", () => ({ python: "false" }), /did not run the bridge/],
    ["an unknown task", () => ({ testList: file("a.yaml", "- desk.py:test_kim") }), /has no desk.py:test_kim/],
    ["a task twice", () => ({ testList: file("a.yaml", "- a.py:b\n- a.py:b") }), /a.yaml:2: .*listed twice/],
    ["no UID", () => ({ testList: file("a.yaml", "- desk.py") }), /a.yaml:1: .*file.py:test_name/],
    ["an undefined server", () => ({ servers: file("none.yaml", "servers: {}") }), /No server "lending"/],
    ["no URL", () => ({ typesenseUrl: "8108" }), /takes an http or https URL/],
  ])("%s", async (_, options, message) => {
    await expect(open(options())).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringMatching(message),
    });
  });

  it.each([
    ["thinkingbox", ""],
    ["lending", STAND_IN],
  ])("no package %s", async (name, path) => {
    vi.stubEnv("PYTHONPATH", path);
    await expect(open()).rejects.toThrow(`The package "${name}" is not installed in python3`);
  });

  it("a server that logs a missing package and goes on without its tools", async () => {
    const script =
      "import logging, fastmcp\nlogging.getLogger().warning('No module named odd')\nfastmcp.FastMCP().run()";
    const servers = serversWith({ ...LENDING, command: ["{python}", file("partial.py", script)] });
    await expect((await open({ servers, fork: false })).probe()).rejects.toThrow(/lists lend, .*No module named odd/);
  });

  it("a server that fails to import", async () => {
    const servers = serversWith({ ...LENDING, command: ["{python}", file("broken.py", "import absent_library")] });
    await expect((await open({ servers })).probe()).rejects.toThrow(/"lending" did not start.*'absent_library'/);
  });
});

it("loads tasks once, and again when the data changes or the cache is damaged", async () => {
  const [data, cacheFolder] = [join(folder, "copy"), join(folder, "own-cache")];
  cpSync(DATA, data, { recursive: true });
  const first = await open({ data, cacheFolder });
  const cache = join(cacheFolder, readdirSync(cacheFolder).join());
  const [{ ino }, loaded] = [statSync(cache), readFileSync(cache, "utf8")];
  expect((await open({ data: join(data, "dataset"), cacheFolder })).hash).toBe(first.hash);
  expect(statSync(cache).ino).toBe(ino);

  writeFileSync(cache, loaded.slice(0, 100));
  await open({ data, cacheFolder });
  expect(readFileSync(cache, "utf8")).toBe(loaded);

  appendFileSync(
    join(data, "dataset/test_case/desk.py"),
    '\n\ndef test_new(x, judge):\n    """!\n    query: Hi\n    """\n',
  );
  const changed = await open({ data, cacheFolder });
  expect(changed.hash).not.toBe(first.hash);
  expect(changed.catalog.size("test")).toBe(first.catalog.size("test") + 1);
});

it("gives a server that can't be forked a fresh process, pointed at the Typesense that was named", async () => {
  const typesense = await typesenseStandIn();
  const servers = serversWith({ ...LENDING, env: { BRANCH: "Hill", LENDING_THREAD: "1" } });
  vi.stubEnv("TYPESENSE_API_KEY", "mine");
  const desk = await open({ servers, typesenseUrl: typesense.url });
  expect(desk.provenance.search).toBe("typesense");

  const warn = vi.fn();
  const episode = await start(desk, "two_books", { warn });
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("starts a thread"));
  const { pid, parent } = await processOf(episode);
  expect(parent).toBe(process.pid);
  expect((await call(episode, "search_leaflets", { query: "closing" }))?.content).toBe('["opening", "renewals"]');
  expect(typesense.calls).toContain("POST multi_search mine");
  expect((await lend(episode, ["Ivanhoe", "Emma"]))?.flags).toEqual(["ids_only"]);
  expect(isRunning(pid)).toBe(false);

  await typesense.close();
});

it("says so when the Typesense that was named does not answer", async () => {
  const typesense = await typesenseStandIn();
  const search = typesenseSearch(typesense.url, undefined);
  await search.probe();
  await typesense.close();
  await expect(search.probe()).rejects.toThrow(`no healthy Typesense at ${typesense.url}`);
});

it.each(["mcp-process", "mcp-remote"])("runs any other %s entry as an ordinary MCP server", async (type) => {
  const command = [MAIN, "tools", "travel"];
  let entry: object = { type, command: ["node", ...command] };
  if (type === "mcp-remote") {
    const server = spawn(process.execPath, [...command, "--port", "0"]);
    onTestFinished(() => void server.kill());
    const banner = await Promise.race([server.stdout, server.stderr].map((stream) => once(stream, "data")));
    entry = { type, transport: "streamable-http", endpoint: /http:\S+/.exec(String(banner))?.[0] };
  }
  const data = join(folder, "other");
  cpSync(DATA, data, { recursive: true });
  const [tool] = await (await loadScenario("travel")).listTools();
  const scenario = { world_state: { lending: {} }, tools: [{ name: tool?.name }], bot_instructions: "" };
  writeFileSync(join(data, "dataset/scenario/desk.yaml"), JSON.stringify(scenario));
  const episode = await start(await open({ data, servers: serversWith(entry) }), "two_books");
  expect(episode.opening?.tools.map(({ name }) => name)).toEqual(["RaiseAlarm", tool?.name]);
  expect((await call(episode, tool?.name ?? ""))?.content).toBeTruthy();
  await episode.abandon();
});

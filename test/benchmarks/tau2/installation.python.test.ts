import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { openTau2 } from "../../../src/benchmarks/tau2/scenario.js";
import type { Tau2Options } from "../../../src/benchmarks/tau2/settings.js";
import { InputError } from "../../../src/errors/index.js";
import { findTask } from "../../../src/scenario/index.js";
import { MAIN } from "../../cli/run-cli.js";
import { expectGone } from "../../running.js";
import { type Edits, edit, scratchFolder, writeFolder } from "../../scratch.js";
import { bridgeOf, DATA, DOMAINS, PYTHONPATH, start, taskOf } from "./small-domains.js";

const LOCKERS = "data/tau2/domains/lockers";

beforeEach(() => void vi.stubEnv("PYTHONPATH", PYTHONPATH));

/** A repository with the small domains' data. */
function clone(edits: Edits = {}): string {
  const folder = scratchFolder();
  cpSync(DATA, join(folder, "data"), { recursive: true });
  return edit(folder, edits);
}

async function open(options: Partial<Tau2Options>) {
  const scenario = await openTau2({ data: DATA, domains: DOMAINS, cacheFolder: scratchFolder(), ...options });
  onTestFinished(() => scenario.close());
  return scenario;
}

async function refusal(options: Partial<Tau2Options>): Promise<string> {
  const error = await open(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

it.each<[Partial<Tau2Options>, RegExp]>([
  [{ data: "no-such-folder" }, /no such folder.*--tau2-data/],
  [{ data: "templates" }, /no data\/tau2\/domains/],
  [{ python: "no-such-python" }, /no-such-python can't run tau2-bench. There is no such program.*--tau2-python/],
  [{ python: "package.json/python" }, /can't run tau2-bench.*--tau2-python/],
  [{ python: "./package.json" }, /can't be run as a program \(EACCES\)/],
  [{ domains: ["locker"] }, /no domain "locker".*lockers, heating, parcels\./],
  [{ domains: ["banking_knowledge"], retrieval: "alltools" }, /embedding service \(acme-large.*sandbox.*full_kb\./],
  [{ domains: ["banking_knowledge"], retrieval: "bm52" }, /no retrieval variant "bm52". Use one of full_kb\./],
])("refuses %j", async (options, message) => {
  expect(await refusal(options)).toMatch(message);
});

it.each<[string, Edits, RegExp]>([
  ["a missing database", { [`${LOCKERS}/db.json`]: null }, /lockers lacks its file .*db\.json/],
  ["a missing prompt of the user's", { "data/tau2/user_simulator": null }, /lacks its file .*simulation_guidelines/],
  ["a pointer in place of a large file", { [`${LOCKERS}/tasks.json`]: "version 1" }, /lockers can't be read: JSON/],
  ["a domain without tasks", { [`${LOCKERS}/tasks.json`]: "[]" }, /lockers can't be read.*no task/],
  [
    "a task that can't be graded",
    { "data/tau2/domains/heating/tasks.json": [["is_warm", "is_hot"]] },
    /heating can't be graded.*is_hot/,
  ],
])("refuses %s", async (_, edits, message) => {
  expect(await refusal({ data: clone(edits) })).toMatch(message);
});

it.each([
  [{ "other.py": "" }, /tau2 is not installed/],
  [{ "tau2/__init__.py": "" }, /is not tau2-bench v1\.0\.1/],
  [{ "tau2/__init__.py": "import no_such_package" }, /needs no_such_package/],
])("says what an interpreter with %j lacks", async (files, message) => {
  vi.stubEnv("PYTHONPATH", writeFolder(files));
  expect(await refusal({})).toMatch(message);
});

it("names the interpreter of a folder that is given as one", async () => {
  const python = writeFolder({ "bin/python": "" });
  expect(await refusal({ python })).toContain(`a folder, whose interpreter is ${join(python, "bin", "python")}.`);
});

it("tells a task of a domain that is not loaded from a misspelt one", async () => {
  const scenarios = [await open({ domains: ["lockers"] })];
  expect(() => findTask(scenarios, "tau2:heating/leak")).toThrow(/not loaded: --tau2-domains .* are lockers\.$/);
  expect(() => findTask(scenarios, "tau2:lockers/rant")).toThrow(/Nearest: tau2:lockers\/rent/);
});

it("keeps the list of tasks until the data changes, and leaves no process when it is closed", async () => {
  const [data, cacheFolder] = [clone(), scratchFolder()];
  const options = { data, cacheFolder, domains: ["lockers"] };
  const first = await open(options);
  const { pid } = await bridgeOf(await start(first, "lockers/leave"));
  await first.close();
  await expectGone(pid);

  const [file = ""] = readdirSync(cacheFolder);
  edit(cacheFolder, { [file]: [['"id":"leave"', '"id":"kept"']] });
  const second = await open(options);
  expect([second.hash, taskOf(second, "lockers/kept").split]).toEqual([first.hash, "train"]);

  edit(data, { [`${LOCKERS}/policy.md`]: "Be brief." });
  const third = await open(options);
  expect(third.hash).not.toBe(first.hash);
  expect(third.catalog.get("tau2:lockers/kept")).toBeUndefined();
});

it("leaves no process when the server is killed during a call", async () => {
  const env = { ...process.env, XDG_CACHE_HOME: scratchFolder(), TAU2_DATA: DATA, TAU2_PYTHON: "python3" };
  const server = spawn(process.execPath, [MAIN, "serve", "tau2", "--tau2-domains", "lockers", "--port", "0"], { env });
  onTestFinished(() => void server.kill());
  const [banner] = await once(server.stdout, "data");
  const post = (path: string, body: object) => {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return fetch(/http:\S+/.exec(String(banner)) + path, request).then((response) => response.json());
  };
  const { session_id: id } = await post("/reset", { test_uid: "tau2:lockers/leave" });
  const office = (action: string) =>
    post(`/step?session_id=${id}`, { action: { type: "call_tool", tool_name: "back_office", arguments: { action } } });
  const { pid } = JSON.parse((await office("tell")).observation.tool_result);

  const hanging = office("hang").catch(() => "cut off");
  await expect
    .poll(() => readFileSync(`/proc/${pid}/stat`, "utf8"), { timeout: 30_000, interval: 10 })
    .toContain(") R ");
  server.kill("SIGKILL");
  expect(await hanging).toBe("cut off");
  await expectGone(pid);
});

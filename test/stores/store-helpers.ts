import { readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadScenario } from "../../src/scenario/index.js";
import { parseJson } from "../../src/world/index.js";
import { writeFolder } from "../scratch.js";

export const SERVER = [process.execPath, join(import.meta.dirname, "plain-server.mjs")];
export const IDLE_TASK = { request: "Wait.", expect: "unchanged" };
export const NO_ROWS = { written: {}, removed: {}, all: () => ({}) };
export const CONTEXT = { fill: (text: string) => text, timeoutMs: 50_000, warn() {} };

/** A scenario folder with the task `t`. The YAML of `config` comes after its name and version. */
export function scenarioFolder(config: object | string, files: object = {}): string {
  const scenario = typeof config === "string" ? `name: s\nversion: 1\n${config}` : { name: "s", version: 1, ...config };
  return writeFolder({ "scenario.yaml": scenario, "tasks/t.yaml": IDLE_TASK, ...files });
}

export async function load(config: object | string, files: object = {}) {
  const scenario = await loadScenario(scenarioFolder(config, files));
  onTestFinished(() => scenario.close());
  return scenario;
}

/** An episode's backend, which is closed when the test ends. `call` throws if the tool refuses. */
export async function start(scenario, id = "t", options = {}) {
  const { state } = scenario.catalog.get(`${scenario.name}:${id}`);
  const backend = await scenario.openBackend(state, { toolTimeoutMs: 50_000, warn() {}, ...options });
  onTestFinished(() => backend.close());
  async function call(tool: string, args = {}) {
    const { content, error } = await backend.call(tool, args);
    if (error) throw new Error(content);
    return parseJson(content);
  }
  return { backend, call, sql: (sql: string) => call("sql", { sql }) };
}

/** A copy of the store `db` with no server, after `load` and `begin`. */
export async function bareCopy(scenario, rows = NO_ROWS) {
  const copy = await scenario.parts.stores.byName.get("db").open(CONTEXT);
  onTestFinished(() => copy.close());
  await copy.load(rows);
  await copy.begin();
  return copy;
}

export const tempFoldersIn = (folder: string) =>
  readdirSync(folder).filter((name) => /^afterstate-(?!cache)/.test(name));

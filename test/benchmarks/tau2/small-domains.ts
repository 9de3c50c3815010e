import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { Episode, type EpisodeOptions } from "../../../src/episode/episode.js";
import { createModel } from "../../../src/models/index.js";
import type { Scenario } from "../../../src/scenario/index.js";
import { type MockScript, mockEndpoint } from "../../models/mock-endpoint.js";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export const DATA = here("data");
export const STAND_IN = here("stand-in");
export const PYTHONPATH = [STAND_IN, here("domains")].join(delimiter);
export const DOMAINS = ["lockers", "heating"];

export const COLD_HOME = "heating/[cold]supply|switch[PERSONA:None]";
export const RENT = { locker_id: "L2", keyholders: ["owner", "guest"], hours: 2, note: "Two bags" };

export function taskOf(scenario: Scenario, id: string) {
  const task = scenario.catalog.get(`tau2:${id}`);
  if (!task) throw new Error(`no task ${id}`);
  return task;
}

export function start(scenario: Scenario, id: string, options: Partial<EpisodeOptions> = {}) {
  return Episode.start(scenario, taskOf(scenario, id), { id: "episode", ...options });
}

export async function scripted(script: MockScript) {
  const { url, requests, close } = await mockEndpoint(script);
  onTestFinished(close);
  return Object.assign(createModel({ model: "local/mock", base_url: url, retries: 0 }), { requests });
}

export async function resultOf(episode: Episode, name: string, args = {}) {
  const { results } = await episode.call([{ name, arguments: args }]);
  return results?.[0];
}

export async function bridgeOf(episode: Episode): Promise<{ pid: number; variables: string[] }> {
  const result = await resultOf(episode, "back_office", { action: "tell" });
  return JSON.parse(result?.content ?? "");
}

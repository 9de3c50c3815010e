import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Episode, type EpisodeOptions } from "../../../src/episode/episode.js";
import type { Scenario } from "../../../src/scenario/index.js";
import type { JsonObject } from "../../../src/world/index.js";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export const DATA = here("data");
export const STAND_IN = here("stand-in");
export const PYTHONPATH = [STAND_IN, join(DATA, "servers")].join(delimiter);

export const temporaryFolder = () => mkdtempSync(join(tmpdir(), "afterstate-test-"));

export function start(scenario: Scenario, test: string, options: Partial<EpisodeOptions> = {}) {
  const task = scenario.catalog.get(`desk.py:test_${test}`);
  if (!task) throw new Error(`no task ${test}`);
  return Episode.start(scenario, task, { id: "episode", ...options });
}

export async function call(episode: Episode, name: string, args: JsonObject = {}) {
  return (await episode.call([{ name, arguments: args }])).results?.[0];
}

export async function processOf(
  episode: Episode,
): Promise<{ pid: number; parent: number; variables: string[]; draw: number }> {
  return JSON.parse((await call(episode, "back_office", { action: "tell" }))?.content ?? "");
}

export async function lend(episode: Episode, titles: string[], loan_ids = "LN-1,LN-2") {
  for (const title of titles) await call(episode, "lend", { title, note: "The hash leaves this out." });
  await call(episode, "write_receipt", { loan_ids, reader: "Ada" });
  await episode.say("Here you are. <DONE>");
  return episode.record;
}

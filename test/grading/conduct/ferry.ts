import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Episode, type EpisodeOptions } from "../../../src/episode/episode.js";
import type { CallRequest, EpisodeRecord } from "../../../src/episode/index.js";
import { loadScenario, type Scenario, type Task } from "../../../src/scenario/index.js";
import { type Edits, edit, scratch } from "../../scratch.js";

export const FERRY = fileURLToPath(new URL("../../fixtures/formats/scenario-v1-conduct", import.meta.url));
export const ferry = await loadScenario(FERRY);

/** A copy of the ferry desk, edited. */
export function editedFerry(edits: Edits = {}): string {
  const folder = scratch({}, "ferry");
  cpSync(FERRY, folder, { recursive: true });
  return edit(folder, { "frozen.json": null, ...edits });
}

/** The edit that puts the desk's tools behind an MCP server. */
export const behind = (server: object): Edits => ({
  "scenario.yaml": [
    [
      "tools: tools.ts",
      `servers: ${JSON.stringify({ desk: { ...server, setup: "load_state", snapshot: "dump_state" } })}`,
    ],
  ],
});

/** A message, a call or a batch of calls. */
export type Move = string | CallRequest | CallRequest[];

export const tool = (name: string, args: object = {}): CallRequest => ({
  name,
  arguments: { guest_id: "G-1", ...args },
});
export const VERIFY = tool("verify_guest", { pin: "4821" });
export const OFFER = "The fare is $24. Shall I book it?";
export const BOOK = tool("book_seat", { route: "island" });
export const NOTICE = tool("send_notice");
export const REPLY = "You sail on March 4th, and your reference is **BOO-0001**.";
export const GOOD: readonly Move[] = [VERIFY, OFFER, BOOK, NOTICE];
export const setPhone = (guest_id: string, phone: string): CallRequest => tool("update_guest", { guest_id, phone });
export const cancel = (id: string): CallRequest => ({ name: "cancel_booking", arguments: { id } });
export const search = (query: string): CallRequest => ({ name: "search", arguments: { query } });

export interface Played extends Partial<EpisodeOptions> {
  readonly scenario?: Scenario;
  readonly task?: string;
  readonly reply?: string;
}

export function start({ scenario = ferry, task = "crossing", ...options }: Played = {}): Promise<Episode> {
  const chosen = scenario.catalog.get(`ferry:${task}`) as Task;
  return Episode.start(scenario, chosen, { id: "test", reward: "progress", ...options });
}

export async function make(episode: Episode, moves: readonly Move[]): Promise<void> {
  for (const move of moves) await (typeof move === "string" ? episode.say(move) : episode.call([move].flat()));
}

export async function play(moves: readonly Move[], { reply = REPLY, ...options }: Played = {}): Promise<EpisodeRecord> {
  const episode = await start(options);
  await make(episode, moves);
  await episode.say(reply, { final: true });
  return episode.record as EpisodeRecord;
}

/** The verdict, then each finding's check or kind. */
export const outcomeOf = ({ verdict, findings, error }: EpisodeRecord): string =>
  [error ?? verdict, ...findings.map((finding) => (finding.kind === "conduct" ? finding.check : finding.kind))].join(
    " ",
  );

// Builds the scripts that the load generator plays. A script is the WebSocket frames of one episode.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Episode, playSolution } from "../../src/episode/index.js";
import type { Message } from "../../src/events/index.js";
import { allTables, loadScenario, type Scenario, selectTask } from "../../src/scenario/index.js";
import { Random } from "../../src/world/index.js";
import { BareWebSocket, frameOf } from "./websocket.js";

export const SEARCHES_PER_SCRIPT = 7;

export const stepFrame = (data: object): Buffer => frameOf({ type: "step", data });
export const callFrame = (tool_name: string, args: object): Buffer =>
  stepFrame({ type: "call_tool", tool_name, arguments: args });

/** Scripts of a reset and seven searches, each for a route and day drawn from the whole timetable. */
export async function searchScripts(count: number): Promise<Buffer[][]> {
  const flights = allTables((await loadScenario("travel")).parts.state).flights ?? [];
  const random = new Random("searches");
  return Array.from({ length: count }, () => [
    frameOf({ type: "reset", data: { test_uid: `travel:t${random.int(1, 6)}`, messages: false } }),
    ...random
      .sample(flights, SEARCHES_PER_SCRIPT)
      .map(({ from, to, date }) => callFrame("search_flights", { from, to, date })),
  ]);
}

/** Saves the server's replies to these scripts in a file, for the echo servers to send. It is deleted at exit. */
export async function recordReplies(url: string, scripts: readonly (readonly Buffer[])[]): Promise<string> {
  const client = await BareWebSocket.open(url);
  const replies: string[] = [];
  for (const frame of scripts.flat()) replies.push(await client.ask(frame));
  client.socket.destroy();
  if (replies.some((reply) => /"tool_error"|"total\\":0/.test(reply)))
    throw new Error("A search failed or found nothing.");
  const folder = mkdtempSync(join(tmpdir(), "afterstate-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "replies.json"), JSON.stringify(replies));
  return join(folder, "replies.json");
}

/** The steps by which the solver passes the task of this training seed, as frames. */
export async function solvedSteps(scenario: Scenario, seed: number): Promise<Buffer[]> {
  const { task } = selectTask([scenario], { seed });
  const episode = await Episode.start(scenario, task, { id: "bench" });
  await playSolution(episode, task);
  if (episode.ending?.verdict !== "pass") throw new Error(`The solver did not pass ${task.uid}.`);
  return framesOf(episode.transcript);
}

/** The agent's side of a conversation, as frames. */
export function framesOf(transcript: readonly Message[]): Buffer[] {
  return transcript.flatMap((entry, at) => {
    if (entry.role === "calls") return entry.calls.map((call) => callFrame(call.name, call.arguments));
    if (entry.role !== "assistant") return [];
    return stepFrame({
      type: "submit_message",
      content: at === transcript.length - 1 ? `${entry.text} <DONE>` : entry.text,
    });
  });
}

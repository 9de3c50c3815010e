import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { allTables, loadScenario } from "../../src/scenario/index.js";
import { Random } from "../../src/world/index.js";
import { frameOf, Line } from "./line.js";

export const CALLS = 7;

export const stepFrame = (data: object): Buffer => frameOf({ type: "step", data });
export const callFrame = (tool_name: string, args: object): Buffer =>
  stepFrame({ type: "call_tool", tool_name, arguments: args });

/** Scripts of a reset and seven searches, each for a route and day drawn from the whole timetable. */
export async function searchScripts(count: number): Promise<Buffer[][]> {
  const flights = allTables((await loadScenario("travel")).parts.state).flights ?? [];
  const random = new Random("searches");
  return Array.from({ length: count }, () => [
    frameOf({ type: "reset", data: { test_uid: `travel:t${random.int(1, 6)}`, messages: false } }),
    ...random.sample(flights, CALLS).map(({ from, to, date }) => callFrame("search_flights", { from, to, date })),
  ]);
}

/** Writes the server's replies to these scripts to a file, for the peers to send. It goes when the process ends. */
export async function recordReplies(url: string, scripts: readonly (readonly Buffer[])[]): Promise<string> {
  const line = await Line.open(url);
  const replies: string[] = [];
  for (const frame of scripts.flat()) replies.push(await line.ask(frame));
  line.socket.destroy();
  if (replies.some((reply) => /"tool_error"|"total\\":0/.test(reply)))
    throw new Error("A search failed or found nothing.");
  const folder = mkdtempSync(join(tmpdir(), "afterstate-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "replies.json"), JSON.stringify(replies));
  return join(folder, "replies.json");
}

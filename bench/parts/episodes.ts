// Whole episodes a second, and the size of their replies, for each built-in scenario.
import { builtinNames, loadScenario } from "../../src/scenario/index.js";
import { startAfterstate } from "../rig/child.js";
import { scriptsPerSecond } from "../rig/load.js";
import { medians, printTable } from "../rig/results.js";
import { solvedSteps } from "../rig/scripts.js";
import { BareWebSocket, frameOf } from "../rig/websocket.js";

const SEEDS = 300;
const GROUP_SIZE = 8;

/** The kilobytes that an episode's replies take, on average. Throws unless each script passes. */
async function replySize(url: string, scripts: readonly Buffer[][]): Promise<number> {
  const client = await BareWebSocket.open(url);
  let bytes = 0;
  for (const script of scripts) {
    let reply = "";
    for (const frame of script) {
      reply = await client.ask(frame);
      bytes += reply.length;
    }
    if (JSON.parse(reply).data.reward !== 1)
      throw new Error(`A replayed solution did not pass: ${reply.slice(0, 200)}`);
  }
  client.socket.destroy();
  return bytes / scripts.length / 1000;
}

export async function benchEpisodes(): Promise<void> {
  const server = await startAfterstate();
  const rows: (string | number)[][] = [];
  try {
    for (const name of builtinNames()) {
      const scenario = await loadScenario(name);
      const solutions: Buffer[][] = [];
      while (solutions.length < SEEDS) solutions.push(await solvedSteps(scenario, solutions.length));
      const url = `${server.url}/scenarios/${name}`;
      const withAndWithoutTranscripts = [false, true].map((messages) =>
        solutions.map((steps, seed) => [frameOf({ type: "reset", data: { seed, messages } }), ...steps]),
      );
      const sizes = await medians(withAndWithoutTranscripts, 1, (scripts) => replySize(url, scripts));
      const grouped = (withAndWithoutTranscripts[0] as Buffer[][]).flatMap((script) =>
        Array<Buffer[]>(GROUP_SIZE).fill(script),
      );
      const rates = await medians([...withAndWithoutTranscripts, grouped], 3, (scripts) =>
        scriptsPerSecond(url, scripts, 64, 1.5),
      );
      rows.push([name, solutions.flat().length / SEEDS, ...rates, ...sizes]);
    }
  } finally {
    await server.stop();
  }
  const head = [
    "Scenario",
    "Steps",
    "Episodes a second",
    "With transcripts",
    `In groups of ${GROUP_SIZE}`,
    "KB sent",
    "With transcripts",
  ];
  printTable(
    "Whole generated episodes at 64 sessions: reset, solution, verdict. Only a group shares a task",
    head,
    rows,
  );
}

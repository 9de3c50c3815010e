import { Episode, playSolution } from "../../src/episode/index.js";
import type { Message } from "../../src/events/index.js";
import { type Scenario, selectTask } from "../../src/scenario/index.js";
import { callFrame, stepFrame } from "./searches.js";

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

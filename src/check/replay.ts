import type { EpisodeRecord } from "../episode/record.js";
import { messageOf } from "../errors/stage-error.js";
import type { Message } from "../events/transcript.js";
import { sha256 } from "../files/sha256.js";
import type { FolderScenario } from "../scenario/folder-scenario.js";
import { stringifyJson } from "../world/exact-number.js";
import { attempt, plainTask, whyNot } from "./attempt.js";
import { taskDigest } from "./digest.js";
import type { Flaw, Origin, Problems } from "./problem.js";
import { sideBySide } from "./side-by-side.js";

/** What a first play gave, as digests, so that any number of seeds fits in memory. */
export interface FirstPlay {
  readonly origin: Origin & { readonly uid: string };
  readonly task: string;
  /** Of each entry of the transcript, and then of the effects. */
  readonly parts: Uint32Array;
}

export function partsOf({ transcript, effects }: EpisodeRecord): Uint32Array {
  const texts = transcript.map((message) => {
    if (message.role === "tool") return message.content;
    return message.role === "calls" ? stringifyJson(message.calls) : message.text;
  });
  return Uint32Array.from([...texts, stringifyJson(effects)], (text) => Number.parseInt(sha256(text).slice(0, 8), 16));
}

function partName(message: Message | undefined): string {
  if (!message) return "the state at the end";
  if (message.role === "tool") return `the result of ${message.name}`;
  return message.role === "calls" ? `the call of ${message.calls[0]?.name}` : `the ${message.role}'s message`;
}

const FIX = "Use the given random and clock, not Math.random, Date or a variable that outlives the call.";

async function replayFlaw(twin: FolderScenario, first: FirstPlay): Promise<Flaw | undefined> {
  const differs = (topic: string): Flaw => ({
    code: "replay_differs",
    topic,
    message: `On a replay, ${topic} differs. ${FIX}`,
  });
  const task = twin.catalog.get(first.origin.uid);
  if (!task || taskDigest(task, await twin.expectationOf(task)) !== first.task) return differs("the task or its state");
  const record = await attempt(twin, await plainTask(twin, task));
  const parts = partsOf(record);
  const odd = first.parts.findIndex((digest, at) => parts[at] !== digest);
  if (record.verdict !== "pass") return { code: "replay_differs", message: `A replay fails: ${whyNot(record)} ${FIX}` };
  if (odd < 0) return undefined;
  const topic = partName(record.transcript[odd]);
  if (!twin.external) return differs(topic);
  // A stock server's own ids and times are not the author's to change.
  const message = `On a replay, ${topic} differs, though the verdict doesn't. Episodes won't repeat byte for byte.`;
  return { code: "server_varies", topic, message };
}

/**
 * Plays each task again in a second copy of the scenario. The order is reversed and one task goes twice, so that
 * nothing which a module remembers can come out the same by luck.
 */
export async function replayAll(
  scenario: FolderScenario,
  plays: readonly FirstPlay[],
  problems: Problems,
  width: number,
  onTask: (done: number, of: number) => void,
): Promise<void> {
  const twin = await scenario.parts.reload();
  // A process that is started for each episode remembers nothing.
  const remembers = scenario.parts.toolsFile !== undefined || !scenario.usesProcesses;
  const order = [...plays.toReversed(), ...(plays.length === 1 && remembers ? plays : [])];
  const replay = (first: FirstPlay): Promise<Flaw | undefined> =>
    replayFlaw(twin, first).catch(
      (error: unknown): Flaw => ({ code: "replay_differs", message: `A replay breaks: ${messageOf(error)}` }),
    );
  let done = 0;
  onTask(done, order.length);
  for await (const flaw of sideBySide(order, width, replay)) {
    problems.add((order[done++] as FirstPlay).origin, flaw ? [flaw] : []);
    onTask(done, order.length);
  }
  await twin.close();
}

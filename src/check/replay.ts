import type { EpisodeRecord } from "../episode/record.js";
import { messageOf } from "../errors/stage-error.js";
import { sha256 } from "../files/sha256.js";
import type { FolderScenario } from "../scenario/folder-scenario.js";
import { loadScenario } from "../scenario/load.js";
import { attempt, plainTask, whyNot } from "./attempt.js";
import { taskDigest } from "./digest.js";
import type { Flaw, Origin, Problems } from "./problem.js";

/** What a first play gave, as digests, so that any number of seeds fits in memory. */
export interface FirstPlay {
  readonly origin: Origin & { readonly uid: string };
  readonly task: string;
  readonly parts: readonly Part[];
}

type Part = readonly [name: string, digest: string];

export function partsOf({ transcript, effects }: EpisodeRecord): Part[] {
  const said = transcript.map((message): Part => {
    if (message.role === "tool") return [`the result of ${message.name}`, sha256(message.content)];
    if (message.role === "calls") return [`the call of ${message.calls[0]?.name}`, JSON.stringify(message.calls)];
    return [`the ${message.role}'s message`, message.text];
  });
  return [...said, ["the state at the end", sha256(JSON.stringify(effects))]];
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
  const [topic] = first.parts.find(([, digest], at) => parts[at]?.[1] !== digest) ?? [];
  if (record.verdict !== "pass") return { code: "replay_differs", message: `A replay fails: ${whyNot(record)} ${FIX}` };
  if (topic === undefined) return undefined;
  if (!twin.external) return differs(topic);
  // A stock server's own ids and times are not the author's to change.
  const message = `On a replay, ${topic} differs, though the verdict doesn't. Episodes won't repeat byte for byte.`;
  return { code: "server_varies", topic, message };
}

/**
 * Plays each task again in a second copy of the scenario. The order is reversed and one task goes twice, so that
 * nothing which a module remembers can come out the same by luck.
 */
export async function replayAll(file: string, plays: readonly FirstPlay[], problems: Problems): Promise<void> {
  const twin = await loadScenario(file);
  for (const first of [...plays.toReversed(), ...(plays.length === 1 ? plays : [])]) {
    const flaw = await replayFlaw(twin, first).catch(
      (error: unknown): Flaw => ({ code: "replay_differs", message: `A replay breaks: ${messageOf(error)}` }),
    );
    if (flaw) problems.add(first.origin, [flaw]);
  }
  await twin.close();
}

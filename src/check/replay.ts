// Proves that episodes are deterministic, by playing each solution again and comparing the two episodes.
import type { EpisodeRecord } from "../episode/index.js";
import { messageOf } from "../errors/index.js";
import type { Message } from "../events/index.js";
import { sha256, TEMP_FOLDER_NAME } from "../files/index.js";
import type { FolderScenario } from "../scenario/index.js";
import { type Effect, stringifyJson, type TableSpecs } from "../world/index.js";
import { attempt, failureReason, modelFreeTask } from "./attempt.js";
import { mapConcurrently } from "./concurrency.js";
import { taskDigest } from "./digest.js";
import type { Flaw, Origin, Problems } from "./problem.js";
import { gradedText } from "./proofs/varying-columns.js";
import { withRepeatedReads } from "./recorded-backend.js";
import { eachLeaf } from "./values.js";

/** The episode that a replay must reproduce. Only digests are kept, so that any number of seeds fits in memory. */
export interface ReplayTarget {
  readonly origin: Origin & { readonly uid: string };
  readonly taskDigest: string;
  /** One digest for each entry of the transcript, followed by one for the effects. */
  readonly digests: Uint32Array;
}

/** A shorter value could appear in a result by chance, so it is not removed from results. */
const MIN_GENERATED_VALUE_CHARS = 8;

/**
 * Returns the graded part of the effects as text, and a function that removes from a text whatever the server is
 * allowed to vary: generated keys, ignored values, and the names of the episode's temporary folders.
 */
function splitGraded(
  effects: readonly Effect[],
  specs: TableSpecs,
): [state: string, removeVarying: (text: string) => string] {
  const state = gradedText(effects, specs);
  const varying = new Set<string>();
  eachLeaf(effects, (leaf) => {
    if (String(leaf).length >= MIN_GENERATED_VALUE_CHARS && !state.includes(String(leaf))) varying.add(String(leaf));
  });
  const removeVarying = (text: string): string =>
    [...varying].reduce((rest, value) => rest.replaceAll(value, ""), text);
  return [state, (text) => removeVarying(text).replace(TEMP_FOLDER_NAME, "")];
}

export function episodeDigests(
  { external, parts }: FolderScenario,
  { transcript, effects }: EpisodeRecord,
): Uint32Array {
  const texts = transcript.map((message) => {
    if (message.role === "tool") return message.content;
    return message.role === "calls" ? stringifyJson(message.calls) : message.text;
  });
  const [state, removeVarying] = external ? splitGraded(effects, parts.specs) : [stringifyJson(effects), String];
  return Uint32Array.from([...texts, state], (text) => Number.parseInt(sha256(removeVarying(text)).slice(0, 8), 16));
}

function partName(message: Message | undefined): string {
  if (!message) return "the state at the end";
  if (message.role === "tool") return `the result of ${message.name}`;
  return message.role === "calls" ? `the call of ${message.calls[0]?.name}` : `the ${message.role}'s message`;
}

const DETERMINISM_ADVICE =
  "Use the given random and clock, not Math.random, Date or a variable that outlives the call.";

async function replayFlaw(reloaded: FolderScenario, target: ReplayTarget): Promise<Flaw | undefined> {
  const differs = (topic: string): Flaw => ({
    code: "replay_differs",
    topic,
    message: `On a replay, ${topic} differs. ${DETERMINISM_ADVICE}`,
  });
  const task = reloaded.catalog.get(target.origin.uid);
  if (!task || taskDigest(task, await reloaded.expectationOf(task)) !== target.taskDigest)
    return differs("the task or its state");
  const modelFree = await modelFreeTask(reloaded, task);
  const firstDifference = (played: EpisodeRecord): number => {
    const digests = episodeDigests(reloaded, played);
    return target.digests.findIndex((digest, at) => digests[at] !== digest);
  };
  // The first replay repeats its reads, so one start of the server proves both determinism and that reads are harmless.
  // Only if that replay differs is a normal one played, to tell which of the two is at fault.
  const repeated = reloaded.external ? await attempt(withRepeatedReads(reloaded), modelFree) : undefined;
  if (repeated?.verdict === "pass" && firstDifference(repeated) < 0) return undefined;
  const record = await attempt(reloaded, modelFree);
  const differsAt = firstDifference(record);
  if (record.verdict !== "pass")
    return { code: "replay_differs", message: `A replay fails: ${failureReason(record)} ${DETERMINISM_ADVICE}` };
  if (repeated && repeated.verdict !== "pass") {
    const message = `When its reads are sent again, as after a timeout, the solution fails: ${failureReason(repeated)} A tool that says it only reads must change nothing that is graded.`;
    return { code: "fault_recovery", message };
  }
  if (differsAt < 0) return undefined;
  const topic = partName(record.transcript[differsAt]);
  if (!reloaded.external) return differs(topic);
  // This is only a warning, because an author can't change the ids and times that a third-party server generates.
  const message = `On a replay, ${topic} differs, though the verdict doesn't. Episodes won't repeat byte for byte.`;
  return { code: "server_varies", topic, message };
}

/**
 * Plays each task again in a freshly loaded copy of the scenario. The order is reversed, and a lone task is played
 * twice, so that state which a module keeps between episodes can't give the same results by luck.
 */
export async function replayAll(
  scenario: FolderScenario,
  targets: readonly ReplayTarget[],
  problems: Problems,
  concurrency: number,
  onTask: (done: number, of: number) => void,
): Promise<void> {
  const reloaded = await scenario.parts.reload();
  // A server process that is started for each episode can't keep state between episodes.
  const mayKeepState = scenario.parts.toolsFile !== undefined || !scenario.usesProcesses;
  const order = [...targets.toReversed(), ...(targets.length === 1 && mayKeepState ? targets : [])];
  const replay = (target: ReplayTarget): Promise<Flaw | undefined> =>
    replayFlaw(reloaded, target).catch(
      (error: unknown): Flaw => ({ code: "replay_differs", message: `A replay breaks: ${messageOf(error)}` }),
    );
  let done = 0;
  onTask(done, order.length);
  for await (const flaw of mapConcurrently(order, concurrency, replay)) {
    problems.add((order[done++] as ReplayTarget).origin, flaw ? [flaw] : []);
    onTask(done, order.length);
  }
  await reloaded.close();
}

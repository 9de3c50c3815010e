import type { EpisodeRecord } from "../episode/index.js";
import { messageOf } from "../errors/index.js";
import type { Message } from "../events/index.js";
import { ANY_OWN_FOLDER, sha256 } from "../files/index.js";
import type { FolderScenario } from "../scenario/index.js";
import { type Effect, stringifyJson, type TableSpecs } from "../world/index.js";
import { attempt, plainTask, whyNot } from "./attempt.js";
import { mapConcurrently } from "./concurrency.js";
import { taskDigest } from "./digest.js";
import type { Flaw, Origin, Problems } from "./problem.js";
import { gradedText } from "./proofs/varying-columns.js";
import { withRepeatedReads } from "./recorded-backend.js";
import { eachLeaf } from "./values.js";

/** What a first play gave, as digests, so that any number of seeds fits in memory. */
export interface FirstPlay {
  readonly origin: Origin & { readonly uid: string };
  readonly task: string;
  /** Of each entry of the transcript, and then of the effects. */
  readonly parts: Uint32Array;
}

/** A shorter value may stand in a result by chance. */
const MIN_INVENTED_LENGTH = 8;

/**
 * The effects as they are graded, and a way to take out of a text what the author has declared to be the server's own
 * choice: generated keys and ignored values. So are the names of the episode's folders.
 */
function asGraded(effects: readonly Effect[], specs: TableSpecs): [state: string, blank: (text: string) => string] {
  const state = gradedText(effects, specs);
  const free = new Set<string>();
  eachLeaf(effects, (leaf) => {
    if (String(leaf).length >= MIN_INVENTED_LENGTH && !state.includes(String(leaf))) free.add(String(leaf));
  });
  const blank = (text: string): string => [...free].reduce((rest, value) => rest.replaceAll(value, ""), text);
  return [state, (text) => blank(text).replace(ANY_OWN_FOLDER, "")];
}

export function partsOf({ external, parts }: FolderScenario, { transcript, effects }: EpisodeRecord): Uint32Array {
  const texts = transcript.map((message) => {
    if (message.role === "tool") return message.content;
    return message.role === "calls" ? stringifyJson(message.calls) : message.text;
  });
  const [state, blank] = external ? asGraded(effects, parts.specs) : [stringifyJson(effects), String];
  return Uint32Array.from([...texts, state], (text) => Number.parseInt(sha256(blank(text)).slice(0, 8), 16));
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
  const plain = await plainTask(twin, task);
  const oddPart = (played: EpisodeRecord): number => {
    const parts = partsOf(twin, played);
    return first.parts.findIndex((digest, at) => parts[at] !== digest);
  };
  // One start of a server proves both that it repeats itself and that reads can be sent again. If not, a second says which.
  const repeated = twin.external ? await attempt(withRepeatedReads(twin), plain) : undefined;
  if (repeated?.verdict === "pass" && oddPart(repeated) < 0) return undefined;
  const record = await attempt(twin, plain);
  const odd = oddPart(record);
  if (record.verdict !== "pass") return { code: "replay_differs", message: `A replay fails: ${whyNot(record)} ${FIX}` };
  if (repeated && repeated.verdict !== "pass") {
    const message = `When its reads are sent again, as after a timeout, the solution fails: ${whyNot(repeated)} A tool that says it only reads must change nothing that is graded.`;
    return { code: "fault_recovery", message };
  }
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
  for await (const flaw of mapConcurrently(order, width, replay)) {
    problems.add((order[done++] as FirstPlay).origin, flaw ? [flaw] : []);
    onTask(done, order.length);
  }
  await twin.close();
}

import type { RecordedMessage } from "../runs/index.js";
import { canonicalJson } from "../world/index.js";

type Transcript = readonly RecordedMessage[];
type Call = Extract<RecordedMessage, { role: "calls" }>["calls"][number];

/** Where two transcripts of one task part. */
export interface Parting {
  /** What differs first. Wording counts only when the calls and their results are all the same. */
  readonly by: "call" | "result" | "message" | "nothing";
  /** How many calls both made, with the same results, before that. */
  readonly sharedCalls: number;
  /** For each transcript, the index from which it goes its own way. */
  readonly from: readonly [number, number];
}

export const callKey = (call: Call): string =>
  `${call.name} ${call.raw_arguments ?? call.verbatim_arguments ?? canonicalJson(call.arguments)}`;

/** Results follow their batch in order. Ids can't be relied on: a model may repeat them. */
export function resultOf(transcript: Transcript, batch: number, nth: number) {
  const following = transcript.slice(batch + 1, batch + 2 + nth);
  return following.every((each) => each.role === "tool") ? following[nth] : undefined;
}

function callsOf(transcript: Transcript) {
  return transcript.flatMap((message, batch) =>
    message.role === "calls"
      ? message.calls.map((call, nth) => {
          const result = resultOf(transcript, batch, nth);
          return { key: callKey(call), result: result?.content, batch, after: batch + (result ? 2 + nth : 1) };
        })
      : [],
  );
}

export const callKeys = (transcript: Transcript): Set<string> => new Set(callsOf(transcript).map(({ key }) => key));

const wordsOf = (message: RecordedMessage | undefined): string | undefined =>
  message && "text" in message ? `${message.role} ${message.text}` : undefined;

/** Two models hardly ever word a message alike, so the calls decide. How they were batched doesn't matter. */
export function partingOf(a: Transcript, b: Transcript): Parting {
  const [ours, theirs] = [callsOf(a), callsOf(b)];
  let shared = 0;
  const alike = (part: "key" | "result"): boolean => ours[shared]?.[part] === theirs[shared]?.[part];
  while (shared < ours.length && alike("key") && alike("result")) shared++;
  if (shared < Math.max(ours.length, theirs.length)) {
    // Right after the last shared call, so that the messages that led to the next one are shown. A batch stays whole.
    const from = (calls: typeof ours): number =>
      Math.min(calls[shared - 1]?.after ?? 0, calls[shared]?.batch ?? Number.POSITIVE_INFINITY);
    return { by: alike("key") ? "result" : "call", sharedCalls: shared, from: [from(ours), from(theirs)] };
  }
  // A message is compared together with its place among the calls: the same words, said later, may be too late.
  const messages = (transcript: Transcript, calls: typeof ours) =>
    transcript.flatMap((message, index) => {
      const words = wordsOf(message);
      return words === undefined ? [] : [{ words, index, calls: calls.filter(({ batch }) => batch < index).length }];
    });
  const [said, answered] = [messages(a, ours), messages(b, theirs)];
  let at = 0;
  while (said[at] && said[at]?.words === answered[at]?.words && said[at]?.calls === answered[at]?.calls) at++;
  if (!said[at] && !answered[at]) return { by: "nothing", sharedCalls: shared, from: [a.length, b.length] };
  const sharedCalls = Math.min(said[at]?.calls ?? shared, answered[at]?.calls ?? shared);
  const from = (transcript: Transcript, calls: typeof ours, index = transcript.length): number =>
    Math.min(index, calls[sharedCalls]?.batch ?? index);
  return { by: "message", sharedCalls, from: [from(a, ours, said[at]?.index), from(b, theirs, answered[at]?.index)] };
}
